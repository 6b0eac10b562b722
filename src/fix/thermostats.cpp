#include "fix/thermostats.hpp"

#include "compute/group_sums.hpp"
#include "core/error.hpp"

namespace tessera {

Thermostat::Thermostat(Model& model, Engine& engine, int group, Target target)
    : Fix(model, engine, group), target_(std::move(target)) {
  shape_.scalar = true;
}

double Thermostat::target() const {
  const double value = target_.value();
  if (value < 0)
    fail("fix {} has the negative target temperature {} at step {}", style, value,
         model_.clock.step);
  return value;
}

Rescaling::Rescaling(Model& model, Engine& engine, int group, Target target, Step interval,
                     double window, LazyNumber fraction)
    : Thermostat(model, engine, group, std::move(target)),
      interval_(interval),
      window_(window),
      fraction_(std::move(fraction)) {}

void Rescaling::end_of_step() {
  Temperature& heat = temperature();
  if (heat.degrees_of_freedom() < 1) return;
  const double measured = heat.scalar();
  if (measured == 0)
    fail("fix {} cannot scale a temperature of zero; give the atoms velocities first", style);
  const double excess = measured - target();
  if (std::fabs(excess) <= window_) return;
  const double drop = fraction_() * excess;
  removed_ += drop * heat.heat_capacity();
  scale_velocities(model_, group_, heat.bias(), std::sqrt(1 - drop / measured));
}

NoseHoover::NoseHoover(Model& model, Engine& engine, int group, Target target, double period,
                       int links)
    : Thermostat(model, engine, group, std::move(target)), period_(period), chain_(links) {}

double NoseHoover::inertia(std::size_t link) const {
  return (link == 0 ? freedom_ : 1) * model_.units.boltzmann * wanted_ * square(period_);
}

void NoseHoover::refresh_push(std::size_t link) {
  const double k = model_.units.boltzmann;
  const double excess = link == 0 ? freedom_ * k * (measured_ - wanted_)
                                  : inertia(link - 1) * square(chain_[link - 1].rate) - k * wanted_;
  chain_[link].push = inertia(link) > 0 ? excess / inertia(link) : 0;
}

void NoseHoover::kick(std::size_t link) {
  const double dt = model_.clock.dt;
  const double damping = link + 1 < chain_.size() ? std::exp(-chain_[link + 1].rate * dt / 8) : 1;
  chain_[link].rate = (chain_[link].rate * damping + chain_[link].push * dt / 4) * damping;
}

void NoseHoover::half_step() {
  const double dt = model_.clock.dt;
  refresh_push(0);
  for (std::size_t link = chain_.size(); link-- > 0;) kick(link);
  const double factor = std::exp(-chain_[0].rate * dt / 2);
  owed_scale_ *= factor;
  measured_ *= square(factor);
  for (Link& link : chain_) link.position += link.rate * dt / 2;
  for (std::size_t link = 0; link < chain_.size(); ++link) {
    refresh_push(link);
    kick(link);
  }
}

void NoseHoover::after_setup() {
  wanted_ = target();
  freedom_ = temperature().degrees_of_freedom();
  measured_ = temperature().scalar();
  for (std::size_t link = 1; link < chain_.size(); ++link) refresh_push(link);
}

void NoseHoover::before_advance() {
  wanted_ = target();
  half_step();
}

Mover NoseHoover::mover(int /*index*/) {
  return {group_, false, 0, owed_scale_, temperature().bias()};
}

// The factor is applied by the next advance where it can be, which saves a pass over the atoms.
void NoseHoover::after_kick(bool unobserved) {
  freedom_ = temperature().degrees_of_freedom();
  measured_ = temperature().scalar();
  owed_scale_ = 1;
  half_step();
  if (!unobserved)
    scale_velocities(model_, group_, temperature().bias(), std::exchange(owed_scale_, 1));
}

double NoseHoover::scalar() {
  double energy = 0;
  for (std::size_t link = 0; link < chain_.size(); ++link) {
    energy +=
        (link == 0 ? freedom_ : 1) * model_.units.boltzmann * wanted_ * chain_[link].position +
        0.5 * inertia(link) * square(chain_[link].rate);
  }
  return energy;
}

std::vector<double> NoseHoover::state() const {
  std::vector<double> values;
  for (const Link& link : chain_) values.insert(values.end(), {link.position, link.rate});
  return values;
}

void NoseHoover::restore(const std::vector<double>& state) {
  for (std::size_t link = 0; link < lesser(chain_.size(), state.size() / 2); ++link)
    chain_[link] = {state[2 * link], state[2 * link + 1]};
}

Langevin::Langevin(Model& model, Engine& engine, int group, Target target, const Options& options)
    : Thermostat(model, engine, group, std::move(target)), options_(options) {}

ForceRule Langevin::force_rule() {
  const Units& units = model_.units;
  ForceRule rule{ForceRule::Kind::langevin, group_, {}, temperature().bias()};
  if (model_.box.dimension == 2) rule.axes.thermal_axes[2] = 0;
  rule.drag = -units.mvv2e / options_.damping_time;
  rule.noise = std::sqrt(24 * units.boltzmann * target() * units.mvv2e /
                         (options_.damping_time * model_.clock.dt));
  rule.seed = options_.seed;
  return rule;
}

void Langevin::apply_forces() {
  const Formulas f = components(Property::force);
  if (options_.tallies) assign(model_, group_, Property::memo, bath_force_, f);
  ForceRule rule = force_rule();
  if (options_.zeroes_net_noise) {
    ForceRule noise = rule;
    noise.drag = rule.noise = 0;
    const Vec3 before = sum_vector(model_, group_, f);
    apply(noise);
    apply(
        {ForceRule::Kind::add, group_,
         (before - sum_vector(model_, group_, f)) * (1 / greater(count_in(model_, group_), 1.0))});
  }
  apply(rule);
  if (!options_.tallies) return;
  Formulas added;
  for (int d = 0; d < 3; ++d) added.push_back(f[d] - Formula(Property::memo, bath_force_ + d));
  assign(model_, group_, Property::memo, bath_force_, added);
}

double Langevin::power() {
  const Formulas force{Formula(Property::memo, bath_force_),
                       Formula(Property::memo, bath_force_ + 1),
                       Formula(Property::memo, bath_force_ + 2)};
  return sum_over(model_, group_, dot(force, components(Property::velocity)));
}

void Langevin::after_setup() {
  if (options_.tallies) last_power_ = power();
}

// The bath's work, by the trapezoid rule.
void Langevin::end_of_step() {
  const double now = power();
  removed_ -= 0.5 * (now + std::exchange(last_power_, now)) * model_.clock.dt;
}

void Langevin::begin_run() {
  removed_ = 0;                           // LAMMPS tallies each run afresh
  model_.release_memo("langevin " + id);  // a restart file may have kept it
  if (options_.tallies) bath_force_ = model_.claim_memo("langevin " + id, 3);
}

void Langevin::end_run() { model_.release_memo("langevin " + id); }

}  // namespace tessera
