#pragma once

#include <string_view>
#include <vector>

#include "core/types.hpp"

namespace tessera {

struct Lattice {
  std::vector<Vec3> basis;  // empty for style none
  Vec3 shape{1, 1, 1};      // the unit cell's edges, before scaling
  double scale = 1;
  Vec3 origin{};  // in lattice spacings

  // In reduced units `size` is a number density, otherwise the lattice constant.
  static Lattice make(std::string_view style, double size, int dimension, bool reduced_units);

  Vec3 spacing() const { return shape * scale; }
  // The order of rounding matters: `velocity ... loop geom` hashes these bits.
  Vec3 site(const Vec3& cell, int atom) const {
    return (cell + basis[atom]) * shape * scale + spacing() * origin;
  }
};

}  // namespace tessera
