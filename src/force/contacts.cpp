// Frictional spheres, on per-atom lists, with one sphere in each lane of a Pack. Each sphere keeps
// its own copy of a contact's history: beside the list entry during a run, and otherwise in its
// fields under the partner's id, so that it follows sorting, migration and restarts.
#include "force/traversal.hpp"
#include "neighbor/atom_lists.hpp"

namespace tessera {
namespace {

using Lanes = Pack<double>;
constexpr int lanes = pack_width<double>;
constexpr int list_group = on_gpu ? 32 : lanes;

struct Sphere {
  Bundle<double, 4> x_radius;
  Bundle<double, 4> v_mass;
  Bundle<double, 4> rim_frozen;  // radius * omega, and 1 if it counts as infinitely heavy
};

// Where the history of atom i's k-th entry has component d.
KOKKOS_FORCEINLINE_FUNCTION std::int64_t shear_place(const AtomLists& lists, int i, int k, int d) {
  return 3 * lists.group_start(i / list_group) + (3 * k + d) * list_group + i % list_group;
}

// Two spheres in each lane, before friction.
struct Touch {
  decltype(Lanes() < Lanes()) touching;
  Vec<Lanes> normal;
  Vec<Lanes> sliding;
  Lanes mass;
  Lanes pressing;
  Lanes distance;
};

template <bool Tallied>
struct Contacts {
  AtomLists lists;
  Array<Sphere> spheres;
  Array<double> history;  // empty if the law has none
  ContactLaw law;
  ForcePass pass;
  int owned;
  double compliance = law.tangential_stiffness > 0 ? 1 / law.tangential_stiffness : 0;

  // Returns the sums of all its lanes.
  KOKKOS_INLINE_FUNCTION PairSums<double, Tallied> operator()(int pack) const {
    if (pack == 0) pass.step.watch.announce_pass();
    if (pass.step.watch.calls_off_pass()) return {};
    const int first = pack * lanes;
    const auto mine = [&](int lane) { return &spheres(lesser(first + lane, owned - 1)); };
    const auto [x, radius] = gather_quads<double>([&](int lane) { return &mine(lane)->x_radius; });
    const auto [v, my_mass] = gather_quads<double>([&](int lane) { return &mine(lane)->v_mass; });
    const auto [rim, frozen] =
        gather_quads<double>([&](int lane) { return &mine(lane)->rim_frozen; });
    const Lanes length = make_pack<double>([&](int lane) { return lists.length(first + lane); });
    const Lanes zero(0.0);
    const bool has_history = history.data() != nullptr;
    // A run's set-up takes no time, but a contact that slips in it keeps its shortened spring.
    const bool remembers = has_history && pass.output != ForcePass::Output::nothing;
    const unsigned* entries = lists.entries.data() + lists.place(first);
    double* remembered = history.data() + (has_history ? shear_place(lists, first, 0, 0) : 0);

    PairSums<Lanes, Tallied> sums;
    Vec<Lanes> torque{zero, zero, zero};
    const int longest = on_gpu ? lists.length(first) : lists.padded_length(first);
    // The geometry of a few entries, then their friction: a CPU overlaps two short chains of
    // dependent operations better than one long one.
    constexpr int batch = on_gpu ? 1 : 16;
    for (int start = 0; start < longest; start += batch) {
      const int count = on_gpu ? 1 : lesser(longest - start, batch);
      Touch touches[batch];
      for (int n = 0; n < count; ++n, entries += list_group) {
        Touch& touch = touches[n];
        for (int d = 0; d < 3 && !on_gpu; ++d)
          prefetch(remembered + (has_history ? 3 * n + d : 0) * list_group);
        const auto other = [&](int lane) { return &spheres(AtomLists::atom(entries[lane])); };
        const Quad<Lanes> place =
            gather_quads<double>([&](int lane) { return &other(lane)->x_radius; });
        const Vec<Lanes> separation = x - place.vec;
        const Lanes r2 = norm2(separation);
        const Lanes reach = radius + place.fourth;
        const auto touching = touch.touching = r2 < reach * reach && Lanes(start + n) < length;
        if (!any_lane(touching)) continue;
        const Quad<Lanes> motion =
            gather_quads<double>([&](int lane) { return &other(lane)->v_mass; });
        const Quad<Lanes> spin =
            gather_quads<double>([&](int lane) { return &other(lane)->rim_frozen; });
        const Lanes inverse_r = inverse_sqrt_if(touching, r2);
        const Vec<Lanes> normal = separation * inverse_r;
        const Vec<Lanes> velocity = v - motion.vec;
        const Lanes approach = dot(velocity, separation) * inverse_r;
        const Lanes reduced =
            my_mass * motion.fourth * inverse_if(touching, my_mass + motion.fourth);
        const Lanes mass =
            choose(spin.fourth > zero, my_mass, choose(frozen > zero, motion.fourth, reduced));
        const Lanes pressing =
            (reach - r2 * inverse_r) * law.normal_stiffness - mass * approach * law.normal_damping;
        touch.normal = normal;
        touch.sliding = velocity - normal * approach - cross(rim + spin.vec, normal);
        touch.mass = mass;
        touch.pressing = law.never_pulls ? zero_unless(pressing > zero, pressing) : pressing;
        if (Tallied) touch.distance = r2 * inverse_r;
      }
      for (int n = 0; n < count; ++n, remembered += has_history ? 3 * list_group : 0) {
        const Touch& touch = touches[n];
        Vec<Lanes> shear{zero, zero, zero};
        if (any_lane(touch.touching)) {
          if (has_history) {
            for (int d = 0; d < 3; ++d) shear[d] = load_pack(remembered + d * list_group);
          }
          Vec<Lanes> tangential = friction(shear, touch.sliding, touch.normal, touch.mass,
                                           magnitude(touch.pressing) * law.friction);
          for (int d = 0; d < 3; ++d) {
            shear[d] = zero_unless(touch.touching, shear[d]);
            tangential[d] = zero_unless(touch.touching, tangential[d]);
          }
          sums.add(touch.normal * (Tallied ? touch.distance : zero),
                   touch.normal * touch.pressing + tangential, zero, zero);
          torque -= cross(touch.normal, tangential);
        }
        if (!remembers) continue;
        for (int d = 0; d < 3; ++d) store_pack(shear[d], remembered + d * list_group);
      }
    }
    return keep(first, sums, torque * radius);
  }

