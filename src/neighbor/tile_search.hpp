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
  tiles_at_guess,  // those that need all the room guessed, or more
  tiles_past_guess,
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

  struct Window {
    int base;
    int end;
  };
  static constexpr int most_windows =
      most_slots_in_a_slice / hit_bits + TileOutline::most_near_rows;

  struct Memory {
    alignas(16) float axis[3][most_slots_in_a_slice + padding];
    Entry first_slot[index_size];  // by row, then by bin along x
    TileOutline outline;
  };
  struct Staged {
    Memory* memory;
    int bins = 0;
    float bins_per_length = 0;
    Vec3 origin{};

    KOKKOS_FORCEINLINE_FUNCTION int bin_of(float x) const {
      return clamp(static_cast<int>(x * bins_per_length), 0, bins - 1);
    }
  };
  static constexpr std::size_t scratch_bytes = sizeof(Memory) + scratch_alignment;

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    Staged staged{scratch<Memory>(team, 1)};
    TileOutline& outline = staged.memory->outline;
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
      pairs = needed = 0;
      TESSERA_KEEP_ROLLED
      for (int slice = 0; slice < tile.slices; ++slice) {
        stage(team, tile, slice, staged);
        TESSERA_KEEP_ROLLED
        for (int a = team.team_rank(); a < tile.atoms; a += team_threads(team))
          pairs += search(tile, slice, a, staged, needed);
        team.team_barrier();
      }
      reduce_over_team(team, Kokkos::Max<int>(needed));
    } while (needed > tile.blocks_per_atom);

    reduce_over_team(team, Kokkos::Sum<int>(pairs));
    Kokkos::single(Kokkos::PerTeam(team), [&] {
      lists.tiles(team.league_rank()) = tile;
      raise_to(counters(largest_blocks), needed);
      if (needed >= blocks_guess) fetch_add(counters(tiles_at_guess), 1);
      if (needed > blocks_guess) fetch_add(counters(tiles_past_guess), 1);
      raise_to(counters(largest_slots), tile.slots(0));
      fetch_add(counters(pairs_found), pairs);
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
        [&](std::int64_t& claimed) { claimed = fetch_add(counters(pool), size); }, offset);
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
    reduce_over_team(team, Kokkos::Min<double>(low));
    reduce_over_team(team, Kokkos::Max<double>(high));
    staged.origin = filter.atoms.x.vec(lists.atom(tile, 0));
    staged.origin[0] = low - filter.radius;
    staged.bins = lesser(index_size / staged.memory->outline.near.total() - 1, on_gpu ? 49 : 31);
    staged.bins_per_length = static_cast<float>(staged.bins / (high - low + 2 * filter.radius));
  }

  KOKKOS_INLINE_FUNCTION void stage(const Team& team, const Tile& tile, int slice,
                                    const Staged& staged) const {
    const int slots = tile.slots(slice);
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, slots + padding), [&](int slot) {
      const Vec3 p = slot < slots
                         ? filter.atoms.x.vec(lists.candidate(tile, slice, slot)) - staged.origin
                         : Vec3{1e18, 0, 0};
      for (int d = 0; d < 3; ++d) staged.memory->axis[d][slot] = static_cast<float>(p[d]);
    });
    team.team_barrier();
    const TileOutline& outline = staged.memory->outline;
    const int edges = staged.bins + 1;
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, outline.near.total() * edges), [&](int k) {
      const int row = k / edges;
      const int bin = k % edges;
      const int end = tile.slots_below(slice, outline.near_before[row + 1]);
      int slot = bin == staged.bins ? end : tile.slots_below(slice, outline.near_before[row]);
      // A binary search for the first slot that bin_of() puts in this bin or a later one.
      for (int count = bin == 0 ? 0 : end - slot; count > 0; count /= 2) {
        const bool earlier = staged.memory->axis[0][slot + count / 2] * staged.bins_per_length <
                             static_cast<float>(bin);
        slot += earlier ? count - count / 2 : 0;
      }
      staged.memory->first_slot[k] = slot;
    });
    team.team_barrier();
  }

  // Returns the number of neighbours found, and raises `needed` to the blocks that they take.
  KOKKOS_INLINE_FUNCTION int search(const Tile& tile, int slice, int a, const Staged staged,
                                    int& needed) const {
    const Grid& grid = cells.grid;
    const TileOutline& outline = staged.memory->outline;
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
    // Up to `hit_bits` slots from `base`, of which those from `begin` to before `end` count.
    const auto sieve_window = [&](int base, int begin, int end) {
      const auto& axis = staged.memory->axis;
      Pack<float> closest(1e30F);
      unsigned hits = 0;
      int slot = base;
      TESSERA_KEEP_ROLLED
      do {
        hits |= sieve(axis[0] + slot, axis[1] + slot, axis[2] + slot, p, radius * radius, closest)
                << (slot - base);
        slot += sieve_width;
      } while (slot - base < hit_bits && slot < end);
      unsigned others = low_bits(lesser(end - base, int{hit_bits}));
      if (sieve_alignment > 1) others &= ~low_bits(greater(begin - base, 0));
      others &= ~(static_cast<unsigned>(static_cast<unsigned>(my_slot - base) < hit_bits)
                  << ((my_slot - base) & 31));

      const bool too_close_to_call = any_lane(closest < Pack<float>(2 * radius * blur));
      if (!Selective && !too_close_to_call) return writer.add_each(base, hits & others);
      TESSERA_KEEP_ROLLED
      for (hits = too_close_to_call ? others : hits & others; hits != 0; hits &= hits - 1) {
        const int j = lists.candidate(tile, slice, base + lowest_bit(hits));
        const double r2 = norm2(filter.atoms.x.vec(i) - filter.atoms.x.vec(j));
        if (Selective ? filter.admits(i, j, r2) : r2 <= square(filter.radius))
          writer.add(base + lowest_bit(hits));
      }
    };

    // A CPU lists the windows first and sieves them after, since it could not predict how many each
    // row has. Those past a row's first two are rare, or else many.
    [[maybe_unused]] Window windows[on_gpu ? 1 : most_windows];
    int window_count = 0;
    const Int3 margin = grid.margin;
    TESSERA_KEEP_ROLLED
    for (int dz = -margin[2]; dz <= margin[2]; ++dz) {
      const float across2 = square(radius + blur) - gap2(2, dz);
      const Entry* first_slot =
          staged.memory->first_slot + (my_row - margin[1] + rows_along_y * dz) * (staged.bins + 1);
      TESSERA_KEEP_ROLLED
      for (int dy = -margin[1]; dy <= margin[1]; ++dy, first_slot += staged.bins + 1) {
        const float reach = rough_sqrt(at_least_zero(across2 - gap2(1, dy))) * (1 + 1e-6F) + blur;
        const int begin = first_slot[staged.bin_of(p[0] - reach)];
        const int end = first_slot[staged.bin_of(p[0] + reach) + 1];
        int base = begin & -sieve_alignment;
        if constexpr (on_gpu) {
          TESSERA_KEEP_ROLLED
          for (; base < end; base += hit_bits) sieve_window(base, begin, end);
        } else {
          do {
            for (int k = 0; k < 2; ++k, base += hit_bits) {
              windows[window_count] = {base, end};
              window_count += base < end ? 1 : 0;
            }
          } while (base < end);
        }
      }
    }
    for (int k = 0; k < window_count; ++k)
      sieve_window(windows[k].base, windows[k].base, windows[k].end);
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
      const auto block =
          PackedBlock::at(lists.first_block(tile, a) + k * TileView::block_stride(tile));
      Id partners[EntryBlock::size];  // read together, to overlap the waits
      TESSERA_UNROLL
      for (int e = 0; e < EntryBlock::size; ++e)
        partners[e] = filter.atoms.id(lists.candidate(tile, slice, e < count ? block[e] : 0));
      TESSERA_UNROLL
      for (int e = 0; e < EntryBlock::size; ++e) {
        const auto index = [&] { return lists.candidate(tile, slice, block[e]); };
        const int apart =
            e < count ? filter.bonds_between(i, partners[e], index) : PairFilter::unlisted;
        if (apart != PairFilter::unlisted) writer.add(block[e] | apart << slot_bits);
      }
    }
    writer.pad(tile.slots(slice), shape.entries_per_round);
    return writer;
  }
};

}  // namespace tessera
