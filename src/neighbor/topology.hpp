#pragma once

#include "comm/halo.hpp"

namespace tessera {

// Turns the ids of bond partners into indices of atoms and ghosts.
class Topology {
 public:
  struct Outcome {
    double longest;  // infinite if a partner is missing
    Id atom;         // one whose partner is missing, or 0
  };

  // Finds the closest image of each partner among this rank's atoms and ghosts. That is the closest
  // of all images if `longest` is within the halo.
  Outcome locate_partners(const DeviceAtoms& atoms);
  const DeviceColumn<int, 0>& partner_index() const { return partner_index_; }

  // Fills the `special` field with the atoms up to `depth` bonds away, each by its shortest path.
  void find_specials(DeviceAtoms& atoms, int depth, Halo& halo, const Box& box,
                     const Communicator& comm) const;

 private:
  Array<int> buckets_;
  DeviceColumn<int, 0> partner_index_;
};

}  // namespace tessera
