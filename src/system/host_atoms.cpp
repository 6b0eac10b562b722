#include "system/host_atoms.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/limits.hpp"

namespace tessera {

void HostAtoms::resize(int new_count) {
  count = new_count;
  for_each_field(
      [&](Field, auto& column) {
        column.values.resize(static_cast<std::size_t>(count) * column.width);
      },
      *this);
}

void HostAtoms::set_width(Field field, int width) {
  for_each_field(
      [&](Field which, auto& column) {
        if (which != field || column.width == width) return;
        const auto old = std::move(column);
        column = {{}, width};
        column.values.resize(static_cast<std::size_t>(count) * width);
        for (int i = 0; i < count; ++i) {
          for (int k = 0; k < std::min(width, old.width); ++k) column(i, k) = old(i, k);
        }
      },
      *this);
}

void HostAtoms::initialize(int i, Id atom_id, int atom_type, const Vec3& position) {
  id(i) = atom_id;
  type(i) = atom_type;
  mask(i) = 1;
  x.set(i, position);
  if (radius) {
    radius(i) = 0.5;
    rmass(i) = sphere_mass(0.5, 1);
  }
}

int HostAtoms::add(Id atom_id, int atom_type, const Vec3& position) {
  for_each_field(
      [](Field, auto& column) {
        for (int k = 0; k < column.width; ++k) column.values.push_back(0);
      },
      *this);
  initialize(count, atom_id, atom_type, position);
  return count++;
}

void HostAtoms::remove(const std::vector<bool>& doomed) {
  int kept = 0;
  for (int i = 0; i < count; ++i) {
    if (!doomed[i]) copy_atom<all_fields>(*this, i, *this, kept++);
  }
  resize(kept);
}

void HostAtoms::add_bond_end(int i, Id partner, int signed_type) {
  int k = 0;
  while (k < bond_partner.width && bond_partner(i, k) != 0) ++k;
  if (k == bond_partner.width) {
    if (k == limits::bonds_per_atom) fail("atom {} has more than the limit of {} bonds", id(i), k);
    set_width(Field::bond_partner, k + 1);
    set_width(Field::bond_type, k + 1);
  }
  bond_partner(i, k) = partner;
  bond_type(i, k) = signed_type;
}

double sphere_mass(double radius, double density) {
  return radius > 0 ? 4 * pi / 3 * radius * radius * radius * density : density;
}

}  // namespace tessera