 private:
  // A spring and a dashpot in the contact plane, which slip at `limit`.
  KOKKOS_FORCEINLINE_FUNCTION Vec<Lanes> friction(Vec<Lanes>& shear, const Vec<Lanes>& sliding,
                                                  const Vec<Lanes>& normal, const Lanes& mass,
                                                  const Lanes& limit) const {
    const bool has_history = history.data() != nullptr;
    const bool advances = has_history && pass.elapsed > 0;
    if (advances) shear += sliding * Lanes(pass.elapsed);
    const auto stretched = norm2(shear) > Lanes(has_history ? 0.0 : -1.0);
    if (advances) shear -= normal * dot(shear, normal);
    const Vec<Lanes> drag = sliding * (mass * -law.tangential_damping);
    Vec<Lanes> force = drag - shear * Lanes(law.tangential_stiffness);
    const auto slips = norm2(force) > limit * limit;
    force = force *
            choose(slips, limit * inverse_sqrt_if(slips && stretched, norm2(force)), Lanes(1.0));
    if (compliance == 0) return force;
    for (int d = 0; d < 3; ++d)
      shear[d] = choose(slips && stretched, (drag[d] - force[d]) * compliance, shear[d]);
    return force;
  }

  KOKKOS_FORCEINLINE_FUNCTION PairSums<double, Tallied> keep(int first,
                                                             const PairSums<Lanes, Tallied>& sums,
                                                             const Vec<Lanes>& torque) const {
    using Sums = PairSums<double, Tallied>;
    double values[Sums::size + 3][lanes];
    for (int k = 0; k < Sums::size + 3; ++k)
      store_pack(k < 3 ? torque[k] : sums.value[k - 3], values[k]);
    Sums total;
    for (int lane = 0; lane < lanes && first + lane < owned; ++lane) {
      Sums one;
      for (int k = 0; k < Sums::size; ++k) one.value[k] = values[3 + k][lane];
      if (pass.output != ForcePass::Output::nothing)
        pass.step.atoms.torque.set(first + lane,
                                   {values[0][lane], values[1][lane], values[2][lane]});
      pass.deliver(first + lane, one);
      total += one;
    }
    return total;
  }
};

void pack_spheres(const DeviceAtoms& device, int frozen_group, Array<Sphere>& array) {
  make_room(array, "tessera::force::spheres", device.total());
  const auto spheres = array;
  const DeviceFields atoms = device.fields;
  Kokkos::parallel_for(
      "tessera::force::pack_spheres", range(device.total()), KOKKOS_LAMBDA(int i) {
        const Vec3 rim = atoms.omega.vec(i) * atoms.radius(i);
        spheres(i) = {{atoms.x(i, 0), atoms.x(i, 1), atoms.x(i, 2), atoms.radius(i)},
                      {atoms.v(i, 0), atoms.v(i, 1), atoms.v(i, 2), atoms.rmass(i)},
                      {rim[0], rim[1], rim[2], atoms.in_group(i, frozen_group) ? 1.0 : 0.0}};
      });
}

void load_history(const DeviceAtoms& device, const AtomLists& lists, Array<double>& array) {
  make_room(array, "tessera::force::contact_history", 3 * lists.entries.extent(0));
  Kokkos::deep_copy(Exec(), array, 0.0);
  const auto history = array;
  const DeviceFields atoms = device.fields;
  Kokkos::parallel_for(
      "tessera::force::load_history", range(device.owned), KOKKOS_LAMBDA(int i) {
        for (int k = 0; k < lists.length(i); ++k) {
          const Id partner =
              atoms.id(AtomLists::atom(lists.entries(lists.place(i) + k * list_group)));
          for (int c = 0; c < atoms.contact.width && atoms.contact(i, c) != 0; ++c) {
            for (int d = 0; d < 3 && atoms.contact(i, c) == partner; ++d)
              history(shear_place(lists, i, k, d)) = atoms.shear(i, 3 * c + d);
          }
        }
      });
}

// Returns the most contacts that an atom has; those past the fields' width are left out.
int store_history(const DeviceAtoms& device, const AtomLists& lists, const Array<double>& history) {
  const DeviceFields atoms = device.fields;
  return static_cast<int>(largest(
      "tessera::force::store_history", device.owned, KOKKOS_LAMBDA(int i) {
        int count = 0;
        for (int k = 0; k < lists.length(i); ++k) {
          Vec3 shear{};
          for (int d = 0; d < 3; ++d) shear[d] = history(shear_place(lists, i, k, d));
          if (norm2(shear) == 0 || ++count > atoms.contact.width) continue;
          atoms.contact(i, count - 1) =
              atoms.id(AtomLists::atom(lists.entries(lists.place(i) + k * list_group)));
          for (int d = 0; d < 3; ++d) atoms.shear(i, 3 * (count - 1) + d) = shear[d];
        }
        if (count < atoms.contact.width) atoms.contact(i, count) = 0;
        return count;
      }));
}

class ContactTraversal : public Traversal {
 public:
  // The kernel reads a copy of the spheres, so it may move them.
  bool is_fusing() const override { return true; }

