#include "comm/survey.hpp"

namespace tessera {
namespace {

// The first six maxima of a reduction hold an extent.
template <int Maxima>
KOKKOS_INLINE_FUNCTION void include(Totals<0, Maxima>& totals, const Vec3& x) {
  for (int d = 0; d < 3; ++d) {
    totals.raise(d, -x[d]);
    totals.raise(3 + d, x[d]);
  }
}

Bounds extent_from(const double* maxima) {
  return {{-maxima[0], -maxima[1], -maxima[2]}, {maxima[3], maxima[4], maxima[5]}};
}

Totals<0, 6> reduce_extent(const DeviceAtoms& atoms, const Box* frame) {
  const Vectors x = atoms.fields.x;
  const bool fractional = frame != nullptr;
  const Box box = fractional ? *frame : Box{};
  return reduce<0, 6>(
      "tessera::comm::extent", atoms.owned, KOKKOS_LAMBDA(int i, Totals<0, 6>& totals) {
        include(totals, fractional ? box.fractional(x.vec(i)) : x.vec(i));
      });
}

}  // namespace

Survey wrap_and_survey(const DeviceAtoms& atoms, const Box& box, const Vectors& reference,
                       double move_limit, const Communicator& comm) {
  enum { move = 6, runaway, lost, count };
  const DeviceFields fields = atoms.fields;
  // Farther out than this, image flags would overflow.
  const double range2 = 1e18 * lesser(norm2(box.lengths()), 1e12);
  auto totals = reduce<0, count>(
      "tessera::comm::wrap", atoms.owned, KOKKOS_LAMBDA(int i, Totals<0, count>& found) {
        Vec3 x = fields.x.vec(i);
        const double moved2 = reference ? norm2(x - reference.vec(i)) : 0;
        if (!(moved2 <= square(move_limit) && norm2(x - box.lo) < range2)) {
          found.raise(runaway, static_cast<double>(fields.id(i)));
          return;
        }
        found.raise(move, moved2);
        Int3 turns{};
        if (box.wrap(x, turns)) {
          fields.x.set(i, x);
          fields.image.set(i, fields.image.vec(i) + turns);
        }
        if (box.is_beyond_fixed_face(x)) found.raise(lost, static_cast<double>(fields.id(i)));
        include(found, x);
      });
  comm.max({totals.value + move, count - move});
  const auto worst = [&](int k) { return greater(totals.max(k), 0.0); };
  return {extent_from(totals.value), std::sqrt(worst(move)), static_cast<Id>(worst(runaway)),
          static_cast<Id>(worst(lost))};
}

Bounds local_extent(const DeviceAtoms& atoms) {
  return extent_from(reduce_extent(atoms, nullptr).value);
}

void shrink_wrap(Box& box, const DeviceAtoms& atoms, const Communicator& comm) {
  auto totals = reduce_extent(atoms, box.triclinic ? &box : nullptr);
  comm.max(totals.value);
  if (totals.max(0) > -HUGE_VAL) box.shrink_to(extent_from(totals.value));
}

}  // namespace tessera
