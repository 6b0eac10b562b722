// Which atoms make up a tile, and which are its candidates.
#pragma once

#include "neighbor/tile_lists.hpp"

namespace tessera {

// The grid's inner rows, divided as evenly as can be into bundles.
struct Pencils {
  static constexpr int most_rows = 8;  // along y, and along z
  Int3 across{1, 1, 1};                // their number along y and z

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
      const std::int64_t inner = grid.cells[d] - 2 * grid.margin[d];
      result.first[d] = grid.margin[d] + static_cast<int>(at[d] * inner / across[d]);
      result.count[d] =
          grid.margin[d] + static_cast<int>((at[d] + 1) * inner / across[d]) - result.first[d];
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

// Calls visit(k, row) for each k below before[rows], where before[row] <= k < before[row + 1].
template <class Visit>
KOKKOS_INLINE_FUNCTION void for_each_in_rows(const Team& team, const int* before, int rows,
                                             const Visit& visit) {
  const int threads = team_threads(team);
  for (int k = team.team_rank(), row = 0, end = before[rows]; k < end; k += threads) {
    while (before[row + 1] <= k) ++row;
    visit(k, row);
  }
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
    });
    team.team_barrier();
    TESSERA_KEEP_ROLLED
    for (int end = 0; end < 2; ++end) cut_at(team, cells, tile.first + end * tile.atoms, end);
    team.team_barrier();
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, near.total()),
                         [&](int row) { find_window(cells, radius, row); });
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

  // Returns the highest index among the candidates.
  KOKKOS_INLINE_FUNCTION int fill_table(const Team& team, const CellOrder& cells,
                                        const TileView& lists, const Tile& tile) const {
    int* const atoms = &lists.atom(tile, 0);
    for_each_in_rows(team, own_before, own.total(),
                     [&](int a, int row) { atoms[a] = cut[0][row] + a - own_before[row]; });
    int* const candidates = &lists.candidate(tile, 0, 0);
    int highest = 0;
    for_each_in_rows(team, near_before, near.total(), [&](int k, int row) {
      const int j = cells.atom_at(near_first[row] + k - near_before[row]);
      candidates[k] = j;
      highest = greater(highest, j);
    });
    reduce_over_team(team, Kokkos::Max<int>(highest));
    team.team_barrier();
    return highest;
  }

 private:
  // Cuts the pencil after `rank` owned atoms, counting layer by layer and within a layer row by
  // row.
  KOKKOS_INLINE_FUNCTION void cut_at(const Team& team, const CellOrder& cells, int rank, int end) {
    // Finds the layer of the first atom after the cut, or at the far end of the last atom before
    // it. Each thread tries one, so a GPU team seldom needs a second round.
    int layer = 0;
    for (int high = cells.grid.cells[0]; high - layer > 1;) {
      const int step = divide_up(high - layer, team_threads(team) + 1);
      const int mine = layer + (team.team_rank() + 1) * step;
      int passed = mine < high && owned_before(cells, own, mine) <= rank - end ? 1 : 0;
      reduce_over_team(team, Kokkos::Sum<int>(passed));
      layer += passed * step;
      high = lesser(high, layer + step);
    }
    if (team.team_rank() == 0) end_layer[end] = layer;
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, own.total()), [&](int row) {
      const int cell = own.cell(cells.grid, row, layer);
      const int room = cells.owned_start(cell + 1) - cells.owned_start(cell);
      cut[end][row] =
          cells.owned_start(cell) + clamp(rank - owned_before(cells, own, layer, row), 0, room);
    });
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
