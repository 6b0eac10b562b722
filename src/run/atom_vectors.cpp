#include "run/atom_vectors.hpp"

#include <KokkosBlas1_axpby.hpp>
#include <KokkosBlas1_dot.hpp>
#include <KokkosBlas1_nrminf.hpp>

#include "system/device_atoms.hpp"

namespace tessera {
namespace {

template <class T>
using Component = Kokkos::View<T*, Kokkos::LayoutStride>;

// Calls visit(one axis of the vector), whose type depends on the field where storage is in float.
template <class Visit>
void with_component(const DeviceAtoms& atoms, const AtomVector& vector, int axis,
                    const Visit& visit) {
  const DeviceFields& fields = atoms.fields;
  const auto owned = std::make_pair(0, atoms.owned);
  if (vector.field == Field::memo)
    return visit(Component<double>(Kokkos::subview(fields.memo.view, owned, vector.first + axis)));
  const Vectors& column = vector.field == Field::x   ? fields.x
                          : vector.field == Field::v ? fields.v
                                                     : fields.f;
  visit(Component<Stored>(Kokkos::subview(column.view, owned, axis)));
}

template <class Visit>
void for_each_axis(const DeviceAtoms& atoms, const AtomVector& a, const AtomVector& b,
                   const Visit& visit) {
  for (int d = 0; d < 3 && atoms.owned > 0; ++d) {
    with_component(atoms, a, d, [&](const auto& first) {
      with_component(atoms, b, d, [&](const auto& second) { visit(first, second); });
    });
  }
}

template <class T>
double local_dot(const Component<T>& x, const Component<T>& y) {
  return KokkosBlas::dot(x, y);
}

// Kokkos Kernels has none for unlike types.
template <class X, class Y>
double local_dot(const Component<X>& x, const Component<Y>& y) {
  return reduce<1>(
             "tessera::run::dot", x.extent_int(0),
             KOKKOS_LAMBDA(int i, Totals<1>& sum) { sum.add(0, x(i) * y(i)); })
      .sum(0);
}

}  // namespace

double dot(Model& model, const AtomVector& a, const AtomVector& b) {
  const DeviceAtoms& atoms = model.atoms.read_device();
  double sum = 0;
  for_each_axis(atoms, a, b, [&](const auto& x, const auto& y) { sum += local_dot(x, y); });
  return model.comm.sum(sum);
}

double largest_component(Model& model, const AtomVector& a) {
  const DeviceAtoms& atoms = model.atoms.read_device();
  double most = 0;
  for (int d = 0; d < 3 && atoms.owned > 0; ++d)
    with_component(atoms, a, d,
                   [&](const auto& x) { most = greater<double>(most, KokkosBlas::nrminf(x)); });
  return model.comm.max(most);
}

void combine(Model& model, double alpha, const AtomVector& x, double beta, const AtomVector& y) {
  const DeviceAtoms& atoms = model.atoms.edit_device();
  for_each_axis(atoms, x, y, [&](const auto& from, const auto& to) {
    KokkosBlas::axpby(alpha, from, beta, to);
  });
}

}  // namespace tessera
