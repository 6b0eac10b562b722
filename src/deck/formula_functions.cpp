#include <algorithm>
#include <numeric>

#include "compute/group_sums.hpp"
#include "compute/per_atom.hpp"
#include "deck/formula_parser.hpp"
#include "deck/references.hpp"

namespace tessera {
namespace {

constexpr std::array math_functions = std::to_array<NamedOp>({{"sqrt", Op::sqrt},
                                                              {"exp", Op::exp},
                                                              {"ln", Op::ln},
                                                              {"log", Op::log10},
                                                              {"abs", Op::abs},
                                                              {"sign", Op::sign},
                                                              {"sin", Op::sin},
                                                              {"cos", Op::cos},
                                                              {"tan", Op::tan},
                                                              {"asin", Op::asin},
                                                              {"acos", Op::acos},
                                                              {"atan", Op::atan},
                                                              {"atan2", Op::atan2},
                                                              {"floor", Op::floor},
                                                              {"ceil", Op::ceil},
                                                              {"round", Op::round}});

struct Call {
  Session& session;
  const std::vector<std::string_view>& arguments;
  const Region* region = nullptr;

  Model& model() const { return session.model(); }
  Formula formula(int k) const { return evaluate(session, arguments[k]); }
  double number(int k) const { return evaluate_number(session, arguments[k]); }
  int group() const {
    if (!model().has_box) fail("groups have no atoms before the box is defined");
    return model().groups.find(arguments[0]);
  }
  int choice(int k, const std::vector<std::string_view>& names) const {
    return Args({std::string(arguments[k])}).choice("argument", names);
  }
  int axis() const { return choice(1, {"x", "y", "z"}); }
  // Over the group, and within the region that the last argument may name.
  double sum(const Formula& term) const {
    if (region == nullptr) return sum_over(model(), group(), term);
    Formulas columns = components(Property::position);
    columns.push_back(term);
    const std::vector<double> table = rows(model(), group(), columns);
    double inside = 0;
    for (std::size_t k = 0; k < table.size(); k += 4)
      inside += region->contains({table[k], table[k + 1], table[k + 2]}) ? table[k + 3] : 0;
    return model().comm.sum(inside);
  }
  double mass_weighted_mean(Property property) const {
    const Formula mass = named_value(session, "mass");
    const double weight = sum(mass);
    return weight == 0 ? 0 : sum(mass * Formula(property, axis())) / weight;
  }
  // Since the start of the run.
  double time() const {
    const Clock& clock = model().clock;
    return static_cast<double>(clock.step - clock.ramp_first) * clock.dt;
  }
  double phase() const { return 2 * pi / number(2) * time(); }
  std::vector<double> vector() const {
    return require_reference(session, arguments[0], Wanted::vector).vector(session);
  }
};

double total(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

Formula bound(const Call& c) {
  const int which = c.choice(1, {"xmin", "xmax", "ymin", "ymax", "zmin", "zmax"});
  return reduce_over(c.model(), c.group(), which % 2 == 0 ? Reduction::min : Reduction::max,
                     {Formula(Property::position, which / 2)})[0];
}

Formula ternary(const Call& c) {
  const Formula condition = c.formula(0);
  if (const auto value = condition.constant()) return c.formula(*value != 0 ? 1 : 2);
  const Formula is_false = Formula::unary(Op::logical_not, condition);
  return (1 - is_false) * c.formula(1) + is_false * c.formula(2);
}

// Uniform in (0, 1) or standard normal; in an atom-style variable, one for each atom.
Formula draw(const Call& c, bool normal) {
  Session& session = c.session;
  const double seed = c.number(2);
  if (!(seed >= 1 && seed <= Marsaglia::largest_seed))
    fail("the seed must be between 1 and {}, not {}", Marsaglia::largest_seed, seed);
  if (!session.formula_is_per_atom) {
    if (!session.formula_stream) session.formula_stream.emplace(static_cast<int>(seed));
    return normal ? session.formula_stream->gaussian() : session.formula_stream->uniform();
  }
  const auto uniform = [&] {
    const auto stream = static_cast<std::uint32_t>(seed) * 2654435761U + session.per_atom_draws++;
    return Formula(Property::noise, static_cast<int>(stream));
  };
  if (!normal) return uniform();
  const Formula radius = Formula::unary(Op::sqrt, Formula::unary(Op::ln, uniform()) * -2);
  return radius * Formula::unary(Op::cos, uniform() * (2 * pi));
}

Formula random(const Call& c) {
  const Formula low = c.formula(0);
  const Formula span = c.formula(1) - low;
  return draw(c, false) * span + low;
}

Formula normal(const Call& c) {
  const Formula mean = c.formula(0);
  const Formula deviation = c.formula(1);
  return draw(c, true) * deviation + mean;
}

Formula is_defined(const Call& c) {
  Study& study = c.session.study();
  const std::string_view name = c.arguments[1];
  const auto& groups = study.model.groups.names;
  const bool answers[] = {c.session.variables.has(name),
                          study.computes.contains(name),
                          study.dumps.contains(name),
                          study.regions.contains(name),
                          std::count(groups.begin(), groups.end(), name) > 0,
                          std::any_of(study.fixes.begin(), study.fixes.end(),
                                      [&](const auto& fix) { return fix->id == name; })};
  return answers[c.choice(0, {"variable", "compute", "dump", "region", "group", "fix"})] ? 1 : 0;
}

struct Function {
  std::string_view name;
  std::size_t arguments;
  Formula (*value)(const Call&);
  bool may_take_region = false;
};

constexpr std::array functions = std::to_array<Function>({
    {"ternary", 3, ternary},
    {"ramp", 2,
     [](const Call& c) -> Formula { return c.model().clock.ramp(c.number(0), c.number(1)); }},
    {"is_defined", 2, is_defined},
    {"gmask", 1, [](const Call& c) { return Formula(Property::in_group, c.group()); }},
    {"random", 3, random},
    {"normal", 3, normal},
    {"vdisplace", 2, [](const Call& c) { return c.formula(0) + c.formula(1) * c.time(); }},
    {"swiggle", 3, [](const Call& c) { return c.formula(0) + c.formula(1) * std::sin(c.phase()); }},
    {"cwiggle", 3,
     [](const Call& c) { return c.formula(0) + c.formula(1) * (1 - std::cos(c.phase())); }},
    {"count", 1, [](const Call& c) -> Formula { return c.sum(1); }, true},
    {"mass", 1, [](const Call& c) -> Formula { return c.sum(named_value(c.session, "mass")); },
     true},
    {"charge", 1, [](const Call& c) -> Formula { return c.sum(named_value(c.session, "q")); },
     true},
    {"ke", 1, [](const Call& c) -> Formula { return c.sum(kinetic_energy_per_atom(c.model())); },
     true},
    {"xcm", 2, [](const Call& c) -> Formula { return c.mass_weighted_mean(Property::unwrapped); },
     true},
    {"vcm", 2, [](const Call& c) -> Formula { return c.mass_weighted_mean(Property::velocity); },
     true},
    {"fcm", 2, [](const Call& c) -> Formula { return c.sum(Formula(Property::force, c.axis())); },
     true},
    {"gyration", 1,
     [](const Call& c) -> Formula { return radius_of_gyration(c.model(), c.group()); }},
    {"bound", 2, bound},
    {"sum", 1, [](const Call& c) -> Formula { return total(c.vector()); }},
    {"ave", 1,
     [](const Call& c)
         -> Formula { return total(c.vector()) / static_cast<double>(c.vector().size()); }},
    {"min", 1, [](const Call& c) -> Formula { return std::ranges::min(c.vector()); }},
    {"max", 1, [](const Call& c) -> Formula { return std::ranges::max(c.vector()); }},
});

}  // namespace

Formula call_function(Session& session, std::string_view name,
                      const std::vector<std::string_view>& arguments) {
  Call call{session, arguments};
  const auto require_count = [&](std::size_t count) {
    if (arguments.size() != count)
      fail("{}() takes {} argument(s) in tessera, not {}", name, count, arguments.size());
  };
  std::vector<std::string_view> known;
  for (const NamedOp& function : math_functions) {
    known.push_back(function.name);
    if (function.name != name) continue;
    require_count(is_binary(function.op) ? 2 : 1);
    Formula first = call.formula(0);
    return is_binary(function.op) ? Formula::binary(function.op, std::move(first), call.formula(1))
                                  : Formula::unary(function.op, std::move(first));
  }
  for (const Function& function : functions) {
    known.push_back(function.name);
    if (function.name != name) continue;
    if (function.may_take_region && arguments.size() == function.arguments + 1) {
      call.region = &session.study().region(arguments.back());
    } else {
      require_count(function.arguments);
    }
    return function.value(call);
  }
  fail_unknown("function", name, known);
}

Formula named_value(Session& session, std::string_view name) {
  if (name == "PI") return pi;
  if (name == "version") return 20250722;  // of the LAMMPS that tessera follows
  if (name == "true" || name == "yes" || name == "on") return 1;
  if (name == "false" || name == "no" || name == "off") return 0;
  Study& study = session.study();
  const auto require_box = [&] {
    if (!study.model.has_box && name != "dt" && name != "step")
      fail("'{}' has no value before the box is defined", name);
  };
  if (const auto column = thermo_keyword(study, name)) {
    require_box();
    return study.thermo.value(study.model, *column);
  }
  if (name == "xlat" || name == "ylat" || name == "zlat")
    return study.lattice.spacing()[name[0] - 'x'];
  if (const auto keyword = find_atom_keyword(study.model, name)) {
    require_box();
    if (name == "mass") study.model.require_masses();
    return keyword->formula;
  }
  if (session.variables.has(name)) fail("a formula names the variable {0} as v_{0}", name);
  fail("unknown or unsupported name '{:.80}' in a formula{}", name,
       suggestion(name, thermo_keyword_names()));
}

}  // namespace tessera
