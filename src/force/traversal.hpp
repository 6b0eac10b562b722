// A traversal decides which pairs meet and where their sums go. It holds no physics.
#pragma once

#include <memory>
#include <optional>

#include "comm/halo.hpp"
#include "force/force_field.hpp"
#include "force/method.hpp"
#include "force/pair_sums.hpp"
#include "neighbor/cells.hpp"
#include "neighbor/pair_filter.hpp"

namespace tessera {

// A pair style, ready for kernels.
struct PairModel {
  PairSettings settings;
  Variety variety = Variety::uniform;
  PairTables tables;
  bool mixed = false;    // pair arithmetic is in float
  int frozen_group = 0;  // of spheres, which count as infinitely heavy
};

// The atoms just after a rebuild, stored in cell order.
struct Neighborhood {
  const Communicator& comm;
  DeviceAtoms& atoms;
  Halo& halo;
  const CellOrder& cells;
  const PairFilter& filter;
  Bounds extent;  // of the owned atoms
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
  // Whether compute() takes Output::step, passes on trial, and parts other than Part::all.
  virtual bool is_fusing() const { return false; }
  // If it can, the sum of what the steps of the last pass returned. Must follow each pass whose
  // plan measures.
  virtual std::optional<double> take_motion() { return {}; }
  // Whether the skin tuner's costs describe it.
  virtual bool takes_any_skin() const { return false; }
  // Puts what it remembers of each pair into the atoms' fields, from where build() takes it.
  virtual void save_history(const Neighborhood& /*near*/) {}

  // For the log: the shape that build() chose, and figures on the work done since the last call.
  virtual std::string shape() const { return {}; }
  virtual std::string take_report(const Communicator& /*comm*/) { return {}; }
};

// Calls launch(Variant<...>), in which the run's choices are types and constants.
template <class PotentialType, class RealType, bool IsTallied>
struct Variant {
  using Potential = PotentialType;
  using Real = RealType;
  static constexpr bool tallied = IsTallied;
};

template <class Launch>
TallyTotals with_variant(const PairModel& model, const ForcePass& pass, const Launch& launch) {
  TallyTotals totals{};
  with_potential(model.settings.style, [&](auto potential) {
    using Potential = decltype(potential);
    if (pass.tally == TallyLevel::none) {
      totals = model.mixed ? launch(Variant<Potential, float, false>{})
                           : launch(Variant<Potential, double, false>{});
    } else {
      totals = model.mixed ? launch(Variant<Potential, float, true>{})
                           : launch(Variant<Potential, double, true>{});
    }
  });
  return totals;
}

// Per-atom sums for traversals that visit a pair once, and so add to both its atoms.
class SharedSums {
 public:
  using Column = DeviceColumn<double, 0>;

  template <bool Tallied>
  const Column& cleared(const DeviceAtoms& atoms) {
    Column& column = columns_[Tallied ? 1 : 0];
    if (column.view.extent_int(0) < atoms.capacity())
      column.allocate("pair_sums", atoms.capacity(), PairSums<double, Tallied>::size);
    column.clear();
    return column;
  }

  template <bool Tallied>
  TallyTotals keep(int owned, const ForcePass& pass) const {
    return sum_by_atom<Tallied>("tessera::force::keep_sums", owned, pass,
                                Read{columns_[Tallied ? 1 : 0]});
  }

  struct Read {
    Column column;
    template <class Sums>
    KOKKOS_INLINE_FUNCTION void operator()(int i, Sums& sums) const {
      for (int k = 0; k < Sums::size; ++k) sums.value[k] = column(i, k);
    }
  };

 private:
  Column columns_[2];
};

std::unique_ptr<Traversal> make_tile_traversal();
std::unique_ptr<Traversal> make_list_traversal(Algorithm algorithm);
std::unique_ptr<Traversal> make_cell_pair_traversal(bool keeps_order, Schedule schedule);
std::unique_ptr<Traversal> make_contact_traversal();

}  // namespace tessera
