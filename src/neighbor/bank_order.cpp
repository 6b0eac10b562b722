// Place p of atom a's list is kept for a slot in bank (a + p) % banks, so neighbouring threads read
// different banks. Entries that find no such place go into the gaps nearest the end: there the
// threads' conflicts coincide, and cost no more than one.
#include "neighbor/tile_lists.hpp"

namespace tessera {
namespace {

struct BankOrder {
  TileView lists;
  int teams_per_tile;
  int stretch;  // the most blocks that are ordered together

  static constexpr int threads = on_gpu ? 64 : 1;
  static constexpr int stride = TileView::warp;
  static constexpr int longest_stretch = 20;
  static constexpr int most_unplaced = 24;

  // Each thread has a column: each bank's next place, the places, and the entries without one.
  KOKKOS_INLINE_FUNCTION int rows() const {
    return banks + stretch * EntryBlock::size + most_unplaced;
  }

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    // Two warps share each 4-byte word, so that the columns themselves have no conflicts.
    Entry* const column =
        scratch<Entry>(team, rows() * threads) + team.team_rank() % 32 * 2 + team.team_rank() / 32;
    const Tile tile = lists.tiles(team.league_rank() / teams_per_tile);
    const int a = team.league_rank() % teams_per_tile * threads + team.team_rank();
    TESSERA_KEEP_ROLLED
    for (int slice = 0; slice < tile.slices && a < tile.atoms; ++slice) {
      const int end = lists.blocks_through(tile, slice, a);
      TESSERA_KEEP_ROLLED
      for (int k = lists.blocks_before(tile, slice, a); k < end; k += stretch)
        order(lists.first_block(tile, a) + k * stride, lesser(end - k, stretch), a,
              tile.slots(slice), column);
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static void order(EntryBlock* list, int blocks, unsigned a,
                                                unsigned slots, Entry* column) {
    const auto next_place = [&](unsigned turn) -> Entry& { return column[turn % banks * threads]; };
    const auto at = [&](unsigned place) -> Entry& { return column[(banks + place) * threads]; };
    PackedBlock next = PackedBlock::at(list);
    TESSERA_KEEP_ROLLED
    for (int k = 1; k < blocks; ++k) prefetch(list + k * stride);
    for (int turn = 0; turn < banks; ++turn) next_place(turn) = turn;

    const unsigned places = blocks * EntryBlock::size;
    const unsigned last = places + most_unplaced - 1;
    unsigned end = places;
    TESSERA_KEEP_ROLLED
    for (int k = 0; k < blocks; ++k) {
      const PackedBlock block = next;
      next = PackedBlock::at(list + lesser(k + 1, blocks - 1) * stride);
      TESSERA_UNROLL
      for (int e = 0; e < EntryBlock::size; ++e) {
        const unsigned listed = (block[e] & slot_mask) < slots ? 1 : 0;
        const unsigned place = next_place(block[e] - a);
        next_place(block[e] - a) = place + listed * banks;
        at(place < places ? place : lesser(end, last)) = block[e];
        end += place < places ? 0 : listed;
      }
    }
    if (end > last) return;  // so uneven a list stays as it is

    TESSERA_KEEP_ROLLED
    for (int k = blocks - 1; k >= 0; --k) {
      PackedBlock block{};
      TESSERA_UNROLL
      for (int e = EntryBlock::size - 1; e >= 0; --e) {
        const unsigned place = k * EntryBlock::size + e;
        const bool is_gap = place >= next_place(k % 2 * EntryBlock::size + e);
        const bool is_filled = is_gap && end > places;
        end -= is_filled ? 1 : 0;
        const unsigned entry = at(is_filled ? end : place);
        const unsigned padding = slots + (a + place - slots) % banks;
        block.word[e / 2] |= (is_gap && !is_filled ? padding : entry) << (e % 2 * 16);
      }
      *reinterpret_cast<PackedBlock*>(list + k * stride) = block;
    }
  }
};

}  // namespace

void order_by_bank(const TileView& lists, int tiles, int tile_atoms, int most_blocks) {
  const BankOrder order{lists, divide_up(tile_atoms, BankOrder::threads),
                        lesser(most_blocks, BankOrder::longest_stretch)};
  Kokkos::parallel_for("tessera::neighbor::order_by_bank",
                       teams<BankOrder::threads, 16>(
                           tiles * order.teams_per_tile, BankOrder::threads,
                           order.rows() * BankOrder::threads * sizeof(Entry) + scratch_alignment),
                       order);
}

}  // namespace tessera