  std::int64_t build(const Neighborhood& near, const PairModel& model) override {
    const std::int64_t entries =
        lists_.build(near.cells, near.filter, near.atoms, list_group, false);
    if (model.settings.has_history()) {
      load_history(near.atoms, lists_, history_);
    } else {
      history_ = {};
    }
    return entries;
  }

  void save_history(const Neighborhood& near) override {
    const auto width =
        static_cast<int>(near.comm.max_integer(store_history(near.atoms, lists_, history_)));
    if (width <= near.atoms.fields.contact.width) return;
    near.atoms.set_width(Field::contact, width);
    near.atoms.set_width(Field::shear, 3 * width);
    store_history(near.atoms, lists_, history_);
  }

  TallyTotals compute(const Neighborhood& near, const PairModel& model,
                      const ForcePass& pass) override {
    if (pass.part == ForcePass::Part::interior) return {};  // all wait for the ghosts
    pack_spheres(near.atoms, model.frozen_group, spheres_);
    const int owned = near.atoms.owned;
    return with_flag(pass.tally != TallyLevel::none, [&](auto flag) {
      constexpr bool tallied = decltype(flag)::value;
      return run_tallied<tallied>(
          "tessera::force::contacts", divide_up(owned, lanes),
          Contacts<tallied>{lists_, spheres_, history_, model.settings.contact, pass, owned});
    });
  }

 private:
  AtomLists lists_;
  Array<Sphere> spheres_;
  Array<double> history_;
};

}  // namespace

std::unique_ptr<Traversal> make_contact_traversal() { return std::make_unique<ContactTraversal>(); }

}  // namespace tessera
