// The Kokkos runtime, for files that do not include Kokkos.
#pragma once

#include <cstddef>
#include <string>

namespace tessera {

// Removes Kokkos's own flags from the command line. `default_threads` applies on a CPU unless a
// flag or OMP_NUM_THREADS says otherwise.
void start_device(int& argc, char** argv, int default_threads);
void stop_device();
void wait_for_device();

struct DeviceInfo {
  std::string backend;
  std::string name;
  std::string kokkos_version;
  bool is_gpu;
  int host_threads;
  std::size_t capacity_bytes;
};
DeviceInfo device_info();

// On a GPU, what has been allocated on it since start_device; on a CPU, the peak resident size.
std::size_t memory_in_use();

}  // namespace tessera
