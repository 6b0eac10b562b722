#include "app/built_in.hpp"
#include "force/all_pairs.hpp"
#include "support.hpp"

namespace tessera {
namespace {

constexpr std::array pair_styles = {"lj/class2", "lj/cut", "lj/class2/coul/cut", "lj/cut/coul/cut"};

std::vector<Method> every_method() {
  return all_methods(all_of<Algorithm>(algorithm_names, 1), all_of<Schedule>(schedule_names),
                     all_of<Precision>(precision_names));
}

void expect_all_pairs(Deck& deck, const std::vector<Method>& methods) {
  Model& model = deck.model();
  traverse_pairs(model, deck.study().engine, TallyLevel::none);
  const AllPairs wanted = sum_all_pairs(model);
  for (const Method& method : methods) {
    SCOPED_TRACE(method.traversal_name() + ' ' + std::string(method.precision_name()));
    model.method = method;
    const double limit = method.precision == Precision::mixed ? 1e-5 : 1e-12;
    const PairResults plain = traverse_pairs(model, deck.study().engine, TallyLevel::none);
    const PairResults tallied = traverse_pairs(model, deck.study().engine, TallyLevel::global);
    if (!model.comm.is_root()) continue;
    double error2 = 0;
    for (const auto& [id, atom] : wanted.atoms)
      error2 += norm2(plain.atoms.at(id).force - atom.force);
    EXPECT_GT(wanted.force_scale, 0);
    EXPECT_LE(std::sqrt(error2 / static_cast<double>(wanted.atoms.size())),
              limit * wanted.force_scale);
    EXPECT_NEAR(tallied.energy, wanted.energy, limit * wanted.energy_scale);
    for (int k = 0; k < 6; ++k)
      EXPECT_NEAR(tallied.virial[k], wanted.virial[k], limit * wanted.virial_scale);
  }
}

// From one cell to several cutoffs along each axis, so cells and atoms meet their own images too.
std::string random_system(int seed) {
  Dice dice(seed);
  const bool flat = seed % 5 == 4;
  const auto face = [&] { return "ppps"[dice.integer(0, 3)]; };
  const Int3 size{dice.integer(2, 9), dice.integer(2, 7), flat ? 1 : dice.integer(1, 6)};
  const std::string faces{'p', seed % 2 == 0 ? face() : 'p', flat || seed % 2 == 1 ? 'p' : face()};
  const Int3 tilt = seed % 2 == 0
                        ? Int3{}
                        : Int3{dice.integer(-2, 2), flat ? 0 : dice.integer(-1, 1), flat ? 0 : 1};
  const double density = dice.real(0.3, 0.9);
  const Vec3 cutoff = dice.vector(1.6, 3.5);
  return fmt::format(R"(
    dimension {}
    boundary {} {} {}
    atom_style charge
    lattice {} {}
    region cell {} 0 {} 0 {} -0.25 {} {}
    create_box 2 cell
    create_atoms 1 box basis 2 2
    mass * 1
    set type 1 charge 0.3
    set type 2 charge -0.4
    displace_atoms all random 0.15 0.15 {} {} units box
    pair_style {} {}
    pair_coeff 1 1 1.0 1.0
    pair_coeff 2 2 0.7 1.1 {}
    neighbor {} bin)",
                     flat ? 2 : 3, faces[0], faces[1], faces[2], flat ? "sq2" : "bcc", density,
                     seed % 2 == 0 ? "block" : "prism", size[0], size[1], size[2] - 0.25,
                     seed % 2 == 0 ? "" : fmt::format("{} {} {}", tilt[0], tilt[1], tilt[2]),
                     flat ? 0 : 0.15, seed + 1, pair_styles[seed / 2 % 4], cutoff[0], cutoff[1],
                     cutoff[2] / 10);
}

TEST(Forces, EveryMethodMatchesAllPairsOnRandomSystems) {
  for (int seed = 0; seed < 16; ++seed) {
    SCOPED_TRACE(random_system(seed));
    Deck deck(random_system(seed));
    expect_all_pairs(deck, every_method());
  }
}

TEST(Forces, CapacitiesGrowToThousandsOfNeighbours) {
  Deck deck(melt(
      4, "displace_atoms all random 0.1 0.1 0.1 3\n pair_style lj/cut 9\n pair_coeff 1 1 1 1"));
  expect_all_pairs(deck,
                   {{Algorithm::tile}, {Algorithm::half}, {Algorithm::cell_pair, Schedule::steal}});
}

// A GPU's list entries have room for 15 types. The longer cutoff takes several slices there.
TEST(Forces, TypesKeepTheirCoefficientsInLargeTiles) {
  for (const auto& [types, cutoff] : {std::pair{15, 2.5}, {15, 4.5}, {16, 2.5}}) {
    Deck deck(fmt::format(R"(
      lattice fcc 0.9
      region cube block 0 6 0 6 0 6
      create_box {0} cube
      create_atoms 1 box
      mass * 1
      variable kind atom 1+id%{0}
      set group all type v_kind
      displace_atoms all random 0.05 0.05 0.05 9
      pair_style lj/class2 {1})",
                          types, cutoff));
    for (int type = 1; type <= types; ++type)
      deck.run(fmt::format("pair_coeff {0} {0} {1} {2}", type, 1 + 0.1 * type, 1.1 - 0.01 * type));
    expect_all_pairs(deck, {{Algorithm::tile}, {Algorithm::tile, {}, Precision::mixed}});
  }
}

