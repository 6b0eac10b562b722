// The answer that traversals are checked against: every pair and periodic image, summed in long
// double on the host. It shares only the potentials with them.
#pragma once

#include <map>

#include "force/engine.hpp"

namespace tessera {

struct PairResults {
  struct Atom {
    Vec3 force;
    double energy;
  };
  std::map<Id, Atom> atoms;
  double energy = 0;
  std::array<double, 6> virial{};
};

struct AllPairs : PairResults {
  // What errors are measured against. The first is the RMS force, unless the pairs' forces all but
  // cancel, as on a lattice; the others are sums of the pairs' magnitudes.
  double force_scale = 0;
  double energy_scale = 0;
  double virial_scale = 0;
};

// The results of both are on the root rank.
AllPairs sum_all_pairs(Model& model);
// By the model's method, without bond forces. Only the parts that `level` covers are filled in.
PairResults traverse_pairs(Model& model, Engine& engine, TallyLevel level);

}  // namespace tessera
