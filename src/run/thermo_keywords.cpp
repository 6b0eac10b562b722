#include <algorithm>

#include "compute/group_sums.hpp"
#include "run/simulation.hpp"

namespace tessera {
namespace {

using S = Simulation;

enum Kind { plain, integer, energy };

struct Keyword {
  std::string_view name;
  std::string_view header;
  Kind kind;
  double (*value)(S&);
};

const Tally& tally(S& s) { return s.engine.tally(TallyLevel::global); }
double temperature(S& s) { return s.temperature(s.thermo.temperature).scalar(); }
double kinetic(S& s) {
  return s.temperature(s.thermo.temperature).heat_capacity() * temperature(s);
}
double total(S& s) { return s.potential_energy() + kinetic(s); }
double pressure(S& s) { return s.pressure(s.thermo.pressure).scalar(); }
template <int Component>
double stress(S& s) {
  return s.pressure(s.thermo.pressure).vector()[Component];
}

double coupled(S& s) {
  double sum = 0;
  for (const auto& fix : s.fixes) sum += fix->coupled_energy();
  return sum;
}

double density(S& s) {
  s.model.require_masses();
  return s.model.units.mv2d * sum_over(s.model, Groups::all, Formula(Property::mass)) /
         s.model.box.volume();
}

double force_norm(S& s) {
  return std::sqrt(sum_over(s.model, Groups::all,
                            dot(components(Property::force), components(Property::force))));
}

double largest_force(S& s) {
  Formulas sizes = components(Property::force);
  for (Formula& size : sizes) size = Formula::unary(Op::abs, size);
  const std::vector<double> by_axis = reduce_over(s.model, Groups::all, Reduction::max, sizes);
  return std::max({0.0, by_axis[0], by_axis[1], by_axis[2]});
}

double processor_time(S& s) { return s.model.comm.max(s.engine.statistics().timers.total()); }

// The mean since the start of the run.
double steps_per_second(S& s) {
  const auto steps = static_cast<double>(s.model.clock.step - s.model.clock.run_first);
  return steps / greater(processor_time(s), 1e-9);
}

double seconds_left(S& s) {
  const double rate = steps_per_second(s);
  const Step left = s.model.clock.ramp_last - s.model.clock.step;
  return rate > 0 && left > 0 ? static_cast<double>(left) / rate : 0;
}

constexpr std::array keywords = std::to_array<Keyword>({
    {"step", "Step", integer, [](S& s) { return static_cast<double>(s.model.clock.step); }},
    {"elapsed", "Elapsed", integer,
     [](S& s) { return static_cast<double>(s.model.clock.step - s.model.clock.run_first); }},
    {"elaplong", "Elaplong", integer,
     [](S& s) { return static_cast<double>(s.model.clock.step - s.model.clock.ramp_first); }},
    {"dt", "Dt", plain, [](S& s) { return s.model.clock.dt; }},
    {"time", "Time", plain, [](S& s) { return s.model.clock.time(); }},
    {"cpu", "CPU", plain, processor_time},
    {"spcpu", "S/CPU", plain, steps_per_second},
    {"tpcpu", "T/CPU", plain, [](S& s) { return steps_per_second(s) * s.model.clock.dt; }},
    {"cpuremain", "CPULeft", plain, seconds_left},
    {"nbuild", "Nbuild", integer,
     [](S& s) { return static_cast<double>(s.engine.statistics().rebuilds); }},
    {"ndanger", "Ndanger", integer,
     [](S& s) { return static_cast<double>(s.engine.statistics().late_rebuilds); }},
    {"atoms", "Atoms", integer, [](S& s) { return static_cast<double>(s.model.atom_count); }},
    {"bonds", "Bonds", integer, [](S& s) { return static_cast<double>(s.model.bond_count); }},
    {"temp", "Temp", plain, temperature},
    {"press", "Press", plain, pressure},
    {"pe", "PotEng", energy, [](S& s) { return s.potential_energy(); }},
    {"ke", "KinEng", energy, kinetic},
    {"etotal", "TotEng", energy, total},
    {"evdwl", "E_vdwl", energy, [](S& s) { return tally(s).vdwl; }},
    {"ecoul", "E_coul", energy, [](S& s) { return tally(s).coulomb; }},
    {"epair", "E_pair", energy, [](S& s) { return tally(s).vdwl + tally(s).coulomb; }},
    {"ebond", "E_bond", energy, [](S& s) { return tally(s).bond; }},
    {"emol", "E_mol", energy, [](S& s) { return tally(s).bond; }},
    {"etail", "E_tail", energy, [](S& s) { return tally(s).tail; }},
    // No model that tessera accepts has these four.
    {"eangle", "E_angle", energy, [](S&) { return 0.0; }},
    {"edihed", "E_dihed", energy, [](S&) { return 0.0; }},
    {"eimp", "E_impro", energy, [](S&) { return 0.0; }},
    {"elong", "E_long", energy, [](S&) { return 0.0; }},
    {"enthalpy", "Enthalpy", energy,
     [](S& s) { return total(s) + pressure(s) * s.model.box.volume() / s.model.units.nktv2p; }},
    {"ecouple", "Ecouple", energy, coupled},
    {"econserve", "Econserve", energy, [](S& s) { return total(s) + coupled(s); }},
    {"vol", "Volume", plain, [](S& s) { return s.model.box.volume(); }},
    {"density", "Density", plain, density},
    {"lx", "Lx", plain, [](S& s) { return s.model.box.lengths()[0]; }},
    {"ly", "Ly", plain, [](S& s) { return s.model.box.lengths()[1]; }},
    {"lz", "Lz", plain, [](S& s) { return s.model.box.lengths()[2]; }},
    {"xlo", "Xlo", plain, [](S& s) { return s.model.box.lo[0]; }},
    {"ylo", "Ylo", plain, [](S& s) { return s.model.box.lo[1]; }},
    {"zlo", "Zlo", plain, [](S& s) { return s.model.box.lo[2]; }},
    {"xhi", "Xhi", plain, [](S& s) { return s.model.box.hi[0]; }},
    {"yhi", "Yhi", plain, [](S& s) { return s.model.box.hi[1]; }},
    {"zhi", "Zhi", plain, [](S& s) { return s.model.box.hi[2]; }},
    {"xy", "Xy", plain, [](S& s) { return s.model.box.xy; }},
    {"xz", "Xz", plain, [](S& s) { return s.model.box.xz; }},
    {"yz", "Yz", plain, [](S& s) { return s.model.box.yz; }},
    {"pxx", "Pxx", plain, stress<0>},
    {"pyy", "Pyy", plain, stress<1>},
    {"pzz", "Pzz", plain, stress<2>},
    {"pxy", "Pxy", plain, stress<3>},
    {"pxz", "Pxz", plain, stress<4>},
    {"pyz", "Pyz", plain, stress<5>},
    {"fnorm", "Fnorm", plain, force_norm},
    {"fmax", "Fmax", plain, largest_force},
});

}  // namespace

std::optional<ThermoColumn> thermo_keyword(Simulation& simulation, std::string_view name) {
  for (const Keyword& keyword : keywords) {
    if (keyword.name != name) continue;
    return ThermoColumn{std::string(keyword.header), [&] { return keyword.value(simulation); },
                        keyword.kind == energy, keyword.kind == integer};
  }
  return std::nullopt;
}

std::vector<std::string_view> thermo_keyword_names() {
  std::vector<std::string_view> names(keywords.size());
  std::transform(keywords.begin(), keywords.end(), names.begin(),
                 [](const Keyword& keyword) { return keyword.name; });
  return names;
}

Thermo default_thermo(Simulation& simulation) {
  Thermo thermo;
  for (const char* name : {"step", "temp", "epair", "emol", "etotal", "press"})
    thermo.columns.push_back(thermo_keyword(simulation, name).value());
  return thermo;
}

}  // namespace tessera
