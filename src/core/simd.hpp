// The arithmetic of the pair loops. Pack<Real> is a SIMD register on a CPU and a plain number on a
// GPU, so a potential is written once for both. Each intrinsic has a portable form beside it.
#pragma once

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

// These two give 0 unless `wanted`.
template <class Real>
TESSERA_FUNCTION Real inverse_sqrt_if(bool wanted, Real a) {
  return wanted ? 1 / std::sqrt(a) : 0;
}
template <class Real>
TESSERA_FUNCTION Real inverse_if(bool wanted, Real a) {
  return wanted ? 1 / a : 0;
}

#ifdef __CUDA_ARCH__
// The hardware estimate and one third-order step are accurate to round-off, and a zero estimate
// stays zero.
__device__ __forceinline__ double inverse_sqrt_if(bool wanted, double a) {
  double y;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(a));
  y = __hiloint2double(wanted ? __double2hiint(y) : 0, 0);
  const double e = fma(-a * y, y, 1.0);
  return fma(fma(0.375, e, 0.5), y * e, y);
}
__device__ __forceinline__ double inverse_if(bool wanted, double a) {
  double y;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(a));
  y = __hiloint2double(wanted ? __double2hiint(y) : 0, 0);
  const double e = fma(-a, y, 1.0);
  return fma(fma(e, e, e), y, y);
}
__device__ __forceinline__ float inverse_sqrt_if(bool wanted, float a) {
  float y;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(a));
  return wanted ? y : 0;
}
__device__ __forceinline__ float inverse_if(bool wanted, float a) {
  float y;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(a));
  return wanted ? y : 0;
}
#endif

template <class Real>
TESSERA_FUNCTION Real zero_unless(bool wanted, Real a) {
  return wanted ? a : 0;
}
template <class Real>
TESSERA_FUNCTION Real choose(bool first, Real a, Real b) {
  return first ? a : b;
}
TESSERA_FUNCTION double lane_sum(double a) { return a; }
TESSERA_FUNCTION bool any_lane(bool mask) { return mask; }
TESSERA_FUNCTION double magnitude(double a) { return fabs(a); }
TESSERA_FUNCTION float magnitude(float a) { return fabsf(a); }
TESSERA_FUNCTION double smaller(double a, double b) { return fmin(a, b); }
TESSERA_FUNCTION float smaller(float a, float b) { return fminf(a, b); }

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
#ifdef __AVX512F__
// The estimates are good to 14 bits; one step of fourth order in double, or second in float, does.
TESSERA_FUNCTION Pack<double> inverse_if(const PackMask<double>& wanted, const Pack<double>& a) {
  const Pack<double> y = _mm512_maskz_rcp14_pd(wanted, a);
  const Pack<double> e = 1 - a * y;
  const Pack<double> half_way = y + y * e;
  return half_way + half_way * (e * e);
}
TESSERA_FUNCTION Pack<double> inverse_sqrt_if(const PackMask<double>& wanted,
                                              const Pack<double>& a) {
  const Pack<double> y = _mm512_maskz_rsqrt14_pd(wanted, a);
  const Pack<double> e = 1 - a * y * y;
  return y + (y * e) * (0.5 + e * (0.375 + e * 0.3125));
}
TESSERA_FUNCTION Pack<float> inverse_if(const PackMask<float>& wanted, const Pack<float>& a) {
  const Pack<float> y = _mm512_maskz_rcp14_ps(wanted, a);
  return y + y * (1 - a * y);
}
TESSERA_FUNCTION Pack<float> inverse_sqrt_if(const PackMask<float>& wanted, const Pack<float>& a) {
  const Pack<float> y = _mm512_maskz_rsqrt14_ps(wanted, a);
  return y + (y * 0.5F) * (1 - a * y * y);
}
#endif

