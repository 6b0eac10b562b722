#pragma once

#include "fix/fix.hpp"
#include "io/dump.hpp"
#include "io/log.hpp"
#include "io/restart.hpp"
#include "io/thermo.hpp"

namespace tessera {

struct PeriodicRestart {
  Step interval = 0;
  std::vector<std::string> paths;  // used in turn
  std::size_t written = 0;
};

struct RunRecord {
  double seconds = 0;
  Step steps = 0;
  RunStatistics statistics;
};

// A model with all that acts on it or watches it. `clear` starts a new one.
struct Simulation {
  Simulation(Log& output, const Method& method);

  Log& log;
  Model model;
  Engine engine{model};
  std::map<std::string, std::unique_ptr<Source>, std::less<>> computes;
  std::vector<std::unique_ptr<Fix>> fixes;
  FixStates stored_fixes;  // from a restart file, until the deck defines them again
  Thermo thermo;
  Step thermo_interval = 0;
  std::map<std::string, Dump, std::less<>> dumps;
  PeriodicRestart restart;
  RunRecord last_run;

  Source& compute(std::string_view id);
  Fix& fix(std::string_view id);
  Temperature& temperature(std::string_view id);
  Pressure& pressure(std::string_view id);
  LazyTemperature lazy_temperature(const std::string& id);

  // With that of the fixes for which `fix_modify energy` asks.
  double potential_energy();
  void save_restart(const std::string& path);
};

// Keywords such as temp, pe and lx.
std::optional<ThermoColumn> thermo_keyword(Simulation& simulation, std::string_view name);
std::vector<std::string_view> thermo_keyword_names();
Thermo default_thermo(Simulation& simulation);

}  // namespace tessera
