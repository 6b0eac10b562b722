#pragma once

#include "run/simulation.hpp"

namespace tessera {

// Integrates up to step `last`. The clock's ramp span must be set.
void run_dynamics(Simulation& simulation, Step last, bool with_summary);

}  // namespace tessera
