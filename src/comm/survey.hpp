// The first pass of a rebuild: wrap the atoms into the box and see what state they are in.
#pragma once

#include "comm/communicator.hpp"
#include "system/box.hpp"
#include "system/device_atoms.hpp"

namespace tessera {

struct Survey {
  Bounds local_extent;
  double largest_move;  // since `reference`
  Id runaway;           // an atom that is not finite or has moved more than `move_limit`; 0 if none
  Id lost;              // an atom beyond a fixed face; 0 if none
};

// `reference` may be an absent column.
Survey wrap_and_survey(const DeviceAtoms& atoms, const Box& box, const Vectors& reference,
                       double move_limit, const Communicator& comm);

Bounds local_extent(const DeviceAtoms& atoms);

// Fits the shrink-wrapped faces to all ranks' atoms.
void shrink_wrap(Box& box, const DeviceAtoms& atoms, const Communicator& comm);

}  // namespace tessera
