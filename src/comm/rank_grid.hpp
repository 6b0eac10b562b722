#pragma once

#include "comm/communicator.hpp"
#include "system/box.hpp"
#include "system/device_atoms.hpp"

namespace tessera {

// Which rank owns which part of the box. Slabs are counted along each box edge, and the count goes
// on through the periodic images: on an axis with 4 slabs, slab -1 is slab 3 of the image below.
struct RankGrid {
  Int3 slabs{1, 1, 1};
  Int3 mine{};
  Bounds my_faces{{0, 0, 0}, {1, 1, 1}};  // fractional
  Array<double> planes;  // fractional; for each axis in turn, the lower face of each slab

  // The grid with the least surface. A zero in `wanted` leaves that axis free.
  static RankGrid choose(const Box& box, const Int3& wanted, int ranks, int rank);
  // Moves the planes so that the slabs along each axis hold equal numbers of the wrapped atoms.
  void balance(const DeviceAtoms& atoms, const Box& box, const Communicator& comm);

  KOKKOS_INLINE_FUNCTION int slab_at(int axis, double s, bool periodic) const {
    const double turns = periodic ? std::floor(s) : 0;
    const int first = axis == 0 ? 0 : axis == 1 ? slabs[0] : slabs[0] + slabs[1];
    int slab = 0;
    while (slab + 1 < slabs[axis] && s - turns >= planes(first + slab + 1)) ++slab;
    return static_cast<int>(turns) * slabs[axis] + slab;
  }

  KOKKOS_INLINE_FUNCTION int image_of(int axis, int slab) const {
    return slab >= 0 ? slab / slabs[axis] : (slab + 1) / slabs[axis] - 1;
  }

  // The hop, in Communicator's sense, from this rank to the owner of `slab`.
  KOKKOS_INLINE_FUNCTION int hop_to(const Int3& slab) const {
    int hop = 0;
    int ranks = 1;
    for (int d = 0; d < 3; ++d) {
      hop += ranks * (slab[d] - image_of(d, slab[d]) * slabs[d] - mine[d]);
      ranks *= slabs[d];
    }
    return hop < 0 ? hop + ranks : hop;
  }

  void set_planes(const std::vector<double>& faces);
};

}  // namespace tessera
