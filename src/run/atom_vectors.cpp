#include "run/atom_vectors.hpp"

#include <KokkosBlas1_axpby.hpp>
#include <KokkosBlas1_dot.hpp>
#include <KokkosBlas1_nrminf.hpp>

#include "system/device_atoms.hpp"

namespace tessera {
namespace {

using Component = Kokkos::View<double*, Kokkos::LayoutStride>;

Component component(const DeviceAtoms& atoms, const AtomVector& vector, int axis) {
  Component result;
  constexpr FieldSet vector_fields = field_set(Field::x, Field::v, Field::f, Field::memo);
  for_each_field<vector_fields>(
      [&](Field field, const auto& column) {
        if (field == vector.field)
          result =
              Kokkos::subview(column.view, std::make_pair(0, atoms.owned), vector.first + axis);
      },
      atoms.fields);
  return result;
}

}  // namespace

double dot(Model& model, const AtomVector& a, const AtomVector& b) {
  const DeviceAtoms& atoms = model.atoms.read_device();
  double sum = 0;
  for (int d = 0; d < 3 && atoms.owned > 0; ++d)
    sum += KokkosBlas::dot(component(atoms, a, d), component(atoms, b, d));
  return model.comm.sum(sum);
}

double largest_component(Model& model, const AtomVector& a) {
  const DeviceAtoms& atoms = model.atoms.read_device();
  double largest = 0;
  for (int d = 0; d < 3 && atoms.owned > 0; ++d)
    largest = greater(largest, KokkosBlas::nrminf(component(atoms, a, d)));
  return model.comm.max(largest);
}

void combine(Model& model, double alpha, const AtomVector& x, double beta, const AtomVector& y) {
  const DeviceAtoms& atoms = model.atoms.edit_device();
  for (int d = 0; d < 3 && atoms.owned > 0; ++d)
    KokkosBlas::axpby(alpha, component(atoms, x, d), beta, component(atoms, y, d));
}

}  // namespace tessera
