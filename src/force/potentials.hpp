// The pair potentials. Each is written once, for any number type, and runs under every traversal.
#pragma once

#include <string_view>
#include <tuple>

#include "core/simd.hpp"
#include "force/coefficients.hpp"

namespace tessera {

template <class Number>
struct PairTerms {
  Number force_over_r;
  Number vdwl;
  Number coulomb;
};

// E = epsilon [2 (sigma/r)^9 - 3 (sigma/r)^6]
struct Class2Form {
  static constexpr int exponent = 9;
  static constexpr double repulsive_factor = 2;
  static constexpr double attractive_factor = 3;
  static constexpr bool mixes_by_sixth_power = true;
};

// E = epsilon [4 (sigma/r)^12 - 4 (sigma/r)^6]
struct TwelveSixForm {
  static constexpr int exponent = 12;
  static constexpr double repulsive_factor = 4;
  static constexpr double attractive_factor = 4;
  static constexpr bool mixes_by_sixth_power = false;
};

template <class Shape, bool Coulomb>
struct LennardJones {
  using Form = Shape;
  static constexpr bool charged = Coulomb;

  // `charges` is their product in energy * length, and `weight` scales the rest. Terms that the
  // caller does not use cost nothing.
  template <class Number>
  TESSERA_FUNCTION static PairTerms<Number> evaluate(const Number& r2,
                                                     const Coefficients<Number>& c,
                                                     const Number& charges, const Number& weight) {
    const auto in_range = r2 < c.cutoff2;
    PairTerms<Number> terms{Number(0), Number(0), Number(0)};
    Number inverse1(0);
    Number inverse2(0);
    if constexpr (Coulomb) {
      const Number unmasked = inverse_sqrt_if(r2 >= Number(0), r2);
      terms.coulomb = zero_unless(r2 < c.coulomb_cutoff2, charges * unmasked);
      inverse1 = zero_unless(in_range, unmasked);
      inverse2 = unmasked * unmasked;
    } else if constexpr (Form::exponent == 9) {
      inverse1 = inverse_sqrt_if(in_range, r2);
      inverse2 = inverse1 * inverse1;
    } else {
      inverse2 = inverse_if(in_range, r2);
    }
    const Number inverse3 = inverse2 * inverse1;
    const Number inverse6 =
        Form::exponent == 9 || Coulomb ? inverse3 * inverse3 : inverse2 * inverse2 * inverse2;
    const Number steeper = Form::exponent == 9 ? inverse3 : inverse6;
    const Number force_times_r = weight * inverse6 * (c.repulsion * steeper - c.attraction);
    terms.force_over_r = (Coulomb ? force_times_r + terms.coulomb : force_times_r) * inverse2;
    terms.vdwl = weight * (inverse6 * (c.repulsion * Number(1.0 / Form::exponent) * steeper -
                                       c.attraction * Number(1.0 / 6)) -
                           zero_unless(in_range, c.energy_shift));
    return terms;
  }
};

struct LjClass2 : LennardJones<Class2Form, false> {
  static constexpr std::string_view name = "lj/class2";
};
struct LjCut : LennardJones<TwelveSixForm, false> {
  static constexpr std::string_view name = "lj/cut";
};
struct LjClass2CoulCut : LennardJones<Class2Form, true> {
  static constexpr std::string_view name = "lj/class2/coul/cut";
};
struct LjCutCoulCut : LennardJones<TwelveSixForm, true> {
  static constexpr std::string_view name = "lj/cut/coul/cut";
};

using Potentials = std::tuple<LjClass2, LjCut, LjClass2CoulCut, LjCutCoulCut>;

template <class Visit>
void for_each_potential(const Visit& visit) {
  std::apply([&](auto... potentials) { (visit(potentials), ...); }, Potentials{});
}

template <class Visit>
void with_potential(std::string_view name, const Visit& visit) {
  for_each_potential([&](auto potential) {
    if (potential.name == name) visit(potential);
  });
}

}  // namespace tessera
