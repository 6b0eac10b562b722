// Regions of space. Each includes its surface.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "system/box.hpp"

namespace tessera {

struct Region {
  static constexpr double far = 1e20;  // what INF stands for

  std::function<bool(const Vec3&)> contains;
  Bounds bounds{{-far, -far, -far}, {far, far, far}};  // nothing inside lies beyond these
  std::optional<Box> cell;                             // of a prism, for create_box
  int parts = 1;                                       // how many regions it is made of

  static Region block(const Bounds& corners);
  static Region prism(const Bounds& corners, double xy, double xz, double yz);
  static Region sphere(const Vec3& centre, double radius);
  // `centre` is ignored along `axis`.
  static Region cylinder(int axis, const Vec3& centre, double radius, double lo, double hi);
  static Region half_space(const Vec3& point, const Vec3& inward);
  static Region union_of(const std::vector<Region>& parts);
  static Region intersection_of(const std::vector<Region>& parts);
  Region outside() const;
};

}  // namespace tessera
