// Atoms and ghosts sorted into rows along x. Ghosts stand in for all periodic images, so nothing
// here knows the box's shape or its boundaries.
#pragma once

#include "system/box.hpp"
#include "system/device_atoms.hpp"

namespace tessera {

// A row is a line of cells along x. Within it atoms are in exact order of x, so its cells only
// serve as an index; in a mostly empty box they are made longer, which keeps memory in step with
// the atoms.
struct Grid {
  Vec3 origin{};
  Vec3 width{1, 1, 1};
  Vec3 inverse_width{1, 1, 1};
  Int3 cells{1, 1, 1};
  Int3 margin{};  // rows on either side in y and z that one search radius spans; they hold only
                  // ghosts

  static Grid choose(const Bounds& owned, double radius, double density, int dimension, int atoms);
  // Cells at least `radius` wide along every axis, and not many more of them than atoms.
  static Grid of_wide_cells(const Bounds& owned, double radius, int dimension, int atoms);

  KOKKOS_INLINE_FUNCTION int count() const { return cells[0] * cells[1] * cells[2]; }
  KOKKOS_INLINE_FUNCTION double coordinate(int axis, double x) const {
    return (x - origin[axis]) * inverse_width[axis];
  }
  KOKKOS_INLINE_FUNCTION int cell_along(int axis, double x) const {
    return static_cast<int>(clamp(coordinate(axis, x), 0.0, cells[axis] - 1.0));
  }
  // The row of an owned atom along y or z.
  KOKKOS_INLINE_FUNCTION int inner_row(int axis, double x) const {
    return clamp(cell_along(axis, x), margin[axis], cells[axis] - 1 - margin[axis]);
  }
  KOKKOS_INLINE_FUNCTION int index(int x, int y, int z) const {
    return x + cells[0] * (y + cells[1] * z);
  }
};

// Atoms per unit volume (area in 2d) that give `neighbors` within `radius`.
double density_for(double neighbors, double radius, int dimension);

struct CellOrder {
  Grid grid;
  Array<std::int64_t>
      starts;           // atoms in earlier cells: owned ones in the high half, all in the low
  Array<int> atom_at;   // the sorted sequence
  Array<int> place_of;  // an owned atom's place in it

  KOKKOS_INLINE_FUNCTION int start(int cell) const {
    return static_cast<int>(starts(cell) & 0xffffffff);
  }
  KOKKOS_INLINE_FUNCTION int owned_start(int cell) const {
    return static_cast<int>(starts(cell) >> 32);
  }

  // The plain search: calls visit(j) for at least every atom within `radius` of owned position x.
  template <class Visit>
  KOKKOS_INLINE_FUNCTION void for_each_candidate(const Vec3& x, double radius,
                                                 const Visit& visit) const {
    const int first = grid.cell_along(0, x[0] - radius);
    const int last = grid.cell_along(0, x[0] + radius);
    const int y = grid.inner_row(1, x[1]);
    const int z = grid.inner_row(2, x[2]);
    for (int c = z - grid.margin[2]; c <= z + grid.margin[2]; ++c) {
      for (int b = y - grid.margin[1]; b <= y + grid.margin[1]; ++b) {
        const int end = start(grid.index(last + 1, b, c));
        for (int k = start(grid.index(first, b, c)); k < end; ++k) visit(atom_at(k));
      }
    }
  }
};

class Cells {
 public:
  // With `renumber`, the order refers to the owned atoms by the indices in destination(), and the
  // caller moves them there.
  void build(const DeviceAtoms& atoms, const Grid& grid, bool renumber);

  const CellOrder& order() const { return order_; }
  const Array<int>& destination() const { return destination_; }

 private:
  CellOrder order_;
  Array<int> cell_of_;
  Array<int> by_cell_;
  Array<int> destination_;
};

}  // namespace tessera
