#include "integrate/atom_step.hpp"

namespace tessera {

void run_alone(const AtomStep& step, int owned) {
  Kokkos::parallel_for(
      "tessera::integrate::step", range(owned),
      KOKKOS_LAMBDA(int i) { step(i, step.atoms.f.vec(i)); });
}

}  // namespace tessera
