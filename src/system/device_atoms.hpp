// A rank's atoms and ghosts in device memory, where runs work on them.
#pragma once

#include "core/kokkos.hpp"
#include "system/host_atoms.hpp"

namespace tessera {

// The default layout puts a component of all atoms together on a GPU, and an atom's components
// together on a CPU.
template <class T, int FixedWidth>
struct DeviceColumn {
  using Element = T;
  using Value = std::conditional_t<std::is_floating_point_v<T>, double, T>;
  using View = Kokkos::View<std::conditional_t<FixedWidth == 0, T**, T * [greater(FixedWidth, 1)]>>;
  View view;
  int width = 0;

  KOKKOS_INLINE_FUNCTION explicit operator bool() const { return width > 0; }
  KOKKOS_FORCEINLINE_FUNCTION T& operator()(int i, int k = 0) const { return view(i, k); }
  KOKKOS_FORCEINLINE_FUNCTION Vec<Value> vec(int i) const {
    return {view(i, 0), view(i, 1), view(i, 2)};
  }
  KOKKOS_FORCEINLINE_FUNCTION void set(int i, const Vec<Value>& value) const {
    for (int d = 0; d < 3; ++d) view(i, d) = value[d];
  }

  // A flat loop: Kokkos's own fill is slow to compile for each shape of View.
  void clear() const {
    const Kokkos::View<T*, Kokkos::MemoryUnmanaged> flat(view.data(), view.span());
    Kokkos::deep_copy(Exec(), flat, T{});
  }

  // Zero-filled.
  void allocate(std::string_view name, std::size_t capacity, int new_width) {
    const std::string label = "tessera::atoms::" + std::string(name);
    view = View();
    width = new_width;
    if (width == 0) return;
    if constexpr (FixedWidth == 0) {
      view = uninitialized<View>(label, capacity, width);
    } else {
      view = uninitialized<View>(label, capacity);
    }
    clear();
  }
};

using Vectors = DeviceColumn<Stored, 3>;

struct DeviceFields : Fields<DeviceColumn, Stored> {
  Array<double> type_mass;
  double common_mass = 0;  // if all types have the same, which saves reading the type

  KOKKOS_FORCEINLINE_FUNCTION double mass(int i) const {
    return rmass ? rmass(i) : common_mass > 0 ? common_mass : type_mass(type(i));
  }
  KOKKOS_FORCEINLINE_FUNCTION bool in_group(int i, int bit) const { return (mask(i) & bit) != 0; }
};

// Owned atoms come first, then ghosts.
class DeviceAtoms {
 public:
  DeviceFields fields;
  int owned = 0;
  int ghosts = 0;

  int total() const { return owned + ghosts; }
  int capacity() const { return capacity_; }

  // Both keep the owned atoms' values.
  void reserve(std::int64_t count);
  void set_width(Field field, int width);

  // Second buffers of the same shape, for kernels that cannot work in place. Swap to adopt them.
  template <FieldSet Set>
  DeviceFields& spare() {
    for_each_field<Set>(
        [&](Field field, const auto& column, auto& twin) {
          if (twin.width == column.width && twin.view.extent(0) == column.view.extent(0)) return;
          twin.allocate(info(field).name, capacity_, column.width);
        },
        fields, spare_);
    return spare_;
  }
  template <FieldSet Set>
  void swap_with_spare() {
    for_each_field<Set>([](Field, auto& column, auto& twin) { std::swap(column, twin); }, fields,
                        spare_);
  }

  // Moves atom or ghost i to index destination(i). Forces are lost.
  void reorder(const Array<int>& destination);

  void upload(const HostAtoms& host);
  void download(HostAtoms& host) const;

 private:
  DeviceFields spare_;
  int capacity_ = 0;
};

}  // namespace tessera
