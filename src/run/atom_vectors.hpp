// Vector algebra over all atoms of all ranks, for the minimisers.
#pragma once

#include "force/engine.hpp"

namespace tessera {

// Three elements of a per-atom field, so the vector follows the atoms when they are sorted or
// migrate.
struct AtomVector {
  Field field;
  int first = 0;
};

double dot(Model& model, const AtomVector& a, const AtomVector& b);
double largest_component(Model& model, const AtomVector& a);
// y = alpha * x + beta * y
void combine(Model& model, double alpha, const AtomVector& x, double beta, const AtomVector& y);

}  // namespace tessera
