#include "support.hpp"

namespace tessera {
namespace {

TEST(Dynamics, EnergyErrorShrinksAsTheSquareOfTheTimeStep) {
  const auto error = [](double dt) {
    Deck deck(melt(4,
                   "pair_style lj/cut 1.122462048309373\n pair_coeff 1 1 1 1\n pair_modify shift "
                   "yes\n run 0"));
    const double before = deck["etotal"];
    deck.run(fmt::format("timestep {}\n run {}", dt, std::lround(0.2 / dt)));
    return std::fabs(deck["etotal"] - before);
  };
  const double coarse = error(0.002);
  EXPECT_LT(coarse, 1e-3);
  EXPECT_LT(error(0.0005), coarse / 8);
}

TEST(Dynamics, EnergyAndMomentumAreConserved) {
  for (const Precision precision : {Precision::full, Precision::mixed}) {
    Deck deck(melt(5, "pair_modify shift yes\n run 200"), {.precision = precision});
    const double before = deck["etotal"];
    deck.run("run 1000");
    EXPECT_NEAR(deck["etotal"], before, 2e-3);
    EXPECT_NEAR(deck["vcm(all,x)"], 0, precision == Precision::full ? 1e-13 : 1e-6);
  }
}

TEST(Dynamics, ATunedSkinMissesNoPair) {
  Deck tuned(melt(5, "neighbor 0.0 bin\n run 150"));
  Deck fresh(melt(5, "neigh_modify every 1 delay 0 check no\n run 150"));
  EXPECT_GT(tuned.study().last_run.statistics.skin, 0.1);
  EXPECT_LT(tuned.study().last_run.statistics.rebuilds, 100);
  EXPECT_NEAR(tuned["pe"], fresh["pe"], 1e-10);
}

// `atom` waits for the check of moves, copies the ghosts and measures the temperature, each apart.
TEST(Dynamics, FusedStepsFollowSeparateOnes) {
  for (const char* fixes : {"", "unfix move\n fix bath all nvt temp 1 2 0.2",
                            "group some id 1:200\n compute across some temp/partial 0 1 1\n"
                            "fix bath some temp/berendsen 2 2 0.1\n fix_modify bath temp across\n"
                            "fix other all temp/rescale 7 1 1 0 0.5"}) {
    SCOPED_TRACE(fixes);
    const std::string deck = melt(5, fmt::format("{}\n run 60", fixes));
    Deck fused(deck, {Algorithm::tile});
    Deck apart(deck, {Algorithm::atom});
    EXPECT_GT(fused.study().last_run.statistics.rebuilds, 2);
    for (const char* keyword : {"temp", "pe", "press"})
      EXPECT_NEAR(fused[keyword], apart[keyword], 1e-10);
  }
}

TEST(Dynamics, DeterministicTraversalsRepeatToTheBit) {
  for (const Algorithm algorithm : {Algorithm::tile, Algorithm::atom, Algorithm::team}) {
    EXPECT_EQ(Deck(melt(5, "run 60"), {algorithm})["press"],
              Deck(melt(5, "run 60"), {algorithm})["press"]);
  }
}

// Odd sizes, and with several ranks some that hold nothing.
TEST(Dynamics, TemperatureCountsEveryAtom) {
  for (const int count : {2, 3, 31, 257, 1025}) {
    Deck deck(fmt::format(R"(
      region cube block 0 10 0 10 0 10
      create_box 1 cube
      create_atoms 1 random {} 5 NULL
      mass 1 2
      variable speed atom id
      velocity all set v_speed 0 0
      run 0)",
                          count));
    const double sum_of_squares = count * (count + 1.0) * (2 * count + 1) / 6;
    EXPECT_NEAR(deck["temp"] * (3 * count - 3), 2 * sum_of_squares, 1e-13 * sum_of_squares);
  }
}

TEST(Dynamics, RanksShareAnOffCentreDropEvenly) {
  Deck deck(melt(8,
                 "region ball sphere 2 2 2 2.5 side out\n delete_atoms region ball\n "
                 "displace_atoms all random 0.1 0.1 0.1 3\n run 0"));
  const double share = static_cast<double>(deck.model().atom_count) / deck.comm.size();
  EXPECT_NEAR(deck.model().atoms.count(), share, 0.1 * share);
}

}  // namespace
}  // namespace tessera
