// The step loop. On a step that nobody observes, one kernel computes the forces, applies the fixes,
// finishes this step and begins the next. Other steps do those parts one at a time.
#include "run/dynamics.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "run/run.hpp"

namespace tessera {
namespace {

class Dynamics {
 public:
  explicit Dynamics(Simulation& simulation)
      : model_(simulation.model), engine_(simulation.engine), fixes_(simulation.fixes) {
    for (const auto& fix : fixes_) {
      if (fix->moves_atoms()) movers_.push_back(fix.get());
      if (fix->has_force_rule()) forcers_.push_back(fix.get());
    }
    check_movers();
  }

  void set_up() {
    engine_.compute_forces(TallyLevel::global, 0, {});
    for (Fix* fix : forcers_) fix->apply_forces();
    for (const auto& fix : fixes_) fix->after_setup();
    fix_tally_ = engine_.take_demand();
  }

  void step(const Run& run) {
    const Step now = model_.clock.step;
    if (!advanced_) {
      for (Fix* fix : movers_) fix->before_advance();
      engine_.step_atoms(plan(false, true));
    }
    engine_.follow_atoms();

    const bool fixes_observe = std::any_of(fixes_.begin(), fixes_.end(),
                                           [&](const auto& fix) { return fix->observes(now); });
    const bool observed =
        fixes_observe || run.output_is_due() || std::ssize(forcers_) > StepPlan::most_rules;
    const auto acting = std::count_if(fixes_.begin(), fixes_.end(),
                                      [&](const auto& fix) { return fix->acts_after(now); });
    advanced_ = !observed && acting == 0;
    if (observed) {
      // Contact forces depend on the half-step velocities, so their virial cannot be had later.
      const TallyLevel least = model_.pair.is_granular() ? TallyLevel::global : TallyLevel::none;
      engine_.compute_forces(
          std::max({least, run.expected_tally(), fixes_observe ? fix_tally_ : TallyLevel::none}),
          model_.clock.dt, {});
      for (Fix* fix : forcers_) fix->apply_forces();
      engine_.step_atoms(plan(true, false));
    } else {
      StepPlan fused = plan(true, advanced_);
      for (Fix* fix : forcers_) fused.rules[fused.rule_count++] = fix->force_rule();
      Temperature* thermometer = nullptr;
      for (const auto& fix : fixes_) {
        if (thermometer == nullptr && fix->acts_after(now)) thermometer = fix->thermometer();
      }
      if (thermometer != nullptr) thermometer->ask_for(fused);
      const auto measured = engine_.compute_forces(TallyLevel::none, model_.clock.dt, fused);
      if (measured && thermometer != nullptr) thermometer->accept(*measured);
    }
    if (acting > 0) end_step(!observed && acting == 1);
    // Fixes take turns, and for contacts none may find its tally missing.
    if (fixes_observe)
      fix_tally_ = std::max(engine_.take_demand(),
                            model_.pair.is_granular() ? fix_tally_ : TallyLevel::none);
  }

 private:
  void check_movers() const {
    if (std::ssize(movers_) > limits::integrators)
      fail("there are more than the limit of {} integrating fixes", limits::integrators);
    for (std::size_t a = 0; a < movers_.size(); ++a) {
      for (std::size_t b = 0; b < a; ++b) {
        const Formula id_if_shared =
            Formula(Property::id) * Formula(Property::in_group, movers_[b]->group());
        const double id =
            reduce_over(model_, movers_[a]->group(), Reduction::max, {id_if_shared})[0];
        if (id > 0)
          fail(
              "fix {} and fix {} would both integrate atom {:.0f}; unfix one, or give them "
              "separate groups",
              movers_[b]->id, movers_[a]->id, id);
      }
    }
  }

  StepPlan plan(bool finish, bool advance) const {
    StepPlan result{.finish = finish, .advance = advance};
    result.step = model_.clock.step;
    result.dt = model_.clock.dt;
    result.half_kick = 0.5 * model_.clock.dt / model_.units.mvv2e;
    for (Fix* fix : movers_) {
      result.movers[result.mover_count] = fix->mover(result.mover_count);
      ++result.mover_count;
    }
    return result;
  }

  void end_step(bool unobserved) {
    engine_.enter(Section::modify);
    for (Fix* fix : movers_) fix->after_kick(unobserved);
    for (const auto& fix : fixes_) {
      if (fix->acts_after(model_.clock.step)) fix->end_of_step();
    }
  }

  Model& model_;
  Engine& engine_;
  const std::vector<std::unique_ptr<Fix>>& fixes_;
  std::vector<Fix*> movers_;
  std::vector<Fix*> forcers_;
  bool advanced_ = false;  // the last step's kernel has begun this one
  TallyLevel fix_tally_ = TallyLevel::none;
};

}  // namespace

void run_dynamics(Simulation& simulation, Step last, bool with_summary) {
  Dynamics dynamics(simulation);
  Run run(simulation, last);
  dynamics.set_up();
  run.start("Dynamics");
  while (!run.is_over()) {
    run.next_step();
    dynamics.step(run);
    run.write_output();
  }
  run.finish(with_summary);
}

}  // namespace tessera
