// How pair forces are computed, as the command line gives it.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "neighbor/settings.hpp"

namespace tessera {

enum class Algorithm { automatic, tile, atom, team, half, cell_pair, cell_pair_verlet };
inline constexpr std::array<std::string_view, 7> algorithm_names = {
    "auto", "tile", "atom", "team", "half", "cell-pair", "cell-pair-verlet"};

enum class Precision { full, mixed };
inline constexpr std::array<std::string_view, 2> precision_names = {"double", "mixed"};

struct Method {
  Algorithm algorithm = Algorithm::automatic;
  Schedule schedule = Schedule::counter;
  Precision precision = Precision::full;

  bool is_scheduled() const { return algorithm >= Algorithm::cell_pair; }
  bool takes_contacts() const {
    return algorithm == Algorithm::automatic || algorithm == Algorithm::atom;
  }
  // Such as "tile" or "cell-pair/steal".
  std::string traversal_name() const {
    const std::string name(algorithm_names[static_cast<int>(algorithm)]);
    return is_scheduled() ? name + '/' + std::string(schedule_names[static_cast<int>(schedule)])
                          : name;
  }
  std::string_view precision_name() const { return precision_names[static_cast<int>(precision)]; }
};

}  // namespace tessera
