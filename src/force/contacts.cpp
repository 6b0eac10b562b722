// Frictional spheres, on the tile lists. Few neighbours touch, so they are read where they lie
// instead of being staged. Each sphere keeps its own copy of a contact's history, filed under the
// partner's id, so the history follows it through sorting, migration and restarts like any field.
#include "force/traversal.hpp"
#include "neighbor/tile_lists.hpp"

namespace tessera {
namespace {

struct Contacts {
  TileView lists;
  DeviceFields atoms;
  DeviceColumn<Id, 0> next_contact;  // absent if the history is not to be advanced
  DeviceColumn<double, 0> next_shear;
  Array<std::int64_t> tile_of;
  ContactLaw law;
  bool has_history;
  bool stores_torque;
  int frozen_group;
  double dt;

  // Atoms are stored in cell order, so threads that take consecutive ones read memory in runs.
  template <class Sums>
  KOKKOS_INLINE_FUNCTION void operator()(int i, Sums& sums) const {
    const Tile tile = lists.tiles(tile_of(i) / most_tile_atoms);
    const Vec3 x = atoms.x.vec(i);
    const double radius = atoms.radius(i);
    const Vec3 v = atoms.v.vec(i);
    const Vec3 rim = atoms.omega.vec(i) * radius;
    Vec3 torque{};
    int touching = 0;
    lists.for_each_neighbor(tile, static_cast<int>(tile_of(i) % most_tile_atoms), [&](int j) {
      const Vec3 separation = x - atoms.x.vec(j);
      const double r2 = norm2(separation);
      const double reach = radius + atoms.radius(j);
      if (!(r2 < square(reach))) return;
      const double inverse_r = inverse_sqrt_if(true, r2);
      const Vec3 normal = separation * inverse_r;
      const Vec3 velocity = v - atoms.v.vec(j);
      const double approach = dot(velocity, normal);
      const Vec3 sliding =
          velocity - normal * approach - cross(rim + atoms.omega.vec(j) * atoms.radius(j), normal);
      const double mass = effective_mass(i, j);
      double pressing =
          law.normal_stiffness * (reach - r2 * inverse_r) - mass * law.normal_damping * approach;
      if (law.never_pulls) pressing = greater(pressing, 0.0);

      Vec3 shear = has_history ? remembered(i, atoms.id(j)) : Vec3{};
      const Vec3 tangential =
          friction(shear, sliding, normal, mass, law.friction * std::fabs(pressing));
      if (next_contact) {
        next_contact(i, touching) = atoms.id(j);
        for (int d = 0; d < 3; ++d) next_shear(i, 3 * touching + d) = shear[d];
      }
      ++touching;
      sums.add(separation, normal * pressing + tangential, 0, 0);
      torque -= cross(normal, tangential) * radius;
    });
    if (touching < next_contact.width) next_contact(i, touching) = 0;
    if (stores_torque) atoms.torque.set(i, torque);
  }

  KOKKOS_INLINE_FUNCTION double effective_mass(int i, int j) const {
    if (frozen_group != 0 && atoms.in_group(j, frozen_group)) return atoms.rmass(i);
    if (frozen_group != 0 && atoms.in_group(i, frozen_group)) return atoms.rmass(j);
    return atoms.rmass(i) * atoms.rmass(j) / (atoms.rmass(i) + atoms.rmass(j));
  }

  KOKKOS_INLINE_FUNCTION Vec3 remembered(int i, Id partner) const {
    for (int k = 0; k < atoms.contact.width && atoms.contact(i, k) != 0; ++k) {
      if (atoms.contact(i, k) == partner)
        return {atoms.shear(i, 3 * k), atoms.shear(i, 3 * k + 1), atoms.shear(i, 3 * k + 2)};
    }
    return {};
  }

  // A spring and a dashpot in the contact plane, which slip at `limit`.
  KOKKOS_INLINE_FUNCTION Vec3 friction(Vec3& shear, const Vec3& sliding, const Vec3& normal,
                                       double mass, double limit) const {
    if (next_contact) shear += sliding * dt;
    const bool stretched = norm2(shear) > 0;
    if (next_contact && dt > 0) shear -= normal * dot(shear, normal);
    const Vec3 drag = sliding * (mass * law.tangential_damping);
    const Vec3 force = (shear * law.tangential_stiffness + drag) * -1;
    if (norm2(force) <= square(limit)) return force;
    if (has_history && !stretched) return {};
    const Vec3 capped = force * (limit * inverse_sqrt_if(true, norm2(force)));
    if (has_history && law.tangential_stiffness > 0)
      shear = (capped + drag) * (-1 / law.tangential_stiffness);
    return capped;
  }
};

void index_tiles(const TileLists& tile_lists, const Array<std::int64_t>& tile_of) {
  const TileView lists = tile_lists.view();
  Kokkos::parallel_for(
      "tessera::force::index_tiles",
      teams<most_tile_atoms, 1>(tile_lists.count(), tile_lists.tile_atoms(), 0),
      KOKKOS_LAMBDA(const Team& team) {
        const Tile tile = lists.tiles(team.league_rank());
        Kokkos::parallel_for(Kokkos::TeamThreadRange(team, tile.atoms), [&](int a) {
          tile_of(lists.atom(tile, a)) = std::int64_t{team.league_rank()} * most_tile_atoms + a;
        });
      });
}

class ContactTraversal : public Traversal {
 public:
  std::int64_t build(const Neighborhood& near, const PairModel& model) override {
    lists_.build(near.cells, near.filter, near.atoms.owned, 0, near.density, 3 * sizeof(double));
    make_room(tile_of_, "tessera::force::tile_of", near.atoms.owned);
    if (lists_.count() > 0) index_tiles(lists_, tile_of_);
    if (model.settings.has_history()) {
      // Every listed neighbour may come to touch before the next rebuild.
      const auto width = static_cast<int>(near.comm.max_integer(
          greater(lists_.longest_list(), greater(near.atoms.fields.contact.width, 1))));
      near.atoms.set_width(Field::contact, width);
      near.atoms.set_width(Field::shear, 3 * width);
    }
    return lists_.pairs_in_radius();
  }

  TallyTotals compute(const Neighborhood& near, const PairModel& model,
                      const ForcePass& pass) override {
    const double dt = pass.elapsed;
    // A run's set-up takes no time, but a contact that slips in it keeps its shortened spring.
    const bool advances = model.settings.has_history() && pass.output != ForcePass::Output::nothing;
    const DeviceFields next = advances ? near.atoms.spare<history_fields>() : DeviceFields{};
    const Contacts contacts{lists_.view(),
                            near.atoms.fields,
                            next.contact,
                            next.shear,
                            tile_of_,
                            model.settings.contact,
                            model.settings.has_history(),
                            pass.output == ForcePass::Output::store,
                            model.frozen_group,
                            dt};
    const TallyTotals totals =
        sum_by_atom("tessera::force::contacts", near.atoms.owned, pass, contacts);
    if (advances) near.atoms.swap_with_spare<history_fields>();
    return totals;
  }

 private:
  TileLists lists_;
  Array<std::int64_t> tile_of_;  // tile * most_tile_atoms + place in the tile
};

}  // namespace

std::unique_ptr<Traversal> make_contact_traversal() { return std::make_unique<ContactTraversal>(); }

}  // namespace tessera
