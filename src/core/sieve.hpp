// The arithmetic of the neighbour search. Each intrinsic has a portable form beside it.
#pragma once

#include <array>

#include "core/kokkos.hpp"
#include "core/simd.hpp"

namespace tessera {

TESSERA_FUNCTION int highest_bit(unsigned bits) {
#ifdef __CUDA_ARCH__
  int place;
  asm("bfind.u32 %0, %1;" : "=r"(place) : "r"(bits));
  return place;
#else
  return 31 - __builtin_clz(bits);
#endif
}

template <class Visit>
TESSERA_FUNCTION void for_each_bit(unsigned bits, const Visit& visit) {
  TESSERA_KEEP_ROLLED
  for (; bits != 0; bits ^= 1U << highest_bit(bits)) visit(highest_bit(bits));
}

TESSERA_FUNCTION int bit_count(unsigned bits) {
#ifdef __CUDA_ARCH__
  return __popc(bits);
#else
  return __builtin_popcount(bits);
#endif
}

// From 0 to 32 of them.
TESSERA_FUNCTION unsigned low_bits(int count) {
  return static_cast<unsigned>((std::uint64_t{1} << count) - 1);
}

// Without the branch that GCC makes of a maximum.
TESSERA_FUNCTION float at_least_zero(float a) {
#ifdef TESSERA_HOST_SIMD
  return 0.5F * (a + fabsf(a));
#else
  return fmaxf(a, 0);
#endif
}

// Right to a few units in the last place.
TESSERA_FUNCTION float rough_sqrt(float a) {
#ifdef __CUDA_ARCH__
  float root;
  asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(a));
  return root;
#else
  return std::sqrt(a);
#endif
}

// One step of the neighbour search looks at this many candidates, from a multiple of
// `sieve_alignment` on.
#ifdef TESSERA_HOST_SIMD
constexpr int sieve_width = 16;
constexpr int sieve_alignment = 1;
#else
constexpr int sieve_width = 8;
constexpr int sieve_alignment = 4;
#endif

// Bit k is set if candidate k is closer to `p` than sqrt(radius2). Lowers `margin` to the least
// |r^2 - radius2| met, so that the caller can tell when float is not enough to decide.
TESSERA_FUNCTION unsigned sieve(const float* x, const float* y, const float* z, const Vec<float>& p,
                                float radius2, Pack<float>& margin) {
  unsigned near = 0;
#ifdef TESSERA_HOST_SIMD
  for (int k = 0; k < sieve_width; k += pack_width<float>) {
    using Floats = Pack<float>;
    const Floats dx = Floats::load_unaligned(x + k) - p[0];
    const Floats dy = Floats::load_unaligned(y + k) - p[1];
    const Floats dz = Floats::load_unaligned(z + k) - p[2];
    const Floats excess = dx * dx - radius2 + dy * dy + dz * dz;
    margin = xsimd::min(margin, xsimd::abs(excess));
#if defined(__AVX512F__)
    near |= _mm512_cmp_ps_mask(excess, _mm512_setzero_ps(), _CMP_LT_OQ);
#elif defined(__AVX__)
    near |= static_cast<unsigned>(_mm256_movemask_ps(excess)) << k;
#else
    float lanes[pack_width<float>];
    excess.store_unaligned(lanes);
    for (int lane = 0; lane < pack_width<float>; ++lane)
      near |= unsigned{lanes[lane] < 0} << (k + lane);
#endif
  }
#else
  using Four = Bundle<float, 4>;
  Four xs, ys, zs;  // copied whole, so that each is one load
  TESSERA_UNROLL
  for (int k = sieve_width - 1; k >= 0; --k) {
    if (k % 4 == 3) {
      xs = reinterpret_cast<const Four*>(x)[k / 4];
      ys = reinterpret_cast<const Four*>(y)[k / 4];
      zs = reinterpret_cast<const Four*>(z)[k / 4];
    }
    const float excess = square(xs.e[k % 4] - p[0]) - radius2 + square(ys.e[k % 4] - p[1]) +
                         square(zs.e[k % 4] - p[2]);
    margin = fminf(margin, fabsf(excess));
#ifdef __CUDA_ARCH__
    near = __funnelshift_l(__float_as_uint(excess), near, 1);
#else
    near = near << 1 | unsigned{excess < 0};
#endif
  }
#endif
  return near;
}

// Writes first + k for each set bit k of the 16 in `hits`, and rubbish up to 16 places on.
inline void write_set_bits(std::uint16_t* to, int first, unsigned hits) {
#if defined(TESSERA_HOST_SIMD) && defined(__AVX512VBMI2__) && defined(__AVX512VL__)
  const __m256i places = _mm256_setr_epi16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  const __m256i all = _mm256_add_epi16(places, _mm256_set1_epi16(static_cast<short>(first)));
  // Merging, because AMD's zeroing form waits for the register's last value.
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), _mm256_mask_compress_epi16(all, hits, all));
#else
  // By table, since a CPU would mispredict the end of every loop over bits.
  using Eight = std::array<std::uint16_t, 8>;
  static constexpr auto set_bits = [] {
    std::array<Eight, 256> table{};
    for (int byte = 0; byte < 256; ++byte) {
      for (int bit = 0, found = 0; bit < 8; ++bit) {
        if ((byte >> bit & 1) != 0) table[byte][found++] = bit;
      }
    }
    return table;
  }();
  for (int k = 0; k < 16; k += 8) {
    Eight found = set_bits[hits >> k & 0xff];
    for (std::uint16_t& place : found) place += first + k;
    std::memcpy(to, &found, sizeof found);
    to += bit_count(hits >> k & 0xff);
  }
#endif
}

}  // namespace tessera
