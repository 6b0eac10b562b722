#include "system/region.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace tessera {
namespace {

bool within(const Vec3& x, const Bounds& bounds) {
  for (int d = 0; d < 3; ++d) {
    if (x[d] < bounds.lo[d] || x[d] > bounds.hi[d]) return false;
  }
  return true;
}

void require_ordered(const Bounds& corners) {
  for (int d = 0; d < 3; ++d) {
    if (corners.lo[d] > corners.hi[d]) fail("the region's {0}lo is above its {0}hi", "xyz"[d]);
  }
}

}  // namespace

Region Region::block(const Bounds& corners) {
  require_ordered(corners);
  return {[=](const Vec3& x) { return within(x, corners); }, corners, {}};
}

Region Region::prism(const Bounds& corners, double xy, double xz, double yz) {
  Box cell{corners.lo, corners.hi, xy, xz, yz, true, 3, {}, {}};
  require_ordered(corners);
  return {[=](const Vec3& x) {
            return within(cell.fractional(x), {{0, 0, 0}, {1, 1, 1}});
          },
          cell.bounding_box(), cell};
}

Region Region::sphere(const Vec3& centre, double radius) {
  const Vec3 reach{radius, radius, radius};
  return {[=](const Vec3& x) { return std::sqrt(norm2(x - centre)) <= radius; },
          {centre - reach, centre + reach},
          {}};
}

Region Region::cylinder(int axis, const Vec3& centre, double radius, double lo, double hi) {
  Bounds bounds = sphere(centre, radius).bounds;
  bounds.lo[axis] = lo;
  bounds.hi[axis] = hi;
  require_ordered(bounds);
  const auto contains = [=](const Vec3& x) {
    Vec3 across = x - centre;
    across[axis] = 0;
    return std::sqrt(norm2(across)) <= radius && x[axis] >= lo && x[axis] <= hi;
  };
  return {contains, bounds, {}};
}

Region Region::half_space(const Vec3& point, const Vec3& inward) {
  if (norm2(inward) == 0) fail("the plane's normal must not be zero");
  const Vec3 normal = inward * (1 / std::sqrt(norm2(inward)));
  Region region;
  region.contains = [=](const Vec3& x) { return dot(x - point, normal) >= 0; };
  return region;
}

Region Region::union_of(const std::vector<Region>& parts) {
  Region region{[=](const Vec3& x) {
                  return std::any_of(parts.begin(), parts.end(),
                                     [&](const Region& part) { return part.contains(x); });
                },
                parts[0].bounds,
                {}};
  for (const Region& part : parts) {
    for (int d = 0; d < 3; ++d) {
      region.bounds.lo[d] = std::min(region.bounds.lo[d], part.bounds.lo[d]);
      region.bounds.hi[d] = std::max(region.bounds.hi[d], part.bounds.hi[d]);
    }
  }
  return region;
}

Region Region::intersection_of(const std::vector<Region>& parts) {
  Region region;
  region.contains = [=](const Vec3& x) {
    return std::all_of(parts.begin(), parts.end(),
                       [&](const Region& part) { return part.contains(x); });
  };
  for (const Region& part : parts) region.bounds = overlap(region.bounds, part.bounds);
  return region;
}

Region Region::outside() const {
  Region region;
  region.contains = [inside = contains](const Vec3& x) { return !inside(x); };
  region.parts = parts + 1;
  return region;
}

}  // namespace tessera
