// The kernel that builds one tile: its atoms, its candidates and its lists.
#pragma once

#include "neighbor/list_writer.hpp"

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

// The owned atoms of `rows` in the cells before layer x.
KOKKOS_INLINE_FUNCTION int owned_before(const CellOrder& cells, const Pencils::Rows& rows, int x) {
  int count = 0;
  for (int c = 0; c < rows.count[2]; ++c) {
    for (int b = 0; b < rows.count[1]; ++b) {
      const int row = cells.grid.index(0, rows.first[1] + b, rows.first[2] + c);
      count += cells.owned_start(row + x) - cells.owned_start(row);
    }
  }
  return count;
}

enum TileCounter {
  table_used,
  blocks_used,
  largest_blocks,
  largest_slots,
  pairs_found,
  tile_counters
};

template <bool Selective>
struct TileSearch {
  CellOrder cells;
  PairFilter filter;
  TileView lists;
  Pencils pencils;
  Array<std::int64_t> counters;
  int slot_limit;
  int blocks_guess;
  int first_remote;

  static constexpr int most_own_rows = square(Pencils::most_rows);
  static constexpr int most_near_rows = square(Pencils::most_rows + 6);
  static constexpr int padding = 32;  // a row's last sieve may read past the last slot

  struct Shared {
    Tile tile;
    int layer[2];               // of the tile's two ends
    int cut[2][most_own_rows];  // where each end cuts each row, as an atom index
    int own_before[most_own_rows + 1];
    int near_first[most_near_rows];  // in the cell order
    int near_before[most_near_rows + 1];
  };
  struct Staged {
    float* axis[3];
  };

