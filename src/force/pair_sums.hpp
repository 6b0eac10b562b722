// What all traversals share: a potential's tables on the device, and the sums over an atom's pairs.
#pragma once

#include "force/potentials.hpp"
#include "force/tally.hpp"
#include "integrate/atom_step.hpp"

namespace tessera {

// How much varies from pair to pair. A kernel pays only for what does.
enum class Variety { uniform, typed, typed_and_special };

template <class Real>
struct PairTable {
  Array<Real> by_types;
  int row_length = 0;  // of one type's part of by_types
  Real uniform[coefficient_count] = {};
  Real lj_weight[4] = {};
  Real coulomb_weight[4] = {};
  Real charge_unit = 0;
};

enum TallyPart { tally_vdwl, tally_coulomb, tally_virial, tally_parts = tally_virial + 6 };

// The force on one atom, and if `Tallied` the whole energy and virial of its pairs.
template <class Number, bool Tallied>
struct PairSums {
  static constexpr int size = 3 + (Tallied ? tally_parts : 0);
  Number value[size];

  KOKKOS_FORCEINLINE_FUNCTION PairSums() {
    for (Number& sum : value) sum = Number(0);
  }
  KOKKOS_FORCEINLINE_FUNCTION Vec<Number> force() const { return {value[0], value[1], value[2]}; }
  KOKKOS_FORCEINLINE_FUNCTION Number part(int k) const { return value[3 + k]; }

  // `separation` runs from the other atom to this one.
  KOKKOS_FORCEINLINE_FUNCTION void add(const Vec<Number>& separation, const Vec<Number>& force,
                                       const Number& vdwl, const Number& coulomb) {
    for (int d = 0; d < 3; ++d) value[d] += force[d];
    if constexpr (Tallied) {
      value[3 + tally_vdwl] += vdwl;
      value[3 + tally_coulomb] += coulomb;
      TESSERA_UNROLL
      for (int k = 0; k < 6; ++k)
        value[3 + tally_virial + k] += separation[row_axis(k)] * force[column_axis(k)];
    }
  }
  KOKKOS_FORCEINLINE_FUNCTION void add(const Vec<Number>& separation,
                                       const PairTerms<Number>& terms) {
    add(separation, separation * terms.force_over_r, terms.vdwl, terms.coulomb);
  }
  template <class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION void add_lanes(const PairSums<Lanes, Tallied>& lanes) {
    for (int k = 0; k < size; ++k) value[k] += lane_sum(lanes.value[k]);
  }
};

// Where a force pass leaves its results.
struct ForcePass {
  enum class Output { nothing, store, step };
  enum class Part { all, interior, boundary };  // interior atoms need no ghost from another rank

  AtomStep step;  // also gives the atoms
  TallyLevel tally = TallyLevel::none;
  Output output = Output::store;
  Part part = Part::all;
  double elapsed = 0;       // the time since the last pass, for interactions with a history
  bool accumulate = false;  // add to the forces and per-atom tallies that an earlier kernel left

  template <bool Tallied>
  KOKKOS_FORCEINLINE_FUNCTION void keep(int i, const PairSums<double, Tallied>& sums) const {
    const DeviceFields& atoms = step.atoms;
    if (output == Output::store) atoms.f.set(i, total_force(i, sums.force()));
    if constexpr (Tallied) {
      for (int k = 0; k < tally_width && tally == TallyLevel::per_atom; ++k) {
        const double whole = k == 0 ? sums.part(tally_vdwl) + sums.part(tally_coulomb)
                                    : sums.part(tally_virial + k - 1);
        atoms.tally(i, k) = 0.5 * whole + (accumulate ? atoms.tally(i, k) : 0);
      }
    }
  }
  KOKKOS_FORCEINLINE_FUNCTION Vec3 total_force(int i, const Vec3& force) const {
    return accumulate ? force + step.atoms.f.vec(i) : force;
  }
};

// Energy and virial summed over atoms, so with every pair counted twice.
using TallyTotals = Totals<tally_parts>;

// Runs sums_of(i, PairSums&) for each owned atom, and keeps the results as `pass` says.
template <class SumsOf>
TallyTotals sum_by_atom(const char* label, int count, const ForcePass& pass,
                        const SumsOf& sums_of) {
  if (pass.tally == TallyLevel::none) {
    Kokkos::parallel_for(
        label, range(count), KOKKOS_LAMBDA(int i) {
          PairSums<double, false> sums;
          sums_of(i, sums);
          pass.keep(i, sums);
        });
    return {};
  }
  return reduce<tally_parts>(
      label, count, KOKKOS_LAMBDA(int i, TallyTotals& totals) {
        PairSums<double, true> sums;
        sums_of(i, sums);
        pass.keep(i, sums);
        for (int k = 0; k < tally_parts; ++k) totals.add(k, sums.part(k));
      });
}

}  // namespace tessera
