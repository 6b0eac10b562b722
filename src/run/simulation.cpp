#include "run/simulation.hpp"

#include "core/text.hpp"

namespace tessera {

Simulation::Simulation(Log& output, const Method& method) : log(output) {
  model.method = method;
  model.warn = [this](const std::string& message) { log.warn(message); };
  computes["thermo_temp"] = std::make_unique<Temperature>(model, engine, Motion{});
  computes["thermo_press"] =
      std::make_unique<Pressure>(model, engine, lazy_temperature("thermo_temp"), Pressure::Terms{});
  computes["thermo_pe"] = std::make_unique<ScalarCompute>(model, engine, Groups::all,
                                                          [this] { return potential_energy(); });
  thermo = default_thermo(*this);
}

Source& Simulation::compute(std::string_view id) {
  if (const auto found = computes.find(id); found != computes.end()) return *found->second;
  fail_undefined("compute", id, names_of(computes));
}

Fix& Simulation::fix(std::string_view id) {
  std::vector<std::string_view> known;
  for (const auto& candidate : fixes) {
    if (candidate->id == id) return *candidate;
    known.emplace_back(candidate->id);
  }
  fail_undefined("fix", id, known);
}

Temperature& Simulation::temperature(std::string_view id) {
  if (auto* found = dynamic_cast<Temperature*>(&compute(id))) return *found;
  fail("compute '{}' is not a temperature", id);
}

Pressure& Simulation::pressure(std::string_view id) {
  if (auto* found = dynamic_cast<Pressure*>(&compute(id))) return *found;
  fail("compute '{}' is not a pressure", id);
}

LazyTemperature Simulation::lazy_temperature(const std::string& id) {
  temperature(id);
  return [this, id]() -> Temperature& { return temperature(id); };
}

double Simulation::potential_energy() {
  const Tally& tally = engine.tally(TallyLevel::global);
  double energy = tally.vdwl + tally.coulomb + tally.bond;
  for (const auto& each : fixes) {
    if (each->counts_as_potential) energy += each->scalar();
  }
  return energy;
}

void Simulation::save_restart(const std::string& path) {
  engine.save_history();
  FixStates states = stored_fixes;
  for (const auto& each : fixes) {
    if (!each->state().empty()) states[each->style + ' ' + each->id] = each->state();
  }
  write_restart(model, states, name_with_step(path, model.clock.step));
}

}  // namespace tessera
