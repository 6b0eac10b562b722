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
  double sum(const Formula& term) const { return sum_over(model(), group(), term); }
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
};

constexpr std::array functions = std::to_array<Function>({
    {"ternary", 3, ternary},
    {"ramp", 2,
     [](const Call& c) -> Formula { return c.model().clock.ramp(c.number(0), c.number(1)); }},
    {"is_defined", 2, is_defined},
    {"gmask", 1, [](const Call& c) { return Formula(Property::in_group, c.group()); }},
    {"count", 1, [](const Call& c) -> Formula { return count_in(c.model(), c.group()); }},
    {"mass", 1, [](const Call& c) -> Formula { return c.sum(named_value(c.session, "mass")); }},
    {"charge", 1, [](const Call& c) -> Formula { return c.sum(named_value(c.session, "q")); }},
    {"ke", 1, [](const Call& c) -> Formula { return c.sum(kinetic_energy_per_atom(c.model())); }},
    {"xcm", 2,
     [](const Call& c) -> Formula {
       return mass_weighted_mean(c.model(), c.group(), Property::unwrapped)[c.axis()];
     }},
    {"vcm", 2,
     [](const Call& c) -> Formula {
       return mass_weighted_mean(c.model(), c.group(), Property::velocity)[c.axis()];
     }},
    {"fcm", 2, [](const Call& c) -> Formula { return c.sum(Formula(Property::force, c.axis())); }},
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
  const Call call{session, arguments};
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
    require_count(function.arguments);
    return function.value(call);
  }
  fail_unknown("function", name, known);
}

Formula named_value(Session& session, std::string_view name) {
  if (name == "PI") return pi;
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
