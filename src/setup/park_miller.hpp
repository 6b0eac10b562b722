#pragma once

#include <cstdint>
#include <vector>

#include "setup/polar_gaussian.hpp"

namespace tessera {

// The random stream of LAMMPS's set-up commands, which must be followed to the bit.
class ParkMiller : public PolarGaussian<ParkMiller> {
 public:
  static constexpr std::uint64_t modulus = 2147483647;

  explicit ParkMiller(std::int32_t seed) : state_(seed) {}

  double uniform() {
    state_ = 16807 * state_ % modulus;
    return static_cast<double>(state_) * (1.0 / modulus);
  }
  void discard(int count) {
    for (int k = 0; k < count; ++k) uniform();
  }

 private:
  std::uint64_t state_;
};

// A stream for each atom that depends on where it is, and so not on its id or rank.
class PositionStreams {
 public:
  PositionStreams(std::int32_t seed, const std::vector<double>& coordinates);

  ParkMiller of_atom(int i) const {
    constexpr std::uint64_t five_draws = 1144108930;  // 16807^5, modulo 2^31 - 1
    return ParkMiller(static_cast<std::int32_t>(five_draws * hashes_[i] % ParkMiller::modulus));
  }

 private:
  std::vector<std::uint32_t> hashes_;
};

}  // namespace tessera
