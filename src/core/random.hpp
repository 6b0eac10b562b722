#pragma once

#define R123_USE_SSE 0  // Philox needs none, and simd.hpp must be the one to include the intrinsics
#include <Random123/philox.h>

#include "core/types.hpp"

namespace tessera {

// Three numbers uniform in (-1/2, 1/2). They depend on the arguments alone, so not on the rank
// count, the order of the atoms or the back end. Seven rounds are the fewest that pass BigCrush.
TESSERA_FUNCTION Vec3 centred_noise(std::uint32_t seed, Id atom, Step step) {
  const auto low = [](std::int64_t a) { return static_cast<std::uint32_t>(a); };
  const philox4x32_ctr_t bits =
      philox4x32_R(7, {{low(atom), low(atom >> 32), low(step), low(step >> 32)}}, {{seed, 0}});
  const auto centred = [](std::uint32_t word) { return (word + 0.5) * 0x1p-32 - 0.5; };
  return {centred(bits.v[0]), centred(bits.v[1]), centred(bits.v[2])};
}

}  // namespace tessera
