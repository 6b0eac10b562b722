#include "force/force_field.hpp"

#include "core/error.hpp"
#include "force/potentials.hpp"

namespace tessera {
namespace {

// E = epsilon [repulsive (sigma/r)^exponent - attractive (sigma/r)^6]
struct Form {
  double exponent = 0;
  double repulsive = 0;
  double attractive = 0;
  bool mixes_by_sixth_power = false;
};

Form form_of(const std::string& style) {
  Form form;
  with_potential(style, [&](auto potential) {
    using Shape = typename decltype(potential)::Form;
    form = {Shape::exponent, Shape::repulsive_factor, Shape::attractive_factor,
            Shape::mixes_by_sixth_power};
  });
  return form;
}

double mix_lengths(Mixing rule, double a, double b) {
  if (a == b) return a;
  if (rule == Mixing::geometric) return std::sqrt(a * b);
  if (rule == Mixing::arithmetic) return 0.5 * (a + b);
  return std::pow(0.5 * (std::pow(a, 6) + std::pow(b, 6)), 1.0 / 6);
}

}  // namespace

std::vector<std::string_view> PairSettings::style_names() {
  std::vector<std::string_view> names;
  for_each_potential([&](auto potential) { names.push_back(potential.name); });
  for (const char* name : {"gran/hooke", "gran/hooke/history", "none"}) names.emplace_back(name);
  return names;
}

bool PairSettings::is_charged() const {
  bool charged = false;
  with_potential(style, [&](auto potential) { charged = potential.charged; });
  return charged;
}

PairCoeff PairSettings::coeff(int a, int b) const {
  if (const auto found = given.find(std::minmax(a, b)); found != given.end()) return found->second;
  if (a == b) fail("atom type {0} has no pair coefficients; add 'pair_coeff {0} {0} ...'", a);
  const PairCoeff first = coeff(a, a);
  const PairCoeff second = coeff(b, b);
  const Mixing rule = form_of(style).mixes_by_sixth_power ? Mixing::sixth_power : mixing;
  double epsilon = std::sqrt(first.epsilon * second.epsilon);
  if (rule == Mixing::sixth_power && first.sigma != second.sigma) {
    epsilon *= 2 * std::pow(first.sigma * second.sigma, 3) /
               (std::pow(first.sigma, 6) + std::pow(second.sigma, 6));
  }
  return {epsilon, mix_lengths(rule, first.sigma, second.sigma),
          mix_lengths(mixing, first.cutoff, second.cutoff),
          mix_lengths(mixing, first.coulomb_cutoff, second.coulomb_cutoff)};
}

bool PairSettings::covers(int types) const {
  for (int type = 1; type <= types; ++type) {
    if (!given.contains({type, type})) return false;
  }
  return true;
}

std::vector<Coefficients<double>> PairSettings::coefficient_table(int types) const {
  const Form form = form_of(style);
  std::vector<Coefficients<double>> table(square<std::size_t>(types + 1));
  for (int a = 1; a <= types; ++a) {
    for (int b = 1; b <= types; ++b) {
      const PairCoeff pair = coeff(a, b);
      const double repulsive = form.repulsive * pair.epsilon * std::pow(pair.sigma, form.exponent);
      const double attractive = form.attractive * pair.epsilon * std::pow(pair.sigma, 6);
      Coefficients<double>& row = table[a * (types + 1) + b];
      row = {form.exponent * repulsive, 6 * attractive, square(pair.cutoff),
             square(pair.coulomb_cutoff), 0};
      if (shift && pair.cutoff > 0)
        row.energy_shift = repulsive / std::pow(pair.cutoff, form.exponent) -
                           attractive / std::pow(pair.cutoff, 6);
    }
  }
  return table;
}

// The integrals of each power law from the cutoff outwards, with g(r) = 1.
PairSettings::Tail PairSettings::tail_correction(const std::vector<double>& atoms_by_type) const {
  const Form form = form_of(style);
  const int types = static_cast<int>(atoms_by_type.size()) - 1;
  Tail sum;
  for (int a = 1; a <= types; ++a) {
    for (int b = 1; b <= types; ++b) {
      const PairCoeff pair = coeff(a, b);
      if (pair.cutoff == 0) continue;
      const double scale =
          2 * pi * atoms_by_type[a] * atoms_by_type[b] * pair.epsilon * std::pow(pair.sigma, 3);
      const double ratio = pair.sigma / pair.cutoff;
      const double repulsive =
          form.repulsive * std::pow(ratio, form.exponent - 3) / (form.exponent - 3);
      const double attractive = form.attractive * std::pow(ratio, 3) / 3;
      sum.energy += scale * (repulsive - attractive);
      sum.pressure += scale * (form.exponent * repulsive - 6 * attractive) / 3;
    }
  }
  return sum;
}

}  // namespace tessera
