// Builds one atom's list from a tile's staged candidates, by sieving a short window of each nearby
// row.
#pragma once

#include "neighbor/list_writer.hpp"
#include "neighbor/staged_candidates.hpp"

namespace tessera {

// The rows around an atom's own, as steps along y and z.
struct Stencil {
  static constexpr int batch = 16;
  static constexpr int most_rows = 4 * batch;
  float step[3][most_rows] = {};
  Vec<float> width{};
  int rows = 0;

  explicit Stencil(const Grid& grid) {
    for (int z = -grid.margin[2]; z <= grid.margin[2]; ++z) {
      for (int y = -grid.margin[1]; y <= grid.margin[1]; ++y, ++rows) {
        step[1][rows] = static_cast<float>(y);
        step[2][rows] = static_cast<float>(z);
      }
    }
    for (int d = 1; d < 3; ++d)
      width[d] = grid.margin[d] > 0 ? static_cast<float>(grid.width[d]) : 0;
  }
};

template <bool Selective>
struct AtomSearch {
  CellOrder cells;
  PairFilter filter;
  TileView lists;
  TileShape shape;
  float radius = static_cast<float>(filter.radius);
  Stencil stencil{cells.grid};

  // How many candidates' hits are gathered before they go to the writer.
  static constexpr int hit_bits = on_gpu ? 32 : sieve_width;

  struct Window {
    int base;
    int end;
  };
  static constexpr int most_windows =
      most_slots_in_a_slice / hit_bits + TileOutline::most_near_rows;

  // Returns the number of neighbours found, and raises `needed` to the blocks that they take.
  KOKKOS_INLINE_FUNCTION int operator()(int slice, int a, const StagedCandidates& staged,
                                        int& needed) const {
    const Tile& tile = staged.tile;
    const Grid& grid = cells.grid;
    const TileOutline& outline = staged.outline;
    const int i = lists.atom(tile, a);
    const Vec3 x = filter.atoms.x.vec(i);
    const auto p = (x - staged.origin).template as<float>();
    // A bound on float's error in a distance near the list radius.
    const float blur = 5e-7F * (greater(p[0], greater(fabsf(p[1]), fabsf(p[2]))) + radius);

    Int3 at{};
    Vec<float> from_middle{};  // of its row
    for (int d = 1; d < 3; ++d) {
      at[d] = grid.inner_row(d, x[d]);
      from_middle[d] = static_cast<float>(grid.coordinate(d, x[d]) - at[d] - 0.5);
    }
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
      const auto& axis = staged.axis;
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

      hits &= others;
      if (any_lane(closest < Pack<float>(2 * radius * blur)))
        hits = sieve_exactly(staged, slice, a, base, others, 4 * radius * blur);
      if constexpr (Selective) hits = admitted(tile, slice, i, base, hits);
      if (!on_gpu || !shape.tags_types) return writer.add_each(base, hits);
      for_each_bit(hits, [&](int bit) {
        writer.add_if(true, (base + bit) | staged.type[base + bit] << slot_bits);
      });
    };

    // The bins that the atom can reach in each row of the stencil, as places in `first_slot`. GPU
    // threads all take their farther side first, so that they find about as many in each row.
    const int edges = staged.bins + 1;
    const auto bins_in_reach = [&](int k) {
      const auto gap2 = [&](int d) {
        const float rows = fabsf(stencil.step[d][k] - fabsf(from_middle[d])) - 0.500001F;
        return square(at_least_zero(rows) * stencil.width[d]);
      };
      const auto steps = [&](int d) {
        return static_cast<int>(stencil.step[d][k]) * (from_middle[d] < 0 ? -1 : 1);
      };
      const float reach =
          rough_sqrt(at_least_zero(square(radius + blur) - gap2(1) - gap2(2))) * (1 + 1e-6F) + blur;
      const int row = (my_row + steps(1) + rows_along_y * steps(2)) * edges;
      return Window{row + staged.bin_of(p[0] - reach), row + staged.bin_of(p[0] + reach) + 1};
    };
    if constexpr (on_gpu) {
      TESSERA_KEEP_ROLLED
      for (int k = 0; k < stencil.rows; ++k) {
        const Window bins = bins_in_reach(k);
        const int begin = staged.first_slot[bins.base];
        const int end = staged.first_slot[bins.end];
        TESSERA_KEEP_ROLLED
        for (int base = begin & -sieve_alignment; base < end; base += hit_bits)
          sieve_window(base, begin, end);
      }
    } else {
      // A CPU does each part for all rows: the first is vectorised, and it could not predict how
      // many windows each row has.
      int first_bin[Stencil::most_rows];
      int end_bin[Stencil::most_rows];
      for (int first = 0; first < stencil.rows; first += Stencil::batch) {
        for (int k = first; k < first + Stencil::batch; ++k) {
          const Window bins = bins_in_reach(k);
          first_bin[k] = bins.base;
          end_bin[k] = bins.end;
        }
      }
      Window windows[most_windows];
      int count = 0;
      for (int k = 0; k < stencil.rows; ++k) {
        int base = staged.first_slot[first_bin[k]];
        const int end = staged.first_slot[end_bin[k]];
        do {
          for (int n = 0; n < 3; ++n, base += hit_bits) {
            windows[count] = {base, end};
            count += base < end ? 1 : 0;
          }
        } while (base < end);
      }
      for (int k = 0; k < count; ++k)
        sieve_window(windows[k].base, windows[k].base, windows[k].end);
    }
    const int found = writer.count() - earlier;
    int blocks = writer.finish(tile.slots(slice));
    needed = greater(needed, blocks);
    if (filter.special_depth > 0 && tile.list >= 0 && needed <= tile.blocks_per_atom)
      blocks = mark_specials(tile, slice, a, found);
    lists.blocks_through(tile, slice, a) = blocks;
    return found;
  }

