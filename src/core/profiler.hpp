// What the kernels cost, and what the hardware could do.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

namespace tessera {

struct KernelTime {
  std::int64_t launches = 0;
  double seconds = 0;
};

// Times each kernel of `work` by its label, through the Kokkos Tools callbacks. Waiting for every
// kernel slows the whole.
std::map<std::string, KernelTime> time_kernels(const std::function<void()>& work);

// Measured by a triad over arrays larger than any cache, and by chains of multiply-adds in double.
double peak_bytes_per_second();
double peak_flops_per_second();

}  // namespace tessera
