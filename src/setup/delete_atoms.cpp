#include <algorithm>

#include "core/error.hpp"
#include "setup/id_index.hpp"
#include "setup/population.hpp"
#include "setup/proximity.hpp"

namespace tessera {
namespace {

void drop_bonds_to(Model& model, const IdIndex& deleted) {
  HostAtoms& atoms = model.atoms.edit_host();
  std::int64_t ends = 0;
  for (int i = 0; i < atoms.count; ++i) {
    int kept = 0;
    for (int b = 0; b < atoms.bond_partner.width; ++b) {
      const Id partner = std::exchange(atoms.bond_partner(i, b), 0);
      if (partner == 0 || deleted.find(partner)) continue;
      atoms.bond_partner(i, kept) = partner;
      atoms.bond_type(i, kept++) = atoms.bond_type(i, b);
    }
    ends += kept;
  }
  model.bond_count = model.comm.sum_integer(ends) / 2;
}

}  // namespace

std::vector<bool> find_overlapping(Model& model, double distance, int group, int others) {
  const bool has_bonds = model.bond_count > 0;
  Proximity points(model.box, distance);
  const std::vector<double> table =
      gather_into(points, model, others,
                  {Formula(Property::id), Formula(Property::in_group, group),
                   has_bonds ? Formula(Property::molecule) : Formula(0)});
  const HostAtoms& atoms = model.atoms.read_host();
  std::vector<bool> found(atoms.count);
  const auto overlaps = [&](int i, const double* other) {
    const auto id = static_cast<Id>(other[0]);
    if (id <= atoms.id(i) && other[1] != 0 && (atoms.mask(i) & others) != 0) return false;
    if (has_bonds && static_cast<Id>(other[2]) == atoms.molecule(i)) {
      fail(
          "atoms {} and {} of one molecule are close, which 'overlap' does not support; name two "
          "groups of separate molecules",
          atoms.id(i), id);
    }
    return true;
  };
  model.comm.together([&] {
    for (int i = 0; i < atoms.count; ++i) {
      found[i] = (atoms.mask(i) & group) != 0 &&
                 points.any_near(atoms.x.vec(i),
                                 [&](std::size_t j) { return overlaps(i, &table[3 * j]); });
    }
  });
  return found;
}

void delete_atoms(Model& model, const std::vector<bool>& doomed) {
  HostAtoms& atoms = model.atoms.edit_host();
  std::vector<Id> ids;
  for (int i = 0; i < atoms.count; ++i) {
    if (doomed[i]) ids.push_back(atoms.id(i));
  }
  atoms.remove(doomed);
  model.atom_count = model.comm.sum_integer(atoms.count);
  if (model.bond_count > 0) drop_bonds_to(model, IdIndex(model.comm.gather_everywhere(ids)));
}

void close_id_gaps(Model& model) {
  HostAtoms& atoms = model.atoms.edit_host();
  // One bit for each id in use. No two ranks set the same bit, so a sum merges them.
  constexpr int bits_per_word = 32;
  std::vector<double> in_use(model.atom_count / bits_per_word + 1);
  std::vector<Id> too_high;
  for (const Id id : atoms.id.values) {
    if (id > model.atom_count) {
      too_high.push_back(id);
    } else {
      in_use[id / bits_per_word] += 1U << id % bits_per_word;
    }
  }
  model.comm.sum(in_use);
  too_high = model.comm.gather_everywhere(too_high);
  std::sort(too_high.rbegin(), too_high.rend());
  std::vector<Id> gaps;
  for (Id id = 1; id <= model.atom_count; ++id) {
    if ((static_cast<std::uint32_t>(in_use[id / bits_per_word]) >> id % bits_per_word & 1U) == 0)
      gaps.push_back(id);
  }
  const IdIndex moved(too_high);
  for (std::vector<Id>* ids : {&atoms.id.values, &atoms.contact.values}) {
    for (Id& id : *ids) {
      if (const auto place = moved.find(id)) id = gaps[*place];
    }
  }
}

}  // namespace tessera
