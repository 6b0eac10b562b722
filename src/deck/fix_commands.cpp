#include <algorithm>

#include "deck/definition.hpp"
#include "fix/applied_forces.hpp"
#include "fix/integrators.hpp"
#include "fix/thermostats.hpp"

namespace tessera {
namespace {

using Made = std::unique_ptr<Fix>;
using D = FixDefinition;

void require_spheres(const D& d) {
  if (!d.model.style.has(Field::omega)) fail("this fix needs atom_style sphere");
}

Made spinning(const D& d) {
  require_spheres(d);
  return d.make<ConstantEnergy>(d.group, 0, true);
}

Target read_ramp(const D& d) {
  Target start = read_target(d.session, d.args, "the start temperature");
  const double stop = d.args.non_negative("the stop temperature");
  if (start.is_variable) return start;
  if (start.value() < 0)
    fail("the start temperature must not be negative, as {} is", start.value());
  return {
      [&clock = d.model.clock, first = start.value(), stop] { return clock.ramp(first, stop); }};
}

Made nose_hoover(const D& d) {
  Target target;
  double period = 0;
  int links = 3;
  const auto temperatures = [&] {
    for (Args ahead = d.args; const char* what : {"the start temperature", "the stop temperature"})
      ahead.positive(what);
    target = read_ramp(d);
    period = d.args.positive("the damping time");
  };
  d.args.keywords({{"temp", temperatures},
                   {"tchain", [&] { links = d.args.integer("tchain", 1, 1000); }},
                   {"tloop", [&] { d.args.choice("value of tloop", {"1"}); }},
                   {"drag", [&] {
                      d.args.choice("value of drag", {"0", "0.0"});
                    }}});
  if (!target.value) fail("fix nvt needs 'temp START STOP DAMP'");
  return d.make<NoseHoover>(d.group, target, period, links);
}

Made langevin(const D& d) {
  const Target target = read_ramp(d);
  Langevin::Options options{d.args.positive("the damping time"),
                            static_cast<std::uint32_t>(d.args.integer("the seed", 1))};
  d.args.keywords({{"tally", [&] { options.tallies = d.args.yes_no("tally"); }},
                   {"zero", [&] { options.zeroes_net_noise = d.args.yes_no("zero"); }}});
  return d.make<Langevin>(d.group, target, options);
}

Made berendsen(const D& d) {
  const Target target = read_ramp(d);
  return d.make<Rescaling>(d.group, target, 1, 0,
                           [&clock = d.model.clock, time = d.args.positive("the damping time")] {
                             return clock.dt / time;
                           });
}

Made rescale(const D& d) {
  const Step interval = d.args.steps("the interval", 1);
  const Target target = read_ramp(d);
  const double window = d.args.non_negative("the window");
  return d.make<Rescaling>(d.group, target, interval, window,
                           [fraction = d.args.non_negative("the fraction")] { return fraction; });
}

template <AppliedForce::Kind Kind>
Made applied_force(const D& d) {
  AppliedForce::Components given;
  for (LazyFormula& along : given.along) {
    given.has_variable = given.has_variable || d.args.peek().starts_with("v_");
    if (Kind == AppliedForce::Kind::add || !d.args.accept("NULL"))
      along = read_per_atom_value(d.session, d.args, "the force");
  }
  return d.make<AppliedForce>(d.group, Kind, given);
}

Made freeze(const D& d) {
  require_spheres(d);
  return d.make<AppliedForce>(d.group, AppliedForce::Kind::freeze, AppliedForce::Components{});
}

Made gravity(const D& d) {
  bool has_variable = false;
  const auto number = [&](std::string_view what) {
    const Target target = read_target(d.session, d.args, what);
    has_variable = has_variable || target.is_variable;
    return target.value;
  };
  const bool flat = d.model.box.dimension == 2;
  const auto from_angles = [flat](double azimuth, double polar) {
    const double phi = azimuth * pi / 180;
    const double theta = polar * pi / 180;
    return flat ? Vec3{std::sin(theta), std::cos(theta), 0}
                : Vec3{std::sin(theta) * std::cos(phi), std::sin(theta) * std::sin(phi),
                       std::cos(theta)};
  };
  const LazyNumber magnitude = number("the magnitude");
  const int style = d.args.choice("gravity style", {"chute", "spherical", "vector"});
  std::vector<LazyNumber> given(style + 1);
  for (LazyNumber& value : given) value = number("the direction");
  const auto acceleration = [=] {
    if (style < 2)
      return (style == 0 ? from_angles(0, 180 - given[0]()) : from_angles(given[0](), given[1]())) *
             magnitude();
    const Vec3 direction{given[0](), given[1](), flat ? 0 : given[2]()};
    if (norm2(direction) == 0) fail("the direction of gravity must not be zero");
    return direction * (magnitude() / std::sqrt(norm2(direction)));
  };
  return d.make<Gravity>(d.group, acceleration, has_variable);
}

Made enforce2d(const D& d) {
  if (d.model.box.dimension != 2) fail("fix enforce2d needs 'dimension 2'");
  return d.make<Enforce2d>(d.group);
}

Made momentum(const D& d) {
  ZeroMomentum::Options options{d.args.steps("the interval", 1)};
  const auto linear = [&] {
    for (double& on : options.linear.e) on = d.args.integer("the flag of an axis", 0, 1);
  };
  if (d.args.empty()) fail("fix momentum needs 'linear X Y Z' or 'angular'");
  d.args.keywords({{"linear", linear},
                   {"angular", [&] { options.angular = true; }},
                   {"rescale", [&] { options.keeps_energy = true; }}});
  return d.make<ZeroMomentum>(d.group, options);
}

struct FixStyle {
  std::string_view name;
  Made (*make)(const D&);
};

constexpr std::array fix_styles = std::to_array<FixStyle>({
    {"nve", [](const D& d) { return d.make<ConstantEnergy>(d.group, 0, false); }},
    {"nve/limit",
     [](const D& d) {
       return d.make<ConstantEnergy>(d.group, d.args.positive("the longest move"), false);
     }},
    {"nve/sphere", spinning},
    {"nvt", nose_hoover},
    {"langevin", langevin},
    {"temp/berendsen", berendsen},
    {"temp/rescale", rescale},
    {"addforce", applied_force<AppliedForce::Kind::add>},
    {"setforce", applied_force<AppliedForce::Kind::set>},
    {"aveforce", applied_force<AppliedForce::Kind::average>},
    {"freeze", freeze},
    {"gravity", gravity},
    {"enforce2d", enforce2d},
    {"momentum", momentum},
    {"ave/time", read_time_average},
    {"print", read_periodic_print},
});

void note_frozen_groups(Study& study) {
  study.model.frozen_groups = 0;
  for (const auto& each : study.fixes)
    study.model.frozen_groups |= each->style == "freeze" ? each->group() : 0;
}

// A fix that is defined again keeps its place in the order.
void fix(Session& session, Args& args) {
  Study& study = session.study();
  const D definition{session, args, args.name("the fix's ID"),
                     study.model.groups.find(args.word("the group"))};
  const std::string& id = definition.id;
  const std::string style = plain_style(args.word("the fix style"));
  auto place = std::find_if(study.fixes.begin(), study.fixes.end(),
                            [&](const Made& each) { return each->id == id; });
  if (place != study.fixes.end() && (*place)->style != style)
    fail("fix {0} exists with another style; use another ID, or 'unfix {0}' first", id);
  Made made = find_named(fix_styles, style, "fix style").make(definition);
  made->id = id;
  made->style = style;
  if (auto* thermostat = dynamic_cast<Thermostat*>(made.get())) {
    if (place == study.fixes.end() && study.computes.contains(thermostat->own_compute()))
      fail("the fix needs the ID {} for its own compute; rename yours", thermostat->own_compute());
    study.computes[thermostat->own_compute()] =
        std::make_unique<Temperature>(study.model, study.engine, Motion{definition.group});
    thermostat->temperature = study.lazy_temperature(thermostat->own_compute());
  }
  if (const auto stored = study.stored_fixes.extract(style + ' ' + id))
    made->restore(stored.mapped());
  if (place == study.fixes.end()) place = study.fixes.emplace(place);
  *place = std::move(made);
  note_frozen_groups(study);
}

void fix_modify(Session& session, Args& args) {
  Fix& found = session.study().fix(args.word("the fix"));
  const auto temperature = [&] {
    auto* thermostat = dynamic_cast<Thermostat*>(&found);
    if (thermostat == nullptr) fail("fix {} is not a thermostat", found.id);
    thermostat->temperature = session.study().lazy_temperature(args.word("the compute"));
  };
  const auto energy = [&] {
    found.counts_as_potential = args.yes_no("energy");
    if (found.counts_as_potential && !found.has_potential_energy)
      fail("fix {} has no potential energy; a thermostat's is in the thermo keyword ecouple",
           found.id);
  };
  args.keywords({{"temp", temperature}, {"energy", energy}});
}

void unfix(Session& session, Args& args) {
  Study& study = session.study();
  const Fix* found = &study.fix(args.word("the fix"));
  if (const auto* thermostat = dynamic_cast<const Thermostat*>(found))
    study.computes.erase(thermostat->own_compute());
  std::erase_if(study.fixes, [&](const Made& each) { return each.get() == found; });
  note_frozen_groups(study);
}

}  // namespace

Commands fix_commands() {
  return {{"fix", Command::box, fix},
          {"fix_modify", Command::box, fix_modify},
          {"unfix", Command::box, unfix}};
}

}  // namespace tessera
