#include "neighbor/cells.hpp"

#include "core/scan.hpp"

namespace tessera {

double density_for(double neighbors, double radius, int dimension) {
  return neighbors /
         (dimension == 3 ? 4 * pi / 3 * radius * radius * radius : pi * radius * radius);
}

namespace {

// Lays out the axes from `first` on, with cells as narrow as asked for or as the budget allows.
Vec3 fit_axes(Grid& grid, int first, const Bounds& owned, double radius, int cells_per_radius,
              int dimension, double budget) {
  Vec3 cells{1, 1, 1};
  for (double least = radius * (1 + 1e-6) / cells_per_radius;; least *= 1.1) {
    for (int d = first; d < 3; ++d) {
      const double extent = owned.hi[d] - owned.lo[d];
      const double inner = d < dimension ? greater(std::floor(extent / least), 1.0) : 1;
      grid.width[d] = greater(extent / inner, least);
      grid.inverse_width[d] = 1 / grid.width[d];
      grid.margin[d] =
          d < dimension ? static_cast<int>(std::ceil(radius * (1 + 1e-7) / grid.width[d])) : 0;
      grid.origin[d] = owned.lo[d] - grid.margin[d] * grid.width[d];
      cells[d] = inner + 2 * grid.margin[d];
    }
    if (cells[0] * cells[1] * cells[2] <= budget) return cells;
  }
}

}  // namespace

Grid Grid::of_wide_cells(const Bounds& owned, double radius, int dimension, int atoms) {
  Grid grid;
  if (owned.lo[0] <= owned.hi[0])
    grid.cells =
        fit_axes(grid, 0, owned, radius, 1, dimension, lesser(atoms + 512.0, 1e8)).as<int>();
  return grid;
}

Grid Grid::choose(const Bounds& owned, double radius, double density, int dimension, int atoms) {
  Grid grid;
  if (!(owned.lo[0] <= owned.hi[0])) return grid;
  const Vec3 extent = owned.hi - owned.lo;
  const double budget = lesser(4.0 * atoms + 4096, 1e9);
  // Narrow rows fit the search sphere better, but each has its cost.
  const double neighbors = density / density_for(1, radius, dimension);
  const int rows_per_radius = neighbors > 400 ? 3 : neighbors > 200 ? 2 : 1;

  Vec3 cells = fit_axes(grid, 1, owned, radius, rows_per_radius, dimension, budget);
  constexpr double atoms_per_cell = 1.5;
  const double length = extent[0] + 2 * radius * (1 + 1e-6);
  const double atoms_per_row =
      density * length * grid.width[1] * (dimension == 3 ? grid.width[2] : 1);
  cells[0] = clamp(std::ceil(atoms_per_row / atoms_per_cell), 1.0,
                   std::floor(budget / (cells[1] * cells[2])));
  grid.width[0] = length / cells[0];
  grid.origin[0] = owned.lo[0] - radius * (1 + 1e-6);
  grid.cells = cells.as<int>();
  grid.inverse_width[0] = 1 / grid.width[0];
  return grid;
}

// A counting sort into cells, then each atom finds its rank in its cell by x and index. So the
// result does not depend on the order in which the atomic additions land.
void Cells::build(const DeviceAtoms& atoms, const Grid& grid, bool renumber) {
  const ProfileRegion region("tessera::neighbor::sort");
  const int owned = atoms.owned;
  const int total = atoms.total();
  order_.grid = grid;
  make_room(order_.starts, "tessera::neighbor::cell_starts", grid.count() + 1);
  make_room(order_.atom_at, "tessera::neighbor::atom_at", total);
  make_room(order_.place_of, "tessera::neighbor::place_of", owned);
  make_room(cell_of_, "tessera::neighbor::cell_of", total);
  make_room(by_cell_, "tessera::neighbor::by_cell", total);
  make_room(destination_, "tessera::neighbor::destination", total);
  const CellOrder order = order_;
  const auto cell_of = cell_of_;
  const auto by_cell = by_cell_;
  const auto destination = destination_;
  const auto arrival = destination_;  // needed only until the destinations are known
  const Vectors x = atoms.fields.x;
  constexpr int too_far = -1;

  Kokkos::parallel_for(
      "tessera::neighbor::clear_cells", range(grid.count() + 1),
      KOKKOS_LAMBDA(int cell) { order.starts(cell) = 0; });
  Kokkos::parallel_for(
      "tessera::neighbor::bin", range(total), KOKKOS_LAMBDA(int i) {
        const Vec3 p = x.vec(i);
        int cell =
            grid.index(grid.cell_along(0, p[0]), grid.inner_row(1, p[1]), grid.inner_row(2, p[2]));
        if (i >= owned) {
          cell = grid.index(grid.cell_along(0, p[0]), grid.cell_along(1, p[1]),
                            grid.cell_along(2, p[2]));
          for (int d = 0; d < 3; ++d) {
            const double s = grid.coordinate(d, p[d]);
            if ((d == 0 || grid.margin[d] > 0) && (s < 0 || s > grid.cells[d])) cell = too_far;
          }
        }
        cell_of(i) = cell;
        const std::int64_t one = i < owned ? (std::int64_t{1} << 32) + 1 : 1;
        if (cell != too_far)
          arrival(i) = static_cast<int>(fetch_add(order.starts(cell), one) & 0xffffffff);
      });
  start_scan(
      "tessera::neighbor::cell_starts", grid.count() + 1,
      KOKKOS_LAMBDA(int cell) { return order.starts(cell); },
      KOKKOS_LAMBDA(int cell, std::int64_t before, std::int64_t) { order.starts(cell) = before; });
  Kokkos::parallel_for(
      "tessera::neighbor::fill_cells", range(total), KOKKOS_LAMBDA(int i) {
        if (cell_of(i) != too_far) by_cell(order.start(cell_of(i)) + arrival(i)) = i;
      });
  Kokkos::parallel_for(
      "tessera::neighbor::rank_in_cell", range(total), KOKKOS_LAMBDA(int i) {
        const int cell = cell_of(i);
        destination(i) = i;
        if (cell == too_far) return;
        const double mine = x(i, 0);
        const int end = order.start(cell + 1);
        int place = order.start(cell);
        int owned_place = order.owned_start(cell);
        for (int k = order.start(cell); k < end; ++k) {
          const int j = by_cell(k);
          const bool earlier = x(j, 0) < mine || (x(j, 0) == mine && j < i);
          place += earlier ? 1 : 0;
          owned_place += earlier && j < owned ? 1 : 0;
        }
        const int index = renumber && i < owned ? owned_place : i;
        destination(i) = index;
        order.atom_at(place) = index;
        if (i < owned) order.place_of(index) = place;
      });
}

}  // namespace tessera
