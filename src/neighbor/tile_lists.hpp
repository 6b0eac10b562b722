// The neighbour lists of the fast path.
//
// A pencil is a bundle of a few rows of cells, and a tile is a stretch of a pencil with just enough
// owned atoms for one team. The tile's candidates are all atoms that might be near any of them. A
// team copies the candidates into scratch memory, so a list entry needs only 16 bits to name one.
// If they do not fit at once, they are dealt in turn into several slices, staged one after the
// other.
#pragma once

#include "neighbor/cells.hpp"
#include "neighbor/pair_filter.hpp"

namespace tessera {

constexpr int most_tile_atoms = on_gpu ? 256 : 1024;

// A slot in the low bits. The rest holds the number of bonds between the atoms, or else may hold
// the slot's type.
using Entry = std::uint16_t;
constexpr int slot_bits = on_gpu ? 12 : 14;
constexpr int slot_mask = (1 << slot_bits) - 1;
constexpr int most_tagged_types = (1 << (16 - slot_bits)) - 1;
constexpr int most_slots_in_a_slice = on_gpu ? 2784 : 16352;

// Scratch memory on a GPU serves this many 8-byte words at once, if no two are from the same bank.
constexpr int banks = 16;

// Lists are padded to whole blocks with the slots just past the slice's last.
constexpr int padding_slots = on_gpu ? banks : 1;
struct alignas(16) EntryBlock {
  static constexpr int size = 8;
  Entry entry[size];
};

// A block as a GPU holds it in registers.
struct __attribute__((aligned(16), may_alias)) PackedBlock {
  std::uint32_t word[4];

  KOKKOS_FORCEINLINE_FUNCTION static PackedBlock at(const EntryBlock* block) {
    return *reinterpret_cast<const PackedBlock*>(block);
  }
  KOKKOS_FORCEINLINE_FUNCTION static PackedBlock once(const EntryBlock* block) {
    return read_once(reinterpret_cast<const PackedBlock*>(block));
  }
  KOKKOS_FORCEINLINE_FUNCTION Entry operator[](int k) const { return word[k / 2] >> (k % 2 * 16); }
};

struct Tile {
  std::int64_t table;  // where its atoms, list lengths and candidates start
  std::int64_t list;   // where its blocks start
  int pencil;
  int first;  // its first atom's rank in the pencil
  int atoms;
  int candidates;
  int slices;
  int blocks_per_atom;      // the room each has
  int needs_remote_ghosts;  // 0 or 1

  // How many of the first `count` candidates are dealt to `slice`.
  KOKKOS_INLINE_FUNCTION int slots_below(int slice, int count) const {
    return slices == 1 ? count : (count - slice + slices - 1) / slices;
  }
  KOKKOS_INLINE_FUNCTION int slots(int slice) const { return slots_below(slice, candidates); }
};

// What the force kernel asks of the lists.
struct TileShape {
  int atoms;
  int slot_limit;
  bool tags_types;
  int lanes;  // this many atoms in a row share a Pack, so their lists are padded to one length
};

struct TileView {
  Array<Tile> tiles;
  Array<int> table;
  Array<EntryBlock> blocks;
  int lanes = 1;  // as in TileShape

  KOKKOS_FORCEINLINE_FUNCTION int& atom(const Tile& tile, int a) const {
    return table(tile.table + a);
  }
  // The blocks of atom a up to and including `slice`.
  KOKKOS_FORCEINLINE_FUNCTION int& blocks_through(const Tile& tile, int slice, int a) const {
    return table(tile.table + (1 + slice) * tile.atoms + a);
  }
  KOKKOS_FORCEINLINE_FUNCTION int blocks_before(const Tile& tile, int slice, int a) const {
    return slice == 0 ? 0 : blocks_through(tile, slice - 1, a);
  }
  KOKKOS_FORCEINLINE_FUNCTION int& candidate(const Tile& tile, int slice, int slot) const {
    return table(tile.table + ((1 + tile.slices) * tile.atoms + slot * tile.slices + slice));
  }
  // The lists of a group of atoms are interleaved, so that neighbouring threads or lanes read
  // neighbouring blocks. An atom's next block is group() further on.
  static constexpr int warp = 32;
  KOKKOS_FORCEINLINE_FUNCTION int group() const { return on_gpu ? int{warp} : lanes; }
  KOKKOS_FORCEINLINE_FUNCTION EntryBlock* first_block(const Tile& tile, int a) const {
    return blocks.data() + tile.list + std::int64_t{a & -group()} * tile.blocks_per_atom +
           (a & (group() - 1));
  }
};

// Reorders each list so that the threads of a GPU seldom read from the same bank at once.
void order_by_bank(const TileView& lists, int tiles, int tile_atoms, int most_blocks);

class TileLists {
 public:
  // The atoms must be stored in cell order.
  void build(const CellOrder& cells, const PairFilter& filter, int owned, int first_remote,
             double density, const TileShape& shape);

  const TileView& view() const { return view_; }
  int count() const { return count_; }
  int most_slots() const { return most_slots_; }
  std::int64_t pairs_in_radius() const { return pairs_; }  // each counted from both sides

 private:
  TileView view_;
  Array<std::int64_t> counters_;
  PinnedArray<std::int64_t> found_;  // the counters, for the host
  int count_ = 0;
  int most_slots_ = 0;
  int blocks_guess_ = 1;
  std::int64_t pairs_ = 0;
};

}  // namespace tessera
