#pragma once

#include "run/simulation.hpp"

namespace tessera {

struct Minimization {
  enum class Style { conjugate_gradients, steepest_descent, fire };
  Style style = Style::conjugate_gradients;
  double longest_move = 0.1;  // of any coordinate in one iteration

  double energy_tolerance = 0;  // relative
  double force_tolerance = 0;   // on the length of the whole force vector
  Step most_iterations = 0;
  Step most_evaluations = 0;
};

void minimize(Simulation& simulation, const Minimization& settings);

}  // namespace tessera
