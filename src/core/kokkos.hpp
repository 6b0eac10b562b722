// Kokkos as tessera uses it, and every test of its version or back end.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <impl/Kokkos_ClockTic.hpp>
#include <string>
#include <vector>

#include "core/types.hpp"

#if defined(__CUDA_ARCH__)
#define TESSERA_UNROLL _Pragma("unroll")
#define TESSERA_KEEP_ROLLED _Pragma("unroll 1")
#else
#define TESSERA_UNROLL
#define TESSERA_KEEP_ROLLED
#endif
#ifdef __CUDACC__
#define TESSERA_VECTORISE TESSERA_UNROLL
#else
#define TESSERA_VECTORISE _Pragma("GCC unroll 1")  // GCC vectorises no loop that it has unrolled
#endif

namespace tessera {

using Exec = Kokkos::DefaultExecutionSpace;
using Team = Kokkos::TeamPolicy<Exec>::member_type;
template <class T>
using Array = Kokkos::View<T*>;

// Host memory that kernels can write and the device can copy at full speed.
#if KOKKOS_VERSION >= 40000
using PinnedSpace = Kokkos::SharedHostPinnedSpace;
#elif defined(KOKKOS_ENABLE_CUDA)
using PinnedSpace = Kokkos::CudaHostPinnedSpace;
#else
using PinnedSpace = Kokkos::HostSpace;
#endif
template <class T>
using PinnedArray = Kokkos::View<T*, PinnedSpace>;

constexpr bool on_gpu =
    !Kokkos::SpaceAccessibility<Kokkos::HostSpace, Exec::memory_space>::accessible;

inline void fence() { Exec().fence(); }

// For pinned memory that the host reads while a kernel writes it.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION volatile T& in_flight(T& value) {
  return value;
}

// Waits until arrived() or else for the device. A fence alone would wait for whole kernels; here it
// only ends the wait for one that has failed or is very long.
template <class Arrived>
void wait_until(const Arrived& arrived) {
  for (int polls = 0; polls < 100'000'000; ++polls) {
    if (arrived()) return;
  }
  fence();
}

template <class View, class... Extents>
View uninitialized(const std::string& label, Extents... extents) {
  return View(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), extents...);
}

// A little slack, so that sizes that jitter from one rebuild to the next allocate nothing.
inline std::size_t with_slack(std::size_t count) { return count + count / 64 + 1024; }

// Makes room for `count` elements. The contents are lost if the array grows.
template <class View>
void make_room(View& array, const char* label, std::size_t count) {
  if (array.extent(0) >= count) return;
  array = View();  // free first, to keep the peak low
  array = uninitialized<View>(label, with_slack(count));
}

template <class View>
auto head(const View& array, std::size_t count) {
  return Kokkos::subview(array, std::make_pair(std::size_t{0}, count));
}

template <class T>
using HostSpan = Kokkos::View<T*, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;

template <class T>
void upload(Array<T>& array, const char* label, const std::vector<T>& values) {
  make_room(array, label, values.size());
  Kokkos::deep_copy(head(array, values.size()), HostSpan<const T>(values.data(), values.size()));
}

template <class T>
std::vector<T> download(const Array<T>& array, std::size_t count) {
  std::vector<T> values(count);
  Kokkos::deep_copy(HostSpan<T>(values.data(), count), head(array, count));
  return values;
}

// Without this hint Kokkos sends a large functor through constant memory, and waits to do so.
template <class Policy>
auto by_value(const Policy& policy) {
  return Kokkos::Experimental::require(policy,
                                       Kokkos::Experimental::WorkItemProperty::HintLightWeight);
}

inline auto range(std::int64_t count) {
  return by_value(Kokkos::RangePolicy<Exec, Kokkos::IndexType<int>>(0, static_cast<int>(count)));
}

