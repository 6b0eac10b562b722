#include "comm/migration.hpp"

#include "core/scan.hpp"

namespace tessera {

void Migration::run(DeviceAtoms& atoms, const Box& box, const RankGrid& grid) {
  const ProfileRegion region("tessera::comm::migrate");
  const int count = atoms.owned;
  const DeviceFields fields = atoms.fields;
  constexpr int stays = -1;
  const auto hop_of = KOKKOS_LAMBDA(int i) {
    const Vec3 x = fields.x.vec(i);
    if (box.is_beyond_fixed_face(x)) return 0;  // a parcel that goes nowhere
    const Vec3 s = box.fractional(x);
    const int hop = grid.hop_to(
        {grid.slab_at(0, s[0], false), grid.slab_at(1, s[1], false), grid.slab_at(2, s[2], false)});
    return hop == 0 ? stays : hop;
  };

  make_room(leavers_before_, "tessera::comm::leavers_before", count + 1);
  const auto before = leavers_before_;
  const auto leaving = static_cast<int>(exclusive_scan(
      "tessera::comm::find_leavers", count + 1,
      KOKKOS_LAMBDA(int i) { return i < count && hop_of(i) != stays ? 1 : 0; },
      KOKKOS_LAMBDA(int i, std::int64_t place, std::int64_t) {
        before(i) = static_cast<int>(place);
      }));

  make_room(mail_.parcels, "tessera::comm::parcels", leaving);
  make_room(holes_, "tessera::comm::holes", leaving);
  const auto parcels = mail_.parcels;
  const auto holes = holes_;
  Kokkos::parallel_for(
      "tessera::comm::list_leavers", range(count), KOKKOS_LAMBDA(int i) {
        if (before(i + 1) == before(i)) return;
        holes(before(i)) = i;
        parcels(before(i)) = {i, greater(hop_of(i), 0), {}};
      });
  mail_.address(leaving);
  mail_.send<state_fields>(fields, box);

  // The k-th stayer past the new end fills the k-th hole.
  const int staying = count - leaving;
  Kokkos::parallel_for(
      "tessera::comm::fill_holes", range(leaving), KOKKOS_LAMBDA(int k) {
        const int i = staying + k;
        if (before(i + 1) == before(i))
          copy_atom<state_fields>(fields, i, fields, holes(k - (before(i) - before(staying))));
      });
  atoms.owned = staying;
  atoms.ghosts = 0;
  atoms.reserve(std::int64_t{staying} + mail_.incoming());
  mail_.receive<state_fields>(atoms.fields, staying);
  atoms.owned += mail_.incoming();
}

}  // namespace tessera
