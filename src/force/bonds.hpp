#pragma once

#include "force/force_field.hpp"
#include "force/pair_sums.hpp"

namespace tessera {

// Each atom sums its own bonds, so there are no atomics and no ghost forces to send back.
class Bonds {
 public:
  void prepare(const BondSettings& settings, int types);
  // The energy comes back as the tally's van der Waals part.
  TallyTotals compute(const ForcePass& pass, const DeviceColumn<int, 0>& partner_index,
                      int owned) const;

  // Atoms seen with an overstretched FENE bond since the last call, or 0. The device must be idle.
  struct Trouble {
    Id stretched;
    Id broken;
  };
  Trouble take_trouble();

 private:
  BondStyle style_ = BondStyle::none;
  Array<double> coefficients_;
  PinnedArray<Id> trouble_{"tessera::force::bond_trouble", 2};
};

}  // namespace tessera
