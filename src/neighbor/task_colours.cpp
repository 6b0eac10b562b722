// In a file of its own, because Kokkos Kernels' headers are slow to compile.
#include <KokkosGraph_Distance2Color.hpp>

#include "neighbor/task_schedule.hpp"

#include "core/scan.hpp"

namespace tessera {

std::vector<int> colour_tasks(const CellTasks& work) {
  const int tasks = work.count();
  const Array<int> row_starts("tessera::neighbor::task_rows", tasks + 1);
  const Array<int> cells("tessera::neighbor::task_cells", 2 * std::size_t{1} * tasks);
  const auto has_two_cells = KOKKOS_LAMBDA(int task) {
    return work.cell_ahead(task) >= 0 && work.cell_ahead(task) != CellTasks::cell_behind(task);
  };
  const std::int64_t entries = exclusive_scan(
      "tessera::neighbor::task_graph", tasks + 1,
      KOKKOS_LAMBDA(int task) { return task == tasks         ? 0
                                       : has_two_cells(task) ? 2
                                                             : 1; },
      KOKKOS_LAMBDA(int task, std::int64_t start, std::int64_t size) {
        row_starts(task) = static_cast<int>(start);
        if (size > 0) cells(start) = CellTasks::cell_behind(task);
        if (size > 1) cells(start + 1) = work.cell_ahead(task);
      });

  KokkosKernels::Experimental::KokkosKernelsHandle<int, int, double, Exec, Exec::memory_space,
                                                   Exec::memory_space>
      handle;
  handle.create_distance2_graph_coloring_handle();
  KokkosGraph::Experimental::bipartite_color_rows(&handle, tasks, work.grid.count(), row_starts,
                                                  Array<int>(head(cells, entries)));
  return download(Array<int>(handle.get_distance2_graph_coloring_handle()->get_vertex_colors()),
                  tasks);
}

}  // namespace tessera
