// Shares cell-pair tasks out among persistent teams. One thread of each team calls these functions.
#pragma once

#include <functional>

#include "neighbor/cell_tasks.hpp"
#include "neighbor/settings.hpp"

namespace tessera {

enum TaskCounter {
  tasks_drawn,
  tasks_run,
  steals,
  ticks_getting,
  ticks_in_all,
  pairs_tested,
  pairs_in_range,
  task_counters
};

struct TaskSchedule {
  static constexpr int none = -1;

  Schedule kind = Schedule::counter;
  int teams = 1;
  Array<std::int64_t> counters;
  Array<int> order;  // tasks by queue or by colour
  int first = 0;     // the part of `order` that has the present colour
  int end = 0;
  Array<int> queue_start;
  Array<int> queue_back;  // a hint: no task from here on is left
  Array<int> locks;       // by cell
  Array<int> taken_by;    // by task: the team, and how many it had taken before
  Array<int> taken_as;
  Array<int> taken_count;  // by team

  // What one team remembers.
  struct Cursor {
    int team;
    int next = 0;
    int end = 0;
    int taken = 0;
    int reported = 0;
    int stolen = 0;
    unsigned random = 0;
  };

  KOKKOS_INLINE_FUNCTION Cursor begin(int team) const {
    if (kind == Schedule::counter) return {team};
    if (kind == Schedule::colour) return {team, first + team, end};
    return {team, queue_start(team), queue_start(team + 1), 0, 0, 0, team + 1U};
  }

  // A task with work in it, or `none` when all have been taken.
  KOKKOS_INLINE_FUNCTION int take(const CellTasks& work, Cursor& cursor) const {
    while (true) {
      const int task = kind == Schedule::counter  ? draw(work, cursor)
                       : kind == Schedule::colour ? stride(cursor)
                                                  : take_or_steal(work, cursor);
      if (task == none || work.tasks(task).behind_count > 0) return task;
    }
  }

  // The team's writes must be visible by now.
  KOKKOS_INLINE_FUNCTION void release(const CellTasks& work, int task) const {
    if (kind != Schedule::steal) return;
    unlock(CellTasks::cell_behind(task));
    if (work.cell_ahead(task) != CellTasks::cell_behind(task)) unlock(work.cell_ahead(task));
  }

 private:
  KOKKOS_INLINE_FUNCTION int draw(const CellTasks& work, Cursor& cursor) const {
    constexpr int batch = CellTasks::per_cell / 2;  // or the counter itself would set the pace
    if (cursor.next == cursor.end) {
      cursor.next = static_cast<int>(fetch_add(counters(tasks_drawn), batch));
      cursor.end = cursor.next + batch;
    }
    return cursor.next < work.count() ? cursor.next++ : none;
  }

  KOKKOS_INLINE_FUNCTION int stride(Cursor& cursor) const {
    cursor.next += teams;
    return cursor.next - teams < cursor.end ? order(cursor.next - teams) : none;
  }

  // A team holds locks only while it runs a task, so it never waits with one; and the queue of a
  // team that has not started is emptied by thieves.
  KOKKOS_INLINE_FUNCTION int take_or_steal(const CellTasks& work, Cursor& cursor) const {
    while (cursor.next < cursor.end) {
      for (int place = cursor.next; place < cursor.end; ++place) {
        if (place == cursor.next && peek(order(place)) == none) ++cursor.next;
        if (const int task = try_to_take(work, place, cursor); task != none) return task;
      }
    }
    Kokkos::atomic_fetch_min(&queue_back(cursor.team), queue_start(cursor.team));
    if (cursor.taken > cursor.reported)
      fetch_add(counters(tasks_drawn), cursor.taken - cursor.reported);
    cursor.reported = cursor.taken;
    while (peek(counters(tasks_drawn)) < work.count()) {
      cursor.random = cursor.random * 1664525U + 1013904223U;
      const auto victim = static_cast<int>((cursor.random >> 8) % teams);
      int back = peek(queue_back(victim));
      const int lowest = greater(queue_start(victim), back - 2 * CellTasks::per_cell);
      for (int place = back - 1; place >= lowest; --place) {
        if (place == back - 1 && peek(order(place)) == none)
          Kokkos::atomic_fetch_min(&queue_back(victim), --back);
        const int task = try_to_take(work, place, cursor);
        if (task == none) continue;
        ++cursor.stolen;
        return task;
      }
    }
    taken_count(cursor.team) = cursor.taken;
    return none;
  }

  KOKKOS_INLINE_FUNCTION int try_to_take(const CellTasks& work, int place, Cursor& cursor) const {
    const int task = peek(order(place));
    if (task == none) return none;
    const bool has_work = work.tasks(task).behind_count > 0;
    const int behind = CellTasks::cell_behind(task);
    if (has_work && !try_to_lock(behind)) return none;
    if (has_work && work.cell_ahead(task) != behind && !try_to_lock(work.cell_ahead(task))) {
      unlock(behind);
      return none;
    }
    if (Kokkos::atomic_exchange(&order(place), int{none}) == none) {
      if (has_work) release(work, task);
      return none;
    }
    Kokkos::memory_fence();
    taken_by(task) = cursor.team;
    taken_as(task) = cursor.taken++;
    return task;
  }

  template <class T>
  KOKKOS_INLINE_FUNCTION static T peek(const T& shared) {
    return *static_cast<const volatile T*>(&shared);
  }
  KOKKOS_INLINE_FUNCTION bool try_to_lock(int cell) const {
    return Kokkos::atomic_exchange(&locks(cell), 1) == 0;
  }
  KOKKOS_INLINE_FUNCTION void unlock(int cell) const { Kokkos::atomic_exchange(&locks(cell), 0); }
};

class TaskScheduler {
 public:
  explicit TaskScheduler(Schedule kind);

  // Calls launch(schedule) once, or once for each colour.
  void run(const CellTasks& work, const std::function<void(const TaskSchedule&)>& launch);
  // The TaskCounters since the last call.
  std::vector<std::int64_t> take_counters();

 private:
  void plan(const CellTasks& work);

  TaskSchedule schedule_;
  Int3 planned_cells_{};
  std::vector<int> colour_starts_;
};

// Each task's colour, from 1. No two tasks of one colour share a cell.
std::vector<int> colour_tasks(const CellTasks& work);

}  // namespace tessera
