// Everything tessera asks of MPI.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace tessera {

// MPI is left alone if the calling program has started it already.
void start_mpi(int& argc, char**& argv);
void stop_mpi();
[[noreturn]] void abort_all_ranks();
int ranks_on_this_node();
bool mpi_reads_gpu_memory();

// All ranks must make each call together.
class Communicator {
 public:
  Communicator();  // all ranks
  ~Communicator();

  int rank() const { return rank_; }
  int size() const { return size_; }
  bool is_root() const { return rank_ == 0; }

  void sum(std::span<double> values) const;
  void max(std::span<double> values) const;
  double sum(double value) const;
  double max(double value) const;
  std::int64_t sum_integer(std::int64_t value) const;
  std::int64_t max_integer(std::int64_t value) const;
  bool any(bool value) const { return max_integer(value ? 1 : 0) != 0; }
  std::int64_t sum_over_lower_ranks(std::int64_t value) const;

  void broadcast(std::string& text, int from = 0) const;
  // Every rank's values, in rank order, on the root or on all ranks.
  std::vector<double> gather(std::vector<double> values) const;
  std::vector<std::int64_t> gather_everywhere(const std::vector<std::int64_t>& values) const;
  // The root calls consume() with each block of each rank in turn; an empty block is a rank's last.
  void funnel(const std::function<std::string()>& next_block,
              const std::function<void(const std::string&)>& consume) const;

  // Runs work that may throw Error on some ranks only, and then throws it on all.
  void together(const std::function<void()>& work) const;
  void on_root(const std::function<void()>& work) const;

  // Exchanges are indexed by hop: hop h sends to rank + h and receives from rank - h, modulo size.
  std::vector<int> receive_counts(const std::vector<int>& send_counts) const;
  // Counts are in records of `words` words. Hop 0 is left out of both buffers. `backward` swaps the
  // two directions.
  void start_exchange(const std::uint64_t* outbox, const std::vector<int>& send_counts,
                      std::uint64_t* inbox, const std::vector<int>& receive_counts, int words,
                      bool backward) const;
  void finish_exchange() const;

 private:
  struct Handles;
  std::unique_ptr<Handles> mpi_;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace tessera
