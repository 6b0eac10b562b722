#include "setup/park_miller.hpp"

#include <array>
#include <bit>

namespace tessera {
namespace {

// Jenkins's one-at-a-time hash, over signed bytes.
template <class T>
std::uint32_t mix(std::uint32_t hash, const T& value) {
  for (const std::int8_t byte : std::bit_cast<std::array<std::int8_t, sizeof(T)>>(value)) {
    hash += static_cast<std::uint32_t>(std::int32_t{byte});
    hash += hash << 10;
    hash ^= hash >> 6;
  }
  return hash;
}

}  // namespace

ParkMiller::ParkMiller(std::int32_t seed, const Vec3& position) {
  std::uint32_t hash = mix(mix(0, seed), position);
  hash += hash << 3;
  hash ^= hash >> 11;
  hash += hash << 15;
  state_ = greater(hash % (1U << 27), 1U);
  discard(5);
}

void ParkMiller::discard(int count) {
  for (int k = 0; k < count; ++k) uniform();
}

}  // namespace tessera
