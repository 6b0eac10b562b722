// Which atoms make up a tile, and which are its candidates.
#pragma once

#include "neighbor/tile_lists.hpp"

namespace tessera {

// The grid's inner rows, divided as evenly as can be into bundles.
struct Pencils {
  static constexpr int most_rows = 8;  // along y, and along z
  Int3 across{1, 1, 1};                // their number along y and z
  Int3 rows_each{};
  Int3 wider{};  // this many, the first ones, have a row more

  struct Rows {
    Int3 first;
    Int3 count;
    KOKKOS_INLINE_FUNCTION int total() const { return count[1] * count[2]; }
    KOKKOS_INLINE_FUNCTION int cell(const Grid& grid, int row, int x) const {
      return grid.index(x, first[1] + row % count[1], first[2] + row / count[1]);
    }
  };

  KOKKOS_INLINE_FUNCTION Rows rows(const Grid& grid, int pencil) const {
    const Int3 at{0, pencil % across[1], pencil / across[1]};
    Rows result{};
    for (int d = 1; d < 3; ++d) {
      result.first[d] = grid.margin[d] + at[d] * rows_each[d] + lesser(at[d], wider[d]);
      result.count[d] = rows_each[d] + (at[d] < wider[d] ? 1 : 0);
    }
    return result;
  }
};

// The owned atoms of `rows` in the cells before layer x, and in its first `rows_into` cells.
KOKKOS_INLINE_FUNCTION int owned_before(const CellOrder& cells, const Pencils::Rows& rows, int x,
                                        int rows_into = 0) {
  int count = 0;
  TESSERA_KEEP_ROLLED
  for (int c = 0; c < rows.count[2]; ++c) {
    TESSERA_UNROLL  // so that the loads are in flight together
        for (int b = 0; b < Pencils::most_rows; ++b) {
      const int row = cells.grid.index(0, rows.first[1] + b, rows.first[2] + c);
      const int layer = c * rows.count[1] + b < rows_into ? x + 1 : x;
      count += b < rows.count[1] ? cells.owned_start(row + layer) - cells.owned_start(row) : 0;
    }
  }
  return count;
}

// The row with before[row] <= k < before[row + 1], from `row` on.
KOKKOS_FORCEINLINE_FUNCTION int advance_to(int k, const int* before, int& row) {
  TESSERA_KEEP_ROLLED
  while (before[row + 1] <= k) ++row;
  return row;
}

// Lives in a team's scratch. The tile's own atoms, and its candidates, are each a run from each of
// some rows.
struct TileOutline {
  static constexpr int most_own_rows = square(Pencils::most_rows);
  static constexpr int most_near_rows = square(Pencils::most_rows + 6);

  Pencils::Rows own;
  Pencils::Rows near;
  int end_layer[2];
  int cut[2][most_own_rows];  // where each end of the tile cuts each row, as an atom index
  int own_before[most_own_rows + 1];
  int near_first[most_near_rows];  // in the cell order
  int near_before[most_near_rows + 1];

  KOKKOS_INLINE_FUNCTION int candidates() const { return near_before[near.total()]; }

