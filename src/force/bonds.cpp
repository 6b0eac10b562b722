#include "force/bonds.hpp"

#include "core/error.hpp"

namespace tessera {
namespace {

constexpr int coefficients_per_type = 4;

struct BondSums {
  DeviceFields atoms;
  DeviceColumn<int, 0> partner_index;
  BondStyle style;
  Array<double> coefficients;
  PinnedArray<Id> trouble;
  MoveWatch watch;

  template <class Sums>
  KOKKOS_INLINE_FUNCTION void operator()(int i, Sums& sums) const {
    if (watch.calls_off_pass()) return;
    const Vec3 x = atoms.x.vec(i);
    for (int b = 0; b < partner_index.width && partner_index(i, b) >= 0; ++b) {
      const Vec3 separation = x - atoms.x.vec(partner_index(i, b));
      const int type = atoms.bond_type(i, b);
      const double* c = &coefficients(greater(type, -type) * coefficients_per_type);
      const double r2 = norm2(separation);
      sums.add(separation, style == BondStyle::fene       ? fene(i, r2, c[0], c[1], c[2], c[3])
                           : style == BondStyle::harmonic ? quartic(r2, c[1], c[0], 0, 0)
                                                          : quartic(r2, c[0], c[1], c[2], c[3]));
    }
  }

  KOKKOS_INLINE_FUNCTION static PairTerms<double> quartic(double r2, double rest, double k2,
                                                          double k3, double k4) {
    const double inverse_r = inverse_sqrt_if(r2 > 0, r2);
    const double s = r2 * inverse_r - rest;
    return {-s * (2 * k2 + s * (3 * k3 + s * 4 * k4)) * inverse_r, s * s * (k2 + s * (k3 + s * k4)),
            0};
  }

  KOKKOS_INLINE_FUNCTION PairTerms<double> fene(int i, double r2, double k, double longest,
                                                double epsilon, double sigma) const {
    constexpr double cube_root_of_two = 1.2599210498948732;
    double slack = 1 - r2 * inverse_if(true, square(longest));
    if (slack < 0.1) {
      trouble(slack <= -3 ? 1 : 0) = atoms.id(i);
      slack = 0.1;
    }
    PairTerms<double> terms{-k * inverse_if(true, slack),
                            -0.5 * k * square(longest) * std::log(slack), 0};
    if (r2 < cube_root_of_two * square(sigma)) {
      const double inverse2 = inverse_if(true, r2);
      const double s2 = square(sigma) * inverse2;
      const double s6 = s2 * s2 * s2;
      terms.force_over_r += 48 * epsilon * s6 * (s6 - 0.5) * inverse2;
      terms.vdwl += 4 * epsilon * s6 * (s6 - 1) + epsilon;
    }
    return terms;
  }
};

}  // namespace

void Bonds::prepare(const BondSettings& settings, int types) {
  style_ = settings.style;
  std::vector<double> table(coefficients_per_type);
  for (int type = 1; type <= types; ++type) {
    const auto found = settings.given.find(type);
    if (found == settings.given.end())
      fail("bond type {0} has no coefficients; add 'bond_coeff {0} ...'", type);
    table.insert(table.end(), found->second.begin(), found->second.end());
  }
  upload(coefficients_, "tessera::force::bond_coefficients", table);
}

TallyTotals Bonds::compute(const ForcePass& pass, const DeviceColumn<int, 0>& partner_index,
                           int owned) const {
  const BondSums sums{pass.step.atoms, partner_index, style_,
                      coefficients_,   trouble_,      pass.step.watch};
  return with_flag(pass.tally != TallyLevel::none, [&](auto tallied) {
    return sum_by_atom<decltype(tallied)::value>("tessera::force::bonds", owned, pass, sums);
  });
}

Bonds::Trouble Bonds::take_trouble() {
  return {std::exchange(trouble_(0), 0), std::exchange(trouble_(1), 0)};
}

}  // namespace tessera
