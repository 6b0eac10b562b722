#include <algorithm>
#include <bit>

#include "core/error.hpp"
#include "setup/id_index.hpp"
#include "setup/population.hpp"

namespace tessera {
namespace {

Vec3 unwrapped(const HostAtoms& atoms, int i, const Box& box) {
  return atoms.x.vec(i) + box.shift(atoms.image.vec(i));
}

// For each bond end, which copy of the box holds the partner, counted from the atom's own. This is
// zero where image flags keep a molecule whole, but not in a periodic network or in a data file
// without image flags.
std::vector<Int3> partner_copies(Model& model) {
  if (model.bond_count == 0) return {};
  const HostAtoms& atoms = model.atoms.read_host();
  const Box& box = model.box;
  std::vector<std::int64_t> bits;
  for (int i = 0; i < atoms.count; ++i) {
    const Vec3 x = unwrapped(atoms, i, box);
    for (const double along : x.e) bits.push_back(std::bit_cast<std::int64_t>(along));
  }
  bits = model.comm.gather_everywhere(bits);
  const IdIndex everyone(model.comm.gather_everywhere(atoms.id.values));
  std::vector<Int3> copies(atoms.bond_partner.values.size());
  for (std::size_t end = 0; end < copies.size(); ++end) {
    const auto partner = everyone.find(atoms.bond_partner.values[end]);
    if (!partner) continue;
    Vec3 bond = unwrapped(atoms, static_cast<int>(end / atoms.bond_partner.width), box);
    for (int d = 0; d < 3; ++d)
      bond[d] -= std::bit_cast<double>(bits[std::size_t{3} * *partner + d]);
    const Vec3 turns = box.fractional(box.lo + bond - box.minimum_image(bond));
    for (int d = 0; d < 3; ++d) copies[end][d] = static_cast<int>(std::lround(turns[d]));
  }
  return copies;
}

Box enlarged(Box box, const Int3& copies) {
  for (int d = 0; d < 3; ++d) box.hi[d] = box.lo[d] + copies[d] * (box.hi[d] - box.lo[d]);
  box.xy *= copies[1];
  box.xz *= copies[2];
  box.yz *= copies[2];
  box.initial = {box.lo, box.hi};
  return box;
}

}  // namespace

void replicate(Model& model, const Int3& copies) {
  if (model.box.dimension == 2 && copies[2] != 1) fail("a 2d system cannot be replicated along z");
  const double factor = 1.0 * copies[0] * copies[1] * copies[2];
  require_room(model, factor * static_cast<double>(greater<std::int64_t>(model.atom_count, 1)));
  const Id id_step = largest_id(model);
  const std::vector<Int3> partner_copy = partner_copies(model);
  HostAtoms& atoms = model.atoms.edit_host();
  const std::vector<Id>& molecules = atoms.molecule.values;
  const Id molecule_step = model.comm.max_integer(
      molecules.empty() ? 0 : *std::max_element(molecules.begin(), molecules.end()));
  if (factor * static_cast<double>(greater(id_step, molecule_step)) > max_id)
    fail("the new ids would pass the limit of {}", max_id);

  const auto number_of = [&](Int3 copy) {
    for (int d = 0; d < 3; ++d) copy[d] = (copy[d] % copies[d] + copies[d]) % copies[d];
    return copy[0] + Id{copies[0]} * (copy[1] + Id{copies[1]} * copy[2]);
  };
  atoms.set_width(Field::contact, 0);  // contacts start afresh, as in LAMMPS
  atoms.set_width(Field::shear, 0);
  const HostAtoms original = atoms;
  const Box old_box = std::exchange(model.box, enlarged(model.box, copies));
  const auto total = static_cast<Id>(factor);
  atoms.resize(static_cast<int>(original.count * total));
  for (int j = 0; j < atoms.count; ++j) {
    const int i = j % original.count;
    const int number = j / original.count;
    const Int3 copy{number % copies[0], number / copies[0] % copies[1],
                    number / copies[0] / copies[1]};
    copy_atom<all_fields>(original, i, atoms, j);
    Vec3 x = unwrapped(original, i, old_box) + old_box.shift(copy);
    Int3 image{};
    model.box.wrap(x, image);
    atoms.x.set(j, x);
    atoms.image.set(j, image);
    atoms.id(j) += number * id_step;
    if (atoms.molecule && atoms.molecule(j) > 0) atoms.molecule(j) += number * molecule_step;
    for (int b = 0; b < atoms.bond_partner.width && atoms.bond_partner(j, b) != 0; ++b) {
      atoms.bond_partner(j, b) +=
          id_step *
          number_of(copy +
                    partner_copy[static_cast<std::size_t>(i) * atoms.bond_partner.width + b]);
    }
  }
  model.atom_count *= total;
  model.bond_count *= total;
}

}  // namespace tessera
