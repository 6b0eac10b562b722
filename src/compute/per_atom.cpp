#include "compute/per_atom.hpp"

#include "compute/group_sums.hpp"
#include "core/error.hpp"

namespace tessera {
namespace {

struct KeywordRow {
  std::array<std::string_view, 3> names;  // by axis
  Property property;
  Field needs = Field::x;
  bool is_integer = false;
  double factor = 1;
};

constexpr std::array keyword_rows = {
    KeywordRow{{"id"}, Property::id, Field::x, true},
    KeywordRow{{"type"}, Property::type, Field::x, true},
    KeywordRow{{"mol"}, Property::molecule, Field::molecule, true},
    KeywordRow{{"mass"}, Property::mass},
    KeywordRow{{"q"}, Property::charge, Field::q},
    KeywordRow{{"radius"}, Property::radius, Field::radius},
    KeywordRow{{"diameter"}, Property::radius, Field::radius, false, 2},
    KeywordRow{{"x", "y", "z"}, Property::position},
    KeywordRow{{"xu", "yu", "zu"}, Property::unwrapped},
    KeywordRow{{"xs", "ys", "zs"}, Property::scaled},
    KeywordRow{{"xsu", "ysu", "zsu"}, Property::scaled},
    KeywordRow{{"ix", "iy", "iz"}, Property::image, Field::x, true},
    KeywordRow{{"vx", "vy", "vz"}, Property::velocity},
    KeywordRow{{"fx", "fy", "fz"}, Property::force},
    KeywordRow{{"omegax", "omegay", "omegaz"}, Property::omega, Field::omega},
    KeywordRow{{"tqx", "tqy", "tqz"}, Property::torque, Field::torque},
};

}  // namespace

std::optional<AtomKeyword> find_atom_keyword(const Model& model, std::string_view name) {
  for (const KeywordRow& row : keyword_rows) {
    for (int axis = 0; axis < 3; ++axis) {
      if (name.empty() || row.names[axis] != name) continue;
      if (row.needs != Field::x && !model.style.has(row.needs))
        fail("atom_style {} has no '{}'", model.style.name, name);
      Formula formula(row.property, axis);
      if (row.factor != 1) formula = formula * row.factor;
      if (name.ends_with("su")) formula = formula + Formula(Property::image, axis);
      return AtomKeyword{formula, row.is_integer};
    }
  }
  return std::nullopt;
}

std::vector<std::string_view> atom_keyword_names() {
  std::vector<std::string_view> names;
  for (const KeywordRow& row : keyword_rows) {
    std::copy_if(row.names.begin(), row.names.end(), std::back_inserter(names),
                 [](std::string_view name) { return !name.empty(); });
  }
  return names;
}

Formula kinetic_energy_per_atom(const Model& model) {
  const Formulas v = components(Property::velocity);
  return Formula(Property::mass) * (0.5 * model.units.mvv2e) * dot(v, v);
}

Formula potential_energy_per_atom(Engine& engine) {
  engine.tally(TallyLevel::per_atom);
  return Formula(Property::tally, 0);
}

Formula stress_per_atom(const Model& model, Engine& engine, int component,
                        const std::optional<Bias>& bias) {
  engine.tally(TallyLevel::per_atom);
  Formula sum(Property::tally, 1 + component);
  if (bias) {
    const int a = row_axis(component);
    const int b = column_axis(component);
    const double factor = model.units.mvv2e * bias->thermal_axes[a] * bias->thermal_axes[b];
    sum = sum + Formula(Property::mass) * factor * Formula(Property::velocity, a) *
                    Formula(Property::velocity, b);
  }
  return sum * -model.units.nktv2p;
}

PerAtomCompute::PerAtomCompute(Model& model, Engine& engine, int group,
                               std::vector<LazyFormula> columns)
    : Source(model, engine, group), columns_(std::move(columns)) {
  shape_.atom_columns = static_cast<int>(columns_.size());
}

Formula PerAtomCompute::per_atom(int index) {
  const Formula value = columns_[index]();
  // Adding zero turns a negative zero into a plain one.
  return group_ == Groups::all ? value : value * Formula(Property::in_group, group_) + 0;
}

Reduce::Reduce(Model& model, Engine& engine, int group, const Mode& mode,
               std::vector<LazyFormula> inputs)
    : Source(model, engine, group), mode_(mode), inputs_(std::move(inputs)) {
  shape_.scalar = inputs_.size() == 1;
  shape_.vector = shape_.scalar ? 0 : static_cast<int>(inputs_.size());
}

std::vector<double> Reduce::vector() {
  Formulas terms;
  for (const LazyFormula& input : inputs_) {
    const Formula value = input();
    terms.push_back(mode_.squares ? value * value : value);
  }
  std::vector<double> results = reduce_over(model_, group_, mode_.reduction, terms);
  if (mode_.averages) {
    const double count = greater(count_in(model_, group_), 1.0);
    for (double& result : results) result /= count;
  }
  return results;
}

std::vector<double> CentreOfMass::vector() {
  const Vec3 centre = mass_weighted_mean(model_, group_, Property::unwrapped);
  return {centre[0], centre[1], centre[2]};
}

double Gyration::scalar() { return radius_of_gyration(model_, group_); }
std::vector<double> Gyration::vector() { return gyration_tensor(model_, group_); }

MeanSquaredDisplacement::MeanSquaredDisplacement(Model& model, Engine& engine, int group,
                                                 const std::string& id, bool follows_centre)
    : Source(model, engine, group),
      owner_("msd " + id),
      follows_centre_(follows_centre),
      origins_(model.find_memo(owner_)) {
  shape_.vector = 4;
  if (origins_ >= 0) return;
  const Formulas start = positions();
  origins_ = model.claim_memo(owner_, 3);
  assign(model, Groups::all, Property::memo, origins_, start);
}

void MeanSquaredDisplacement::adopt_atoms_after(Id last_old) {
  const Formula is_new =
      Formula::binary(Op::greater, Formula(Property::id), static_cast<double>(last_old));
  Formulas origins = positions();
  for (int d = 0; d < 3; ++d)
    origins[d] = is_new * origins[d] + (1 - is_new) * Formula(Property::memo, origins_ + d);
  assign(model_, Groups::all, Property::memo, origins_, origins);
}

Formulas MeanSquaredDisplacement::positions() {
  return offset_from(
      Property::unwrapped,
      follows_centre_ ? mass_weighted_mean(model_, group_, Property::unwrapped) : Vec3{});
}

std::vector<double> MeanSquaredDisplacement::vector() {
  return cached_.get(model_, [&] {
    Formulas squares = positions();
    for (int d = 0; d < 3; ++d) {
      const Formula move = squares[d] - Formula(Property::memo, origins_ + d);
      squares[d] = move * move;
    }
    const Vec3 mean =
        sum_vector(model_, group_, squares) * (1 / greater(count_in(model_, group_), 1.0));
    return std::vector{mean[0], mean[1], mean[2], mean[0] + mean[1] + mean[2]};
  });
}

}  // namespace tessera
