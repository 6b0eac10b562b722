#include "system/lattice.hpp"

#include "core/text.hpp"

namespace tessera {

Lattice Lattice::make(std::string_view style, double size, int dimension, bool reduced_units) {
  struct Style {
    std::string_view name;
    int dimension;
    Vec3 shape;
    std::vector<Vec3> basis;
  };
  const Vec3 cube{1, 1, 1};
  const double root3 = std::sqrt(3.0);
  const std::vector<Style> styles = {
      {"none", dimension, cube, {}},
      {"sc", 3, cube, {{0, 0, 0}}},
      {"bcc", 3, cube, {{0, 0, 0}, {0.5, 0.5, 0.5}}},
      {"fcc", 3, cube, {{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}}},
      {"hcp",
       3,
       {1, root3, std::sqrt(8.0 / 3)},
       {{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 5.0 / 6, 0.5}, {0, 1.0 / 3, 0.5}}},
      {"diamond",
       3,
       cube,
       {{0, 0, 0},
        {0, 0.5, 0.5},
        {0.5, 0, 0.5},
        {0.5, 0.5, 0},
        {0.25, 0.25, 0.25},
        {0.25, 0.75, 0.75},
        {0.75, 0.25, 0.75},
        {0.75, 0.75, 0.25}}},
      {"sq", 2, cube, {{0, 0, 0}}},
      {"sq2", 2, cube, {{0, 0, 0}, {0.5, 0.5, 0}}},
      {"hex", 2, {1, root3, 1}, {{0, 0, 0}, {0.5, 0.5, 0}}},
  };
  const Style& found = find_named(styles, style, "lattice style");
  if (found.dimension != dimension) fail("lattice {} needs 'dimension {}'", style, found.dimension);
  Lattice lattice{found.basis, found.shape, size};
  if (reduced_units && !found.basis.empty()) {
    const double volume = found.shape[0] * found.shape[1] * found.shape[2];
    lattice.scale =
        std::pow(static_cast<double>(found.basis.size()) / volume / size, 1.0 / dimension);
  }
  return lattice;
}

}  // namespace tessera
