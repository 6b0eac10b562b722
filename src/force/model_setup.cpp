#include "force/model_setup.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace tessera {
namespace {

double largest_radius(Model& model) {
  const DeviceAtoms& atoms = model.atoms.read_device();
  const auto radius = atoms.fields.radius;
  return model.comm.max(largest(
      "tessera::force::largest_radius", atoms.owned, KOKKOS_LAMBDA(int i) { return radius(i); }));
}

template <class Real>
void fill_table(const Model& model, const std::vector<Coefficients<double>>& exact,
                PairTable<Real>& table) {
  std::vector<Coefficients<Real>> rounded;
  std::vector<Bundle<Real, 2>> strengths;
  for (const Coefficients<double>& pair : exact) {
    rounded.push_back(pair.as<Real>());
    strengths.push_back({rounded.back().repulsion, rounded.back().attraction});
  }
  upload(table.strengths, "tessera::force::pair_strengths", strengths);
  upload(table.by_types, "tessera::force::pair_coefficients", rounded);
  table.uniform = rounded.back();
  std::copy_n(model.neighbor.special.lj.begin(), 4, table.lj_weight);
  std::copy_n(model.neighbor.special.coulomb.begin(), 4, table.coulomb_weight);
}

// Returns whether any listed pair carries a weight.
bool set_special_rules(const Model& model, PairFilter& filter) {
  SpecialWeights weights = model.neighbor.special;
  if (!model.pair.is_charged()) weights.coulomb = weights.lj;
  bool weighted = false;
  for (int apart = 1; apart <= 3 && model.bond_count > 0; ++apart) {
    if (weights.drops(apart)) filter.dropped_specials |= 1U << apart;
    if (weights.ignores(apart)) {
      filter.plain_specials |= 1U << apart;
    } else {
      filter.special_depth = apart;
    }
    weighted = weighted || !(weights.drops(apart) || weights.ignores(apart));
  }
  return weighted;
}

}  // namespace

void check_model(const Model& model) {
  model.require_masses();
  const PairSettings& pair = model.pair;
  if (pair.is_charged() && !model.style.has(Field::q))
    fail("pair_style {} needs atom_style charge or full", pair.style);
  if (pair.is_granular() && !model.style.has(Field::radius))
    fail("pair_style {} needs atom_style sphere", pair.style);
  for (int type = 1; type <= model.atom_types.count && !pair.style.empty(); ++type)
    pair.coeff(type, type);
  if (pair.tail && pair.shift)
    fail("pair_modify shift yes and tail yes exclude each other; drop one");
  if (pair.tail && model.box.dimension == 2) fail("pair_modify tail yes does not apply in 2d");
}

PairModel make_pair_model(Model& model, double skin, PairFilter& filter) {
  PairModel pair{model.pair, Variety::uniform, {}, false, model.frozen_groups};
  const NeighborSettings& settings = model.neighbor;
  filter = {};
  filter.skin = skin;
  if (model.pair.style.empty()) return pair;
  filter.exclusion_count = static_cast<int>(settings.exclusions.size());
  std::copy(settings.exclusions.begin(), settings.exclusions.end(), filter.exclusions);

  const int stride = model.atom_types.count + 1;
  std::vector<double> radius2(square<std::size_t>(stride));
  bool one_radius = true;
  if (model.pair.is_granular()) {
    filter.by_size = true;
    filter.radius = 2 * largest_radius(model) + skin;
    std::fill(radius2.begin(), radius2.end(), square(filter.radius));
  } else {
    const std::vector<Coefficients<double>> coefficients = model.pair.coefficient_table(stride - 1);
    pair.mixed = model.method.precision == Precision::mixed;
    fill_table(model, coefficients, pair.tables.exact);
    if (pair.mixed) fill_table(model, coefficients, pair.tables.rough);
    pair.tables.type_stride = stride;
    pair.tables.charge_unit = model.units.qqr2e;
    const Coefficients<double>& last = coefficients.back();
    double least_radius = HUGE_VAL;
    for (int k = stride; k < square(stride); ++k) {
      if (k % stride == 0) continue;
      const Coefficients<double>& c = coefficients[k];
      const double radius = std::sqrt(greater(c.cutoff2, c.coulomb_cutoff2)) + skin;
      radius2[k] = square(radius);
      filter.radius = greater(filter.radius, radius);
      least_radius = lesser(least_radius, radius);
      if (c != last) pair.variety = greater(pair.variety, Variety::typed);
      if (c.cutoff2 != last.cutoff2 || c.coulomb_cutoff2 != last.coulomb_cutoff2)
        pair.variety = Variety::general;
    }
    pair.tables.cutoffs_vary = pair.variety == Variety::general;
    pair.tables.is_uniform = pair.variety == Variety::uniform;
    // Checked lists may be longer than they need be, which builds them faster.
    one_radius = least_radius >= (settings.check ? 0.85 : 1) * filter.radius;
  }
  for (const auto& [a, b] : settings.excluded_types)
    radius2[a * stride + b] = radius2[b * stride + a] = -1;
  if (!one_radius || !settings.excluded_types.empty()) {
    filter.type_stride = stride;
    upload(filter.radius2, "tessera::neighbor::list_radii", radius2);
  }
  if (set_special_rules(model, filter)) pair.variety = Variety::general;
  return pair;
}

PairSettings::Tail tail_correction(Model& model) {
  if (!model.pair.tail || model.pair.style.empty() || model.pair.is_granular()) return {};
  const DeviceAtoms& atoms = model.atoms.read_device();
  const auto type = atoms.fields.type;
  const Array<int> counts("tessera::force::type_counts", model.atom_types.count + 1);
  Kokkos::parallel_for(
      "tessera::force::count_types", range(atoms.owned),
      KOKKOS_LAMBDA(int i) { Kokkos::atomic_add(&counts(type(i)), 1); });
  const std::vector<int> local = download(counts, counts.extent(0));
  std::vector<double> by_type(local.begin(), local.end());
  model.comm.sum(by_type);
  return model.pair.tail_correction(by_type);
}

}  // namespace tessera
