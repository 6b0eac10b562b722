// Plain neighbour lists: for each atom, the indices of its neighbours.
#pragma once

#include "neighbor/cells.hpp"
#include "neighbor/pair_filter.hpp"

namespace tessera {

// The lists of each `1 << group_bits` consecutive atoms are interleaved, so that neighbouring
// threads or lanes read neighbouring words. Each is padded to the group's longest with its own
// atom.
struct AtomLists {
  static constexpr int index_bits = 30;  // the rest is the number of bonds between the atoms

  int group_bits = 0;
  Array<std::int64_t> group_start;
  Array<int> length;
  Array<unsigned> entries;

  KOKKOS_FORCEINLINE_FUNCTION int group_size() const { return 1 << group_bits; }
  // Of atom i's first entry. The next is group_size() further on.
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t place(int i) const {
    return group_start(i >> group_bits) + (i & (group_size() - 1));
  }
  KOKKOS_FORCEINLINE_FUNCTION int padded_length(int i) const {
    return static_cast<int>((group_start((i >> group_bits) + 1) - group_start(i >> group_bits)) >>
                            group_bits);
  }
  KOKKOS_FORCEINLINE_FUNCTION static int atom(unsigned entry) {
    return static_cast<int>(entry & ((1U << index_bits) - 1));
  }
  KOKKOS_FORCEINLINE_FUNCTION static int bonds_apart(unsigned entry) {
    return static_cast<int>(entry >> index_bits);
  }

  // A `half` list names each pair once over all ranks. Returns the number of entries.
  std::int64_t build(const CellOrder& cells, const PairFilter& filter, const DeviceAtoms& atoms,
                     int group, bool half);
};

}  // namespace tessera
