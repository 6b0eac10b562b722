#include "comm/rank_grid.hpp"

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
  upload(grid.planes, "tessera::comm::planes", planes);
  return grid;
}

}  // namespace tessera
