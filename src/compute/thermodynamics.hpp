// Temperatures, pressures and energies.
#pragma once

#include "compute/kinetic.hpp"
#include "compute/source.hpp"

namespace tessera {

// compute temp, temp/partial and temp/sphere.
class Temperature : public Source {
 public:
  Temperature(Model& model, Engine& engine, const Motion& motion);

  double scalar() override;
  std::vector<double> vector() override;
  bool is_extensive(int element) const override { return element >= 0; }
  void begin_run() override;
  void end_run() override { freedom_in_run_.reset(); }

  double degrees_of_freedom();
  // The energy of one degree of temperature: freedom * k / 2.
  double heat_capacity() { return 0.5 * degrees_of_freedom() * model_.units.boltzmann; }
  const Bias& bias() const { return motion_.bias; }
  // A force kernel can measure it in passing, and so save a pass over the atoms.
  void ask_for(StepPlan& plan) const;
  void accept(double local_sum);

  std::optional<double> extra_freedom;  // subtracted; unless set, that of the centre of mass
  bool recounts = false;                // whether atoms lost during a run lower the count

 private:
  Motion motion_;
  std::optional<double> freedom_in_run_;
  Cached<double> twice_energy_;
  Cached<std::array<double, 6>> tensor_;
};

// Finds a temperature by its ID each time, since decks may replace it.
using LazyTemperature = std::function<Temperature&()>;

class Pressure : public Source {
 public:
  struct Terms {
    bool pair = true;
    bool bond = true;
  };
  // Without `temperature` there is no kinetic term.
  Pressure(Model& model, Engine& engine, LazyTemperature temperature, Terms terms);

  double scalar() override;
  std::vector<double> vector() override;
  bool is_extensive(int /*element*/) const override { return false; }

  LazyTemperature temperature;

 private:
  std::array<double, 6> virial();
  Terms terms_;
};

// A compute whose one value is a function of the present state.
class ScalarCompute : public Source {
 public:
  ScalarCompute(Model& model, Engine& engine, int group, LazyNumber value)
      : Source(model, engine, group), value_(std::move(value)) {
    shape_.scalar = true;
  }
  double scalar() override { return value_(); }

 private:
  LazyNumber value_;
};

}  // namespace tessera
