#include "fix/applied_forces.hpp"

#include "compute/group_sums.hpp"

namespace tessera {

AppliedForce::AppliedForce(Model& model, Engine& engine, int group, Kind kind,
                           Components components)
    : Fix(model, engine, group), kind_(kind), components_(std::move(components)) {
  shape_ = {.scalar = kind == Kind::add, .vector = 3};
  has_potential_energy = kind == Kind::add;
}

ForceRule AppliedForce::force_rule() {
  ForceRule rule{kind_ == Kind::add   ? ForceRule::Kind::add
                 : kind_ == Kind::set ? ForceRule::Kind::set
                                      : ForceRule::Kind::freeze,
                 group_};
  for (int d = 0; d < 3; ++d) {
    rule.axes.thermal_axes[d] = components_.along[d] ? 1 : 0;
    if (components_.along[d]) rule.value[d] = components_.along[d]().constant().value();
  }
  return rule;
}

void AppliedForce::apply_forces() {
  Formulas f = components(Property::force);
  Formulas given(3);
  for (int d = 0; d < 3; ++d) {
    if (components_.along[d]) given[d] = components_.along[d]();
  }
  Formulas terms = f;
  terms.push_back(kind_ == Kind::add ? dot(given, components(Property::unwrapped)) : Formula(1));
  const std::vector<double> sums = reduce_over(model_, group_, Reduction::sum, terms);
  original_ = {sums[0], sums[1], sums[2]};
  if (kind_ == Kind::add) energy_ = -sums[3];
  if (!observes(model_.clock.step)) return apply(force_rule());

  for (int d = 0; d < 3; ++d) {
    if (!components_.along[d]) continue;
    f[d] = kind_ == Kind::add   ? f[d] + given[d]
           : kind_ == Kind::set ? given[d]
                                : given[d] + original_[d] / greater(sums[3], 1.0);
  }
  assign(model_, group_, Property::force, 0, f);
}

Gravity::Gravity(Model& model, Engine& engine, int group, std::function<Vec3()> acceleration,
                 bool has_variable)
    : Fix(model, engine, group),
      acceleration_(std::move(acceleration)),
      has_variable_(has_variable) {
  shape_.scalar = true;
  has_potential_energy = true;
}

double Gravity::scalar() {
  const Vec3 g = acceleration_();
  return -sum_over(
      model_, group_,
      Formula(Property::mass) * dot({g[0], g[1], g[2]}, components(Property::position)));
}

void ZeroMomentum::end_of_step() {
  const auto energy = [&] {
    return options_.keeps_energy ? twice_kinetic_energy(model_, {group_, {}}) : 0;
  };
  const double before = energy();
  if (norm2(options_.linear) > 0) remove_drift(model_, group_, options_.linear);
  if (options_.angular) remove_rotation(model_, group_);
  if (const double after = energy(); after > 0)
    scale_velocities(model_, group_, {}, std::sqrt(before / after));
}

}  // namespace tessera