  KOKKOS_INLINE_FUNCTION void trace(const Team& team, const CellOrder& cells,
                                    const Pencils& pencils, const Tile& tile, double radius) {
    Kokkos::single(Kokkos::PerTeam(team), [&] {
      own = pencils.rows(cells.grid, tile.pencil);
      near = {own.first - cells.grid.margin, own.count + cells.grid.margin * 2};
      end_layer[0] = end_layer[1] = 0;
    });
    team.team_barrier();
    find_end_layers(team, cells, tile);
    const int own_rows = own.total();
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, 2 * own_rows + near.total()), [&](int k) {
      if (k >= 2 * own_rows) return find_window(cells, radius, k - 2 * own_rows);
      cut_row(cells, tile, k % 2, k / 2);
    });
    team.team_barrier();
    Kokkos::single(Kokkos::PerTeam(team), [&] {
      int sum = own_before[0] = 0;
      for (int row = 0, rows = own.total(); row < rows; ++row)
        own_before[row + 1] = sum += cut[1][row] - cut[0][row];
      sum = near_before[0] = 0;
      for (int row = 0, rows = near.total(); row < rows; ++row)
        near_before[row + 1] = sum += near_before[row + 1];
    });
    team.team_barrier();
  }

  // Also finds whether the tile needs remote ghosts.
  KOKKOS_INLINE_FUNCTION void fill_table(const Team& team, const CellOrder& cells,
                                         const TileView& lists, int first_remote,
                                         Tile& tile) const {
    int* const atoms = &lists.atom(tile, 0);
    int* const table = &lists.candidate(tile, 0, 0);
    for (int a = team.team_rank(), row = 0, end = tile.atoms; a < end; a += team_threads(team)) {
      advance_to(a, own_before, row);
      atoms[a] = cut[0][row] + a - own_before[row];
    }
    int row = 0;
    int highest = 0;
    load_in_batches<4>(
        team, candidates(),
        [&](int k) {
          advance_to(k, near_before, row);
          return cells.atom_at(near_first[row] + k - near_before[row]);
        },
        [&](int k, int j) { highest = greater(highest, table[k] = j); });
    if (highest >= first_remote) Kokkos::atomic_fetch_max(&tile.needs_remote_ghosts, 1);
    team.team_barrier();
  }

 private:
  // A pencil's atoms are counted layer by layer, and within a layer row by row. This finds the
  // layers of the tile's first and last atoms, by bisection or on a GPU with a warp for each.
  KOKKOS_INLINE_FUNCTION void find_end_layers(const Team& team, const CellOrder& cells,
                                              const Tile& tile) {
    constexpr int tries = on_gpu ? 32 : 1;
    const int layers = cells.grid.cells[0];
    for (int step = layers; step > 1;) {
      step = divide_up(step, tries + 1);
      const int start[] = {end_layer[0], end_layer[1]};
      team.team_barrier();
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, 2 * tries), [&](int k) {
        const int end = k / tries;
        const int layer = (end == 0 ? start[0] : start[1]) + (k % tries + 1) * step;
        if (layer < layers &&
            owned_before(cells, own, layer) <= tile.first + end * (tile.atoms - 1))
          Kokkos::atomic_fetch_max(&end_layer[end], layer);
      });
      team.team_barrier();
    }
  }

  KOKKOS_INLINE_FUNCTION void cut_row(const CellOrder& cells, const Tile& tile, int end, int row) {
    const int cell = own.cell(cells.grid, row, end_layer[end]);
    const int room = cells.owned_start(cell + 1) - cells.owned_start(cell);
    const int left = tile.first + end * tile.atoms - owned_before(cells, own, end_layer[end], row);
    cut[end][row] = cells.owned_start(cell) + clamp(left, 0, room);
  }

  // The part of a nearby row that the tile's atoms can reach.
  KOKKOS_INLINE_FUNCTION void find_window(const CellOrder& cells, double radius, int row) {
    const Grid& grid = cells.grid;
    const Int3 at{0, row % near.count[1], row / near.count[1]};
    double reach2 = square(radius * (1 + 1e-7));
    for (int d = 1; d < 3; ++d) {
      const int rows_between =
          greater(grid.margin[d] - 1 - at[d], at[d] - near.count[d] + grid.margin[d]);
      reach2 -= square(greater(rows_between, 0) * grid.width[d]);
    }
    const double reach = std::sqrt(greater(reach2, 0.0)) + 1e-7 * radius;
    const int first = grid.cell_along(0, grid.origin[0] + end_layer[0] * grid.width[0] - reach);
    const int last =
        grid.cell_along(0, grid.origin[0] + (end_layer[1] + 1) * grid.width[0] + reach);
    near_first[row] = cells.start(near.cell(grid, row, first));
    near_before[row + 1] =
        reach2 > 0 ? cells.start(near.cell(grid, row, last + 1)) - near_first[row] : 0;
  }
};

}  // namespace tessera
