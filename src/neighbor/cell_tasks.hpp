// The work of the cell-pair traversals. A task is a cell with itself or with one of the 13 adjacent
// cells ahead of it. Ghosts fill the outermost cells, and carry the periodic shifts.
#pragma once

#include "neighbor/cells.hpp"

namespace tessera {

// An atom, and how far ahead of its cell's middle it lies along one of the 13 axes.
struct alignas(8) Projected {
  int atom;
  float along;
};

// Of the two cells' sorted atoms, those that come close enough along the axis: the last of the
// cell behind, and the first of the cell ahead.
struct alignas(16) CellTask {
  int behind_end;
  int behind_count;
  int ahead_begin;
  int ahead_count;
};

struct CellTasks {
  static constexpr int axes = 13;
  static constexpr int per_cell = axes + 1;  // the last is the cell with itself

  Grid grid;
  Kokkos::View<Projected**, Kokkos::LayoutLeft> sorted;  // by place in the cell order, and axis
  Array<CellTask> tasks;
  // Two atoms may be in range if the one ahead's `along` exceeds the other's by less than this.
  float slack[per_cell] = {};

  KOKKOS_INLINE_FUNCTION int count() const { return grid.count() * per_cell; }
  KOKKOS_INLINE_FUNCTION static Int3 offset(int kind) {
    const int code = kind == axes ? 13 : 14 + kind;  // in a block of 3 by 3 by 3
    return {code % 3 - 1, code / 3 % 3 - 1, code / 9 - 1};
  }
  // A cell with itself may use any axis.
  KOKKOS_INLINE_FUNCTION static int axis(int kind) { return kind == axes ? 0 : kind; }
  KOKKOS_INLINE_FUNCTION static int cell_behind(int task) { return task / per_cell; }
  // -1 if that would be outside the grid.
  KOKKOS_INLINE_FUNCTION int cell_ahead(int task) const {
    const int cell = cell_behind(task);
    const Int3& n = grid.cells;
    const Int3 at =
        Int3{cell % n[0], cell / n[0] % n[1], cell / (n[0] * n[1])} + offset(task % per_cell);
    for (int d = 0; d < 3; ++d) {
      if (at[d] < 0 || at[d] >= n[d]) return -1;
    }
    return grid.index(at[0], at[1], at[2]);
  }

  // Sorts each cell's atoms along each axis, for pairs that are now within `reach`.
  void sort(const CellOrder& cells, const DeviceAtoms& atoms, double reach);
};

}  // namespace tessera
