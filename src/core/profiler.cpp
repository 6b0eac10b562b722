#include "core/profiler.hpp"

#include "core/kokkos.hpp"
#include "core/simd.hpp"
#include "core/timers.hpp"

namespace tessera {
namespace {

std::map<std::string, KernelTime> times;
KernelTime* running = nullptr;
double started = 0;

void begin_kernel(const char* label, std::uint32_t /*device*/, std::uint64_t* /*id*/) {
  running = &times[label];
  fence();
  started = wall_seconds();
}

void end_kernel(std::uint64_t /*id*/) {
  fence();
  running->seconds += wall_seconds() - started;
  ++running->launches;
}

void watch_kernels(bool on) {
  namespace tools = Kokkos::Tools::Experimental;
  tools::set_begin_parallel_for_callback(on ? begin_kernel : nullptr);
  tools::set_begin_parallel_reduce_callback(on ? begin_kernel : nullptr);
  tools::set_begin_parallel_scan_callback(on ? begin_kernel : nullptr);
  tools::set_end_parallel_for_callback(on ? end_kernel : nullptr);
  tools::set_end_parallel_reduce_callback(on ? end_kernel : nullptr);
  tools::set_end_parallel_scan_callback(on ? end_kernel : nullptr);
}

template <class Kernel>
double best_seconds(const char* label, int count, const Kernel& kernel) {
  double best = HUGE_VAL;
  for (int repeat = 0; repeat < 5; ++repeat) {
    fence();
    const double start = wall_seconds();
    Kokkos::parallel_for(label, range(count), kernel);
    fence();
    best = lesser(best, wall_seconds() - start);
  }
  return best;
}

}  // namespace

std::map<std::string, KernelTime> time_kernels(const std::function<void()>& work) {
  times.clear();
  watch_kernels(true);
  work();
  watch_kernels(false);
  return times;
}

double peak_bytes_per_second() {
  constexpr int count = on_gpu ? 1 << 25 : 1 << 23;
  const Array<Bundle<double, 2>> a("tessera::bench::triad_a", count);
  const Array<Bundle<double, 2>> b("tessera::bench::triad_b", count);
  const Array<Bundle<double, 2>> c("tessera::bench::triad_c", count);
  const auto triad = KOKKOS_LAMBDA(int i) {
    const Bundle<double, 2> x = b(i);
    const Bundle<double, 2> y = c(i);
    a(i) = {x.e[0] + 3 * y.e[0], x.e[1] + 3 * y.e[1]};
  };
  return 48.0 * count / best_seconds("tessera::bench::triad", count, triad);
}

double peak_flops_per_second() {
  constexpr int chains = 12;
  constexpr int links = 4096;
  const int count = processors() * (on_gpu ? 8192 : 512);
  const Array<double> results("tessera::bench::chain_ends", count);
  const auto multiply_add = KOKKOS_LAMBDA(int i) {
    Pack<double> value[chains];
    for (int chain = 0; chain < chains; ++chain) value[chain] = Pack<double>(1.0 * (i + chain));
    for (int link = 0; link < links; ++link) {
      for (Pack<double>& each : value) each = each * 0.999 + 0.001;
    }
    for (int chain = 1; chain < chains; ++chain) value[0] += value[chain];
    results(i) = lane_sum(value[0]);
  };
  return 2.0 * chains * links * pack_width<double> * count /
         best_seconds("tessera::bench::multiply_add", count, multiply_add);
}

}  // namespace tessera
