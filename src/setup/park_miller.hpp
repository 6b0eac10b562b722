#pragma once

#include "core/types.hpp"
#include "setup/polar_gaussian.hpp"

namespace tessera {

// The random stream of LAMMPS's set-up commands, which must be followed to the bit.
class ParkMiller : public PolarGaussian<ParkMiller> {
 public:
  explicit ParkMiller(std::int32_t seed) : state_(seed) {}
  // A stream that depends on where an atom is, and so not on its id or rank.
  ParkMiller(std::int32_t seed, const Vec3& position);

  double uniform() {
    state_ = 16807 * state_ % modulus;
    return static_cast<double>(state_) * (1.0 / modulus);
  }
  void discard(int count);

 private:
  static constexpr std::uint64_t modulus = 2147483647;
  std::uint64_t state_;
};

}  // namespace tessera
