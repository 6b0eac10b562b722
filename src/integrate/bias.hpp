#pragma once

#include "core/types.hpp"

namespace tessera {

// The part of a velocity that a temperature leaves out, and that a thermostat must not touch.
struct Bias {
  Vec3 thermal_axes{1, 1, 1};  // 1 or 0

  TESSERA_FUNCTION Vec3 remove(const Vec3& v) const { return v * thermal_axes; }
  // Adds the bias of velocity `original` back to `thermal`.
  TESSERA_FUNCTION Vec3 restore(const Vec3& thermal, const Vec3& original) const {
    return thermal + (original - remove(original));
  }
  TESSERA_FUNCTION Vec3 scale_thermal(const Vec3& v, double factor) const {
    return restore(remove(v) * factor, v);
  }
};

}  // namespace tessera
