// The kernel that builds one tile's lists, in room that it claims from pools.
#pragma once

#include "neighbor/atom_search.hpp"

namespace tessera {

enum TileCounter {
  tiles_cut,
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
  AtomSearch<Selective> search;
  Pencils pencils;
  Array<std::int64_t> counters;
  int blocks_guess;
  int first_remote;

  static constexpr std::size_t scratch_bytes = sizeof(StagedCandidates) + scratch_alignment;

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    if (team.league_rank() >= counters(tiles_cut)) return;
    StagedCandidates& staged = *scratch<StagedCandidates>(team, 1);
    Tile& tile = staged.tile;
    const bool leads = team.team_rank() == 0;
    if (leads) tile = search.lists.tiles(team.league_rank());
    staged.outline.trace(team, search.cells, pencils, tile, search.filter.radius);
    if (leads) lay_out(staged);
    team.team_barrier();
    if (tile.table < 0) return;
    staged.outline.fill_table(team, search.cells, search.lists, first_remote, tile);

    // Nearly always once; a tile with longer lists than guessed claims more room and goes again.
    while (true) {
      TESSERA_KEEP_ROLLED
      for (int slice = 0; slice < tile.slices; ++slice) {
        staged.load(team, search.filter.atoms, search.lists, slice, search.shape.tags_types);
        int pairs = 0;
        int needed = 0;
        TESSERA_KEEP_ROLLED
        for (int a = team.team_rank(); a < tile.atoms; a += team_threads(team))
          pairs += search(slice, a, staged, needed);
        if (!on_gpu && tile.list >= 0 && needed <= tile.blocks_per_atom) even_out(tile, slice);
        Kokkos::atomic_fetch_add(&staged.pairs, pairs);
        Kokkos::atomic_fetch_max(&staged.blocks_needed, needed);
        team.team_barrier();
      }
      if (staged.blocks_needed <= tile.blocks_per_atom) break;
      team.team_barrier();
      if (leads) claim_lists(staged, staged.blocks_needed);
      team.team_barrier();
    }

    if (!leads) return;
    search.lists.tiles(team.league_rank()) = tile;
    raise_to(counters(largest_blocks), staged.blocks_needed);
    if (staged.blocks_needed >= blocks_guess) fetch_add(counters(tiles_at_guess), 1);
    if (staged.blocks_needed > blocks_guess) fetch_add(counters(tiles_past_guess), 1);
    raise_to(counters(largest_slots), tile.slots(0));
    fetch_add(counters(pairs_found), staged.pairs);
  }

 private:
  // Room in a pool that all tiles share, or -1 if it is full: the host then grows it and starts
  // over.
  KOKKOS_INLINE_FUNCTION std::int64_t claim(TileCounter pool, std::int64_t size,
                                            std::size_t capacity) const {
    const std::int64_t offset = fetch_add(counters(pool), size);
    return offset + size <= static_cast<std::int64_t>(capacity) ? offset : -1;
  }

  KOKKOS_INLINE_FUNCTION void claim_lists(StagedCandidates& staged, int blocks) const {
    Tile& tile = staged.tile;
    tile.blocks_per_atom = blocks;
    tile.list = claim(
        blocks_used,
        std::int64_t{divide_up(tile.atoms, search.lists.group())} * search.lists.group() * blocks,
        search.lists.blocks.extent(0));
    staged.pairs = staged.blocks_needed = 0;
  }

  KOKKOS_INLINE_FUNCTION void lay_out(StagedCandidates& staged) const {
    Tile& tile = staged.tile;
    tile.candidates = staged.outline.candidates();
    tile.slices = divide_up(tile.candidates, search.shape.slot_limit);
    tile.needs_remote_ghosts = 0;
    tile.table = claim(table_used, (1 + tile.slices) * tile.atoms + tile.candidates,
                       search.lists.table.extent(0));
    claim_lists(staged, blocks_guess);
    staged.choose_frame(search.cells.grid, search.filter.radius);
  }

  // Pads the lists that share a Pack to the longest of them.
  KOKKOS_INLINE_FUNCTION void even_out(const Tile& tile, int slice) const {
    EntryBlock padding;
    for (Entry& entry : padding.entry) entry = tile.slots(slice);
    for (int first = 0; first < tile.atoms; first += search.shape.lanes) {
      const int end = lesser(first + search.shape.lanes, tile.atoms);
      int longest = 0;
      for (int a = first; a < end; ++a)
        longest = greater(longest, search.lists.blocks_through(tile, slice, a));
      for (int a = first; a < first + search.shape.lanes; ++a) {
        int k = a < end ? search.lists.blocks_through(tile, slice, a)
                        : search.lists.blocks_before(tile, slice, first);
        for (; k < longest; ++k)
          search.lists.first_block(tile, a)[k * search.lists.group()] = padding;
        if (a < end) search.lists.blocks_through(tile, slice, a) = longest;
      }
    }
  }
};

}  // namespace tessera
