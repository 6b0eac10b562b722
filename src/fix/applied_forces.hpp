// Fixes that add to, replace or constrain forces and motion.
#pragma once

#include "fix/fix.hpp"

namespace tessera {

// fix addforce, setforce, aveforce and freeze. The vector is the group's force before the fix acts.
class AppliedForce : public Fix {
 public:
  enum class Kind { add, set, average, freeze };
  struct Components {
    std::array<LazyFormula, 3> along;  // empty for NULL
    bool has_variable = false;
  };
  AppliedForce(Model& model, Engine& engine, int group, Kind kind, Components components);

  bool has_force_rule() const override { return true; }
  bool acts_in_minimization() const override { return true; }
  bool observes(Step /*step*/) const override {
    return components_.has_variable || kind_ == Kind::average;
  }
  ForceRule force_rule() override;
  void apply_forces() override;
  double scalar() override { return energy_; }
  std::vector<double> vector() override { return {original_[0], original_[1], original_[2]}; }

 private:
  Kind kind_;
  Components components_;
  Vec3 original_{};
  double energy_ = 0;
};

class Gravity : public Fix {
 public:
  Gravity(Model& model, Engine& engine, int group, std::function<Vec3()> acceleration,
          bool has_variable);

  bool has_force_rule() const override { return true; }
  bool observes(Step /*step*/) const override { return has_variable_; }
  ForceRule force_rule() override { return {ForceRule::Kind::accelerate, group_, acceleration_()}; }
  double scalar() override;

 private:
  std::function<Vec3()> acceleration_;
  bool has_variable_;
};

class Enforce2d : public Fix {
 public:
  using Fix::Fix;
  bool has_force_rule() const override { return true; }
  bool acts_in_minimization() const override { return true; }
  ForceRule force_rule() override { return {ForceRule::Kind::flatten, group_}; }
};

class ZeroMomentum : public Fix {
 public:
  struct Options {
    Step interval = 1;
    Vec3 linear{};
    bool angular = false;
    bool keeps_energy = false;
  };
  ZeroMomentum(Model& model, Engine& engine, int group, const Options& options)
      : Fix(model, engine, group), options_(options) {}
  bool acts_after(Step step) const override { return step % options_.interval == 0; }
  void end_of_step() override;

 private:
  Options options_;
};

}  // namespace tessera
