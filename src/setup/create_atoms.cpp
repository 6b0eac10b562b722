#include <algorithm>

#include "core/device.hpp"
#include "core/error.hpp"
#include "setup/park_miller.hpp"
#include "setup/population.hpp"
#include "setup/proximity.hpp"

namespace tessera {
namespace {

// Where lattice sites count as inside the box; fractional if it is triclinic. The margins keep just
// one of two sites that are images of each other, whatever the rounding.
Bounds site_bounds(const Box& box) {
  Bounds inner = box.triclinic ? Bounds{{0, 0, 0}, {1, 1, 1}} : Bounds{box.lo, box.hi};
  for (int d = 0; d < 3; ++d) {
    const double margin = box.periodic(d) ? 1e-6 * (inner.hi[d] - inner.lo[d]) : 0;
    inner.lo[d] -= margin;
    inner.hi[d] -= 2 * margin;
  }
  return inner;
}

inline bool is_within(const Bounds& inner, const Vec3& s) {
  return s[0] >= inner.lo[0] && s[0] < inner.hi[0] && s[1] >= inner.lo[1] && s[1] < inner.hi[1] &&
         s[2] >= inner.lo[2] && s[2] < inner.hi[2];
}

bool holds_point(const Box& box, const Vec3& x) {
  return is_within({{0, 0, 0}, {1, 1, 1}}, box.fractional(x));
}

}  // namespace

void require_room(const Model& model, double atoms) {
  constexpr double least_bytes_per_atom = 250;
  const DeviceInfo device = device_info();
  const int sharers = device.is_gpu ? 1 : ranks_on_this_node();
  const double most =
      lesser<double>(static_cast<double>(device.capacity_bytes) / sharers / least_bytes_per_atom,
                     limits::atoms_per_rank);
  if (model.comm.any(!(atoms / model.comm.size() <= most))) {
    fail(
        "about {:.3g} atoms are too many for the memory of {} rank(s); make the system smaller or "
        "use more ranks",
        atoms, model.comm.size());
  }
}

Id largest_id(Model& model) {
  const std::vector<Id>& ids = model.atoms.read_host().id.values;
  return model.comm.max_integer(ids.empty() ? 0 : *std::max_element(ids.begin(), ids.end()));
}

void create_on_lattice(Model& model, const Lattice& lattice, const Region& region,
                       const std::vector<int>& type_by_basis) {
  const Box& box = model.box;
  const Bounds bounds = overlap(box.bounding_box(), region.bounds);
  Vec3 first{};
  Vec3 cells{1, 1, 1};
  for (int d = 0; d < box.dimension; ++d) {
    first[d] = std::floor((bounds.lo[d] - 1e-5 * box.lengths()[d]) / lattice.spacing()[d] -
                          lattice.origin[d]) -
               1;
    cells[d] = greater(std::floor(bounds.hi[d] / lattice.spacing()[d]) + 2 - first[d], 0.0);
  }
  const auto basis = static_cast<int>(lattice.basis.size());
  const double sites = cells[0] * cells[1] * cells[2] * basis;
  if (sites == 0) return;
  require_room(
      model, static_cast<double>(model.atom_count) + sites / 2);  // a sphere fills half its bounds

  // Each rank takes a run of cells, so that ids can follow from a prefix sum.
  const auto extent = cells.as<std::int64_t>();
  const std::int64_t total = extent[0] * extent[1] * extent[2];
  const std::int64_t share = divide_up<std::int64_t>(total, model.comm.size());
  const Bounds inner = site_bounds(box);
  const auto for_each_site = [&](const auto& visit) {
    for (std::int64_t k = share * model.comm.rank();
         k < lesser(total, share * (model.comm.rank() + 1)); ++k) {
      const Vec3 cell = first + Vec<std::int64_t>{k % extent[0], k / extent[0] % extent[1],
                                                  k / extent[0] / extent[1]}
                                    .as<double>();
      for (int atom = 0; atom < basis; ++atom) {
        const Vec3 x = lattice.site(cell, atom);
        if (is_within(inner, box.triclinic ? box.fractional(x) : x) && region.contains(x))
          visit(x, type_by_basis[atom]);
      }
    }
  };
  std::int64_t mine = 0;
  for_each_site([&](const Vec3&, int) { ++mine; });
  const std::int64_t created = model.comm.sum_integer(mine);
  require_room(model, static_cast<double>(model.atom_count + created));
  Id id = largest_id(model) + model.comm.sum_over_lower_ranks(mine);
  HostAtoms& atoms = model.atoms.edit_host();
  int i = atoms.count;
  atoms.resize(static_cast<int>(i + mine));
  for_each_site([&](const Vec3& x, int type) { atoms.initialize(i++, ++id, type, x); });
  model.atom_count += created;
}

void create_single(Model& model, int type, Vec3 position, bool wrap) {
  Int3 image{};
  if (wrap && norm2(model.box.fractional(position)) < 1e12) model.box.wrap(position, image);
  if (!holds_point(model.box, position)) {
    fail("the point ({}, {}, {}) is outside the box; move it, or add 'remap yes'", position[0],
         position[1], position[2]);
  }
  const Id id = largest_id(model) + 1;
  HostAtoms& atoms = model.atoms.edit_host();
  if (model.comm.is_root()) atoms.image.set(atoms.add(id, type, position), image);
  ++model.atom_count;
}

void create_random(Model& model, int type, const Scattering& wanted, const Region& region) {
  require_room(model, static_cast<double>(model.atom_count + wanted.count));
  const Bounds bounds = overlap(model.box.bounding_box(), region.bounds);
  std::optional<Proximity> taken;
  if (wanted.least_distance > 0)
    gather_into(taken.emplace(model.box, wanted.least_distance), model, Groups::all, {});
  ParkMiller random(wanted.seed);
  random.discard(30);
  const auto find_place = [&]() -> std::optional<Vec3> {
    for (int tries = 0; tries < wanted.most_tries; ++tries) {
      Vec3 x{};
      for (int d = 0; d < 3; ++d)
        x[d] = bounds.lo[d] + random.uniform() * (bounds.hi[d] - bounds.lo[d]);
      if (model.box.dimension == 2) x[2] = 0;
      if (region.contains(x) && holds_point(model.box, x) &&
          !(taken && taken->any_near(x, [](std::size_t) { return true; })))
        return x;
    }
    return std::nullopt;
  };
  const Id last_id = largest_id(model);
  HostAtoms& atoms = model.atoms.edit_host();
  std::int64_t created = 0;
  for (std::int64_t k = 0; k < wanted.count; ++k) {
    const auto x = find_place();
    if (!x) continue;
    if (taken) taken->add(*x);
    if (++created % model.comm.size() == model.comm.rank()) atoms.add(last_id + created, type, *x);
  }
  model.atom_count += created;
  if (created < wanted.count)
    model.warn(
        fmt::format("only {} of {} atoms found a place; raise maxtry", created, wanted.count));
}

}  // namespace tessera
