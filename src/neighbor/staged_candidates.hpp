// A tile's candidates as the search sees them: in float, in a team's scratch, with an index by row
// and x.
#pragma once

#include "neighbor/tile_outline.hpp"

namespace tessera {

// What the whole team knows is kept here too, since a GPU thread has too few registers for it.
struct StagedCandidates {
  static constexpr int padding = 32;  // a row's last sieve may read past the last slot
  static constexpr int index_size = on_gpu ? 2600 : 8000;

  alignas(16) float axis[3][most_slots_in_a_slice + padding];
  Entry first_slot[index_size];  // by row, then by bin along x
  std::uint8_t type[most_slots_in_a_slice];
  TileOutline outline;
  Tile tile;
  Vec3 origin;
  int bins;
  float bins_per_length;
  int blocks_needed;
  int pairs;

  KOKKOS_FORCEINLINE_FUNCTION int bin_of(float x) const {
    return clamp(static_cast<int>(x * bins_per_length), 0, bins - 1);
  }

  // The bins span the x that the tile's atoms can reach.
  KOKKOS_INLINE_FUNCTION void choose_frame(const Grid& grid, double radius) {
    const Int3 corner{outline.end_layer[0], outline.own.first[1], outline.own.first[2]};
    origin = grid.origin + grid.width * corner.as<double>();
    origin[0] -= radius;
    const double length = (outline.end_layer[1] + 1 - corner[0]) * grid.width[0] + 2 * radius;
    const int rows = outline.near.total();
    bins = lesser(index_size / rows - 1, clamp(tile.slots(0) / rows, 1, on_gpu ? 49 : 31));
    bins_per_length = static_cast<float>(bins) / static_cast<float>(length);
  }

  KOKKOS_INLINE_FUNCTION void load(const Team& team, const DeviceFields& atoms,
                                   const TileView& lists, int slice, bool with_types) {
    const Tile held = tile;  // in registers
    const int slots = held.slots(slice);
    load_in_batches<4>(
        team, slots, [&](int slot) { return atoms.x.vec(lists.candidate(held, slice, slot)); },
        [&](int slot, const Vec3& x) {
          for (int d = 0; d < 3; ++d) axis[d][slot] = static_cast<float>(x[d] - origin[d]);
        });
    load_in_batches<4>(
        team, with_types ? slots : 0,
        [&](int slot) { return atoms.type(lists.candidate(held, slice, slot)); },
        [&](int slot, int value) { type[slot] = value; });
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, slots, slots + padding), [&](int slot) {
      for (int d = 0; d < 3; ++d) axis[d][slot] = 1e18F;
    });
    team.team_barrier();
    const int edges = bins + 1;
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, outline.near.total() * edges), [&](int k) {
      const int row = k / edges;
      const int bin = k % edges;
      const int end = held.slots_below(slice, outline.near_before[row + 1]);
      int slot = bin == bins ? end : held.slots_below(slice, outline.near_before[row]);
      // A binary search for the first slot that bin_of() puts in this bin or a later one.
      for (int count = bin == 0 ? 0 : end - slot; count > 0; count /= 2) {
        const bool earlier = axis[0][slot + count / 2] * bins_per_length < static_cast<float>(bin);
        slot += earlier ? count - count / 2 : 0;
      }
      first_slot[k] = slot;
    });
    team.team_barrier();
  }
};

}  // namespace tessera
