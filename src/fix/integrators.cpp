#include "fix/integrators.hpp"

#include "core/error.hpp"

namespace tessera {

ConstantEnergy::ConstantEnergy(Model& model, Engine& engine, int group, double longest_move,
                               bool spins)
    : Fix(model, engine, group), longest_move_(longest_move), spins_(spins) {
  shape_.scalar = longest_move > 0;
}

Mover ConstantEnergy::mover(int index) {
  index_ = index;
  return {group_, spins_, longest_move_ / model_.clock.dt};
}

void ConstantEnergy::begin_run() {
  if (spins_ && reduce_over(model_, group_, Reduction::min, {Formula(Property::radius)})[0] == 0) {
    fail("fix nve/sphere needs a diameter above zero for every atom in its group");
  }
}

}  // namespace tessera
