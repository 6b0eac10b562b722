// A parallel scan with many more teams than Kokkos's own, which takes several times as long on a
// GPU. Each team sums its share; then each adds up the shares before its own, and scans that.
#pragma once

#include "core/kokkos.hpp"

namespace tessera {

constexpr int most_scan_teams = 2048;
std::int64_t* scan_shares();

// Calls place(i, sum of size(j) for j < i, size(i)) for every i, without waiting.
template <class Size, class Place>
void start_scan(const char* label, int count, const Size& size, const Place& place) {
  constexpr int threads = 256;
  const int most_teams = on_gpu ? most_scan_teams : lesser(processors(), int{most_scan_teams});
  const int each = divide_up(divide_up(greater(count, 1), most_teams), threads) * threads;
  const int team_count = divide_up(greater(count, 1), each);
  std::int64_t* const shares = scan_shares();
  auto* const total = static_cast<std::int64_t*>(result_memory());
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
        for (int first = team.league_rank() * each; first < end; first += team_threads(team)) {
          const int i = first + team.team_rank();
          const std::int64_t mine = i < end ? size(i) : 0;
          if (on_gpu) running += team.team_scan(mine);
          if (i < end) place(i, running, mine);
          running += mine;
          if (on_gpu) team.team_broadcast(running, threads - 1);
        }
        if (end == count && team.team_rank() == 0) *total = running;
      });
}

// As above, and returns the sum of all sizes.
template <class Size, class Place>
std::int64_t exclusive_scan(const char* label, int count, const Size& size, const Place& place) {
  start_scan(label, count, size, place);
  fence();
  return *static_cast<std::int64_t*>(result_memory());
}

}  // namespace tessera
