#include "comm/communicator.hpp"

#include <mpi.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#include <cstdlib>
#include <numeric>
#include <string_view>

#include "core/error.hpp"

namespace tessera {
namespace {

bool started_here = false;

template <class T>
void all_reduce(std::span<T> values, MPI_Datatype type, MPI_Op operation, MPI_Comm comm) {
  MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), type, operation,
                comm);
}

struct Shares {
  std::vector<int> counts;
  std::vector<int> offsets;
  std::size_t total() const { return static_cast<std::size_t>(offsets.back()) + counts.back(); }
};

Shares shares_of(std::size_t mine, int ranks, MPI_Comm comm) {
  Shares shares{std::vector<int>(ranks), std::vector<int>(ranks)};
  const int count = static_cast<int>(mine);
  MPI_Allgather(&count, 1, MPI_INT, shares.counts.data(), 1, MPI_INT, comm);
  std::exclusive_scan(shares.counts.begin(), shares.counts.end(), shares.offsets.begin(), 0);
  return shares;
}

}  // namespace

void start_mpi(int& argc, char**& argv) {
  int running = 0;
  MPI_Initialized(&running);
  if (running != 0) return;
  // Started without a launcher, Open MPI would launch a daemon, probe networks for 0.2 s, and use a
  // folder that other such runs delete as they end.
  if (std::getenv("PMIX_RANK") == nullptr && std::getenv("PMI_RANK") == nullptr) {
    setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
    setenv("OMPI_MCA_pml", "ob1", 0);
    setenv("OMPI_MCA_orte_create_session_dirs", "0", 0);
  }
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  started_here = true;
}

void stop_mpi() {
  if (started_here) MPI_Finalize();
}

void abort_all_ranks() {
  int ranks = 1;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (ranks > 1) MPI_Abort(MPI_COMM_WORLD, 1);
  std::_Exit(1);
}

int ranks_on_this_node() {
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  int ranks = 1;
  MPI_Comm_size(node, &ranks);
  MPI_Comm_free(&node);
  return ranks;
}

bool mpi_reads_gpu_memory() {
  if (const char* setting = std::getenv("TESSERA_GPU_AWARE_MPI"))
    return std::string_view(setting) == "1";
#ifdef MPIX_CUDA_AWARE_SUPPORT
  return MPIX_Query_cuda_support() != 0;
#else
  return false;
#endif
}

struct Communicator::Handles {
  MPI_Comm comm = MPI_COMM_NULL;
  std::vector<MPI_Request> requests;
};

Communicator::Communicator() : mpi_(std::make_unique<Handles>()) {
  MPI_Comm_dup(MPI_COMM_WORLD, &mpi_->comm);
  MPI_Comm_rank(mpi_->comm, &rank_);
  MPI_Comm_size(mpi_->comm, &size_);
}

Communicator::~Communicator() { MPI_Comm_free(&mpi_->comm); }

void Communicator::sum(std::span<double> values) const {
  all_reduce(values, MPI_DOUBLE, MPI_SUM, mpi_->comm);
}
void Communicator::max(std::span<double> values) const {
  all_reduce(values, MPI_DOUBLE, MPI_MAX, mpi_->comm);
}

double Communicator::sum(double value) const {
  sum({&value, 1});
  return value;
}

double Communicator::max(double value) const {
  max({&value, 1});
  return value;
}

std::int64_t Communicator::sum_integer(std::int64_t value) const {
  all_reduce(std::span(&value, 1), MPI_INT64_T, MPI_SUM, mpi_->comm);
  return value;
}

std::int64_t Communicator::max_integer(std::int64_t value) const {
  all_reduce(std::span(&value, 1), MPI_INT64_T, MPI_MAX, mpi_->comm);
  return value;
}

std::int64_t Communicator::sum_over_lower_ranks(std::int64_t value) const {
  std::int64_t inclusive = 0;
  MPI_Scan(&value, &inclusive, 1, MPI_INT64_T, MPI_SUM, mpi_->comm);
  return inclusive - value;
}

void Communicator::broadcast(std::string& text, int from) const {
  std::uint64_t size = text.size();
  MPI_Bcast(&size, 1, MPI_UINT64_T, from, mpi_->comm);
  text.resize(size);
  MPI_Bcast(text.data(), static_cast<int>(size), MPI_CHAR, from, mpi_->comm);
}

