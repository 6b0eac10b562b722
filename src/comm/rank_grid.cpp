#include "comm/rank_grid.hpp"

#include <numeric>

#include "core/error.hpp"

namespace tessera {

RankGrid RankGrid::choose(const Box& box, const Int3& wanted, int ranks, int rank) {
  RankGrid grid;
  const Vec3 thickness = box.thickness();
  double least = HUGE_VAL;
  for (int nx = 1; nx <= ranks; ++nx) {
    for (int ny = 1; nx * ny <= ranks; ++ny) {
      const Int3 slabs{nx, ny, ranks / (nx * ny)};
      bool allowed = nx * ny * slabs[2] == ranks && (box.dimension == 3 || slabs[2] == 1);
      double surface = 0;
      for (int d = 0; d < 3; ++d) {
        allowed = allowed && (wanted[d] == 0 || wanted[d] == slabs[d]);
        surface += slabs[d] / thickness[d];
      }
      if (allowed && surface < least * (1 - 1e-9)) {
        least = surface;
        grid.slabs = slabs;
      }
    }
  }
  if (least == HUGE_VAL)
    fail("the grid given by 'processors' cannot be made of {} ranks in {}d", ranks, box.dimension);

  std::vector<double> planes;
  for (int d = 0; d < 3; ++d) {
    grid.mine[d] = rank % grid.slabs[d];
    rank /= grid.slabs[d];
    for (int slab = 0; slab < grid.slabs[d]; ++slab)
      planes.push_back(static_cast<double>(slab) / grid.slabs[d]);
  }
  grid.set_planes(planes);
  return grid;
}

void RankGrid::balance(const DeviceAtoms& atoms, const Box& box, const Communicator& comm) {
  if (comm.size() == 1) return;
  constexpr int bins = 4096;
  const Array<int> counts("tessera::comm::atoms_by_bin", 3 * bins);
  const Vectors x = atoms.fields.x;
  Kokkos::parallel_for(
      "tessera::comm::count_by_bin", range(atoms.owned), KOKKOS_LAMBDA(int i) {
        const Vec3 s = box.fractional(x.vec(i));
        for (int d = 0; d < 3; ++d)
          Kokkos::atomic_add(
              &counts(d * bins + static_cast<int>(clamp(s[d] * bins, 0.0, bins - 1.0))), 1);
      });
  const std::vector<int> local = download(counts, counts.extent(0));
  std::vector<double> histogram(local.begin(), local.end());
  comm.sum(histogram);
  const double total = std::accumulate(histogram.begin(), histogram.begin() + bins, 0.0);

  std::vector<double> faces;
  for (int d = 0; d < 3; ++d) {
    double below = 0;
    for (int slab = 0, bin = 0; slab < slabs[d]; ++slab) {
      while (bin < bins && below < total * slab / slabs[d]) below += histogram[d * bins + bin++];
      faces.push_back(static_cast<double>(bin) / bins);
    }
  }
  set_planes(faces);
}

void RankGrid::set_planes(const std::vector<double>& faces) {
  upload(planes, "tessera::comm::planes", faces);
  for (int d = 0, first = 0; d < 3; first += slabs[d++]) {
    my_faces.lo[d] = faces[first + mine[d]];
    my_faces.hi[d] = mine[d] + 1 < slabs[d] ? faces[first + mine[d] + 1] : 1;
  }
}

}  // namespace tessera
