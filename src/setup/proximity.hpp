// Close pairs for set-up commands, which run before there are ghosts or lists.
#pragma once

#include <unordered_map>

#include "compute/formula.hpp"
#include "force/engine.hpp"

namespace tessera {

// Points in a hash table of cells, so that memory follows the points and not the volume.
class Proximity {
 public:
  Proximity(const Box& box, double distance);

  // Points are numbered from 0 in the order added.
  void add(const Vec3& x);
  // Whether `counts` holds for a point that is, or has an image, closer to x than the distance.
  bool any_near(const Vec3& x, const std::function<bool(std::size_t)>& counts) const;

 private:
  // Also wraps x into the box.
  Int3 cell_of(Vec3& x) const;

  Box box_;
  double distance_;
  Int3 cells_{1, 1, 1};
  std::vector<Vec3> points_;
  std::unordered_multimap<std::int64_t, std::size_t> by_cell_;
};

// Adds the group's atoms of all ranks to `points`, and returns their rows of `columns`.
std::vector<double> gather_into(Proximity& points, Model& model, int group,
                                const Formulas& columns);

}  // namespace tessera
