// Turns the deck's settings into the tables that kernels read.
#pragma once

#include "force/engine.hpp"
#include "force/traversal.hpp"

namespace tessera {

// Fails if a coefficient, mass or field that the interactions need is missing.
void check_model(const Model& model);

// Also gives the filter its radii; the caller keeps its atoms and box current.
PairModel make_pair_model(Model& model, double skin, PairFilter& filter);

PairSettings::Tail tail_correction(Model& model);

}  // namespace tessera
