#include "integrate/atom_step.hpp"

namespace tessera {

void run_alone(const AtomStep& step, int owned) {
  Kokkos::parallel_for(
      "tessera::integrate::step", range(owned), KOKKOS_LAMBDA(int k) {
        // Backwards, to start where the force kernel left off and end where it starts, in the
        // cache.
        const int i = on_gpu ? owned - 1 - k : k;
        step(i, step.atoms.f.vec(i));
      });
}

}  // namespace tessera
