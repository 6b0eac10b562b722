#include "run/minimize.hpp"

#include "compute/group_sums.hpp"
#include "core/error.hpp"
#include "run/atom_vectors.hpp"
#include "run/run.hpp"

namespace tessera {
namespace {

constexpr AtomVector position{Field::x};
constexpr AtomVector velocity{Field::v};
constexpr AtomVector force{Field::f};

// The energy as a function of the positions.
class Landscape {
 public:
  explicit Landscape(Simulation& simulation) : model(simulation.model), simulation_(simulation) {}

  Model& model;
  double energy = 0;
  Step evaluations = 0;

  void evaluate() {
    simulation_.engine.compute_forces(TallyLevel::global, 0, {});
    for (const auto& fix : simulation_.fixes) {
      if (fix->acts_in_minimization()) fix->apply_forces();
    }
    energy = simulation_.potential_energy();
    if (!std::isfinite(energy)) simulation_.engine.check_health();
  }

  void move(double distance, const AtomVector& direction) {
    combine(model, distance, direction, 1, position);
    simulation_.engine.follow_displaced_atoms();
    evaluate();
    ++evaluations;
  }

 private:
  Simulation& simulation_;
};

// Why a minimiser cannot go on; empty if it can.
using Verdict = std::string_view;

// Polak and Ribiere's conjugate gradients.
class LineDescent {
 public:
  LineDescent(Landscape& landscape, const Minimization& settings, int memo)
      : landscape_(landscape),
        model_(landscape.model),
        settings_(settings),
        direction_{Field::memo, memo},
        last_force_{Field::memo, memo + 3} {}

  static bool may_have_settled() { return true; }

  Verdict iterate() {
    const double force2 = dot(model_, force, force);
    if (force2 == 0) return "forces are zero";
    const bool conjugate =
        settings_.style == Minimization::Style::conjugate_gradients && last_force2_ > 0;
    combine(model_, 1, force,
            conjugate ? greater(0.0, (force2 - dot(model_, force, last_force_)) / last_force2_) : 0,
            direction_);
    double slope = dot(model_, force, direction_);
    if (slope <= 0) {
      combine(model_, 1, force, 0, direction_);
      slope = force2;
    }
    combine(model_, 1, force, 0, last_force_);
    last_force2_ = force2;
    return search_line(slope) ? "" : "linesearch alpha is zero";
  }

 private:
  // Backtracks until the energy has fallen enough. Where the energy is near a parabola it goes
  // straight to the zero of the slope, which stays accurate when energies differ only by round-off.
  bool search_line(double first_slope) {
    const double first_energy = landscape_.energy;
    const double round_off = 1e-12 * greater(std::fabs(first_energy), 1.0);
    const double farthest =
        lesser(1.0, settings_.longest_move / largest_component(model_, direction_));
    double at = 0;
    const auto go_to = [&](double distance) {
      landscape_.move(distance - std::exchange(at, distance), direction_);
    };
    struct Probe {
      double at;
      double slope;
      double energy;
    } last{0, first_slope, first_energy};
    for (double trial = farthest; trial > 1e-12 * farthest; trial /= 2) {
      go_to(trial);
      const double slope = dot(model_, force, direction_);
      const double span = trial - last.at;
      const double zero = trial + span * slope / (last.slope - slope);
      const double misfit = last.energy - landscape_.energy - 0.5 * span * (last.slope + slope);
      if (zero > 0 && zero < farthest && std::fabs(misfit) <= 0.1 * std::fabs(last.energy)) {
        go_to(zero);
        if (landscape_.energy < first_energy + round_off) return true;
      }
      if (first_energy - landscape_.energy >= 0.4 * trial * first_slope - round_off) return true;
      last = {trial, slope, landscape_.energy};
      if (trial * first_slope < round_off) break;
    }
    go_to(0);
    return false;
  }

  Landscape& landscape_;
  Model& model_;
  const Minimization& settings_;
  AtomVector direction_;
  AtomVector last_force_;
  double last_force2_ = 0;
};

// FIRE 2.0: damped dynamics that turns the velocity toward the force, and stops dead when going
// uphill.
class Fire {
 public:
  Fire(Landscape& landscape, const Minimization& settings, int memo)
      : landscape_(landscape),
        model_(landscape.model),
        settings_(settings),
        acceleration_{Field::memo, memo},
        dt_(model_.clock.dt) {
    assign(model_, Groups::all, Property::velocity, 0, {0, 0, 0});
  }

  // Just after a stop the energy hardly changes, however far the minimum is.
  bool may_have_settled() const { return downhill_ > patience; }