template <class Real>
TESSERA_FUNCTION double lane_sum(const Pack<Real>& a) {
  return xsimd::hadd(a);
}
template <class Real>
TESSERA_FUNCTION Pack<Real> choose(const PackMask<Real>& first, const Pack<Real>& a,
                                   const Pack<Real>& b) {
  return xsimd::select(first, a, b);
}
template <class Real>
TESSERA_FUNCTION bool any_lane(const PackMask<Real>& mask) {
  return xsimd::any(mask);
}
template <class Real>
TESSERA_FUNCTION Pack<Real> magnitude(const Pack<Real>& a) {
  return xsimd::abs(a);
}
template <class Real>
TESSERA_FUNCTION Pack<Real> smaller(const Pack<Real>& a, const Pack<Real>& b) {
  return xsimd::min(a, b);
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

template <class Real>
TESSERA_FUNCTION Pack<Real> load_pack(const Real* from) {
#ifdef TESSERA_HOST_SIMD
  return Pack<Real>::load_unaligned(from);
#else
  return *from;
#endif
}

template <class Real>
TESSERA_FUNCTION void store_pack(const Pack<Real>& pack, Real* to) {
#ifdef TESSERA_HOST_SIMD
  pack.store_unaligned(to);
#else
  *to = pack;
#endif
}

// Numbers aligned so that a GPU loads up to 16 bytes of them at once.
template <class Real, int Count>
struct alignas(Count == 3 ? sizeof(Real) : lesser<std::size_t>(Count * sizeof(Real), 16)) Bundle {
  Real e[Count];
};

// Four numbers, or four packs.
template <class T>
struct Quad {
  Vec<T> vec;
  T fourth;
};

// Turns the four numbers that open *at(lane), for each lane, into four packs. Its address is that
// of a Bundle of `Aligned`. Whole loads and a transpose take a third of the instructions of the
// portable form.
template <class Real, int Aligned = 4, class Record>
TESSERA_FUNCTION Quad<Pack<Real>> gather_quads(const Record& at) {
  struct alignas(alignof(Bundle<Real, Aligned>)) Four {
    Real e[4];
  };
  const auto record = [&](int lane) { return reinterpret_cast<const Four*>(at(lane))->e; };
#if defined(TESSERA_HOST_SIMD) && defined(__AVX512F__)
  if constexpr (std::is_same_v<Real, double>) {
    const auto two = [&](int low, int high) {
      return _mm512_insertf64x4(_mm512_castpd256_pd512(_mm256_loadu_pd(record(low))),
                                _mm256_loadu_pd(record(high)), 1);
    };
    const __m512d a = two(0, 2), b = two(1, 3), c = two(4, 6), d = two(5, 7);
    const __m512d xz_low = _mm512_unpacklo_pd(a, b), xz_high = _mm512_unpacklo_pd(c, d);
    const __m512d yw_low = _mm512_unpackhi_pd(a, b), yw_high = _mm512_unpackhi_pd(c, d);
    return {
        {_mm512_shuffle_f64x2(xz_low, xz_high, 0x88), _mm512_shuffle_f64x2(yw_low, yw_high, 0x88),
         _mm512_shuffle_f64x2(xz_low, xz_high, 0xdd)},
        _mm512_shuffle_f64x2(yw_low, yw_high, 0xdd)};
  } else {
    const auto four = [&](int first) {
      __m512 row = _mm512_broadcast_f32x4(_mm_loadu_ps(record(first)));
      row = _mm512_insertf32x4(row, _mm_loadu_ps(record(first + 4)), 1);
      row = _mm512_insertf32x4(row, _mm_loadu_ps(record(first + 8)), 2);
      return _mm512_insertf32x4(row, _mm_loadu_ps(record(first + 12)), 3);
    };
    const __m512 a = four(0), b = four(1), c = four(2), d = four(3);
    const __m512 xy_low = _mm512_unpacklo_ps(a, b), xy_high = _mm512_unpacklo_ps(c, d);
    const __m512 zw_low = _mm512_unpackhi_ps(a, b), zw_high = _mm512_unpackhi_ps(c, d);
    return {{_mm512_shuffle_ps(xy_low, xy_high, 0x44), _mm512_shuffle_ps(xy_low, xy_high, 0xee),
             _mm512_shuffle_ps(zw_low, zw_high, 0x44)},
            _mm512_shuffle_ps(zw_low, zw_high, 0xee)};
  }
#elif defined(TESSERA_HOST_SIMD) && defined(__AVX__)
  if constexpr (std::is_same_v<Real, double>) {
    const auto two = [&](int first, int k) {
      return _mm256_loadu2_m128d(record(first + 2) + k, record(first) + k);
    };
    const __m256d a = two(0, 0), b = two(1, 0), c = two(0, 2), d = two(1, 2);
    return {{_mm256_unpacklo_pd(a, b), _mm256_unpackhi_pd(a, b), _mm256_unpacklo_pd(c, d)},
            _mm256_unpackhi_pd(c, d)};
  } else {
    const auto two = [&](int first) {
      return _mm256_loadu2_m128(record(first + 4), record(first));
    };
    const __m256 a = two(0), b = two(1), c = two(2), d = two(3);
    const __m256 xy_low = _mm256_unpacklo_ps(a, b), xy_high = _mm256_unpacklo_ps(c, d);
    const __m256 zw_low = _mm256_unpackhi_ps(a, b), zw_high = _mm256_unpackhi_ps(c, d);
    return {{_mm256_shuffle_ps(xy_low, xy_high, 0x44), _mm256_shuffle_ps(xy_low, xy_high, 0xee),
             _mm256_shuffle_ps(zw_low, zw_high, 0x44)},
            _mm256_shuffle_ps(zw_low, zw_high, 0xee)};
  }
#else
  Bundle<Real, Aligned> first{};  // copied whole, so that a GPU makes wide loads
  if (pack_width<Real> == 1) first = *reinterpret_cast<const Bundle<Real, Aligned>*>(record(0));
  const auto component = [&](int d) {
    return make_pack<Real>([&](int lane) {
      return pack_width<Real> == 1 && d < Aligned ? first.e[d] : record(lane)[d];
    });
  };
  return {{component(0), component(1), component(2)}, component(3)};
#endif
}

}  // namespace tessera