// `count` teams with `scratch_bytes` each. On a CPU a team is one thread, and teams are handed out
// as threads fall idle.
template <int MostThreads, int TeamsPerProcessor>
auto teams(int count, int gpu_threads, std::size_t scratch_bytes) {
  using Schedule = Kokkos::Schedule<std::conditional_t<on_gpu, Kokkos::Static, Kokkos::Dynamic>>;
  // This bound leaves registers for that many teams. Asking for them outright would fail on a GPU
  // with too little scratch for all.
  using Bounds = Kokkos::LaunchBounds<MostThreads * TeamsPerProcessor, 1>;
  Kokkos::TeamPolicy<Exec, Schedule, Bounds> policy(count, on_gpu ? gpu_threads : 1);
  if (scratch_bytes > 0) policy.set_scratch_size(on_gpu ? 0 : 1, Kokkos::PerTeam(scratch_bytes));
  return by_value(policy);
}

KOKKOS_FORCEINLINE_FUNCTION int team_threads(const Team& team) {
  return on_gpu ? team.team_size() : 1;
}

// Calls use(k, load(k)) for each k below `count`, perhaps more than once for the last. A GPU thread
// keeps `Batch` loads in flight.
template <int Batch, class Load, class Use>
KOKKOS_FORCEINLINE_FUNCTION void load_in_batches(const Team& team, int count, const Load& load,
                                                 const Use& use) {
  constexpr int batch = on_gpu ? Batch : 1;
  const int threads = team_threads(team);
  TESSERA_KEEP_ROLLED
  for (int first = team.team_rank(); first < count; first += batch * threads) {
    decltype(load(0)) loaded[batch];
    for (int k = 0; k < batch; ++k) loaded[k] = load(lesser(first + k * threads, count - 1));
    for (int k = 0; k < batch; ++k) use(lesser(first + k * threads, count - 1), loaded[k]);
  }
}

// Every thread gets the result. Kokkos 3.4 lets a reduction overwrite the result of the one before,
// unless a barrier parts them.
template <class Reducer>
KOKKOS_FORCEINLINE_FUNCTION void reduce_over_team(const Team& team, const Reducer& reducer) {
  if constexpr (!on_gpu) return;
  team.team_barrier();
  team.team_reduce(reducer);
}

// A GPU's multiprocessors, or a CPU's threads.
inline int processors() {
#ifdef KOKKOS_ENABLE_CUDA
  return Exec().cuda_device_prop().multiProcessorCount;
#else
  return greater(Exec().concurrency() / (on_gpu ? 2048 : 1), 1);
#endif
}

// A clock for shares of time within a kernel. Its unit is unknown.
KOKKOS_INLINE_FUNCTION std::int64_t ticks() {
  return static_cast<std::int64_t>(Kokkos::Impl::clock_tic());
}

// The next `count` elements of the team's scratch. Each call may skip up to `scratch_alignment`.
constexpr int scratch_alignment = 16;
template <class T>
KOKKOS_INLINE_FUNCTION T* scratch(const Team& team, int count) {
  auto* memory = static_cast<T*>(
      team.team_scratch(on_gpu ? 0 : 1).get_shmem_aligned(count * sizeof(T), scratch_alignment));
#ifdef __CUDA_ARCH__
  __builtin_assume(__isShared(memory));  // otherwise every access is a slower generic load
#endif
  return memory;
}

// The value of a reduction: some sums and some maxima. A minimum is the maximum of the negative.
template <int Sums, int Maxima = 0>
struct Totals {
  double value[Sums + Maxima];

  KOKKOS_INLINE_FUNCTION void add(int k, double x) { value[k] += x; }
  KOKKOS_INLINE_FUNCTION void raise(int k, double x) {
    value[Sums + k] = greater(value[Sums + k], x);
  }
  KOKKOS_INLINE_FUNCTION static Totals of_nothing() {
    Totals totals;
    for (int k = 0; k < Sums + Maxima; ++k) totals.value[k] = k < Sums ? 0 : -HUGE_VAL;
    return totals;
  }
  double sum(int k) const { return value[k]; }
  double max(int k) const { return value[Sums + k]; }
};

// Where a kernel can leave results for the host, which is sooner than a copy.
constexpr std::size_t result_bytes = 512;  // for each processor
void* result_memory();

