#pragma once

#include "core/types.hpp"

namespace tessera {

// What a pair of atom types contributes. The repulsion and attraction are those of force * r.
template <class Number>
struct alignas(greater<std::size_t>(16, alignof(Number))) Coefficients {
  Number repulsion;
  Number attraction;
  Number cutoff2;
  Number coulomb_cutoff2;
  Number energy_shift;

  template <class Other>
  TESSERA_FUNCTION Coefficients<Other> as() const {
    return {Other(repulsion), Other(attraction), Other(cutoff2), Other(coulomb_cutoff2),
            Other(energy_shift)};
  }
  bool operator==(const Coefficients&) const = default;
};

}  // namespace tessera
