#include "neighbor/cell_tasks.hpp"

namespace tessera {
namespace {

struct Axes {
  Vec<float> direction[CellTasks::axes];
};

// Each atom finds its rank along every axis by counting. One thread does all of an atom's.
void rank_along_axes(const CellOrder& cells, const DeviceAtoms& atoms, const Axes& axes,
                     const CellTasks& work) {
  const Vectors x = atoms.fields.x;
  const auto sorted = work.sorted;
  const Grid grid = cells.grid;
  Kokkos::parallel_for(
      "tessera::neighbor::sort_along_axes", range(atoms.total()), KOKKOS_LAMBDA(int place) {
        if (place >= cells.start(grid.count())) return;  // some ghosts are too far for any cell
        int cell = 0;
        for (int high = grid.count(); high - cell > 1;) {
          const int middle = cell + (high - cell) / 2;
          (cells.start(middle) <= place ? cell : high) = middle;
        }
        const Int3& n = grid.cells;
        const Vec3 middle =
            grid.origin +
            grid.width * (Int3{cell % n[0], cell / n[0] % n[1], cell / (n[0] * n[1])}.as<double>() +
                          Vec3{0.5, 0.5, 0.5});
        const auto relative = [&](int k) { return (x.vec(cells.atom_at(k)) - middle).as<float>(); };
        // Spelt out, so that an atom's projection has the same bits whoever works it out.
        const auto project = [&](const Vec<float>& p, int axis) {
          const Vec<float>& u = axes.direction[axis];
          return fmaf(p[0], u[0], fmaf(p[1], u[1], p[2] * u[2]));
        };
        float along[CellTasks::axes];
        int rank[CellTasks::axes];
        const Vec<float> mine = relative(place);
        TESSERA_UNROLL
        for (int axis = 0; axis < CellTasks::axes; ++axis) {
          along[axis] = project(mine, axis);
          rank[axis] = cells.start(cell);
        }
        for (int k = cells.start(cell); k < cells.start(cell + 1); ++k) {
          const Vec<float> other = relative(k);
          TESSERA_UNROLL
          for (int axis = 0; axis < CellTasks::axes; ++axis) {
            const float theirs = project(other, axis);
            // Written so that atoms that have blown up still get places of their own.
            rank[axis] += (k < place ? !(along[axis] < theirs) : theirs < along[axis]) ? 1 : 0;
          }
        }
        TESSERA_UNROLL
        for (int axis = 0; axis < CellTasks::axes; ++axis)
          sorted(rank[axis], axis) = {cells.atom_at(place), along[axis]};
      });
}

void trim_tasks(const CellOrder& cells, const CellTasks& work) {
  Kokkos::parallel_for(
      "tessera::neighbor::trim_tasks", range(work.count()), KOKKOS_LAMBDA(int t) {
        const int behind = CellTasks::cell_behind(t);
        const int ahead = work.cell_ahead(t);
        const auto owned_in = [&](int cell) {
          return cells.owned_start(cell + 1) - cells.owned_start(cell);
        };
        work.tasks(t) = {};
        if (ahead < 0 || owned_in(behind) + owned_in(ahead) == 0) return;
        CellTask task{cells.start(behind + 1), 0, cells.start(ahead), 0};
        const int behind_size = task.behind_end - cells.start(behind);
        const int ahead_size = cells.start(ahead + 1) - task.ahead_begin;
        if (behind_size == 0 || ahead_size == 0) return;
        const int kind = t % CellTasks::per_cell;
        const auto in_reach = [&](int from_end, int from_begin) {
          return work.sorted(task.ahead_begin + from_begin, CellTasks::axis(kind)).along -
                     work.sorted(task.behind_end - 1 - from_end, CellTasks::axis(kind)).along <
                 work.slack[kind];
        };
        while (task.behind_count < behind_size && in_reach(task.behind_count, 0))
          ++task.behind_count;
        while (task.ahead_count < ahead_size && in_reach(0, task.ahead_count)) ++task.ahead_count;
        work.tasks(t) = task;
      });
}

}  // namespace

void CellTasks::sort(const CellOrder& cells, const DeviceAtoms& atoms, double reach) {
  grid = cells.grid;
  if (sorted.extent_int(0) < atoms.total())  // zeroed, so that it names an atom whatever happens
    sorted =
        decltype(sorted)("tessera::neighbor::sorted_along_axes", with_slack(atoms.total()), axes);
  make_room(tasks, "tessera::neighbor::cell_tasks", count());
  Axes directions{};
  for (int kind = 0; kind < per_cell; ++kind) {
    const Vec3 between = grid.width * offset(kind).as<double>();
    const double distance = std::sqrt(norm2(between));
    if (kind < axes) directions.direction[kind] = (between * (1 / distance)).as<float>();
    const double float_error = 2e-6 * (std::sqrt(norm2(grid.width)) + reach);
    slack[kind] = static_cast<float>(reach - distance + float_error);
  }
  rank_along_axes(cells, atoms, directions, *this);
  trim_tasks(cells, *this);
}

}  // namespace tessera
