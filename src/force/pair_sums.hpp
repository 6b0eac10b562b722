// What all traversals share: a potential's tables on the device, and the sums over an atom's pairs.
#pragma once

#include "force/potentials.hpp"
#include "force/tally.hpp"
#include "integrate/atom_step.hpp"

namespace tessera {

// How much varies from pair to pair. A kernel pays only for what does.
enum class Variety {
  uniform,
  typed,    // the strengths depend on the types, but the cutoffs do not
  general,  // the cutoffs do too, or bonded pairs carry weights
};

template <class Real>
struct PairTable {
  Array<Coefficients<Real>> by_types;
  Array<Bundle<Real, 2>> strengths;  // their first two again, in fewer cache lines
  Coefficients<Real> uniform{};      // those of any one pair
  Real lj_weight[4] = {};            // by the number of bonds between the atoms
  Real coulomb_weight[4] = {};
};

struct PairTables {
  PairTable<double> exact;
  PairTable<float> rough;
  int type_stride = 0;
  bool is_uniform = false;
  bool cutoffs_vary = false;
  double charge_unit = 0;

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION const PairTable<Real>& in() const {
    if constexpr (std::is_same_v<Real, double>) {
      return exact;
    } else {
      return rough;
    }
  }

  // One pair, with the potential's arithmetic in Real. Whether it is in range is decided in double,
  // because a force that jumps at the cutoff would make float's doubt an error far above round-off.
  template <class Potential, class Real, bool KnownUniform = false>
  KOKKOS_FORCEINLINE_FUNCTION PairTerms<double> terms(double r2, int type_i, int type_j,
                                                      double charge_product,
                                                      int bonds_apart) const {
    const PairTable<Real>& table = in<Real>();
    const int k = type_i * type_stride + type_j;
    Coefficients<Real> c = KnownUniform || is_uniform ? table.uniform : table.by_types(k);
    if constexpr (!std::is_same_v<Real, double>) {
      c.cutoff2 = r2 < exact.by_types(k).cutoff2 ? HUGE_VALF : 0;
      c.coulomb_cutoff2 = r2 < exact.by_types(k).coulomb_cutoff2 ? HUGE_VALF : 0;
    }
    const auto charges = static_cast<Real>(charge_product * charge_unit);
    const PairTerms<Real> terms = Potential::evaluate(
        static_cast<Real>(r2), c,
        bonds_apart == 0 ? charges : charges * table.coulomb_weight[bonds_apart],
        bonds_apart == 0 ? 1 : table.lj_weight[bonds_apart]);
    return {terms.force_over_r, terms.vdwl, terms.coulomb};
  }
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
  KOKKOS_FORCEINLINE_FUNCTION PairSums& operator+=(const PairSums& other) {
    for (int k = 0; k < size; ++k) value[k] += other.value[k];
    return *this;
  }
  // Component k as the pair's other atom gets it.
  KOKKOS_FORCEINLINE_FUNCTION Number reaction(int k) const { return k < 3 ? -value[k] : value[k]; }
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
  // For traversals that take Output::step. Returns what the step does.
  template <bool Tallied>
  KOKKOS_FORCEINLINE_FUNCTION double deliver(int i, const PairSums<double, Tallied>& sums) const {
    if (!Tallied && output == Output::step) return step(i, total_force(i, sums.force()));
    keep(i, sums);
    return 0;
  }
  KOKKOS_FORCEINLINE_FUNCTION Vec3 total_force(int i, const Vec3& force) const {
    return accumulate ? force + step.atoms.f.vec(i) : force;
  }
};

// Energy and virial summed over atoms, so with every pair counted twice.
using TallyTotals = Totals<tally_parts>;

template <class Visit>
struct AddTallies {
  Visit visit;
  KOKKOS_INLINE_FUNCTION void operator()(int i, TallyTotals& totals) const {
    const auto sums = visit(i);
    for (int k = 0; k < tally_parts; ++k) totals.add(k, sums.part(k));
  }
};

// Runs visit(i), and if `Tallied` adds up the PairSums that it returns.
template <bool Tallied, class Visit>
TallyTotals run_tallied(const char* label, int count, const Visit& visit) {
  if constexpr (Tallied) {
    return reduce<tally_parts>(label, count, AddTallies<Visit>{visit});
  } else {
    Kokkos::parallel_for(label, range(count), visit);
    return {};
  }
}

// Runs sums_of(i, PairSums&) for each owned atom, and keeps the results as `pass` says.
template <bool Tallied, class SumsOf>
TallyTotals sum_by_atom(const char* label, int count, const ForcePass& pass,
                        const SumsOf& sums_of) {
  const auto visit = KOKKOS_LAMBDA(int i) {
    PairSums<double, Tallied> sums;
    sums_of(i, sums);
    pass.keep(i, sums);
    return sums;
  };
  return run_tallied<Tallied>(label, count, visit);
}

// Calls visit(std::true_type or std::false_type).
TESSERA_ANY_CALLABLE
template <class Visit>
TESSERA_FUNCTION auto with_flag(bool flag, const Visit& visit) {
  return flag ? visit(std::true_type{}) : visit(std::false_type{});
}

}  // namespace tessera