 private:
  // Decides in double about the candidates whose r^2 is within `doubt` of the radius's square.
  KOKKOS_FORCEINLINE_FUNCTION unsigned sieve_exactly(const StagedCandidates& staged, int slice,
                                                     int a, int base, unsigned candidates,
                                                     float doubt) const {
    const Vec3 x = filter.atoms.x.vec(lists.atom(staged.tile, a));
    const auto p = (x - staged.origin).template as<float>();
    unsigned hits = 0;
    for_each_bit(candidates, [&](int bit) {
      const int slot = base + bit;
      const Vec<float> other{staged.axis[0][slot], staged.axis[1][slot], staged.axis[2][slot]};
      const float excess = norm2(other - p) - radius * radius;
      const bool near =
          fabsf(excess) >= doubt
              ? excess < 0
              : norm2(x - filter.atoms.x.vec(lists.candidate(staged.tile, slice, slot))) <=
                    square(filter.radius);
      hits |= unsigned{near} << bit;
    });
    return hits;
  }

  KOKKOS_FORCEINLINE_FUNCTION unsigned admitted(const Tile& tile, int slice, int i, int base,
                                                unsigned hits) const {
    for_each_bit(hits, [&](int bit) {
      const int j = lists.candidate(tile, slice, base + bit);
      if (!filter.admits(i, j, norm2(filter.atoms.x.vec(i) - filter.atoms.x.vec(j))))
        hits ^= 1U << bit;
    });
    return hits;
  }

  KOKKOS_FORCEINLINE_FUNCTION ListWriter writer_for(const Tile& tile, int slice, int a) const {
    return {lists.first_block(tile, a), lists.group(), lists.blocks_before(tile, slice, a),
            tile.list < 0 ? 0 : tile.blocks_per_atom};
  }

  // Rewrites a finished list in place, and returns its blocks. As a pass of its own it keeps GPU
  // threads in step.
  KOKKOS_INLINE_FUNCTION int mark_specials(const Tile& tile, int slice, int a, int count) const {
    constexpr int size = EntryBlock::size;
    const int i = lists.atom(tile, a);
    const int* const candidates = &lists.candidate(tile, slice, 0);
    const int slices = tile.slices;
    ListWriter writer = writer_for(tile, slice, a);
    const EntryBlock* at = lists.first_block(tile, a) + writer.count() / size * lists.group();
    for (; count > 0; at += lists.group(), count -= size) {
      const auto block = PackedBlock::at(at);
      int others[size];
      int apart[size];
      TESSERA_UNROLL
      for (int e = 0; e < size; ++e)
        others[e] = candidates[(e < count ? block[e] & slot_mask : 0) * slices];
      filter.count_bonds_between(i, others, apart);
      TESSERA_UNROLL
      for (int e = 0; e < size; ++e)
        writer.add_if((e < count) & (apart[e] != PairFilter::unlisted),
                      block[e] | static_cast<unsigned>(apart[e]) << slot_bits);
    }
    return writer.finish(tile.slots(slice));
  }
};

}  // namespace tessera
