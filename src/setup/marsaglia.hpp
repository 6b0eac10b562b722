#pragma once

#include <array>

#include "setup/polar_gaussian.hpp"

namespace tessera {

// Marsaglia and Zaman's universal generator, seeded as for LAMMPS's random() and normal(): a lagged
// Fibonacci sequence minus an arithmetic one, in 24 bits.
class Marsaglia : public PolarGaussian<Marsaglia> {
 public:
  static constexpr int largest_seed = 900'000'000;

  explicit Marsaglia(int seed) {
    const int high = (seed - 1) / 30082;
    const int low = (seed - 1) % 30082;
    std::array product{high / 177 % 177 + 2, high % 177 + 2, low / 169 % 178 + 1};
    int linear = low % 169;
    for (int& word : lagged_) {
      for (int bit = 0; bit < 24; ++bit) {
        product = {product[1], product[2], product[0] * product[1] * product[2] % 179};
        linear = (53 * linear + 1) % 169;
        word = 2 * word + linear * product[2] % 64 / 32;
      }
    }
    uniform();
  }

  double uniform() {
    constexpr int mask = (1 << 24) - 1;
    at_ = (at_ + 96) % 97;
    lagged_[at_] = (lagged_[at_] - lagged_[(at_ + 33) % 97]) & mask;
    arithmetic_ = (arithmetic_ + 16777213 - 7654321) % 16777213;
    return ((lagged_[at_] - arithmetic_) & mask) * 0x1p-24;
  }

 private:
  std::array<int, 97> lagged_{};
  int at_ = 0;
  int arithmetic_ = 362436;
};

}  // namespace tessera
