#pragma once

#include <string>
#include <vector>

#include "core/profiler.hpp"
#include "force/engine.hpp"

namespace tessera {

struct BenchResult {
  std::string workload;
  Method method;
  std::int64_t atoms = 0;
  std::vector<double> rates;  // million atom-steps a second, for each repeat
  std::vector<double> peer_rates;
  // Of one more run, on the root rank.
  RunStatistics statistics;
  std::int64_t local_atoms = 0;
  Step steps = 0;
  std::map<std::string, KernelTime> kernels;
};

// Peaks are those of one rank.
struct Machine {
  int ranks = 1;
  double bytes_per_second = 0;
  double flops_per_second = 0;
};

std::string table_heading(const Machine& machine);
std::string table_row(const BenchResult& result, const Machine& machine);
std::string as_json(const std::vector<BenchResult>& results, const Machine& machine,
                    const std::string& peer);
// With the columns that the P3 analysis library reads.
std::string as_csv(const std::vector<BenchResult>& results);

}  // namespace tessera