std::vector<double> Communicator::gather(std::vector<double> values) const {
  if (size_ == 1) return values;
  const Shares shares = shares_of(values.size(), size_, mpi_->comm);
  std::vector<double> all(is_root() ? shares.total() : 0);
  MPI_Gatherv(values.data(), shares.counts[rank_], MPI_DOUBLE, all.data(), shares.counts.data(),
              shares.offsets.data(), MPI_DOUBLE, 0, mpi_->comm);
  return all;
}

std::vector<std::int64_t> Communicator::gather_everywhere(
    const std::vector<std::int64_t>& values) const {
  const Shares shares = shares_of(values.size(), size_, mpi_->comm);
  std::vector<std::int64_t> all(shares.total());
  MPI_Allgatherv(values.data(), shares.counts[rank_], MPI_INT64_T, all.data(), shares.counts.data(),
                 shares.offsets.data(), MPI_INT64_T, mpi_->comm);
  return all;
}

void Communicator::funnel(const std::function<std::string()>& next_block,
                          const std::function<void(const std::string&)>& consume) const {
  constexpr int tag = 1;
  std::string block;
  if (!is_root()) {
    do {
      block = next_block();
      // Synchronous, so that waiting blocks do not pile up on the root.
      MPI_Ssend(block.data(), static_cast<int>(block.size()), MPI_CHAR, 0, tag, mpi_->comm);
    } while (!block.empty());
    return;
  }
  // After a failure the other ranks' blocks must still be taken, or they would wait for ever.
  std::exception_ptr failure;
  const auto try_to_consume = [&] {
    try {
      if (!failure) consume(block);
    } catch (const Error&) {
      failure = std::current_exception();
    }
  };
  while (!(block = next_block()).empty()) try_to_consume();
  for (int from = 1; from < size_;) {
    MPI_Status status;
    int size = 0;
    MPI_Probe(from, tag, mpi_->comm, &status);
    MPI_Get_count(&status, MPI_CHAR, &size);
    block.resize(size);
    MPI_Recv(block.data(), size, MPI_CHAR, from, tag, mpi_->comm, MPI_STATUS_IGNORE);
    if (block.empty()) {
      ++from;
    } else {
      try_to_consume();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

void Communicator::together(const std::function<void()>& work) const {
  std::string message;
  try {
    work();
  } catch (const Error& error) {
    message = error.what();
  }
  const auto first_failed = static_cast<int>(-max_integer(message.empty() ? -size_ : -rank_));
  if (first_failed == size_) return;
  broadcast(message, first_failed);
  throw Error(message);
}

void Communicator::on_root(const std::function<void()>& work) const {
  together([&] {
    if (is_root()) work();
  });
}

std::vector<int> Communicator::receive_counts(const std::vector<int>& send_counts) const {
  std::vector<int> by_rank(size_);
  for (int hop = 0; hop < size_; ++hop) by_rank[(rank_ + hop) % size_] = send_counts[hop];
  MPI_Alltoall(MPI_IN_PLACE, 1, MPI_INT, by_rank.data(), 1, MPI_INT, mpi_->comm);
  std::vector<int> by_hop(size_);
  for (int hop = 0; hop < size_; ++hop) by_hop[hop] = by_rank[(rank_ - hop + size_) % size_];
  return by_hop;
}

void Communicator::start_exchange(const std::uint64_t* outbox, const std::vector<int>& send_counts,
                                  std::uint64_t* inbox, const std::vector<int>& receive_counts,
                                  int words, bool backward) const {
  MPI_Datatype record = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(words, MPI_UINT64_T, &record);
  MPI_Type_commit(&record);
  for (int hop = 1; hop < size_; ++hop) {
    int to = (rank_ + hop) % size_;
    int from = (rank_ - hop + size_) % size_;
    if (backward) std::swap(to, from);
    if (receive_counts[hop] > 0)
      MPI_Irecv(inbox, receive_counts[hop], record, from, 0, mpi_->comm,
                &mpi_->requests.emplace_back());
    if (send_counts[hop] > 0)
      MPI_Isend(outbox, send_counts[hop], record, to, 0, mpi_->comm,
                &mpi_->requests.emplace_back());
    inbox += static_cast<std::size_t>(receive_counts[hop]) * words;
    outbox += static_cast<std::size_t>(send_counts[hop]) * words;
  }
  MPI_Type_free(&record);  // pending messages keep it alive
}

void Communicator::finish_exchange() const {
  MPI_Waitall(static_cast<int>(mpi_->requests.size()), mpi_->requests.data(), MPI_STATUSES_IGNORE);
  mpi_->requests.clear();
}

}  // namespace tessera
