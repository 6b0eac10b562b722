// The interactions as the deck gives them.
#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "force/coefficients.hpp"

namespace tessera {

struct PairCoeff {
  double epsilon = 0;
  double sigma = 0;
  double cutoff = 0;
  double coulomb_cutoff = 0;
};

enum class Mixing { geometric, arithmetic, sixth_power };
inline constexpr std::array<std::string_view, 3> mixing_names = {"geometric", "arithmetic",
                                                                 "sixthpower"};

struct ContactLaw {
  double normal_stiffness = 0;
  double tangential_stiffness = 0;
  double normal_damping = 0;
  double tangential_damping = 0;
  double friction = 0;
  bool never_pulls = false;
};

struct PairSettings {
  std::string style;  // empty for none
  double cutoff = 0;
  double coulomb_cutoff = 0;
  Mixing mixing = Mixing::geometric;
  bool shift = false;
  bool tail = false;
  std::map<std::pair<int, int>, PairCoeff> given;  // first <= second
  ContactLaw contact;

  static std::vector<std::string_view> style_names();
  bool is_granular() const { return style.starts_with("gran/"); }
  bool has_history() const { return style == "gran/hooke/history"; }
  bool is_charged() const;

  // As given, or else mixed.
  PairCoeff coeff(int a, int b) const;
  bool covers(int types) const;
  // Those of types a and b are at a * (types + 1) + b.
  std::vector<Coefficients<double>> coefficient_table(int types) const;

  struct Tail {
    double energy = 0;    // times the volume
    double pressure = 0;  // times the volume squared
  };
  Tail tail_correction(const std::vector<double>& atoms_by_type) const;
};

enum class BondStyle { none, harmonic, class2, fene };

struct BondStyleInfo {
  std::string_view name;
  BondStyle style;
  int coefficients;
};
inline constexpr std::array<BondStyleInfo, 4> bond_styles = {{{"none", BondStyle::none, 0},
                                                              {"harmonic", BondStyle::harmonic, 2},
                                                              {"class2", BondStyle::class2, 4},
                                                              {"fene", BondStyle::fene, 4}}};

struct BondSettings {
  BondStyle style = BondStyle::none;
  std::map<int, std::array<double, 4>> given;  // in the order of bond_coeff

  const BondStyleInfo& info() const { return bond_styles[static_cast<int>(style)]; }
};

}  // namespace tessera
