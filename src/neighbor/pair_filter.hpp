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
  bool by_size = false;   // spheres: the list radius is the sum of their radii and the skin
  int type_stride = 0;    // 0 if every pair of types has the same list radius
  Array<double> radius2;  // by pair of types; negative where excluded
  int exclusion_count = 0;
  Exclusion exclusions[limits::exclusions];
  int special_depth = 0;          // how many bonds apart pairs can be special
  unsigned dropped_specials = 0;  // bit n: pairs n bonds apart have no interaction
  unsigned plain_specials = 0;    // bit n: pairs n bonds apart interact in full

  // Whether anything but the distance from `radius` matters.
  bool is_selective() const {
    return by_size || type_stride > 0 || exclusion_count > 0 || special_depth > 0;
  }

  // `unlisted`, or the number of bonds between owned atom i and atom j: 0 for an ordinary pair.
  KOKKOS_INLINE_FUNCTION int classify(int i, int j) const {
    const Vec3 separation = atoms.x.vec(i) - atoms.x.vec(j);
    const double limit2 =
        by_size ? square(atoms.radius(i) + atoms.radius(j) + skin) : square(radius);
    if (norm2(separation) > limit2) return unlisted;
    if (type_stride > 0 && norm2(separation) > radius2(atoms.type(i) * type_stride + atoms.type(j)))
      return unlisted;
    return relation(i, j, separation);
  }

  // As classify(), without the test of distance.
  KOKKOS_INLINE_FUNCTION int relation(int i, int j, const Vec3& separation) const {
    if (type_stride > 0 && radius2(atoms.type(i) * type_stride + atoms.type(j)) < 0)
      return unlisted;
    for (int k = 0; k < exclusion_count; ++k) {
      if (excludes(exclusions[k], i, j)) return unlisted;
    }
    if (special_depth == 0) return 0;
    const Id partner = atoms.id(j);
    for (int k = 0; k < atoms.special.width && atoms.special(i, k) != 0; ++k) {
      if (atoms.special(i, k) >> 2 != partner) continue;
      // Any other image of the partner is an ordinary neighbour.
      if (norm2(box.minimum_image(separation) - separation) > 0) return 0;
      const int bonds_apart = static_cast<int>(atoms.special(i, k) & 3);
      if ((plain_specials >> bonds_apart & 1U) != 0) return 0;
      return (dropped_specials >> bonds_apart & 1U) != 0 ? unlisted : bonds_apart;
    }
    return 0;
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
