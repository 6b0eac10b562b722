// The kernel that builds one tile's lists. The team stages the candidates in float, with an index
// by row and x; each atom then sieves a short window of each nearby row.
#pragma once

#include "neighbor/list_writer.hpp"
#include "neighbor/tile_outline.hpp"

namespace tessera {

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
  TileShape shape;
  int blocks_guess;
  int first_remote;

  static constexpr int padding = 32;  // a row's last sieve may read past the last slot
  static constexpr int index_size = on_gpu ? 3400 : 8000;
  // How many candidates' hits are gathered before they go to the writer.
  static constexpr int hit_bits = on_gpu ? 32 : sieve_width;

  struct Staged {
    TileOutline* outline;
    float* axis[3];
    Entry* first_slot;  // by row, then by bin along x
    int bins = 0;
    float bins_per_length = 0;
    Vec3 origin{};

    KOKKOS_FORCEINLINE_FUNCTION int bin_of(float x) const {
      return clamp(static_cast<int>(x * bins_per_length), 0, bins - 1);
    }
  };

  std::size_t scratch_bytes() const {
    return sizeof(TileOutline) + 3 * sizeof(float) * (shape.slot_limit + padding) +
           index_size * sizeof(Entry) + 5 * scratch_alignment;
  }

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const int room = shape.slot_limit + padding;
    Staged staged{
        scratch<TileOutline>(team, 1),
        {scratch<float>(team, room), scratch<float>(team, room), scratch<float>(team, room)},
        scratch<Entry>(team, index_size)};
    TileOutline& outline = *staged.outline;
    Tile tile = lists.tiles(team.league_rank());
    outline.trace(team, cells, pencils, tile, filter.radius);
    tile.candidates = outline.candidates();
    tile.slices = divide_up(tile.candidates, shape.slot_limit);
    tile.table = claim(team, table_used, (1 + tile.slices) * tile.atoms + tile.candidates,
                       lists.table.extent(0));
    if (tile.table < 0) return;
    tile.needs_remote_ghosts = outline.fill_table(team, cells, lists, tile) >= first_remote;
    choose_frame(team, tile, staged);

    // Nearly always once; a tile with longer lists than guessed claims more room and goes again.
    int pairs = 0;
    int needed = blocks_guess;
    do {
      tile.blocks_per_atom = needed;
      tile.list =
          claim(team, blocks_used, std::int64_t{tile.atoms} * needed, lists.blocks.extent(0));
      pairs = 0;
      for (int slice = 0; slice < tile.slices; ++slice) {
        stage(team, tile, slice, staged);
        Kokkos::parallel_for(Kokkos::TeamThreadRange(team, tile.atoms),
                             [&](int a) { pairs += search(tile, slice, a, staged, needed); });
        team.team_barrier();
      }
      team.team_reduce(Kokkos::Max<int>(needed));
    } while (needed > tile.blocks_per_atom);

    team.team_reduce(Kokkos::Sum<int>(pairs));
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
  KOKKOS_INLINE_FUNCTION std::int64_t claim(const Team& team, TileCounter pool, std::int64_t size,
                                            std::size_t capacity) const {
    std::int64_t offset = 0;
    Kokkos::single(
        Kokkos::PerTeam(team),
        [&](std::int64_t& claimed) { claimed = Kokkos::atomic_fetch_add(&counters(pool), size); },
        offset);
    return offset + size <= static_cast<std::int64_t>(capacity) ? offset : -1;
  }

