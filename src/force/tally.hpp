#pragma once

#include <array>

namespace tessera {

// How much a force pass works out beside the forces.
enum class TallyLevel { none, global, per_atom };

// The per-atom `tally` field: an energy, then the six virial components.
constexpr int tally_width = 7;

struct Tally {
  double vdwl = 0;
  double coulomb = 0;
  double bond = 0;
  double tail = 0;  // part of vdwl
  std::array<double, 6> virial{};
  double tail_virial = 0;               // for each diagonal component; not part of `virial`
  std::array<double, 6> bond_virial{};  // not part of `virial` either
};

}  // namespace tessera
