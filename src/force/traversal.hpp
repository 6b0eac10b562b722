// A traversal decides which pairs meet and where their sums go. It holds no physics.
#pragma once

#include <memory>

#include "comm/halo.hpp"
#include "force/force_field.hpp"
#include "force/pair_sums.hpp"
#include "neighbor/cells.hpp"
#include "neighbor/pair_filter.hpp"

namespace tessera {

// A pair style, ready for kernels.
struct PairModel {
  PairSettings settings;
  Variety variety = Variety::uniform;
  PairTable<double> table;
  int frozen_group = 0;  // of spheres, which count as infinitely heavy
};

// The atoms just after a rebuild, stored in cell order.
struct Neighborhood {
  const Communicator& comm;
  DeviceAtoms& atoms;
  Halo& halo;
  const CellOrder& cells;
  const PairFilter& filter;
  double density;
  double halo_width;
};

class Traversal {
 public:
  virtual ~Traversal() = default;

  // Returns the number of pairs within the list radius, counted from both sides.
  virtual std::int64_t build(const Neighborhood& near, const PairModel& model) = 0;
  virtual TallyTotals compute(const Neighborhood& near, const PairModel& model,
                              const ForcePass& pass) = 0;
  // Whether compute() takes Output::step, and parts other than Part::all.
  virtual bool is_fusing() const { return false; }
};

std::unique_ptr<Traversal> make_tile_traversal();
std::unique_ptr<Traversal> make_contact_traversal();

}  // namespace tessera
