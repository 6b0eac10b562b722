#include "neighbor/atom_lists.hpp"

#include "core/scan.hpp"

#include <bit>
#include <stdexcept>

namespace tessera {
namespace {

struct Search {
  CellOrder cells;
  PairFilter filter;
  int owned;
  bool half;

  // Whether the pair is atom i's to list. With a ghost, that is decided by id and image, on which
  // both ranks agree exactly.
  KOKKOS_INLINE_FUNCTION bool owns_pair(int i, int j, const Vec3& separation) const {
    if (j < owned) return i < j;
    const Id mine = filter.atoms.id(i);
    const Id theirs = filter.atoms.id(j);
    if (mine != theirs) return (mine < theirs) == ((mine + theirs) % 2 == 0);
    const Vec3 image = filter.box.fractional(filter.box.lo + separation);
    return (fabs(image[2]) > 0.5 ? image[2] : fabs(image[1]) > 0.5 ? image[1] : image[0]) > 0;
  }

  template <class Visit>
  KOKKOS_INLINE_FUNCTION void for_each_entry(int i, const Visit& visit) const {
    const Vec3 x = filter.atoms.x.vec(i);
    cells.for_each_candidate(x, filter.radius, [&](int j) {
      const Vec3 separation = x - filter.atoms.x.vec(j);
      if (j == i || norm2(separation) > square(filter.radius)) return;
      if (half && !owns_pair(i, j, separation)) return;
      const int apart = filter.classify(i, j, norm2(separation));
      if (apart != PairFilter::unlisted)
        visit(static_cast<unsigned>(apart) << AtomLists::index_bits | j);
    });
  }
};

}  // namespace

std::int64_t AtomLists::build(const CellOrder& cells, const PairFilter& filter,
                              const DeviceAtoms& atoms, int group, bool half) {
  const ProfileRegion region("tessera::neighbor::atom_lists");
  if (atoms.total() >> index_bits != 0)
    throw std::length_error("too many atoms on one rank for per-atom lists");
  const int owned = atoms.owned;
  const int groups = divide_up(owned, group);
  group_bits = std::countr_zero(static_cast<unsigned>(group));
  make_room(length, "tessera::neighbor::list_lengths", groups * group);
  make_room(group_start, "tessera::neighbor::list_starts", groups + 1);
  const Search search{cells, filter, owned, half};
  const auto lengths = length;
  const auto starts = group_start;

  const auto found = reduce<1>(
      "tessera::neighbor::count_neighbors", groups * group, KOKKOS_LAMBDA(int i, Totals<1>& total) {
        int count = 0;
        if (i < owned) search.for_each_entry(i, [&](unsigned) { ++count; });
        lengths(i) = count;
        total.add(0, count);
      });
  const std::int64_t size = exclusive_scan(
      "tessera::neighbor::place_lists", groups + 1,
      KOKKOS_LAMBDA(int g) {
        int longest = 0;
        for (int k = 0; k < group && g < groups; ++k)
          longest = greater(longest, lengths(g * group + k));
        return std::int64_t{longest} * group;
      },
      KOKKOS_LAMBDA(int g, std::int64_t start, std::int64_t) { starts(g) = start; });
  make_room(entries, "tessera::neighbor::list_entries", size);

  const AtomLists lists = *this;
  Kokkos::parallel_for(
      "tessera::neighbor::fill_lists", range(groups * group), KOKKOS_LAMBDA(int i) {
        std::int64_t at = lists.place(i);
        const auto append = [&](unsigned entry) {
          lists.entries(at) = entry;
          at += group;
        };
        if (i < owned) search.for_each_entry(i, append);
        for (int k = lists.length(i); k < lists.padded_length(i); ++k) append(lesser(i, owned - 1));
      });
  return static_cast<std::int64_t>(found.sum(0));
}

}  // namespace tessera