TEST(Forces, MixedPrecisionHoldsInABoxOfAThousandCutoffs) {
  Deck deck(melt(2, "displace_atoms all random 0.1 0.1 0.1 3\n replicate 1 1 750\n run 5"));
  ASSERT_GT(deck["lz"], 1000 * 2.5);
  Model& model = deck.model();
  const PairResults wanted = traverse_pairs(model, deck.study().engine, TallyLevel::none);
  model.method.precision = Precision::mixed;
  const PairResults got = traverse_pairs(model, deck.study().engine, TallyLevel::none);
  double error2 = 0;
  double force2 = 0;
  for (const auto& [id, atom] : wanted.atoms) {
    error2 += norm2(got.atoms.at(id).force - atom.force);
    force2 += norm2(atom.force);
  }
  EXPECT_LE(error2, square(1e-5) * force2);
}

// Two atoms across a periodic face, 1.25 apart.
std::string dimer(std::string_view interactions) {
  return fmt::format(R"(
    atom_style full
    region cube block 0 10 0 10 0 10
    create_box 1 cube
    create_atoms 1 single 0.5 5 5
    create_atoms 1 single 9.75 6 5
    mass 1 1
    set atom 1 charge 0.5
    set atom 2 charge -2
    {}
    run 0)",
                     interactions);
}

TEST(Forces, PotentialsHaveTheirTextbookForms) {
  const double s = 1.1 / 1.25;
  const double class2 = 0.7 * (2 * std::pow(s, 9) - 3 * std::pow(s, 6));
  const double twelve_six = 0.7 * 4 * (std::pow(s, 12) - std::pow(s, 6));
  const std::array wanted{class2, twelve_six, class2 - 1 / 1.25, twelve_six - 1 / 1.25};
  for (std::size_t k = 0; k < pair_styles.size(); ++k) {
    Deck deck(dimer(fmt::format("pair_style {} 3\n pair_coeff 1 1 0.7 1.1\n thermo_modify norm no",
                                pair_styles[k])));
    EXPECT_NEAR(deck["pe"], wanted[k], 1e-14) << pair_styles[k];
  }
}

TEST(Forces, ALaterPairCoeffTakesEffect) {
  Deck deck(dimer("pair_style lj/class2 3\n pair_coeff 1 1 1 1.1"));
  const double before = deck["pe"];
  deck.run("pair_coeff 1 1 3 1.1\n run 0");
  EXPECT_NEAR(deck["pe"], 3 * before, 1e-14);
}

void expect_gradient(Deck& deck) {
  deck.run("thermo_modify norm no\n group probe id 3\n run 0");
  const double force = deck["fcm(probe,x)"] + 2 * deck["fcm(probe,y)"];
  const auto energy_after = [&](double step) {
    deck.run(fmt::format("displace_atoms probe move {} {} 0 units box\n run 0", step, 2 * step));
    return deck["pe"];
  };
  const double h = 1e-5;
  const double ahead = energy_after(h);
  EXPECT_GT(std::fabs(force), 1e-3);
  EXPECT_NEAR((energy_after(-2 * h) - ahead) / (2 * h), force, 1e-5 * std::fabs(force) + 1e-6);
}

TEST(Forces, PairForcesAreTheEnergysGradient) {
  for (int seed = 0; seed < 8; ++seed) {
    SCOPED_TRACE(seed);
    Deck deck(random_system(seed));
    expect_gradient(deck);
  }
}

TEST(Forces, BondForcesAreTheEnergysGradient) {
  const Communicator comm;
  const BuiltInFolder folder(comm);
  for (const auto& [style, coefficients] :
       {std::pair{"harmonic", "40 0.9"}, {"class2", "0.9 40 -30 20"}, {"fene", "30 1.5 1 1"}}) {
    SCOPED_TRACE(style);
    Deck deck(
        fmt::format("atom_style bond\n read_data '{}'\n displace_atoms all random 0.05 0.05 0.05 9 "
                    "units box\n bond_style {}\n bond_coeff 1 {}",
                    folder.path("polymer.data"), style, coefficients));
    expect_gradient(deck);
  }
}

}  // namespace
}  // namespace tessera
