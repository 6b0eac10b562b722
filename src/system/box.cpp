#include "system/box.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace tessera {
namespace {

constexpr double shrink_margin = 1e-4;

bool shrinks(Face face) { return face == Face::shrink || face == Face::shrink_to_minimum; }

}  // namespace

double Box::volume() const {
  const Vec3 l = lengths();
  return l[0] * l[1] * (dimension == 3 ? l[2] : 1);
}

Vec3 Box::thickness() const {
  const Vec3 l = lengths();
  const Vec3 edges[3] = {{l[0], 0, 0}, {xy, l[1], 0}, {xz, yz, l[2]}};
  Vec3 result{};
  for (int d = 0; d < 3; ++d) {
    result[d] =
        l[0] * l[1] * l[2] / std::sqrt(norm2(cross(edges[(d + 1) % 3], edges[(d + 2) % 3])));
  }
  return result;
}

Bounds Box::bounding_box() const {
  return {lo + Vec3{std::min({0.0, xy, xz, xy + xz}), std::min(0.0, yz), 0},
          hi + Vec3{std::max({0.0, xy, xz, xy + xz}), std::max(0.0, yz), 0}};
}

bool Box::has_face(Face kind) const {
  return std::any_of(face.e, face.e + 3,
                     [&](const Sides& pair) { return pair[0] == kind || pair[1] == kind; });
}

void Box::define(const Bounds& corners) {
  if (dimension == 2 && (xz != 0 || yz != 0)) fail("a 2d box cannot have an xz or yz tilt");
  if (dimension == 2 && !periodic(2)) fail("a 2d box must be periodic in z; use 'boundary ... p'");
  initial = corners;
  for (int d = 0; d < 3; ++d) {
    const double length = corners.hi[d] - corners.lo[d];
    if (!(length > 1e-15 && length < 1e15)) {
      fail("the box runs from {} to {} along {}; give it a positive, finite length", corners.lo[d],
           corners.hi[d], "xyz"[d]);
    }
    lo[d] = corners.lo[d] - (face[d][0] == Face::shrink ? shrink_margin * length : 0);
    hi[d] = corners.hi[d] + (face[d][1] == Face::shrink ? shrink_margin * length : 0);
  }
}

void Box::shrink_to(const Bounds& atoms) {
  const Vec3 before = lengths();
  const Bounds extent = triclinic ? Bounds{lo + atoms.lo * before, lo + atoms.hi * before} : atoms;
  for (int d = 0; d < 3; ++d) {
    const double margin = shrink_margin * (initial.hi[d] - initial.lo[d]);
    if (shrinks(face[d][0])) lo[d] = extent.lo[d] - margin;
    if (shrinks(face[d][1])) hi[d] = extent.hi[d] + margin;
    if (face[d][0] == Face::shrink_to_minimum) lo[d] = std::min(lo[d], initial.lo[d]);
    if (face[d][1] == Face::shrink_to_minimum) hi[d] = std::max(hi[d], initial.hi[d]);
  }
  // The edges keep their directions.
  const Vec3 after = lengths();
  xy *= after[1] / before[1];
  xz *= after[2] / before[2];
  yz *= after[2] / before[2];
}

}  // namespace tessera
