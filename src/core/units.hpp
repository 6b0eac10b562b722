#pragma once

#include <array>
#include <string_view>

namespace tessera {

// LAMMPS's constants, not CODATA's: results must agree to round-off.
struct Units {
  std::string_view name;
  double boltzmann;
  double mvv2e;   // mass * velocity^2 to energy
  double nktv2p;  // energy / volume to pressure
  double qqr2e;   // charge^2 / distance to energy
  double mv2d;    // mass / volume to density
  double default_timestep;
  double default_skin;
  double nanoseconds;  // per time unit; 0 in reduced units

  bool reduced() const { return name == "lj"; }
};

inline constexpr std::array<Units, 5> unit_systems = {{
    {"lj", 1, 1, 1, 1, 1, 0.005, 0.3, 0},
    {"real", 0.0019872067, 48.88821291 * 48.88821291, 68568.415, 332.06371, 1 / 0.602214129, 1, 2,
     1e-6},
    {"metal", 8.617343e-5, 1.0364269e-4, 1.6021765e6, 14.399645, 1 / 0.602214129, 0.001, 2, 1e-3},
    {"si", 1.3806504e-23, 1, 1, 8.9876e9, 1, 1e-8, 0.001, 1e9},
    {"cgs", 1.3806504e-16, 1, 1, 1, 1, 1e-8, 0.1, 1e9},
}};

}  // namespace tessera
