// The arithmetic of the pair loops. Pack<Real> is a SIMD register on a CPU and a plain number on a
// GPU, so a potential is written once for both. Each intrinsic has a portable form beside it.
#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <type_traits>
#include <utility>

#include "core/types.hpp"

#if !defined(__CUDACC__) && !defined(__HIPCC__) && !defined(__SYCL_DEVICE_ONLY__)
#define TESSERA_HOST_SIMD
// GCC 12 warns of the deliberately undefined values inside its own AVX-512 intrinsics.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <xsimd/xsimd.hpp>
#pragma GCC diagnostic pop
#endif

namespace tessera {

TESSERA_FUNCTION int lowest_bit(unsigned bits) {
#ifdef __CUDA_ARCH__
  return __ffs(bits) - 1;
#else
  return __builtin_ctz(bits);
#endif
}

TESSERA_FUNCTION int bit_count(unsigned bits) {
#ifdef __CUDA_ARCH__
  return __popc(bits);
#else
  return __builtin_popcount(bits);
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

// 1/sqrt(a) where `wanted`, else 0. The hardware estimate and one third-order step are accurate to
// round-off, and a zero estimate stays zero.
TESSERA_FUNCTION double inverse_sqrt_if(bool wanted, double a) {
#ifdef __CUDA_ARCH__
  double y;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(a));
  y = __hiloint2double(wanted ? __double2hiint(y) : 0, 0);
  const double e = fma(-a * y, y, 1.0);
  return fma(fma(0.375, e, 0.5), y * e, y);
#else
  return wanted ? 1 / std::sqrt(a) : 0;
#endif
}

TESSERA_FUNCTION double inverse_if(bool wanted, double a) {
#ifdef __CUDA_ARCH__
  double y;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(a));
  y = __hiloint2double(wanted ? __double2hiint(y) : 0, 0);
  const double e = fma(-a, y, 1.0);
  return fma(fma(e, e, e), y, y);
#else
  return wanted ? 1 / a : 0;
#endif
}

TESSERA_FUNCTION float inverse_sqrt_if(bool wanted, float a) {
#ifdef __CUDA_ARCH__
  float y;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(a));
  return wanted ? y : 0;
#else
  return wanted ? 1 / std::sqrt(a) : 0;
#endif
}

TESSERA_FUNCTION float inverse_if(bool wanted, float a) {
#ifdef __CUDA_ARCH__
  float y;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(a));
  return wanted ? y : 0;
#else
  return wanted ? 1 / a : 0;
#endif
}

template <class Real>
TESSERA_FUNCTION Real zero_unless(bool wanted, Real a) {
  return wanted ? a : 0;
}
TESSERA_FUNCTION double lane_sum(double a) { return a; }

#ifdef TESSERA_HOST_SIMD

template <class Real>
using Pack = xsimd::batch<Real>;
template <class Real>
using PackMask = xsimd::batch_bool<Real>;

template <class Real>
TESSERA_FUNCTION Pack<Real> zero_unless(const PackMask<Real>& wanted, const Pack<Real>& a) {
  return xsimd::select(wanted, a, Pack<Real>(0));
}
template <class Real>
TESSERA_FUNCTION Pack<Real> inverse_if(const PackMask<Real>& wanted, const Pack<Real>& a) {
  return zero_unless(wanted, Pack<Real>(1) / a);
}
template <class Real>
TESSERA_FUNCTION Pack<Real> inverse_sqrt_if(const PackMask<Real>& wanted, const Pack<Real>& a) {
  return inverse_if(wanted, xsimd::sqrt(a));
}
template <class Real>
TESSERA_FUNCTION double lane_sum(const Pack<Real>& a) {
  return xsimd::hadd(a);
}

#else

template <class Real>
using Pack = Real;

#endif

template <class Real>
constexpr int pack_width = sizeof(Pack<Real>) / sizeof(Real);

TESSERA_ANY_CALLABLE
template <class Real, class Lane, int... Lanes>
TESSERA_FUNCTION Pack<Real> make_pack(const Lane& lane, std::integer_sequence<int, Lanes...>) {
#ifdef TESSERA_HOST_SIMD
  return typename Pack<Real>::register_type{static_cast<Real>(lane(Lanes))...};
#else
  return static_cast<Real>(lane(Lanes...));
#endif
}

// The pack whose k-th element is lane(k).
template <class Real, class Lane>
TESSERA_FUNCTION Pack<Real> make_pack(const Lane& lane) {
  return make_pack<Real>(lane, std::make_integer_sequence<int, pack_width<Real>>{});
}

// The pack of points whose k-th is the three numbers at point(k). May read a fourth.
template <class Real, class Point>
TESSERA_FUNCTION Vec<Pack<Real>> gather_points(const Point& point) {
#if defined(TESSERA_HOST_SIMD) && defined(__AVX__) && !defined(__AVX512F__)
  if constexpr (std::is_same_v<Real, double>) {
    // Half the loads and a third of the shuffles of the portable form.
    const __m256d xy_even = _mm256_loadu2_m128d(point(2), point(0));
    const __m256d xy_odd = _mm256_loadu2_m128d(point(3), point(1));
    const __m256d z_even = _mm256_loadu2_m128d(point(2) + 2, point(0) + 2);
    const __m256d z_odd = _mm256_loadu2_m128d(point(3) + 2, point(1) + 2);
    return {_mm256_unpacklo_pd(xy_even, xy_odd), _mm256_unpackhi_pd(xy_even, xy_odd),
            _mm256_unpacklo_pd(z_even, z_odd)};
  }
#endif
  const auto component = [&](int d) {
    return make_pack<Real>([&](int lane) { return point(lane)[d]; });
  };
  return {component(0), component(1), component(2)};
}

// One step of the neighbour search looks at this many candidates, from a multiple of
// `sieve_alignment` on.
#ifdef TESSERA_HOST_SIMD
constexpr int sieve_width = 16;
constexpr int sieve_alignment = 1;
#else
constexpr int sieve_width = 4;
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
  struct alignas(16) Four {
    float e[4];
  };
  const Four xs = *reinterpret_cast<const Four*>(x);
  const Four ys = *reinterpret_cast<const Four*>(y);
  const Four zs = *reinterpret_cast<const Four*>(z);
  for (int k = sieve_width - 1; k >= 0; --k) {
    const float excess =
        square(xs.e[k] - p[0]) - radius2 + square(ys.e[k] - p[1]) + square(zs.e[k] - p[2]);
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

TESSERA_FUNCTION bool any_below(const Pack<float>& a, float limit) {
#ifdef TESSERA_HOST_SIMD
  return xsimd::any(a < Pack<float>(limit));
#else
  return a < limit;
#endif
}

}  // namespace tessera
