#include "system/device_atoms.hpp"

#include <stdexcept>

#include "core/limits.hpp"

namespace tessera {
namespace {

template <class Column>
void reshape(Column& column, Field field, int capacity, int width, int keep) {
  const Column old = column;
  column.allocate(info(field).name, capacity, width);
  const Column grown = column;
  const int common = lesser(width, old.width);
  if (common == 0) return;
  Kokkos::parallel_for(
      "tessera::atoms::grow", range(keep), KOKKOS_LAMBDA(int i) {
        for (int k = 0; k < common; ++k) grown(i, k) = old(i, k);
      });
  fence();
}

template <class From, class To>
void copy_elements(const From& from, To& to, int count, int width) {
  for (int i = 0; i < count; ++i) {
    for (int k = 0; k < width; ++k) to(i, k) = from(i, k);
  }
}

}  // namespace

void DeviceAtoms::reserve(std::int64_t count) {
  if (count <= capacity_) return;
  if (count > limits::atoms_per_rank)
    throw std::length_error("too many atoms and ghosts on one rank");
  // Whole cache lines, so that each component starts on one.
  capacity_ = static_cast<int>(divide_up<std::size_t>(with_slack(count), 32) * 32);
  spare_ = {};
  for_each_field(
      [&](Field field, auto& column) { reshape(column, field, capacity_, column.width, owned); },
      fields);
}

void DeviceAtoms::set_width(Field field, int width) {
  for_each_field(
      [&](Field which, auto& column) {
        if (which == field && column.width != width)
          reshape(column, field, capacity_, width, total());
      },
      fields);
}

void DeviceAtoms::reorder(const Array<int>& destination) {
  // Positions and then velocities pass through the forces' memory, so they need no spares.
  constexpr FieldSet others = state_fields & ~field_set(Field::x, Field::v);
  const DeviceFields from = fields;
  const DeviceFields to = spare<others>();
  Kokkos::parallel_for(
      "tessera::atoms::reorder", range(total()), KOKKOS_LAMBDA(int i) {
        from.f.set(destination(i), from.x.vec(i));
        copy_atom<others>(from, i, to, destination(i));
      });
  Kokkos::parallel_for(
      "tessera::atoms::reorder_velocities", range(total()),
      KOKKOS_LAMBDA(int i) { from.x.set(destination(i), from.v.vec(i)); });
  swap_with_spare<others>();
  fields.x = from.f;
  fields.v = from.x;
  fields.f = from.v;
}

void DeviceAtoms::upload(const HostAtoms& host) {
  owned = 0;
  ghosts = 0;
  reserve(greater(host.count, 1));
  owned = host.count;
  for_each_field(
      [&](Field field, const auto& from, auto& to) {
        if (to.width != from.width) to.allocate(info(field).name, capacity_, from.width);
        if (!from) return;
        const auto mirror = Kokkos::create_mirror_view(to.view);
        copy_elements(from, mirror, owned, from.width);
        Kokkos::deep_copy(to.view, mirror);
      },
      host, fields);
}

void DeviceAtoms::download(HostAtoms& host) const {
  host.count = owned;
  for_each_field(
      [&](Field, const auto& from, auto& to) {
        to.width = from.width;
        to.values.resize(static_cast<std::size_t>(owned) * from.width);
        if (!from) return;
        const auto mirror = Kokkos::create_mirror_view(from.view);
        Kokkos::deep_copy(mirror, from.view);
        copy_elements(mirror, to, owned, from.width);
      },
      fields, host);
}

}  // namespace tessera
