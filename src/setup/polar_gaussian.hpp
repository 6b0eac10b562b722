#pragma once

#include <cmath>
#include <optional>
#include <utility>

namespace tessera {

// Gives `Stream` normal deviates by the polar method, in the order that LAMMPS hands them out.
template <class Stream>
class PolarGaussian {
 public:
  double gaussian() {
    if (const auto spare = std::exchange(spare_, std::nullopt)) return *spare;
    while (true) {
      const double p = 2 * static_cast<Stream*>(this)->uniform() - 1;
      const double q = 2 * static_cast<Stream*>(this)->uniform() - 1;
      const double w = p * p + q * q;
      if (w >= 1 || w == 0) continue;
      const double factor = std::sqrt(-2 * std::log(w) / w);
      spare_ = p * factor;
      return q * factor;
    }
  }

 private:
  std::optional<double> spare_;
};

}  // namespace tessera
