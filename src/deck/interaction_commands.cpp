// Pair and bond styles, and the settings of the neighbour lists.
#include <algorithm>

#include "deck/session.hpp"
#include "setup/coefficients.hpp"

namespace tessera {
namespace {

ContactLaw read_contact_law(Args& args, const Units& units) {
  ContactLaw law;
  law.normal_stiffness = args.non_negative("Kn") / units.nktv2p;
  law.tangential_stiffness =
      args.accept("NULL") ? law.normal_stiffness * 2 / 7 : args.non_negative("Kt") / units.nktv2p;
  law.normal_damping = args.non_negative("gamma_n");
  law.tangential_damping =
      args.accept("NULL") ? law.normal_damping / 2 : args.non_negative("gamma_t");
  law.friction = args.non_negative("xmu");
  if (args.integer("dampflag", 0, 1) == 0) law.tangential_damping = 0;
  law.never_pulls = args.accept("limit_damping");
  return law;
}

void pair_style(Session& session, Args& args) {
  PairSettings& pair = session.model().pair;
  const auto names = PairSettings::style_names();
  const std::string_view style =
      names[Args({plain_style(args.word("the pair style"))}).choice("pair style", names)];
  // The same style keeps its coefficients, but not their cutoffs.
  if (style != pair.style) pair = {style == "none" ? "" : std::string(style)};
  if (pair.is_granular()) pair.contact = read_contact_law(args, session.model().units);
  if (pair.style.empty() || pair.is_granular()) return;
  pair.cutoff = read_length(args, "the cutoff");
  if (pair.cutoff == 0) fail("the cutoff must be above zero");
  if (pair.is_charged())
    pair.coulomb_cutoff = args.empty() ? pair.cutoff : read_length(args, "the Coulomb cutoff");
  for (auto& [types, coeff] : pair.given) {
    coeff.cutoff = pair.cutoff;
    coeff.coulomb_cutoff = pair.coulomb_cutoff;
  }
}

void pair_modify(Session& session, Args& args) {
  PairSettings& pair = session.model().pair;
  if (pair.style.empty()) fail("pair_modify must come after pair_style");
  args.keywords({{"mix",
                  [&] {
                    pair.mixing = static_cast<Mixing>(
                        args.choice("mixing rule", {mixing_names.begin(), mixing_names.end()}));
                  }},
                 {"shift", [&] { pair.shift = args.yes_no("shift"); }},
                 {"tail", [&] { pair.tail = args.yes_no("tail"); }},
                 {"table", [&] {
                    args.integer("the table size", 0);
                  }}});  // only long-range styles have tables
}

void bond_style(Session& session, Args& args) {
  session.model().bond = {
      find_named(bond_styles, plain_style(args.word("the bond style")), "bond style").style};
}

void special_bonds(Session& session, Args& args) {
  SpecialWeights weights;
  const auto read = [&] {
    std::array<double, 4> values{1};
    for (int apart = 1; apart <= 3; ++apart) {
      values[apart] = args.non_negative("the weight");
      if (values[apart] > 1) fail("the weight {} is above 1", values[apart]);
    }
    return values;
  };
  const auto preset = [&](double second, double third_lj, double third_coulomb) {
    return [=, &weights] { weights = {{1, 0, second, third_lj}, {1, 0, second, third_coulomb}}; };
  };
  args.keywords({{"lj", [&] { weights.lj = read(); }},
                 {"coul", [&] { weights.coulomb = read(); }},
                 {"lj/coul", [&] { weights.lj = weights.coulomb = read(); }},
                 {"fene", preset(1, 1, 1)},
                 {"charmm", preset(0, 0, 0)},
                 {"dreiding", preset(0, 1, 1)},
                 {"amber", preset(0, 0.5, 5.0 / 6)},
                 {"angle", [&] { args.choice("value of angle", {"no"}); }},
                 {"dihedral", [&] { args.choice("value of dihedral", {"no"}); }}});
  session.model().neighbor.special = weights;
}

void neighbor(Session& session, Args& args) {
  session.model().neighbor.skin = read_length(args, "the skin");
  args.choice("neighbor style", {"bin", "nsq", "multi"});
}

void exclude(Model& model, Args& args) {
  NeighborSettings& settings = model.neighbor;
  const auto group = [&] { return model.groups.find(args.word("the group")); };
  const auto type = [&] {
    return model.atom_types.parse(args.word("the atom type"), "the atom type");
  };
  const auto add = [&](const Exclusion& rule) {
    if (std::count(settings.exclusions.begin(), settings.exclusions.end(), rule) == 0)
      settings.exclusions.push_back(rule);
    if (std::ssize(settings.exclusions) > limits::exclusions)
      fail("there are more than the limit of {} exclusions by group", limits::exclusions);
  };
  const auto by_molecule = [&](Exclusion::Molecules which) {
    if (!model.style.has(Field::molecule))
      fail("atom_style {} has no molecule ids", model.style.name);
    const int bit = group();
    add({bit, bit, which});
  };
  args.dispatch("kind of exclusion",
                {{"type",
                  [&] {
                    settings.excluded_types.push_back({type(), type()});
                  }},
                 {"group",
                  [&] {
                    add({group(), group()});
                  }},
                 {"molecule/intra", [&] { by_molecule(Exclusion::Molecules::same); }},
                 {"molecule/inter", [&] { by_molecule(Exclusion::Molecules::different); }},
                 {"none", [&] {
                    settings.exclusions.clear();
                    settings.excluded_types.clear();
                  }}});
}

void neigh_modify(Session& session, Args& args) {
  NeighborSettings& settings = session.model().neighbor;
  const auto capacity = [&] { args.non_negative("the size"); };  // tessera sizes its own lists
  args.keywords({{"every", [&] { settings.every = args.integer("every", 1); }},
                 {"delay", [&] { settings.delay = args.integer("delay", 0); }},
                 {"check", [&] { settings.check = args.yes_no("check"); }},
                 {"once", [&] { args.choice("value of once", {"no"}); }},
                 {"exclude", [&] { exclude(session.model(), args); }},
                 {"one", capacity},
                 {"page", capacity},
                 {"binsize", capacity}});
}

void comm_modify(Session& session, Args& args) {
  NeighborSettings& settings = session.model().neighbor;
  args.keywords({{"cutoff", [&] { settings.least_halo = read_length(args, "the cutoff"); }},
                 {"vel", [&] { settings.ghost_velocities = args.yes_no("vel"); }},
                 {"mode", [&] {
                    args.choice("mode", {"single", "multi"});
                  }}});
}

// Each traversal has its own way with Newton's third law, and the forces are the same.
void newton(Session& /*session*/, Args& args) {
  args.yes_no("newton");
  if (!args.empty()) args.yes_no("newton");
}

void only_none(Session& /*session*/, Args& args) {
  const std::string style = args.word("the style");
  if (style != "none")
    fail(
        "the style '{:.80}' is not supported: tessera has no angles, dihedrals, impropers or "
        "long-range solvers",
        style);
}

}  // namespace

Commands interaction_commands() {
  return {
      {"pair_style", Command::nothing, pair_style},
      {"pair_coeff", Command::box,
       [](Session& session, Args& args) { read_pair_coeff(session.model(), args, true); }},
      {"pair_modify", Command::nothing, pair_modify},
      {"bond_style", Command::nothing, bond_style},
      {"bond_coeff", Command::box,
       [](Session& session, Args& args) { read_bond_coeff(session.model(), args); }},
      {"special_bonds", Command::nothing, special_bonds},
      {"neighbor", Command::nothing, neighbor},
      {"neigh_modify", Command::nothing, neigh_modify},
      {"comm_modify", Command::nothing, comm_modify},
      {"comm_style", Command::nothing,
       [](Session&, Args& args) {
         args.choice("comm style", {"brick", "tiled"});
       }},
      {"newton", Command::nothing, newton},
      {"angle_style", Command::nothing, only_none},
      {"dihedral_style", Command::nothing, only_none},
      {"improper_style", Command::nothing, only_none},
      {"kspace_style", Command::nothing, only_none},
  };
}

}  // namespace tessera
