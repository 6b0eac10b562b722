// A parallel scan with many more teams than Kokkos's own, which takes several times as long on a
// GPU. Each team sums its share; then each adds up the shares before its own, and scans that.
#pragma once

#include "core/kokkos.hpp"

namespace tessera {

constexpr int most_scan_teams = 2048;
std::int64_t* scan_shares();

// Calls place(i, sum of size(j) for j < i, size(i)) for every i, without waiting. The sum of all
// sizes goes to `total`, if given.
template <class Size, class Place>
void start_scan(const char* label, int count, const Size& size, const Place& place,
                std::int64_t* total = nullptr) {
  constexpr int threads = 256;
  const int most_teams = on_gpu ? most_scan_teams : lesser(processors(), int{most_scan_teams});
  const int each = divide_up(divide_up(greater(count, 1), most_teams), threads) * threads;
  const int team_count = divide_up(greater(count, 1), each);
  std::int64_t* const shares = scan_shares();
  if (team_count > 1) {
    Kokkos::parallel_for(
        label, teams<threads, 1>(team_count - 1, threads, 0), KOKKOS_LAMBDA(const Team& team) {
          const int first = team.league_rank() * each;
          std::int64_t share = 0;
          Kokkos::parallel_reduce(
              Kokkos::TeamThreadRange(team, first, first + each),
              [&](int i, std::int64_t& sum) { sum += size(i); }, share);
          if (team.team_rank() == 0) shares[team.league_rank()] = share;
        });
  }
  Kokkos::parallel_for(
      label, teams<threads, 1>(team_count, threads, 0), KOKKOS_LAMBDA(const Team& team) {
        std::int64_t running = 0;
        Kokkos::parallel_reduce(
            Kokkos::TeamThreadRange(team, team.league_rank()),
            [&](int k, std::int64_t& sum) { sum += shares[k]; }, running);
        const int end = lesser(count - team.league_rank() * each, each) + team.league_rank() * each;
        // A GPU thread takes a few in a row, because a team's scan is slow.
        constexpr int longest_run = on_gpu ? 4 : 1;
        const int run = lesser(each / threads, int{longest_run});
        for (int base = team.league_rank() * each; base < end; base += run * team_threads(team)) {
          const int first = base + run * team.team_rank();
          const int mine = lesser(run, end - first);
          std::int64_t sizes[longest_run];
          std::int64_t sum = 0;
          for (int k = 0; k < longest_run; ++k) sum += sizes[k] = k < mine ? size(first + k) : 0;
          if (on_gpu) running += team.team_scan(sum);
          for (int k = 0; k < longest_run; running += sizes[k++]) {
            if (k < mine) place(first + k, running, sizes[k]);
          }
          if (on_gpu) team.team_broadcast(running, threads - 1);
        }
        if (total != nullptr && end == count && team.team_rank() == 0) in_flight(*total) = running;
      });
}

// As above, and returns the sum as soon as it is known.
template <class Size, class Place>
std::int64_t exclusive_scan(const char* label, int count, const Size& size, const Place& place) {
  auto* const total = static_cast<std::int64_t*>(result_memory());
  *total = -1;
  start_scan(label, count, size, place, total);
  wait_until([&] { return in_flight(*total) >= 0; });
  return in_flight(*total);
}

}  // namespace tessera
