#pragma once

#include <string>

#include "compute/thermodynamics.hpp"

namespace tessera {

// A number that a deck gives as a constant, a ramp or a variable.
struct Target {
  LazyNumber value;
  bool is_variable = false;  // it may then read anything, so the step cannot be fused
};

// The hooks are in the order of a step. Within one, fixes act in the order of their definition.
class Fix : public Source {
 public:
  using Source::Source;
  std::string id;
  std::string style;

  // Integrators. `index` is the mover's place in the step plan.
  virtual bool moves_atoms() const { return false; }
  virtual Mover mover(int /*index*/) { return {group_}; }
  virtual void before_advance() {}

  // Force fixes. On most steps the rule goes into the force kernel. On a step that someone
  // observes, apply_forces() runs on the stored forces instead, and also takes the fix's
  // measurements.
  virtual bool has_force_rule() const { return false; }
  virtual ForceRule force_rule() { return {}; }
  virtual void apply_forces() { apply(force_rule()); }
  virtual bool acts_in_minimization() const { return false; }

  // Whether the two hooks below have work on `step`, which then cannot run on into the next.
  virtual bool acts_after(Step /*step*/) const { return false; }
  // The temperature that they read, if any.
  virtual Temperature* thermometer() { return nullptr; }
  // If `unobserved`, nothing reads the velocities before the next advance.
  virtual void after_kick(bool /*unobserved*/) {}
  virtual void end_of_step() {}

  // Whether it needs stored forces, or reads arbitrary values, on `step`.
  virtual bool observes(Step /*step*/) const { return false; }
  // Once the first forces of a run are known.
  virtual void after_setup() {}

  // Its part of the thermo keyword ecouple.
  virtual double coupled_energy() { return 0; }
  // What restart files keep.
  virtual std::vector<double> state() const { return {}; }
  virtual void restore(const std::vector<double>& /*state*/) {}

  bool has_potential_energy = false;  // its scalar is one
  bool counts_as_potential = false;   // fix_modify energy

 protected:
  void apply(const ForceRule& rule) {
    StepPlan plan;
    plan.rules[plan.rule_count++] = rule;
    plan.step = model_.clock.step;
    engine_.step_atoms(plan);
  }
};

}  // namespace tessera
