#include "neighbor/task_schedule.hpp"

#include "core/scan.hpp"

#include <algorithm>
#include <numeric>

namespace tessera {
namespace {

// At first each team has an equal run of the tasks.
void deal_evenly(const TaskSchedule& schedule, int tasks) {
  const int each = divide_up(tasks, schedule.teams);
  Kokkos::parallel_for(
      "tessera::neighbor::deal_tasks", range(greater(tasks, schedule.teams)), KOKKOS_LAMBDA(int k) {
        if (k < schedule.teams) schedule.taken_count(k) = clamp(tasks - k * each, 0, each);
        if (k >= tasks) return;
        schedule.taken_by(k) = k / each;
        schedule.taken_as(k) = k % each;
      });
}

// Each team's queue is what it ran the last time, in that order.
void refill_queues(const TaskSchedule& schedule, int tasks) {
  start_scan(
      "tessera::neighbor::place_queues", schedule.teams + 1,
      KOKKOS_LAMBDA(int team) { return team < schedule.teams ? schedule.taken_count(team) : 0; },
      KOKKOS_LAMBDA(int team, std::int64_t start, std::int64_t size) {
        schedule.queue_start(team) = static_cast<int>(start);
        schedule.queue_back(team) = static_cast<int>(start + size);
      });
  Kokkos::parallel_for(
      "tessera::neighbor::refill_queues", range(tasks), KOKKOS_LAMBDA(int task) {
        schedule.order(schedule.queue_start(schedule.taken_by(task)) + schedule.taken_as(task)) =
            task;
      });
}

}  // namespace

TaskScheduler::TaskScheduler(Schedule kind) {
  schedule_.kind = kind;
  schedule_.counters = Array<std::int64_t>("tessera::neighbor::task_counters", task_counters);
}

// The tasks depend on the grid's shape alone, so queues and colours outlive most rebuilds.
void TaskScheduler::plan(const CellTasks& work) {
  if (norm2((work.grid.cells - planned_cells_).as<double>()) == 0) return;
  planned_cells_ = work.grid.cells;
  TaskSchedule& s = schedule_;
  const int tasks = work.count();
  s.teams = lesser(processors() * (on_gpu ? 24 : 1), divide_up(tasks, 4));
  if (s.kind == Schedule::steal) {
    s.locks = Array<int>("tessera::neighbor::cell_locks", work.grid.count());
    for (Array<int>* array : {&s.order, &s.taken_by, &s.taken_as})
      make_room(*array, "tessera::neighbor::task_queues", tasks);
    for (Array<int>* array : {&s.queue_start, &s.queue_back, &s.taken_count})
      make_room(*array, "tessera::neighbor::queue_ends", s.teams + 1);
    deal_evenly(s, tasks);
  } else if (s.kind == Schedule::colour) {
    const std::vector<int> colours = colour_tasks(work);
    colour_starts_.assign(*std::max_element(colours.begin(), colours.end()) + 1, 0);
    for (const int colour : colours) ++colour_starts_[colour];
    std::partial_sum(colour_starts_.begin(), colour_starts_.end(), colour_starts_.begin());
    std::vector<int> next = colour_starts_;
    std::vector<int> order(tasks);
    for (int task = 0; task < tasks; ++task) order[next[colours[task] - 1]++] = task;
    upload(s.order, "tessera::neighbor::tasks_by_colour", order);
  }
}

void TaskScheduler::run(const CellTasks& work,
                        const std::function<void(const TaskSchedule&)>& launch) {
  plan(work);
  if (schedule_.kind == Schedule::colour) {
    for (std::size_t colour = 1; colour < colour_starts_.size(); ++colour) {
      schedule_.first = colour_starts_[colour - 1];
      schedule_.end = colour_starts_[colour];
      launch(schedule_);
    }
    return;
  }
  if (schedule_.kind == Schedule::steal) refill_queues(schedule_, work.count());
  Kokkos::deep_copy(Exec(), head(schedule_.counters, tasks_drawn + 1), 0);
  launch(schedule_);
}

std::vector<std::int64_t> TaskScheduler::take_counters() {
  std::vector<std::int64_t> counts = download(schedule_.counters, task_counters);
  Kokkos::deep_copy(schedule_.counters, 0);
  return counts;
}

}  // namespace tessera
