#pragma once

#include "core/types.hpp"

namespace tessera {

// The values are the letters of the `boundary` command.
enum class Face : char { periodic = 'p', fixed = 'f', shrink = 's', shrink_to_minimum = 'm' };

// The lower and upper face along one axis.
struct Sides {
  Face e[2] = {Face::periodic, Face::periodic};
  TESSERA_FUNCTION Face& operator[](int side) { return e[side]; }
  TESSERA_FUNCTION Face operator[](int side) const { return e[side]; }
};

struct Bounds {
  Vec3 lo{};
  Vec3 hi{};
};

inline Bounds overlap(Bounds a, const Bounds& b) {
  for (int d = 0; d < 3; ++d) {
    a.lo[d] = greater(a.lo[d], b.lo[d]);
    a.hi[d] = lesser(a.hi[d], b.hi[d]);
  }
  return a;
}

// A cell with edges (lx, 0, 0), (xy, ly, 0) and (xz, yz, lz), starting from `lo`.
struct Box {
  Vec3 lo{};
  Vec3 hi{1, 1, 1};
  double xy = 0;
  double xz = 0;
  double yz = 0;
  bool triclinic = false;
  int dimension = 3;
  Vec<Sides> face{};
  Bounds initial;  // as first defined: sets the margin of `s` faces and the limit of `m` faces

  TESSERA_FUNCTION bool periodic(int axis) const { return face[axis][0] == Face::periodic; }
  TESSERA_FUNCTION Vec3 lengths() const { return hi - lo; }

  // The vector that is s[k] times edge k.
  TESSERA_FUNCTION Vec3 along_edges(const Vec3& s) const {
    const Vec3 l = lengths();
    return {s[0] * l[0] + s[1] * xy + s[2] * xz, s[1] * l[1] + s[2] * yz, s[2] * l[2]};
  }
  TESSERA_FUNCTION Vec3 shift(const Int3& image) const { return along_edges(image.as<double>()); }

  TESSERA_FUNCTION Vec3 fractional(const Vec3& x) const {
    const Vec3 d = x - lo;
    const Vec3 l = lengths();
    const double c = d[2] / l[2];
    const double b = (d[1] - c * yz) / l[1];
    return {(d[0] - b * xy - c * xz) / l[0], b, c};
  }

  // Brings x into the box along the periodic axes, from any distance. Returns whether it moved.
  TESSERA_FUNCTION bool wrap(Vec3& x, Int3& image) const {
    Vec3 turns{};
    if (triclinic) {
      const Vec3 s = fractional(x);
      for (int d = 0; d < 3; ++d) turns[d] = periodic(d) ? std::floor(s[d]) : 0;
      x -= along_edges(turns);
      image += turns.as<int>();
      return norm2(turns) > 0;
    }
    bool moved = false;
    for (int d = 0; d < 3; ++d) {
      if (!periodic(d) || (x[d] >= lo[d] && x[d] < hi[d])) continue;
      const double length = hi[d] - lo[d];
      turns[d] = std::floor((x[d] - lo[d]) / length);
      if (x[d] - turns[d] * length >= hi[d]) ++turns[d];  // rounding put it on the upper face
      x[d] = greater(x[d] - turns[d] * length, lo[d]);
      moved = true;
    }
    image += turns.as<int>();
    return moved;
  }

  TESSERA_FUNCTION bool is_beyond_fixed_face(const Vec3& x) const {
    const Vec3 s = triclinic ? fractional(x) : x;
    for (int d = 0; d < 3; ++d) {
      if (face[d][0] == Face::fixed && s[d] < (triclinic ? 0 : lo[d])) return true;
      if (face[d][1] == Face::fixed && s[d] >= (triclinic ? 1 : hi[d])) return true;
    }
    return false;
  }

  // The image of separation `d` that is within half a box length on every periodic axis. z goes
  // first because its edge also moves y and x.
  TESSERA_FUNCTION Vec3 minimum_image(Vec3 d) const {
    for (int axis = 2; axis >= 0; --axis) {
      const double length = hi[axis] - lo[axis];
      if (!periodic(axis) || std::fabs(d[axis]) <= 0.5 * length) continue;
      Vec3 turns{};
      turns[axis] = std::round(d[axis] / length);
      d -= along_edges(turns);
    }
    return d;
  }

  double volume() const;   // the area in 2d
  Vec3 thickness() const;  // the distance between opposite faces
  Bounds bounding_box() const;
  bool has_face(Face kind) const;

  // Sets the corners of a new box, and adds the margin to its shrink-wrapped faces.
  void define(const Bounds& corners);
  // Moves the shrink-wrapped faces to the atoms' extent, which is fractional if triclinic.
  void shrink_to(const Bounds& atoms);
};

}  // namespace tessera