  // The bins span the x that the tile's atoms can reach.
  KOKKOS_INLINE_FUNCTION void choose_frame(const Team& team, const Tile& tile,
                                           Staged& staged) const {
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, tile.atoms), [&](int a) {
      low = lesser<double>(low, filter.atoms.x(lists.atom(tile, a), 0));
      high = greater<double>(high, filter.atoms.x(lists.atom(tile, a), 0));
    });
    team.team_reduce(Kokkos::Min<double>(low));
    team.team_reduce(Kokkos::Max<double>(high));
    staged.origin = filter.atoms.x.vec(lists.atom(tile, 0));
    staged.origin[0] = low - filter.radius;
    staged.bins = lesser(index_size / staged.outline->near.total() - 1, 49);
    staged.bins_per_length = static_cast<float>(staged.bins / (high - low + 2 * filter.radius));
  }

  KOKKOS_INLINE_FUNCTION void stage(const Team& team, const Tile& tile, int slice,
                                    const Staged& staged) const {
    const int slots = tile.slots(slice);
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, slots + padding), [&](int slot) {
      const Vec3 p = slot < slots
                         ? filter.atoms.x.vec(lists.candidate(tile, slice, slot)) - staged.origin
                         : Vec3{1e18, 0, 0};
      for (int d = 0; d < 3; ++d) staged.axis[d][slot] = static_cast<float>(p[d]);
    });
    team.team_barrier();
    const TileOutline& outline = *staged.outline;
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, outline.near.total()), [&](int row) {
      Entry* const first_slot = staged.first_slot + row * (staged.bins + 1);
      const int begin = tile.slots_below(slice, outline.near_before[row]);
      Entry least = tile.slots_below(slice, outline.near_before[row + 1]);
      for (int bin = 0; bin <= staged.bins; ++bin) first_slot[bin] = least;
      for (int slot = least - 1; slot >= begin; --slot) {
        const float x = lesser(staged.axis[0][slot], 1e6F / staged.bins_per_length);
        first_slot[staged.bin_of(greater(x, 0.0F))] = slot;
      }
      for (int bin = staged.bins - 1; bin >= 0; --bin)
        first_slot[bin] = least = lesser(least, first_slot[bin]);
    });
    team.team_barrier();
  }

  // Returns the number of neighbours found, and raises `needed` to the blocks that they take.
  KOKKOS_INLINE_FUNCTION int search(const Tile& tile, int slice, int a, const Staged staged,
                                    int& needed) const {
    const Grid& grid = cells.grid;
    const TileOutline& outline = *staged.outline;
    const int i = lists.atom(tile, a);
    const Vec3 x = filter.atoms.x.vec(i);
    const auto p = (x - staged.origin).template as<float>();
    const auto radius = static_cast<float>(filter.radius);
    // A bound on float's error in a distance near the list radius.
    const float blur = 5e-7F * (greater(p[0], greater(fabsf(p[1]), fabsf(p[2]))) + radius);

    Int3 at{};
    Vec<float> from_middle{};  // of its row
    const auto width = grid.width.as<float>();
    for (int d = 1; d < 3; ++d) {
      at[d] = grid.inner_row(d, x[d]);
      from_middle[d] = static_cast<float>(grid.coordinate(d, x[d]) - at[d] - 0.5);
    }
    const auto gap2 = [&](int d, int step) {
      const float rows = fabsf(static_cast<float>(step) - from_middle[d]) - 0.500001F;
      return square(at_least_zero(rows) * (grid.margin[d] > 0 ? width[d] : 0));
    };
    const int rows_along_y = outline.near.count[1];
    const int my_row =
        at[1] - outline.near.first[1] + rows_along_y * (at[2] - outline.near.first[2]);
    const int me = outline.near_before[my_row] + cells.place_of(i) - outline.near_first[my_row];
    const int my_slot =
        tile.slices == 1 || me % tile.slices == slice ? tile.slots_below(slice, me) : -1;

    ListWriter writer = writer_for(tile, slice, a);
    const int earlier = writer.count();
    const Int3 margin = grid.margin;
    for (int dz = -margin[2]; dz <= margin[2]; ++dz) {
      const float across2 = square(radius + blur) - gap2(2, dz);
      const Entry* first_slot =
          staged.first_slot + (my_row - margin[1] + rows_along_y * dz) * (staged.bins + 1);
      for (int dy = -margin[1]; dy <= margin[1]; ++dy, first_slot += staged.bins + 1) {
        // A row out of reach is sieved all the same: that is cheaper than a branch.
        const float reach = rough_sqrt(at_least_zero(across2 - gap2(1, dy))) * (1 + 1e-6F) + blur;
        const int begin = first_slot[staged.bin_of(p[0] - reach)];
        const int end = first_slot[staged.bin_of(p[0] + reach) + 1];
        int slot = begin & -sieve_alignment;
        do {
          const int base = slot;
          Pack<float> closest(1e30F);
          unsigned hits = 0;
          do {
            hits |= sieve(staged.axis[0] + slot, staged.axis[1] + slot, staged.axis[2] + slot, p,
                          radius * radius, closest)
                    << (slot - base);
            slot += sieve_width;
          } while (slot - base < hit_bits && slot < end);
          unsigned others = low_bits(lesser(end - base, int{hit_bits}));
          if (sieve_alignment > 1) others &= ~low_bits(greater(begin - base, 0));
          if (dy == 0 && dz == 0 && my_slot >= base && my_slot < slot)
            others &= ~(1U << (my_slot - base));

          const bool too_close_to_call = any_lane(closest < Pack<float>(2 * radius * blur));
          if (!Selective && !too_close_to_call) {
            writer.add_each(base, hits & others);
            continue;
          }
          for (hits = too_close_to_call ? others : hits & others; hits != 0; hits &= hits - 1) {
            const int j = lists.candidate(tile, slice, base + lowest_bit(hits));
            const double r2 = norm2(filter.atoms.x.vec(i) - filter.atoms.x.vec(j));
            if (Selective ? filter.admits(i, j, r2) : r2 <= square(filter.radius))
              writer.add(base + lowest_bit(hits));
          }
        } while (slot < end);
      }
    }
    const int found = writer.count() - earlier;
    writer.pad(tile.slots(slice), shape.entries_per_round);
    needed = greater(needed, writer.blocks() + ListWriter::spare_blocks);
    if (filter.special_depth > 0 && tile.list >= 0 && needed <= tile.blocks_per_atom)
      writer = mark_specials(tile, slice, a, found);
    lists.blocks_through(tile, slice, a) = writer.blocks();
    return found;
  }

  KOKKOS_FORCEINLINE_FUNCTION ListWriter writer_for(const Tile& tile, int slice, int a) const {
    return {lists.first_block(tile, a), TileView::block_stride(tile),
            lists.blocks_before(tile, slice, a), tile.list < 0 ? 0 : tile.blocks_per_atom};
  }

  // Rewrites a finished list in place. As a pass of its own it keeps GPU threads in step.
  KOKKOS_INLINE_FUNCTION ListWriter mark_specials(const Tile& tile, int slice, int a,
                                                  int count) const {
    const int i = lists.atom(tile, a);
    ListWriter writer = writer_for(tile, slice, a);
    for (int k = writer.blocks(); count > 0; ++k, count -= EntryBlock::size) {
      const EntryBlock block = lists.first_block(tile, a)[k * TileView::block_stride(tile)];
      TESSERA_UNROLL
      for (int e = 0; e < EntryBlock::size; ++e) {
        if (e == count) break;
        const int apart = filter.bonds_between(i, lists.candidate(tile, slice, block.entry[e]));
        if (apart != PairFilter::unlisted) writer.add(block.entry[e] | apart << slot_bits);
      }
    }
    writer.pad(tile.slots(slice), shape.entries_per_round);
    return writer;
  }
};

}  // namespace tessera
