// Notices when an atom has moved so far that the lists must be rebuilt.
//
// Waiting for that news after each step would leave a GPU idle. So the next force pass is started
// on trial: it does nothing if the lists are overdue, and the host waits only until it has begun.
#pragma once

#include "system/device_atoms.hpp"

namespace tessera {

struct MoveWatch {
  Vectors reference;  // positions at the last rebuild; absent if moves are not watched
  double limit2 = 0;
  std::int64_t check = 0;  // counts the checks, so that no news ever needs clearing
  bool on_trial = false;

  enum { overdue_at, begun_at };
  Array<std::int64_t> device_news;
  PinnedArray<std::int64_t> host_news;

  static MoveWatch make() {
    MoveWatch watch;
    watch.device_news = Array<std::int64_t>("tessera::neighbor::news", 1);
    watch.host_news = PinnedArray<std::int64_t>("tessera::neighbor::news", 2);
    return watch;
  }

  KOKKOS_FORCEINLINE_FUNCTION void note(const Vec3& move) const {
    if (!(norm2(move) <= limit2)) host_news(overdue_at) = device_news(overdue_at) = check + 1;
  }
  KOKKOS_FORCEINLINE_FUNCTION bool calls_off_pass() const {
    return on_trial && device_news(overdue_at) == check;
  }
  KOKKOS_FORCEINLINE_FUNCTION void announce_pass() const {
    if (on_trial) in_flight(host_news(begun_at)) = check;
  }

  void wait_until_pass_begins() const {
    wait_until([&] { return in_flight(host_news(begun_at)) == check; });
    Kokkos::memory_fence();
  }
  // The kernel that moved the atoms must have ended.
  bool is_overdue() const { return in_flight(host_news(overdue_at)) == check; }
};

}  // namespace tessera
