#include "setup/id_index.hpp"

#include <algorithm>
#include <numeric>

namespace tessera {

// A radix sort: ids have few digits, and dumps sort millions of them for every frame.
std::vector<int> order_by_id(const std::vector<Id>& ids) {
  std::vector<int> order(ids.size());
  std::iota(order.begin(), order.end(), 0);
  if (std::is_sorted(ids.begin(), ids.end())) return order;
  constexpr int digit_bits = 11;
  const Id largest = *std::max_element(ids.begin(), ids.end());
  std::vector<int> next(ids.size());
  for (int shift = 0; largest >> shift != 0; shift += digit_bits) {
    const auto digit = [&](Id id) { return id >> shift & ((1 << digit_bits) - 1); };
    std::vector<int> starts(1 << digit_bits);
    for (const Id id : ids) ++starts[digit(id)];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0);
    for (const int place : order) next[starts[digit(ids[place])]++] = place;
    order.swap(next);
  }
  return order;
}

IdIndex::IdIndex(const std::vector<Id>& ids) : places_(order_by_id(ids)), sorted_(ids.size()) {
  std::transform(places_.begin(), places_.end(), sorted_.begin(),
                 [&](int place) { return ids[place]; });
}

std::optional<int> IdIndex::find(Id id) const {
  if (sorted_.empty() || id < sorted_.front() || id > sorted_.back()) return std::nullopt;
  // Ids are mostly evenly spaced, and then this needs no search.
  const Id spacing = sorted_.size() > 1 ? greater<Id>(sorted_[1] - sorted_[0], 1) : 1;
  auto at = lesser<std::size_t>((id - sorted_.front()) / spacing, sorted_.size() - 1);
  if (sorted_[at] != id)
    at = std::lower_bound(sorted_.begin(), sorted_.end(), id) - sorted_.begin();
  return sorted_[at] == id ? std::optional(places_[at]) : std::nullopt;
}

std::optional<std::pair<int, int>> IdIndex::duplicate() const {
  const auto found = std::adjacent_find(sorted_.begin(), sorted_.end());
  if (found == sorted_.end()) return std::nullopt;
  return std::pair(places_[found - sorted_.begin()], places_[found - sorted_.begin() + 1]);
}

}  // namespace tessera