  Verdict iterate() {
    const bool downhill = dot(model_, velocity, force) > 0;
    const double mixing = mixing_;
    if (downhill) {
      uphill_ = 0;
      if (++downhill_ > patience) {
        dt_ = lesser(1.1 * dt_, 10 * model_.clock.dt);
        mixing_ *= 0.99;
      }
    } else {
      if (++uphill_ > 2000) return "no downhill direction";
      stop();
    }
    Formulas pull = components(Property::force);
    for (Formula& along : pull)
      along = Formula::binary(Op::divide, along, Formula(Property::mass) * model_.units.mvv2e);
    assign(model_, Groups::all, Property::memo, acceleration_.first, pull);
    // From rest, the speed that limits the step is the one that the step would give.
    const double speed = downhill ? largest_component(model_, velocity)
                                  : dt_ * largest_component(model_, acceleration_);
    last_dt_ = lesser(dt_, settings_.longest_move / speed);
    const double turn =
        downhill ? mixing * std::sqrt(dot(model_, velocity, velocity) / dot(model_, force, force))
                 : 0;
    combine(model_, last_dt_, acceleration_, 1, velocity);
    if (downhill) combine(model_, turn, force, 1 - mixing, velocity);
    landscape_.move(last_dt_, velocity);
    return "";
  }

 private:
  static constexpr int patience = 20;
  static constexpr double first_mixing = 0.25;

  void stop() {
    downhill_ = 0;
    if (model_.clock.step - model_.clock.run_first >= patience) {
      mixing_ = first_mixing;
      if (dt_ / 2 >= 0.02 * model_.clock.dt) dt_ /= 2;
    }
    if (last_dt_ > 0) landscape_.move(-0.5 * lesser(dt_, last_dt_), velocity);
    combine(model_, 0, force, 0, velocity);
  }

  Landscape& landscape_;
  Model& model_;
  const Minimization& settings_;
  AtomVector acceleration_;
  double dt_;
  double last_dt_ = 0;
  double mixing_ = first_mixing;
  int downhill_ = 0;
  int uphill_ = 0;
};

template <class Minimizer>
void descend(Simulation& simulation, const Minimization& settings, int memo) {
  Model& model = simulation.model;
  Run run(simulation, model.clock.step + settings.most_iterations);
  Landscape landscape(simulation);
  Minimizer minimizer(landscape, settings, memo);
  landscape.evaluate();
  run.start("Minimization");
  const auto force_norm = [&] { return std::sqrt(dot(model, force, force)); };
  const double first_energy = landscape.energy;
  const double first_norm = force_norm();
  double before = first_energy;
  Verdict verdict;
  while (!run.is_over()) {
    run.next_step();
    before = landscape.energy;
    verdict = minimizer.iterate();
    const double size = 0.5 * (std::fabs(landscape.energy) + std::fabs(before) + 1e-8);
    if (verdict.empty() && landscape.evaluations >= settings.most_evaluations)
      verdict = "max force evaluations";
    if (verdict.empty() && minimizer.may_have_settled() &&
        std::fabs(landscape.energy - before) < settings.energy_tolerance * size)
      verdict = "energy tolerance";
    if (verdict.empty() && force_norm() < settings.force_tolerance) verdict = "force tolerance";
    if (!verdict.empty()) run.end_here();
    run.write_output();
  }
  const double last_norm = force_norm();
  run.finish(false);
  const auto shown = [&](double energy) {
    return simulation.thermo.value(model, {"", [=] { return energy; }, true});
  };
  simulation.log.write(
      fmt::format("Minimization stats:\n  Stopping criterion = {}\n  Energy initial, next-to-last, "
                  "final =\n    {:18.15g} {:18.15g} {:18.15g}\n"
                  "  Force two-norm initial, final = {:.8g} {:.8g}\n  Iterations, force "
                  "evaluations = {} {}\n\n",
                  verdict.empty() ? "max iterations" : verdict, shown(first_energy), shown(before),
                  shown(landscape.energy), first_norm, last_norm, simulation.last_run.steps,
                  landscape.evaluations));
}

}  // namespace

void minimize(Simulation& simulation, const Minimization& settings) {
  Model& model = simulation.model;
  if (model.pair.is_granular()) fail("granular pair styles have no energy to minimize");
  model.clock.ramp_first = model.clock.step;
  model.clock.ramp_last = model.clock.step + settings.most_iterations;
  const int memo = model.claim_memo("minimize", 6);
  if (settings.style == Minimization::Style::fire) {
    descend<Fire>(simulation, settings, memo);
  } else {
    descend<LineDescent>(simulation, settings, memo);
  }
  model.release_memo("minimize");
}

}  // namespace tessera
