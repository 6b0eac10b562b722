#include "force/all_pairs.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "force/potentials.hpp"

namespace tessera {
namespace {

using Long = long double;

Vec<Long> widened(const Vec3& v) { return v.as<Long>(); }

struct Atom {
  Vec3 x;
  double charge;
  int type;
  int mask;
  Id molecule;
  std::vector<Id> partners;
};
using Atoms = std::map<Id, Atom>;

Atoms gather_atoms(Model& model) {
  const HostAtoms& mine = model.atoms.read_host();
  std::vector<double> rows;
  for (int i = 0; i < mine.count; ++i) {
    rows.insert(rows.end(),
                {static_cast<double>(mine.id(i)), mine.x(i, 0), mine.x(i, 1), mine.x(i, 2),
                 mine.q ? mine.q(i) : 0, 1.0 * mine.type(i), 1.0 * mine.mask(i),
                 static_cast<double>(mine.molecule ? mine.molecule(i) : 0)});
    for (int b = 0; b < mine.bond_partner.width && mine.bond_partner(i, b) != 0; ++b)
      rows.push_back(static_cast<double>(mine.bond_partner(i, b)));
    rows.push_back(0);
  }
  rows = model.comm.gather(std::move(rows));
  Atoms atoms;
  for (auto at = rows.begin(); at != rows.end(); ++at) {
    Atom& atom = atoms[static_cast<Id>(*at)] = {{at[1], at[2], at[3]},   at[4],
                                                static_cast<int>(at[5]), static_cast<int>(at[6]),
                                                static_cast<Id>(at[7]),  {}};
    for (at += 8; *at != 0; ++at) atom.partners.push_back(static_cast<Id>(*at));
  }
  return atoms;
}

struct Image {
  Vec3 rough;
  Int3 shift;
  const Atoms::value_type* of;
};

// All images that can be within `cutoff` of the box, in order of x.
std::vector<Image> images_near_box(const Atoms& atoms, const Box& box, double cutoff) {
  Vec3 reach{};
  Int3 most{};
  for (int d = 0; d < box.dimension; ++d) {
    reach[d] = cutoff / box.thickness()[d] + 1e-6;
    most[d] = box.periodic(d) ? static_cast<int>(std::ceil(reach[d])) : 0;
  }
  std::vector<Image> images;
  for (const auto& atom : atoms) {
    const Vec3 s = box.fractional(atom.second.x);
    const auto near = [&](int d, int shift) {
      return shift == 0 || std::fabs(s[d] + shift - 0.5) < 0.5 + reach[d];
    };
    for (int c = -most[2]; c <= most[2]; ++c) {
      for (int b = -most[1]; b <= most[1]; ++b) {
        for (int a = -most[0]; a <= most[0]; ++a) {
          if (near(0, a) && near(1, b) && near(2, c))
            images.push_back({atom.second.x + box.shift({a, b, c}), {a, b, c}, &atom});
        }
      }
    }
  }
  std::sort(images.begin(), images.end(),
            [](const Image& a, const Image& b) { return a.rough[0] < b.rough[0]; });
  return images;
}

// How many bonds away each atom within three is.
std::map<Id, int> bonded_near(const Atoms& atoms, Id id) {
  std::map<Id, int> distance{{id, 0}};
  for (int apart = 1; apart <= 3; ++apart) {
    for (const auto& [known, bonds] : distance) {
      if (bonds != apart - 1) continue;
      for (const Id partner : atoms.at(known).partners) distance.emplace(partner, apart);
    }
  }
  return distance;
}

bool is_excluded(const NeighborSettings& settings, const Atom& a, const Atom& b) {
  const auto by_rule = [&](const Exclusion& rule) {
    const bool covered = ((a.mask & rule.group_a) != 0 && (b.mask & rule.group_b) != 0) ||
                         ((a.mask & rule.group_b) != 0 && (b.mask & rule.group_a) != 0);
    const auto kind =
        a.molecule == b.molecule ? Exclusion::Molecules::same : Exclusion::Molecules::different;
    return covered && (rule.molecules == Exclusion::Molecules::any || rule.molecules == kind);
  };
  const auto by_types = [&](const auto& types) {
    return std::minmax(types.first, types.second) == std::minmax(a.type, b.type);
  };
  return std::any_of(settings.exclusions.begin(), settings.exclusions.end(), by_rule) ||
         std::any_of(settings.excluded_types.begin(), settings.excluded_types.end(), by_types);
}

template <class Potential>
AllPairs sum_pairs(const Model& model, const Atoms& atoms) {
  const auto table = model.pair.coefficient_table(model.atom_types.count);
  double reach = 0;
  for (const auto& c : table)
    reach = greater(reach, 1.001 * std::sqrt(greater(c.cutoff2, c.coulomb_cutoff2)));
  const std::vector<Image> images = images_near_box(atoms, model.box, reach);

  AllPairs sums;
  Long energy = 0;
  std::array<Long, 6> virial{};
  double forces2 = 0;
  double pair_forces2 = 0;
  for (const auto& [id, atom] : atoms) {
    const std::map<Id, int> bonded = bonded_near(atoms, id);
    Vec<Long> force{};
    Long mine = 0;
    auto image = std::lower_bound(images.begin(), images.end(), atom.x[0] - reach,
                                  [](const Image& each, double x) { return each.rough[0] < x; });
    for (; image != images.end() && image->rough[0] <= atom.x[0] + reach; ++image) {
      const Vec3 rough = atom.x - image->rough;
      if (norm2(rough) > square(reach) || (image->of->first == id && norm2(image->shift) == 0))
        continue;
      const Atom& other = image->of->second;
      if (is_excluded(model.neighbor, atom, other)) continue;
      const auto found = bonded.find(image->of->first);
      const bool closest = norm2(model.box.minimum_image(rough) - rough) == 0;
      const int apart = found != bonded.end() && closest ? found->second : 0;
      const Vec<Long> separation =
          widened(atom.x) - widened(other.x) - widened(model.box.shift(image->shift));
      const auto terms = Potential::template evaluate<Long>(
          norm2(separation),
          table[atom.type * (model.atom_types.count + 1) + other.type].template as<Long>(),
          Long{model.units.qqr2e} * atom.charge * other.charge *
              model.neighbor.special.coulomb[apart],
          model.neighbor.special.lj[apart]);
      force += separation * terms.force_over_r;
      mine += (terms.vdwl + terms.coulomb) / 2;
      for (int k = 0; k < 6; ++k)
        virial[k] += separation[row_axis(k)] * separation[column_axis(k)] * terms.force_over_r / 2;
      pair_forces2 += static_cast<double>(norm2(separation * terms.force_over_r));
      sums.energy_scale += static_cast<double>(std::fabs(terms.vdwl + terms.coulomb) / 2);
      sums.virial_scale +=
          static_cast<double>(std::fabs(norm2(separation) * terms.force_over_r) / 2);
    }
    sums.atoms[id] = {force.as<double>(), static_cast<double>(mine)};
    energy += mine;
    forces2 += static_cast<double>(norm2(force));
  }
  sums.energy = static_cast<double>(energy);
  std::copy(virial.begin(), virial.end(), sums.virial.begin());
  const bool cancel = forces2 < 0.01 * pair_forces2;
  sums.force_scale = std::sqrt((cancel ? pair_forces2 : forces2) /
                               greater(static_cast<double>(atoms.size()), 1.0));
  return sums;
}

}  // namespace

AllPairs sum_all_pairs(Model& model) {
  const Atoms atoms = gather_atoms(model);
  AllPairs sums;
  with_potential(model.pair.style,
                 [&](auto potential) { sums = sum_pairs<decltype(potential)>(model, atoms); });
  return sums;
}

PairResults traverse_pairs(Model& model, Engine& engine, TallyLevel level) {
  const BondStyle bonds = std::exchange(model.bond.style, BondStyle::none);
  engine.prepare();
  engine.compute_forces(level, 0, {});
  const Tally tally = level == TallyLevel::none ? Tally{} : engine.tally(level);
  engine.release();
  model.bond.style = bonds;

  const HostAtoms& mine = model.atoms.read_host();
  std::vector<double> rows;
  for (int i = 0; i < mine.count; ++i) {
    rows.insert(rows.end(), {static_cast<double>(mine.id(i)), mine.f(i, 0), mine.f(i, 1),
                             mine.f(i, 2), level == TallyLevel::per_atom ? mine.tally(i, 0) : 0});
  }
  rows = model.comm.gather(std::move(rows));
  PairResults results{{}, tally.vdwl - tally.tail + tally.coulomb, tally.virial};
  for (auto at = rows.begin(); at != rows.end(); at += 5)
    results.atoms[static_cast<Id>(*at)] = {{at[1], at[2], at[3]}, at[4]};
  return results;
}

}  // namespace tessera
