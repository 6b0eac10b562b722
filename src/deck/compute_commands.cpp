#include "compute/group_sums.hpp"
#include "compute/per_atom.hpp"
#include "compute/rdf.hpp"
#include "deck/definition.hpp"

namespace tessera {
namespace {

using MadeCompute = std::unique_ptr<Source>;

struct ComputeDefinition : Definition<Source> {
  void require_spheres() const {
    if (!model.style.has(Field::omega)) fail("this compute needs atom_style sphere");
  }
  void require_all() const {
    if (group != Groups::all) fail("this compute must use the group all");
  }
  LazyTemperature temperature_or_null() const {
    return args.accept("NULL") ? nullptr
                               : study.lazy_temperature(args.word("the temperature compute"));
  }
};

MadeCompute partial_temperature(const ComputeDefinition& d) {
  Motion motion{d.group};
  for (double& on : motion.bias.thermal_axes.e) on = d.args.integer("the flag of an axis", 0, 1);
  if (d.model.box.dimension == 2 && motion.bias.thermal_axes[2] != 0)
    fail("the z flag must be 0 in 2d");
  return d.make<Temperature>(motion);
}

MadeCompute sphere_temperature(const ComputeDefinition& d) {
  d.require_spheres();
  Motion motion{.group = d.group, .rotation = true};
  d.args.keywords({{"dof", [&] {
                      motion.translation = d.args.choice("value of dof", {"all", "rotate"}) == 0;
                    }}});
  return d.make<Temperature>(motion);
}

MadeCompute kinetic_energy(const ComputeDefinition& d, const Motion& motion) {
  return d.make<ScalarCompute>(
      d.group, [&model = d.model, motion] { return twice_kinetic_energy(model, motion) / 2; });
}

MadeCompute rotational_energy(const ComputeDefinition& d) {
  d.require_spheres();
  return kinetic_energy(d, {.group = d.group, .translation = false, .rotation = true});
}

MadeCompute pressure(const ComputeDefinition& d) {
  d.require_all();
  const LazyTemperature temperature = d.temperature_or_null();
  bool kinetic = d.args.empty();
  Pressure::Terms terms{kinetic, kinetic};
  d.args.keywords({{"ke", [&] { kinetic = true; }},
                   {"pair", [&] { terms.pair = true; }},
                   {"bond", [&] { terms.bond = true; }},
                   {"virial", [&] { terms = {}; }}});
  if (kinetic && !temperature)
    fail("the kinetic term needs a temperature; name one in place of NULL, or add 'virial'");
  return d.make<Pressure>(kinetic ? temperature : nullptr, terms);
}

MadeCompute potential_energy(const ComputeDefinition& d) {
  d.require_all();
  Study& study = d.study;
  if (d.args.empty())
    return d.make<ScalarCompute>(d.group, [&study] { return study.potential_energy(); });
  Pressure::Terms terms{false, false};
  d.args.keywords({{"pair", [&] { terms.pair = true; }}, {"bond", [&] { terms.bond = true; }}});
  return d.make<ScalarCompute>(d.group, [&study, terms] {
    const Tally& tally = study.engine.tally(TallyLevel::global);
    return (terms.pair ? tally.vdwl + tally.coulomb : 0) + (terms.bond ? tally.bond : 0);
  });
}

MadeCompute per_atom(const ComputeDefinition& d, std::vector<LazyFormula> columns) {
  return d.make<PerAtomCompute>(d.group, std::move(columns));
}

MadeCompute stress(const ComputeDefinition& d) {
  const LazyTemperature temperature = d.temperature_or_null();
  const bool kinetic = !d.args.accept("virial");
  std::vector<LazyFormula> columns(6);
  for (int k = 0; k < 6; ++k) {
    columns[k] = [&study = d.study, temperature, kinetic, k] {
      return stress_per_atom(
          study.model, study.engine, k,
          kinetic ? std::optional(temperature ? temperature().bias() : Bias{}) : std::nullopt);
    };
  }
  return per_atom(d, columns);
}

std::vector<LazyFormula> read_inputs(const ComputeDefinition& d) {
  std::vector<LazyFormula> inputs;
  for (const std::string& word : expand_wildcards(d.session, d.args.rest(), Wanted::per_atom))
    inputs.push_back(per_atom_column(d.session, word).value);
  if (inputs.empty()) fail("the compute needs at least one per-atom value");
  return inputs;
}

MadeCompute reduction(const ComputeDefinition& d) {
  const Reduce::Mode& mode = find_named(Reduce::modes, d.args.word("the mode"), "mode");
  return d.make<Reduce>(d.group, mode, read_inputs(d));
}

MadeCompute displacement(const ComputeDefinition& d) {
  bool follows_centre = false;
  d.args.keywords({{"com", [&] { follows_centre = d.args.yes_no("com"); }},
                   {"average", [&] { d.args.choice("value of average", {"no"}); }}});
  return d.make<MeanSquaredDisplacement>(d.group, d.id, follows_centre);
}

MadeCompute radial_distribution(const ComputeDefinition& d) {
  const int bins = d.args.integer("the number of bins", 1, limits::rdf_bins);
  const Types& types = d.model.atom_types;
  const auto range = [&] {
    const auto [first, last] = types.parse_range(d.args.word("the atom type"), "the atom type");
    return RadialDistribution::TypeRange{first, last};
  };
  std::vector<RadialDistribution::Pairing> pairings;
  while (!d.args.empty() && d.args.peek() != "cutoff") pairings.push_back({range(), range()});
  if (pairings.empty()) pairings.push_back({{1, types.count}, {1, types.count}});
  if (bins * std::ssize(pairings) > limits::rdf_bins)
    fail("the histograms have more than the limit of {} bins in all", limits::rdf_bins);
  return d.make<RadialDistribution>(d.group, bins, pairings,
                                    d.args.accept("cutoff") ? d.args.positive("the cutoff") : 0);
}

struct ComputeStyle {
  std::string_view name;
  MadeCompute (*make)(const ComputeDefinition&);
};

constexpr std::array compute_styles = std::to_array<ComputeStyle>({
    {"temp", [](const ComputeDefinition& d) { return d.make<Temperature>(Motion{d.group}); }},
    {"temp/partial", partial_temperature},
    {"temp/sphere", sphere_temperature},
    {"pressure", pressure},
    {"pe", potential_energy},
    {"ke", [](const ComputeDefinition& d) { return kinetic_energy(d, {d.group}); }},
    {"erotate/sphere", rotational_energy},
    {"pe/atom",
     [](const ComputeDefinition& d) {
       return per_atom(d,
                       {[&engine = d.study.engine] { return potential_energy_per_atom(engine); }});
     }},
    {"ke/atom",
     [](const ComputeDefinition& d) {
       return per_atom(d, {[&model = d.model] { return kinetic_energy_per_atom(model); }});
     }},
    {"stress/atom", stress},
    {"property/atom",
     [](const ComputeDefinition& d) {
       for (Args words = d.args; !words.empty();) words.choice("property", atom_keyword_names());
       return per_atom(d, read_inputs(d));
     }},
    {"reduce", reduction},
    {"com", [](const ComputeDefinition& d) { return d.make<CentreOfMass>(d.group); }},
    {"gyration", [](const ComputeDefinition& d) { return d.make<Gyration>(d.group); }},
    {"msd", displacement},
    {"rdf", radial_distribution},
});

void compute(Session& session, Args& args) {
  auto& computes = session.study().computes;
  const ComputeDefinition definition{{session, args, args.name("the compute's ID"),
                                      session.model().groups.find(args.word("the group"))}};
  if (computes.contains(definition.id))
    fail("compute {0} exists; use another ID, or 'uncompute {0}' first", definition.id);
  MadeCompute made =
      find_named(compute_styles, plain_style(args.word("the compute style")), "compute style")
          .make(definition);
  computes[definition.id] = std::move(made);
}

void compute_modify(Session& session, Args& args) {
  Temperature& temperature = session.study().temperature(args.word("the compute"));
  args.keywords({{"extra/dof", [&] { temperature.extra_freedom = args.real("extra/dof"); }},
                 {"dynamic/dof", [&] { temperature.recounts = args.yes_no("dynamic/dof"); }}});
}

void uncompute(Session& session, Args& args) {
  const std::string id = args.word("the compute");
  session.study().compute(id);
  session.study().computes.erase(id);
}

}  // namespace

Commands compute_commands() {
  return {{"compute", Command::box, compute},
          {"compute_modify", Command::nothing, compute_modify},
          {"uncompute", Command::nothing, uncompute}};
}

}  // namespace tessera
