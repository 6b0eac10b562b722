#include "compute/thermodynamics.hpp"

#include "compute/group_sums.hpp"
#include "core/error.hpp"

namespace tessera {

Temperature::Temperature(Model& model, Engine& engine, const Motion& motion)
    : Source(model, engine, motion.group), motion_(motion) {
  shape_ = {.scalar = true, .vector = 6};
}

double Temperature::degrees_of_freedom() {
  if (freedom_in_run_ && !recounts) return *freedom_in_run_;
  const int dimension = model_.box.dimension;
  const double axes = lesser<double>(norm2(motion_.bias.thermal_axes), dimension);
  const double atoms = count_in(model_, group_);
  double freedom = -axes / dimension * extra_freedom.value_or(motion_.translation ? dimension : 0);
  if (motion_.translation) freedom += axes * atoms;
  if (motion_.rotation)
    freedom += (dimension == 3 ? 3 : 1) *
               sum_over(model_, group_, Formula::binary(Op::greater, Formula(Property::radius), 0));
  return freedom;
}

void Temperature::begin_run() {
  freedom_in_run_.reset();
  freedom_in_run_ = degrees_of_freedom();
}

double Temperature::scalar() {
  const double freedom = degrees_of_freedom();
  if (freedom <= 0) return 0;
  return twice_energy_.get(model_, [&] {
    model_.require_masses();
    return twice_kinetic_energy(model_, motion_);
  }) / (freedom * model_.units.boltzmann);
}

void Temperature::ask_for(StepPlan& plan) const {
  plan.measured_group = motion_.rotation ? 0 : group_;
  plan.measured_bias = motion_.bias;
}

void Temperature::accept(double local_sum) {
  twice_energy_.get(model_, [&] { return model_.comm.sum(local_sum) * model_.units.mvv2e; });
}

std::vector<double> Temperature::vector() {
  const auto& tensor = tensor_.get(model_, [&] { return kinetic_tensor(model_, motion_); });
  return {tensor.begin(), tensor.end()};
}

Pressure::Pressure(Model& model, Engine& engine, LazyTemperature temperature, Terms terms)
    : Source(model, engine, Groups::all), temperature(std::move(temperature)), terms_(terms) {
  shape_ = {.scalar = true, .vector = 6};
}

std::array<double, 6> Pressure::virial() {
  std::array<double, 6> sum{};
  if (!terms_.pair && !terms_.bond) return sum;
  const Tally& tally = engine_.tally(TallyLevel::global);
  for (int k = 0; k < 6; ++k) {
    if (terms_.pair) sum[k] += tally.virial[k] + (k < 3 ? tally.tail_virial : 0);
    if (terms_.bond) sum[k] += tally.bond_virial[k];
  }
  return sum;
}

double Pressure::scalar() {
  const std::array<double, 6> w = virial();
  const int dimension = model_.box.dimension;
  const double kinetic =
      temperature ? 2 * temperature().heat_capacity() * temperature().scalar() : 0;
  return (kinetic + w[0] + w[1] + (dimension == 3 ? w[2] : 0)) / (dimension * model_.box.volume()) *
         model_.units.nktv2p;
}

std::vector<double> Pressure::vector() {
  const std::array<double, 6> w = virial();
  std::vector<double> tensor = temperature ? temperature().vector() : std::vector<double>(6);
  for (int k = 0; k < 6; ++k) {
    const bool in_space = column_axis(k) < model_.box.dimension;
    tensor[k] = in_space ? (tensor[k] + w[k]) / model_.box.volume() * model_.units.nktv2p : 0;
  }
  return tensor;
}

}  // namespace tessera
