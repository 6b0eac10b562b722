#pragma once

#include "comm/mailbox.hpp"
#include "comm/rank_grid.hpp"

namespace tessera {

constexpr FieldSet motion_message =
    position_message | field_set(Field::v, Field::omega, Field::radius, Field::rmass);
constexpr FieldSet border_message =
    motion_message | field_set(Field::id, Field::type, Field::mask, Field::q, Field::molecule);

// Lets the kernel that moves an atom move its periodic images too, which saves a kernel.
struct OwnImages {
  Array<int> first;  // by atom: its first parcel, or a number past the last
  Array<Parcel> parcels;
  Box box;
  int count = 0;
  int owned = 0;

  KOKKOS_FORCEINLINE_FUNCTION int first_of(int i) const { return count > 0 ? first(i) : 0; }
  KOKKOS_FORCEINLINE_FUNCTION void move(int i, int k, const Vec3& x, const Vectors& to) const {
    TESSERA_KEEP_ROLLED
    for (; k < count && parcels(k).atom == i; ++k)
      to.set(owned + k, x + box.shift(parcels(k).shift.as<int>()));
  }
};

// Ghosts: copies of every atom and periodic image within some distance of this rank's sub-domain.
// Each comes straight from its owner, so an update is one exchange however many ranks or images the
// halo spans. Images of the rank's own atoms come first, and are copied without a message.
class Halo {
 public:
  explicit Halo(const Communicator& comm) : mail_(comm) {}

  // `extent` is that of the owned atoms.
  void build(DeviceAtoms& atoms, const Bounds& extent, const Box& box, const RankGrid& grid,
             double width);
  // Follows DeviceAtoms::reorder, which must leave the ghosts where they are.
  // own_images() then serves the first `owned` atoms.
  void renumber(const Array<int>& destination, int owned);
  // For a lone rank.
  OwnImages own_images(const Box& box, int owned) const {
    return {first_parcel_, mail_.parcels, box, mail_.kept(), owned};
  }

  // Between the two calls, atoms below first_remote() are current.
  template <FieldSet Set>
  void start_update(const DeviceAtoms& atoms, const Box& box) {
    const DeviceFields fields = atoms.fields;
    const auto parcels = mail_.parcels;
    const int owned = atoms.owned;
    mail_.send<Set>(fields, box);
    Kokkos::parallel_for(
        "tessera::comm::copy_images", range(mail_.kept()), KOKKOS_LAMBDA(int k) {
          const Parcel parcel = parcels(k);
          copy_atom<Set & ~position_message>(fields, parcel.atom, fields, owned + k);
          if ((Set & position_message) != 0)
            fields.x.set(owned + k, fields.x.vec(parcel.atom) + box.shift(parcel.shift.as<int>()));
        });
  }
  template <FieldSet Set>
  void finish_update(const DeviceAtoms& atoms) {
    mail_.receive<Set>(atoms.fields, first_remote(atoms));
  }
  template <FieldSet Set>
  void update(const DeviceAtoms& atoms, const Box& box) {
    start_update<Set>(atoms, box);
    finish_update<Set>(atoms);
  }
  int first_remote(const DeviceAtoms& atoms) const { return atoms.owned + mail_.kept(); }

  // Adds each ghost's values to its owner's, for traversals that visit a pair once.
  template <class Column>
  void reverse_sum(const DeviceAtoms& atoms, const Column& column) {
    const int width = column.width;
    const int owned = atoms.owned;
    const int kept = mail_.kept();
    mail_.prepare(width, true);
    auto* const outbox = reinterpret_cast<double*>(mail_.outbox.data());
    const auto* const inbox = reinterpret_cast<const double*>(mail_.inbox.data());
    Kokkos::parallel_for(
        "tessera::comm::pack_sums", range(mail_.incoming()), KOKKOS_LAMBDA(std::size_t k) {
          for (int c = 0; c < width; ++c) outbox[k * width + c] = column(owned + kept + k, c);
        });
    mail_.start();
    mail_.finish();
    const auto parcels = mail_.parcels;
    Kokkos::parallel_for(
        "tessera::comm::add_sums", range(kept + mail_.outgoing()), KOKKOS_LAMBDA(int k) {
          for (int c = 0; c < width; ++c) {
            const double value = k < kept ? column(owned + k, c)
                                          : inbox[static_cast<std::size_t>(k - kept) * width + c];
            Kokkos::atomic_add(&column(parcels(k).atom, c), value);
          }
        });
  }

 private:
  Mailbox mail_;
  Array<int> first_parcel_;
  Array<int> first_parcel_as_built_;
};

}  // namespace tessera
