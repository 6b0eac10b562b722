#pragma once

#include "compute/thermodynamics.hpp"

namespace tessera {

struct VelocityOptions {
  bool gaussian = false;
  bool by_position = false;  // loop geom
  bool no_drift = true;
  bool no_rotation = false;
  bool adds = false;
  bool keeps_bias = false;
  Temperature* thermometer = nullptr;  // by default the group's plain temperature
};

void create_velocities(Model& model, Engine& engine, int group, double temperature, int seed,
                       const VelocityOptions& options);
void scale_to_temperature(Model& model, Engine& engine, int group, double temperature,
                          const VelocityOptions& options);

}  // namespace tessera
