#pragma once

#include <optional>
#include <vector>

#include "core/types.hpp"

namespace tessera {

// The places of `ids` in rising order of id; equal ids keep their order.
std::vector<int> order_by_id(const std::vector<Id>& ids);

// Finds atoms by id, in memory that does not depend on how large the ids are.
class IdIndex {
 public:
  explicit IdIndex(const std::vector<Id>& ids);

  std::optional<int> find(Id id) const;
  // The places of two atoms with one id.
  std::optional<std::pair<int, int>> duplicate() const;

 private:
  std::vector<int> places_;
  std::vector<Id> sorted_;
};

}  // namespace tessera