// The totals of body(i, totals) over this rank. Each team reduces a share and the host joins the
// shares: parallel_reduce leaves that to one warp, which takes longer than all the rest.
template <int Sums, int Maxima = 0, class Body>
Totals<Sums, Maxima> reduce(const char* label, int count, const Body& body) {
  using Result = Totals<Sums, Maxima>;
  constexpr int size = Sums + Maxima;
  constexpr int fan = on_gpu ? 16 : 1;  // a team joins its threads' totals in two steps
  constexpr int threads = fan * fan;
  constexpr int teams_each = !on_gpu ? 1 : size == 1 ? 8 : 4;
  static_assert(teams_each * sizeof(Result) <= result_bytes);
  Result result = Result::of_nothing();
  if (count == 0) return result;
  const int each = divide_up(count, processors() * teams_each * threads) * threads;
  const int team_count = divide_up(count, each);
  auto* const shares = static_cast<Result*>(result_memory());
  Kokkos::parallel_for(
      label,
      teams<threads, lesser(teams_each, 4)>(team_count, threads,
                                            threads * sizeof(Result) + scratch_alignment),
      KOKKOS_LAMBDA(const Team& team) {
        const int first = team.league_rank() * each;
        const int end = first + lesser(count - first, each);
        Result mine = Result::of_nothing();
        for (int i = first + team.team_rank(); i < end; i += threads) body(i, mine);
        double* const all = scratch<double>(team, size * threads);
        for (int k = 0; k < size; ++k) all[k * threads + team.team_rank()] = mine.value[k];
        const auto join = [&](int k, int from, int step) {
          double total = all[k * threads + from];
          for (int n = 1; n < fan; ++n) {
            const double value = all[k * threads + from + n * step];
            total = k < Sums ? total + value : greater(total, value);
          }
          return total;
        };
        team.team_barrier();
        for (int n = team.team_rank(); n < size * fan; n += threads)
          all[n / fan * threads + n % fan] = join(n / fan, n % fan, fan);
        team.team_barrier();
        for (int k = team.team_rank(); k < size; k += threads)
          shares[team.league_rank()].value[k] = join(k, 0, 1);
      });
  fence();
  for (int team = 0; team < team_count; ++team) {
    for (int k = 0; k < Sums; ++k) result.add(k, shares[team].sum(k));
    for (int k = 0; k < Maxima; ++k) result.raise(k, shares[team].max(k));
  }
  return result;
}

// The greatest of 0 and all value(i).
template <class Value>
double largest(const char* label, int count, const Value& value) {
  const auto found = reduce<0, 1>(
      label, count,
      KOKKOS_LAMBDA(int i, Totals<0, 1>& most) { most.raise(0, static_cast<double>(value(i))); });
  return greater(found.max(0), 0.0);
}

// Kokkos 3.4 has the GPU's own 64-bit atomics for this type only, and loops for the others.
KOKKOS_FORCEINLINE_FUNCTION unsigned long long* as_native(std::int64_t& word) {
  return reinterpret_cast<unsigned long long*>(&word);
}
KOKKOS_FORCEINLINE_FUNCTION std::int64_t fetch_add(std::int64_t& word, std::int64_t more) {
  return static_cast<std::int64_t>(
      Kokkos::atomic_fetch_add(as_native(word), static_cast<unsigned long long>(more)));
}
// Neither may be negative.
KOKKOS_FORCEINLINE_FUNCTION void raise_to(std::int64_t& word, std::int64_t least) {
  Kokkos::atomic_fetch_max(as_native(word), static_cast<unsigned long long>(least));
}

// Asks for the memory to be brought into a cache, which costs no register.
KOKKOS_FORCEINLINE_FUNCTION void prefetch(const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
#else
  __builtin_prefetch(address);
#endif
}

// Reads 16 bytes that a GPU's cache should give up before all else.
template <class Words>
KOKKOS_FORCEINLINE_FUNCTION Words read_once(const Words* from) {
#ifdef __CUDA_ARCH__
  const uint4 words = __ldcs(reinterpret_cast<const uint4*>(from));
  return {words.x, words.y, words.z, words.w};
#else
  return *from;
#endif
}

// Names a stretch of host code for Kokkos Tools.
class ProfileRegion {
 public:
  explicit ProfileRegion(const char* label) { Kokkos::Profiling::pushRegion(label); }
  ProfileRegion(const ProfileRegion&) = delete;
  ProfileRegion& operator=(const ProfileRegion&) = delete;
  ~ProfileRegion() { Kokkos::Profiling::popRegion(); }
};

}  // namespace tessera
