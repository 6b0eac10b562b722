// What the fixes want done to each atom on one step, as plain data that a kernel can follow.
#pragma once

#include "core/limits.hpp"
#include "integrate/bias.hpp"

namespace tessera {

struct ForceRule {
  enum class Kind {
    add,         // f += value
    set,         // f = value along `axes`
    accelerate,  // f += mass * value
    freeze,      // no force, no torque
    flatten,     // no motion out of the plane
    langevin,    // f += drag * mass * v + noise * sqrt(mass) * (u - 1/2), on the thermal part
  };
  Kind kind = Kind::add;
  int group = 0;
  Vec3 value{};
  Bias axes{};
  double drag = 0;
  double noise = 0;
  std::uint32_t seed = 0;
};

// Velocity Verlet for one group.
struct Mover {
  int group = 0;
  bool spins = false;
  double speed_limit = 0;  // 0 for none
  double scale = 1;        // a thermostat's factor, applied before the first half kick
  Bias bias{};
};

struct StepPlan {
  static constexpr int most_rules = 6;  // a plan is a kernel argument, so it must stay small

  // The parts to do, in this order.
  int rule_count = 0;
  bool finish = false;   // the half kick that ends this step
  bool advance = false;  // the half kick and drift that begin the next

  ForceRule rules[most_rules];
  int mover_count = 0;
  Mover movers[limits::integrators];
  int measured_group = 0;  // whose temperature a thermostat will want once the step is finished
  Bias measured_bias{};
  Step step = 0;
  double dt = 0;
  double half_kick = 0;  // the change of velocity per unit of force / mass

  // All the groups that it names.
  int groups() const {
    int named = measured_group;
    for (int r = 0; r < rule_count; ++r) named |= rules[r].group;
    for (int m = 0; m < mover_count; ++m) named |= movers[m].group;
    return named;
  }
};

}  // namespace tessera
