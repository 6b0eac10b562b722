#include "core/device.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <memory>
#include <optional>

#include "core/scan.hpp"
#include "core/simd.hpp"

#ifdef KOKKOS_ENABLE_OPENMP
#include <omp.h>
#endif

namespace tessera {
namespace {

struct SharedBuffers {
  Array<std::int64_t> scan_shares{"tessera::core::scan_shares", most_scan_teams};
  PinnedArray<char> results{"tessera::core::results", result_bytes* processors()};
};
std::optional<SharedBuffers> buffers;

std::string cpu_name() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (line.starts_with("model name\t: ")) return line.substr(line.find(':') + 2);
  }
  return "CPU";
}

#ifdef KOKKOS_ENABLE_CUDA
std::size_t free_gpu_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  cudaMemGetInfo(&free, &total);
  return free;
}

std::size_t free_at_start = 0;
#endif

}  // namespace

void start_device(int& argc, char** argv, [[maybe_unused]] int default_threads) {
#ifdef KOKKOS_ENABLE_OPENMP
  if (std::getenv("OMP_NUM_THREADS") == nullptr) {
    setenv("OMP_NUM_THREADS", std::to_string(default_threads).c_str(), 1);
    omp_set_num_threads(default_threads);
  }
  // OpenMP has read its settings by now; this only silences Kokkos's advice on every start.
  setenv("OMP_PROC_BIND", "false", 0);
#endif
  Kokkos::initialize(argc, argv);
  buffers.emplace();
#ifdef KOKKOS_ENABLE_CUDA
  // CUDA completes its context only when a kernel that can abort, as a scan can, is first run.
  exclusive_scan(
      "tessera::core::complete_context", 1, KOKKOS_LAMBDA(int) { return 0; },
      KOKKOS_LAMBDA(int, std::int64_t, std::int64_t){});
  free_at_start = free_gpu_bytes();
#endif
}

void stop_device() {
  buffers.reset();
  Kokkos::finalize();
}

std::int64_t* scan_shares() { return buffers->scan_shares.data(); }
void* result_memory() { return buffers->results.data(); }

void wait_for_device() { fence(); }

DeviceInfo device_info() {
  DeviceInfo info;
  info.backend = Exec::name();
  info.name = on_gpu
                  ? "GPU"
                  : cpu_name() + ", " + std::to_string(pack_width<double>) + " doubles per vector";
  info.kokkos_version = std::to_string(KOKKOS_VERSION / 10000) + "." +
                        std::to_string(KOKKOS_VERSION / 100 % 100) + "." +
                        std::to_string(KOKKOS_VERSION % 100);
  info.is_gpu = on_gpu;
  info.host_threads = Kokkos::DefaultHostExecutionSpace().concurrency();
  info.capacity_bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
#ifdef KOKKOS_ENABLE_CUDA
  info.name = Exec().cuda_device_prop().name;
  info.capacity_bytes = Exec().cuda_device_prop().totalGlobalMem;
#endif
  return info;
}

std::size_t memory_in_use() {
#ifdef KOKKOS_ENABLE_CUDA
  return free_at_start - lesser(free_at_start, free_gpu_bytes());
#else
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<std::size_t>(usage.ru_maxrss) * 1024;
#endif
}

}  // namespace tessera
