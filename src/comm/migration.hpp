#pragma once

#include "comm/mailbox.hpp"
#include "comm/rank_grid.hpp"

namespace tessera {

// Hands wrapped atoms to the ranks that own their positions, however far away, and drops those
// beyond a fixed face. The sender alone decides, so no atom can be lost or doubled at a face.
class Migration {
 public:
  explicit Migration(const Communicator& comm) : mail_(comm) {}
  void run(DeviceAtoms& atoms, const Box& box, const RankGrid& grid);

 private:
  Mailbox mail_;
  Array<int> leavers_before_;
  Array<int> holes_;
};

}  // namespace tessera
