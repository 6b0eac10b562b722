#pragma once

#include "core/limits.hpp"
#include "neighbor/settings.hpp"
#include "system/box.hpp"
#include "system/device_atoms.hpp"

namespace tessera {

// Decides which pairs belong in a neighbour list, for every kind of list.
struct PairFilter {
  static constexpr int unlisted = -1;

  DeviceFields atoms;
  Box box;
  double radius = 0;  // the largest list radius
  double skin = 0;
  bool by_size = false;       // spheres: the list radius is the sum of their radii and the skin
  int type_stride = 0;        // 0 if every pair of types has the same list radius
  Array<double> radius2;      // by pair of types; negative where excluded
  bool meets_images = false;  // the list radius is more than half the box
  int exclusion_count = 0;
  Exclusion exclusions[limits::exclusions];
  int special_depth = 0;          // how many bonds apart pairs can be special
  unsigned dropped_specials = 0;  // bit n: pairs n bonds apart have no interaction
  unsigned plain_specials = 0;    // bit n: pairs n bonds apart interact in full

  // Whether admits() looks at anything but the distance from `radius`.
  bool is_selective() const { return by_size || type_stride > 0 || exclusion_count > 0; }

  // Whether owned atom i lists atom j, bonds aside.
  KOKKOS_INLINE_FUNCTION bool admits(int i, int j, double r2) const {
    if (r2 > (by_size ? square(atoms.radius(i) + atoms.radius(j) + skin) : square(radius)))
      return false;
    if (type_stride > 0 && r2 > radius2(atoms.type(i) * type_stride + atoms.type(j))) return false;
    for (int k = 0; k < exclusion_count; ++k) {
      if (excludes(exclusions[k], i, j)) return false;
    }
    return true;
  }

  // Sets each of `apart` to `unlisted`, or to the number of bonds between owned atom i and the
  // other: 0 for an ordinary pair. Several at once share loads on a GPU and a vector on a CPU.
  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION void count_bonds_between(int i, const int (&others)[Count],
                                                       int (&apart)[Count]) const {
    std::uint64_t keys[Count];
    std::uint64_t found[Count] = {};
    for (int n = 0; n < Count; ++n) keys[n] = atoms.id(others[n]) << 2;
    TESSERA_KEEP_ROLLED
    for (int k = 0; k < atoms.special.width; ++k) {
      const std::uint64_t special = atoms.special(i, k);
      TESSERA_VECTORISE
      for (int n = 0; n < Count; ++n)
        found[n] |= (special ^ keys[n]) & -std::uint64_t{(special ^ keys[n]) < 4};
    }
    for (int n = 0; n < Count; ++n) apart[n] = static_cast<int>(found[n]);
    if (meets_images) {  // any but the closest image of the partner is an ordinary neighbour
      for (int n = 0; n < Count; ++n) {
        const Vec3 separation = atoms.x.vec(i) - atoms.x.vec(others[n]);
        if (apart[n] != 0 && norm2(box.minimum_image(separation) - separation) > 0) apart[n] = 0;
      }
    }
    TESSERA_VECTORISE
    for (int n = 0; n < Count; ++n) {
      const int kept = (plain_specials >> apart[n] & 1U) != 0 ? 0 : apart[n];
      apart[n] = (dropped_specials >> apart[n] & 1U) != 0 ? int{unlisted} : kept;
    }
  }

  // Both of the above. An `r2` of 0 leaves out the test of distance.
  KOKKOS_INLINE_FUNCTION int classify(int i, int j, double r2) const {
    if (!admits(i, j, r2)) return unlisted;
    int apart[] = {0};
    if (special_depth > 0) count_bonds_between(i, {j}, apart);
    return apart[0];
  }

 private:
  KOKKOS_INLINE_FUNCTION bool excludes(const Exclusion& rule, int i, int j) const {
    const bool covered = (atoms.in_group(i, rule.group_a) && atoms.in_group(j, rule.group_b)) ||
                         (atoms.in_group(i, rule.group_b) && atoms.in_group(j, rule.group_a));
    if (!covered || rule.molecules == Exclusion::Molecules::any) return covered;
    return (atoms.molecule(i) == atoms.molecule(j)) ==
           (rule.molecules == Exclusion::Molecules::same);
  }
};

}  // namespace tessera
