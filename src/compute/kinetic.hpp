// The reductions behind every temperature, and the scaling behind every thermostat.
#pragma once

#include <array>

#include "force/engine.hpp"

namespace tessera {

// Which motion of which atoms counts as heat.
struct Motion {
  int group = Groups::all;
  Bias bias;
  bool translation = true;
  bool rotation = false;  // of spheres
};

// Twice the kinetic energy, in energy units, over all ranks.
double twice_kinetic_energy(Model& model, const Motion& motion);
std::array<double, 6> kinetic_tensor(Model& model, const Motion& motion);

void scale_velocities(Model& model, int group, const Bias& bias, double factor);

}  // namespace tessera
