#pragma once

#include <array>
#include <string_view>
#include <utility>
#include <vector>

#include "core/types.hpp"

namespace tessera {

// Factors for pairs that are 1, 2 and 3 bonds apart. Index 0 is for all other pairs.
struct SpecialWeights {
  std::array<double, 4> lj{1, 0, 0, 0};
  std::array<double, 4> coulomb{1, 0, 0, 0};

  bool drops(int bonds_apart) const { return lj[bonds_apart] == 0 && coulomb[bonds_apart] == 0; }
  bool ignores(int bonds_apart) const { return lj[bonds_apart] == 1 && coulomb[bonds_apart] == 1; }
};

// No interaction between an atom of one group and an atom of the other.
struct Exclusion {
  enum class Molecules { any, same, different };
  int group_a = 0;
  int group_b = 0;
  Molecules molecules = Molecules::any;

  bool operator==(const Exclusion&) const = default;
};

// How cell-pair tasks are shared out among teams.
enum class Schedule { counter, steal, colour };
inline constexpr std::array<std::string_view, 3> schedule_names = {"counter", "steal", "colour"};

// The commands neighbor, neigh_modify, special_bonds, comm_modify and processors.
struct NeighborSettings {
  double skin = 0.3;
  int every = 1;
  int delay = 0;
  bool check = true;
  std::vector<Exclusion> exclusions;
  std::vector<std::pair<int, int>> excluded_types;
  SpecialWeights special;
  double least_halo = 0;
  bool ghost_velocities = false;
  Int3 processors{};
};

}  // namespace tessera
