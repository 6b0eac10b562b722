// Thermostats. Each acts on what its temperature counts as heat, and leaves the bias alone.
#pragma once

#include "fix/fix.hpp"

namespace tessera {

class Thermostat : public Fix {
 public:
  Thermostat(Model& model, Engine& engine, int group, Target target);

  LazyTemperature temperature;  // own_compute(), until fix_modify temp replaces it
  virtual std::string own_compute() const { return id + "_temp"; }

  bool observes(Step /*step*/) const override { return target_.is_variable; }

  Temperature* thermometer() override { return &temperature(); }

  // The scalar is the energy taken out so far.
  double scalar() override { return removed_; }
  double coupled_energy() override { return scalar(); }
  std::vector<double> state() const override { return {removed_}; }
  void restore(const std::vector<double>& state) override {
    removed_ = state.empty() ? 0 : state[0];
  }

 protected:
  double target() const;
  double removed_ = 0;

 private:
  Target target_;
};

// fix temp/rescale and temp/berendsen: every so often, move T part of the way to the target.
class Rescaling : public Thermostat {
 public:
  Rescaling(Model& model, Engine& engine, int group, Target target, Step interval, double window,
            LazyNumber fraction);
  bool acts_after(Step step) const override { return step % interval_ == 0; }
  void end_of_step() override;

 private:
  Step interval_;
  double window_;
  LazyNumber fraction_;
};

// fix nvt: velocity Verlet between two half steps of a Nose-Hoover chain.
class NoseHoover : public Thermostat {
 public:
  NoseHoover(Model& model, Engine& engine, int group, Target target, double period, int links);

  bool moves_atoms() const override { return true; }
  Mover mover(int index) override;
  void after_setup() override;
  void before_advance() override;
  bool acts_after(Step /*step*/) const override { return true; }
  void after_kick(bool unobserved) override;

  double scalar() override;
  std::vector<double> state() const override;
  void restore(const std::vector<double>& state) override;

 private:
  struct Link {
    double position = 0;
    double rate = 0;
    double push = 0;
  };
  double inertia(std::size_t link) const;
  void refresh_push(std::size_t link);
  void kick(std::size_t link);
  void half_step();

  double period_;
  std::vector<Link> chain_;
  double freedom_ = 0;
  double wanted_ = 0;
  double measured_ = 0;
  double owed_scale_ = 1;  // not yet applied to the velocities
};

class Langevin : public Thermostat {
 public:
  struct Options {
    double damping_time = 0;
    std::uint32_t seed = 0;
    bool tallies = false;
    bool zeroes_net_noise = false;
  };
  Langevin(Model& model, Engine& engine, int group, Target target, const Options& options);

  bool has_force_rule() const override { return true; }
  // LAMMPS has none for this fix, so the name must be one that no deck can use.
  std::string own_compute() const override { return id + " temp"; }
  ForceRule force_rule() override;
  void apply_forces() override;
  bool observes(Step step) const override {
    return options_.tallies || options_.zeroes_net_noise || Thermostat::observes(step);
  }
  bool acts_after(Step /*step*/) const override { return options_.tallies; }
  void end_of_step() override;
  void after_setup() override;
  void begin_run() override;
  void end_run() override;

 private:
  double power();
  Options options_;
  int bath_force_ = 0;  // in the memo field
  double last_power_ = 0;
};

}  // namespace tessera
