#include "setup/coefficients.hpp"

namespace tessera {

double read_length(Args& args, std::string_view what) {
  const double length = args.non_negative(what);
  if (length > longest_length) fail("{} {} is past the limit of {}", what, length, longest_length);
  return length;
}

void read_mass(Model& model, Args& args) {
  if (model.style.has(Field::rmass))
    fail("spheres have no mass by type; use 'set ... density' or 'set ... mass'");
  const auto [first, last] =
      model.atom_types.parse_range(args.word("the atom type"), "the atom type");
  const double mass = args.positive("the mass");
  for (int type = first; type <= last; ++type) model.atoms.set_type_mass(type, mass);
}

void read_pair_coeff(Model& model, Args& args, bool two_types) {
  PairSettings& pair = model.pair;
  if (pair.style.empty()) fail("pair coefficients need a pair_style command before them");
  const auto types = [&] {
    return model.atom_types.parse_range(args.word("the atom type"), "the atom type");
  };
  auto a = types();
  auto b = two_types ? types() : a;
  if (a.first == a.second && b.first == b.second && a > b) std::swap(a, b);
  if (a.first > b.second)
    fail("the ranges hold no pair of types with the first at most the second; swap them");
  PairCoeff coeff;
  if (!pair.is_granular()) {
    coeff = {args.real("epsilon"), args.non_negative("sigma"), pair.cutoff, pair.coulomb_cutoff};
    if (!args.empty()) {
      coeff.cutoff = read_length(args, "the cutoff");
      coeff.coulomb_cutoff = pair.is_charged() ? coeff.cutoff : 0;
    }
    if (!args.empty() && pair.is_charged())
      coeff.coulomb_cutoff = read_length(args, "the Coulomb cutoff");
  }
  for (int i = a.first; i <= a.second; ++i) {
    for (int j = greater(i, b.first); j <= b.second; ++j) pair.given[{i, j}] = coeff;
  }
}

void read_bond_coeff(Model& model, Args& args) {
  BondSettings& bond = model.bond;
  if (bond.style == BondStyle::none)
    fail("bond coefficients need a bond_style command before them");
  const auto [first, last] =
      model.bond_types.parse_range(args.word("the bond type"), "the bond type");
  std::array<double, 4> values{};
  for (int k = 0; k < bond.info().coefficients; ++k) {
    values[k] = args.real(fmt::format("coefficient {} of the {} that bond_style {} takes", k + 1,
                                      bond.info().coefficients, bond.info().name));
  }
  if (bond.style == BondStyle::fene && values[1] <= 0) fail("a FENE bond's R0 must be above zero");
  for (int type = first; type <= last; ++type) bond.given[type] = values;
}

}  // namespace tessera