  static std::size_t scratch_bytes(int slots) {
    return sizeof(Shared) + 3 * sizeof(float) * (slots + padding) + 4 * scratch_alignment;
  }

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    Shared& shared = *scratch<Shared>(team, 1);
    const Staged staged{{scratch<float>(team, slot_limit + padding),
                         scratch<float>(team, slot_limit + padding),
                         scratch<float>(team, slot_limit + padding)}};
    Tile tile = lists.tiles(team.league_rank());
    const Pencils::Rows own = pencils.rows(cells.grid, tile.pencil);
    const Pencils::Rows near{own.first - cells.grid.margin, own.count + cells.grid.margin * 2};

    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, 2),
                         [&](int end) { cut(own, tile.first + end * tile.atoms, end, shared); });
    team.team_barrier();
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, near.total()),
                         [&](int row) { find_window(near, row, shared); });
    team.team_barrier();
    Kokkos::single(Kokkos::PerTeam(team), [&] { claim_table(tile, own, near, shared); });
    team.team_barrier();
    tile = shared.tile;
    if (tile.table < 0) return;
    tile.needs_remote_ghosts = fill_table(team, tile, own, near, shared);

    // Nearly always once; a tile with longer lists than guessed claims more room and goes again.
    int pairs = 0;
    int needed = blocks_guess;
    do {
      tile.blocks_per_atom = needed;
      team.team_barrier();
      Kokkos::single(Kokkos::PerTeam(team), [&] {
        shared.tile.list =
            claim(blocks_used, std::int64_t{tile.atoms} * needed, lists.blocks.extent(0));
      });
      team.team_barrier();
      tile.list = shared.tile.list;
      pairs = 0;
      for (int slice = 0; slice < tile.slices; ++slice)
        pairs += search_slice(team, tile, slice, near, shared, staged);
      Kokkos::parallel_reduce(
          Kokkos::TeamThreadRange(team, tile.atoms),
          [&](int a, int& most) {
            most = greater(most, lists.blocks_through(tile, tile.slices - 1, a) + spare_blocks);
          },
          Kokkos::Max<int>(needed));
    } while (needed > tile.blocks_per_atom);

    Kokkos::single(Kokkos::PerTeam(team), [&] {
      lists.tiles(team.league_rank()) = tile;
      Kokkos::atomic_fetch_max(&counters(largest_blocks), std::int64_t{needed});
      Kokkos::atomic_fetch_max(&counters(largest_slots), std::int64_t{tile.slots(0)});
      Kokkos::atomic_add(&counters(pairs_found), std::int64_t{pairs});
    });
  }

 private:
  // Room in a pool that all tiles share, or -1 if it is full: the host then grows it and starts
  // over.
  KOKKOS_INLINE_FUNCTION std::int64_t claim(TileCounter pool, std::int64_t size,
                                            std::size_t capacity) const {
    const std::int64_t offset = Kokkos::atomic_fetch_add(&counters(pool), size);
    return offset + size <= static_cast<std::int64_t>(capacity) ? offset : -1;
  }

  // Cuts the pencil after `rank` owned atoms, counting layer by layer and within a layer row by
  // row.
  KOKKOS_INLINE_FUNCTION void cut(const Pencils::Rows& own, int rank, int end,
                                  Shared& shared) const {
    // The layer of the first atom after the cut, or at the far end the last atom before it.
    const int atom = rank - end;
    int layer = 0;
    int before = 0;
    for (int high = cells.grid.cells[0]; high - layer > 1;) {
      const int middle = layer + (high - layer) / 2;
      const int count = owned_before(cells, own, middle);
      (count <= atom ? layer : high) = middle;
      if (count <= atom) before = count;
    }
    shared.layer[end] = layer;
    for (int row = 0; row < own.total(); ++row) {
      const int cell = own.cell(cells.grid, row, layer);
      const int taken =
          lesser(rank - before, cells.owned_start(cell + 1) - cells.owned_start(cell));
      shared.cut[end][row] = cells.owned_start(cell) + taken;
      before += taken;
    }
  }

  // The part of a nearby row that the tile's atoms can reach.
  KOKKOS_INLINE_FUNCTION void find_window(const Pencils::Rows& near, int row,
                                          Shared& shared) const {
    const Grid& grid = cells.grid;
    const Int3 at{0, row % near.count[1], row / near.count[1]};
    double reach2 = square(filter.radius * (1 + 1e-7));
    for (int d = 1; d < 3; ++d) {
      const int rows_between =
          greater(grid.margin[d] - 1 - at[d], at[d] - near.count[d] + grid.margin[d]);
      reach2 -= square(greater(rows_between, 0) * grid.width[d]);
    }
    const double reach = std::sqrt(greater(reach2, 0.0)) + 1e-7 * filter.radius;
    const int first = grid.cell_along(0, grid.origin[0] + shared.layer[0] * grid.width[0] - reach);
    const int last =
        grid.cell_along(0, grid.origin[0] + (shared.layer[1] + 1) * grid.width[0] + reach);
    shared.near_first[row] = cells.start(near.cell(grid, row, first));
    shared.near_before[row + 1] =
        reach2 > 0 ? cells.start(near.cell(grid, row, last + 1)) - shared.near_first[row] : 0;
  }

  KOKKOS_INLINE_FUNCTION void claim_table(Tile tile, const Pencils::Rows& own,
                                          const Pencils::Rows& near, Shared& shared) const {
    int sum = shared.own_before[0] = 0;
    for (int row = 0; row < own.total(); ++row)
      shared.own_before[row + 1] = sum += shared.cut[1][row] - shared.cut[0][row];
    sum = shared.near_before[0] = 0;
    for (int row = 0; row < near.total(); ++row)
      shared.near_before[row + 1] = sum += shared.near_before[row + 1];
    tile.candidates = sum;
    tile.slices = divide_up(sum, slot_limit);
    tile.table = claim(table_used, (1 + tile.slices) * tile.atoms + sum, lists.table.extent(0));
    shared.tile = tile;
  }

  // Calls visit(k, row) for each k below before[rows], where before[row] <= k < before[row + 1].
  template <class Visit>
  KOKKOS_INLINE_FUNCTION static void for_each_in_rows(const Team& team, const int* before, int rows,
                                                      const Visit& visit) {
    for (int k = team.team_rank(), row = 0; k < before[rows]; k += team.team_size()) {
      while (before[row + 1] <= k) ++row;
      visit(k, row);
    }
  }

  // Returns whether any candidate belongs to another rank.
  KOKKOS_INLINE_FUNCTION bool fill_table(const Team& team, const Tile& tile,
                                         const Pencils::Rows& own, const Pencils::Rows& near,
                                         const Shared& shared) const {
    for_each_in_rows(team, shared.own_before, own.total(), [&](int a, int row) {
      lists.atom(tile, a) = shared.cut[0][row] + a - shared.own_before[row];
    });
    int* const candidates = &lists.candidate(tile, 0, 0);
    int highest = 0;
    for_each_in_rows(team, shared.near_before, near.total(), [&](int k, int row) {
      const int j = cells.atom_at(shared.near_first[row] + k - shared.near_before[row]);
      candidates[k] = j;
      highest = greater(highest, j);
    });
    team.team_reduce(Kokkos::Max<int>(highest));
    return highest >= first_remote;
  }

  // Positions are staged in float, relative to the tile's first atom.
  KOKKOS_INLINE_FUNCTION int search_slice(const Team& team, const Tile& tile, int slice,
                                          const Pencils::Rows& near, const Shared& shared,
                                          const Staged& staged) const {
    const Vec3 origin = filter.atoms.x.vec(lists.atom(tile, 0));
    const int slots = tile.slots(slice);
    team.team_barrier();
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, slots + padding), [&](int slot) {
      const Vec3 p = slot < slots ? filter.atoms.x.vec(lists.candidate(tile, slice, slot)) - origin
                                  : Vec3{1e18, 0, 0};
      for (int d = 0; d < 3; ++d) staged.axis[d][slot] = static_cast<float>(p[d]);
    });
    team.team_barrier();
    int pairs = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, tile.atoms),
        [&](int a, int& sum) { sum += search_atom(tile, slice, a, origin, near, shared, staged); },
        pairs);
    return pairs;
  }

  KOKKOS_INLINE_FUNCTION int search_atom(const Tile& tile, int slice, int a, const Vec3& origin,
                                         const Pencils::Rows& near, const Shared& shared,
                                         const Staged& staged) const {
    const Grid& grid = cells.grid;
    const int i = lists.atom(tile, a);
    const Vec3 x = filter.atoms.x.vec(i);
    const auto p = (x - origin).as<float>();
    const auto radius = static_cast<float>(filter.radius);
    // A bound on float's error in a distance near the list radius.
    const float blur = 5e-7F * (greater(fabsf(p[0]), greater(fabsf(p[1]), fabsf(p[2]))) + radius);
    const auto slot_from = [&](int candidate) {
      return tile.slices == 1 ? candidate : (candidate - slice + tile.slices - 1) / tile.slices;
    };

    Int3 at{};
    Vec<float> within{};  // how far into its row the atom is
    for (int d = 1; d < 3; ++d) {
      at[d] = grid.inner_row(d, x[d]);
      within[d] = static_cast<float>(grid.coordinate(d, x[d]) - at[d]);
    }
    const auto gap2 = [&](int d, int step) {
      const float rows = greater(0.0F, greater(static_cast<float>(step) - within[d],
                                               within[d] - static_cast<float>(step + 1)) -
                                           1e-6F);
      return step == 0 ? 0 : square(rows * static_cast<float>(grid.width[d]));
    };
    const int my_row = at[1] - near.first[1] + near.count[1] * (at[2] - near.first[2]);
    const int me = shared.near_before[my_row] + cells.place_of(i) - shared.near_first[my_row];
    const int my_slot = me % tile.slices == slice ? me / tile.slices : -1;

    ListWriter writer(lists.first_block(tile, a), TileView::block_stride(tile),
                      lists.blocks_before(tile, slice, a),
                      tile.list < 0 ? 0 : tile.blocks_per_atom);
    int pairs = 0;
    for (int dz = -grid.margin[2]; dz <= grid.margin[2]; ++dz) {
      const float across2 = square(radius + blur) - gap2(2, dz);
      for (int dy = -grid.margin[1]; dy <= grid.margin[1]; ++dy) {
        const float reach2 = across2 - gap2(1, dy);
        if (reach2 < 0) continue;
        const float reach = rough_sqrt(reach2) * (1 + 1e-6F) + blur;
        const int row = my_row + dy + near.count[1] * dz;
        const int end = slot_from(shared.near_before[row + 1]);
        const int begin =
            first_not_below(staged.axis[0], slot_from(shared.near_before[row]), end, p[0] - reach);
        const auto more = [&](int slot) {
          return slot < end && staged.axis[0][slot] <= p[0] + reach;
        };

        for (int base = begin - begin % sieve_alignment, slot = base; more(greater(slot, begin));
             base = slot) {
          Pack<float> margin(1e30F);
          unsigned hits = 0;
          do {
            hits |= sieve(staged.axis[0] + slot, staged.axis[1] + slot, staged.axis[2] + slot, p,
                          radius * radius, margin)
                    << (slot - base);
            slot += sieve_width;
          } while (slot - base < hit_bits && more(slot));
          unsigned others =
              ~0U >> (32 - lesser(end, slot) + base) & ~0U << greater(begin - base, 0);
          if (my_slot >= base && my_slot < slot) others &= ~(1U << (my_slot - base));
          pairs += bit_count(hits & others);

          const bool too_close_to_call = any_below(margin, 2 * radius * blur);
          if (!Selective && !too_close_to_call) {
            writer.add_each(base, hits & others);
            continue;
          }
          for (hits = too_close_to_call ? others : hits & others; hits != 0; hits &= hits - 1) {
            const int hit = base + lowest_bit(hits);
            const int relation = classify(i, lists.candidate(tile, slice, hit));
            if (relation != PairFilter::unlisted) writer.add(hit | relation << slot_bits);
          }
        }
      }
    }
    writer.pad(tile.slots(slice));
    lists.blocks_through(tile, slice, a) = writer.blocks();
    return pairs;
  }

  // How many candidates' hits are gathered before they go to the writer.
  static constexpr int hit_bits = on_gpu ? 32 : sieve_width;

  KOKKOS_INLINE_FUNCTION int classify(int i, int j) const {
    if constexpr (Selective) return filter.classify(i, j);
    return norm2(filter.atoms.x.vec(i) - filter.atoms.x.vec(j)) <= square(filter.radius)
               ? 0
               : PairFilter::unlisted;
  }

  // A binary search without branches.
  KOKKOS_INLINE_FUNCTION static int first_not_below(const float* sorted, int first, int end,
                                                    float value) {
    for (int count = end - first; count > 1;) {
      const int half = count / 2;
      first += sorted[first + half - 1] < value ? half : 0;
      count -= half;
    }
    return first;
  }
};

}  // namespace tessera
