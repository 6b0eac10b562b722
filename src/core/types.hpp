// Scalar types and 3-vectors, usable in kernels and in files that never see Kokkos.
#pragma once

#include <cmath>
#include <cstdint>

#if defined(__CUDACC__) || defined(__HIPCC__)
#define TESSERA_FUNCTION __host__ __device__ __forceinline__
#else
#define TESSERA_FUNCTION inline __attribute__((always_inline))
#endif

// Precedes a TESSERA_FUNCTION template that is also given host-only callables.
#ifdef __NVCC__
#define TESSERA_ANY_CALLABLE _Pragma("nv_exec_check_disable")
#else
#define TESSERA_ANY_CALLABLE
#endif

namespace tessera {

using Id = std::int64_t;
using Step = std::int64_t;

// What the device keeps positions, velocities and forces in.
#ifdef TESSERA_FLOAT_STORAGE
using Stored = float;
#else
using Stored = double;
#endif

// Formulas hold ids in doubles, which are exact up to here.
constexpr Id max_id = Id{1} << 53;
constexpr double pi = 3.14159265358979323846;

template <class T>
struct Vec {
  T e[3];
  TESSERA_FUNCTION T& operator[](int axis) { return e[axis]; }
  TESSERA_FUNCTION const T& operator[](int axis) const { return e[axis]; }
  TESSERA_FUNCTION Vec operator+(const Vec& b) const {
    return {e[0] + b[0], e[1] + b[1], e[2] + b[2]};
  }
  TESSERA_FUNCTION Vec operator-(const Vec& b) const {
    return {e[0] - b[0], e[1] - b[1], e[2] - b[2]};
  }
  TESSERA_FUNCTION Vec operator*(const Vec& b) const {
    return {e[0] * b[0], e[1] * b[1], e[2] * b[2]};
  }
  TESSERA_FUNCTION Vec operator*(const T& s) const { return {e[0] * s, e[1] * s, e[2] * s}; }
  TESSERA_FUNCTION Vec& operator+=(const Vec& b) { return *this = *this + b; }
  TESSERA_FUNCTION Vec& operator-=(const Vec& b) { return *this = *this - b; }
  template <class U>
  TESSERA_FUNCTION Vec<U> as() const {
    return {U(e[0]), U(e[1]), U(e[2])};
  }
};

using Vec3 = Vec<double>;
using Int3 = Vec<int>;

template <class T>
TESSERA_FUNCTION T dot(const Vec<T>& a, const Vec<T>& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}
template <class T>
TESSERA_FUNCTION T norm2(const Vec<T>& a) {
  return dot(a, a);
}
template <class T>
TESSERA_FUNCTION Vec<T> cross(const Vec<T>& a, const Vec<T>& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

// Tensors have six components in the order xx yy zz xy xz yz. These give the two axes of one.
TESSERA_FUNCTION constexpr int row_axis(int component) {
  return component < 3 ? component : component / 5;
}
TESSERA_FUNCTION constexpr int column_axis(int component) {
  return component < 3 ? component : component == 3 ? 1 : 2;
}

template <class T>
TESSERA_FUNCTION constexpr T lesser(T a, T b) {
  return b < a ? b : a;
}
template <class T>
TESSERA_FUNCTION constexpr T greater(T a, T b) {
  return a < b ? b : a;
}
template <class T>
TESSERA_FUNCTION constexpr T clamp(T value, T low, T high) {
  return lesser(greater(value, low), high);
}
template <class T>
TESSERA_FUNCTION constexpr T square(T a) {
  return a * a;
}
template <class T>
TESSERA_FUNCTION constexpr T divide_up(T a, T b) {
  return (a + b - 1) / b;
}

}  // namespace tessera
