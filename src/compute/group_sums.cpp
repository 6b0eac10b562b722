#include "compute/group_sums.hpp"

namespace tessera {
namespace {

Formulas cross_product(const Formulas& a, const Formulas& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

Formulas times_mass(Formulas values) {
  for (Formula& value : values) value = Formula(Property::mass) * value;
  return values;
}

// Positions from the centre of mass.
Formulas arms(Model& model, int group) {
  return offset_from(Property::unwrapped, mass_weighted_mean(model, group, Property::unwrapped));
}

std::vector<double> second_moments(Model& model, int group, const Formulas& arm) {
  Formulas products;
  for (int k = 0; k < 6; ++k) products.push_back(arm[row_axis(k)] * arm[column_axis(k)]);
  return reduce_over(model, group, Reduction::sum, times_mass(products));
}

// Solves inertia * omega = momentum. A line of atoms has no inertia about its own axis, and half
// the trace about the other two.
Vec3 angular_velocity(const std::array<Vec3, 3>& inertia, const Vec3& momentum) {
  const double trace = inertia[0][0] + inertia[1][1] + inertia[2][2];
  if (trace == 0) return {};
  const double determinant = dot(inertia[0], cross(inertia[1], inertia[2]));
  if (determinant < 1e-12 * trace * trace * trace) return momentum * (2 / trace);
  return Vec3{dot(momentum, cross(inertia[1], inertia[2])),
              dot(momentum, cross(inertia[2], inertia[0])),
              dot(momentum, cross(inertia[0], inertia[1]))} *
         (1 / determinant);
}

}  // namespace

double count_in(Model& model, int group) {
  return group == Groups::all ? static_cast<double>(model.atom_count) : sum_over(model, group, 1);
}

Vec3 sum_vector(Model& model, int group, const Formulas& vector) {
  const std::vector<double> sums = reduce_over(model, group, Reduction::sum, vector);
  return {sums[0], sums[1], sums[2]};
}

Vec3 mass_weighted_mean(Model& model, int group, Property property) {
  model.require_masses();
  Formulas terms = times_mass(components(property));
  terms.emplace_back(Property::mass);
  const std::vector<double> sums = reduce_over(model, group, Reduction::sum, terms);
  return sums[3] == 0 ? Vec3{} : Vec3{sums[0] / sums[3], sums[1] / sums[3], sums[2] / sums[3]};
}

std::vector<double> gyration_tensor(Model& model, int group) {
  std::vector<double> tensor = second_moments(model, group, arms(model, group));
  const double mass = sum_over(model, group, Formula(Property::mass));
  for (double& component : tensor) component = mass == 0 ? 0 : component / mass;
  return tensor;
}

double radius_of_gyration(Model& model, int group) {
  const std::vector<double> tensor = gyration_tensor(model, group);
  return std::sqrt(tensor[0] + tensor[1] + tensor[2]);
}

void remove_drift(Model& model, int group, const Vec3& axes) {
  assign(
      model, group, Property::velocity, 0,
      offset_from(Property::velocity, mass_weighted_mean(model, group, Property::velocity) * axes));
}

void remove_rotation(Model& model, int group) {
  const Formulas arm = arms(model, group);
  const Formulas v = components(Property::velocity);
  const std::vector<double> m = second_moments(model, group, arm);
  const Vec3 omega = angular_velocity(
      {{{m[1] + m[2], -m[3], -m[4]}, {-m[3], m[0] + m[2], -m[5]}, {-m[4], -m[5], m[0] + m[1]}}},
      sum_vector(model, group, times_mass(cross_product(arm, v))));
  const Formulas spin = cross_product({omega[0], omega[1], omega[2]}, arm);
  assign(model, group, Property::velocity, 0, {v[0] - spin[0], v[1] - spin[1], v[2] - spin[2]});
}

Formulas offset_from(Property a, const Vec3& b) {
  return {Formula(a, 0) - b[0], Formula(a, 1) - b[1], Formula(a, 2) - b[2]};
}

Formula dot(const Formulas& a, const Formulas& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

}  // namespace tessera
