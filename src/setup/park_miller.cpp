#include "setup/park_miller.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace tessera {
namespace {

// Each step of a hash waits for the last, so several atoms are hashed side by side.
constexpr std::size_t lanes = 16;
using Lanes = std::array<std::uint32_t, lanes>;

// Jenkins's one-at-a-time hash, over the signed bytes of a word from the lowest.
Lanes mix(Lanes hash, const Lanes words) {
  for (int shift = 0; shift < 32; shift += 8) {
    for (std::size_t k = 0; k < lanes; ++k) {
      hash[k] += ((words[k] >> shift & 0xff) ^ 0x80) - 0x80;
      hash[k] += hash[k] << 10;
      hash[k] ^= hash[k] >> 6;
    }
  }
  return hash;
}

}  // namespace

PositionStreams::PositionStreams(std::int32_t seed, const std::vector<double>& coordinates) {
  const std::size_t atoms = coordinates.size() / 3;
  hashes_.reserve(atoms + lanes);
  Lanes words{};
  words.fill(seed);
  const Lanes seeded = mix({}, words);
  for (std::size_t first = 0; first < atoms; first += lanes) {
    Lanes hashes = seeded;
    for (int word = 0; word < 6; ++word) {
      for (std::size_t k = 0; k < lanes; ++k) {
        const double along = coordinates[3 * std::min(first + k, atoms - 1) + word / 2];
        words[k] = std::bit_cast<std::uint64_t>(along) >> word % 2 * 32;
      }
      hashes = mix(hashes, words);
    }
    for (std::uint32_t hash : hashes) {
      hash += hash << 3;
      hash ^= hash >> 11;
      hash += hash << 15;
      hashes_.push_back(std::max(hash % (1U << 27), 1U));
    }
  }
}

}  // namespace tessera
