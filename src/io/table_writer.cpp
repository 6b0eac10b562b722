#include "io/table_writer.hpp"

#include <algorithm>
#include <deque>
#include <thread>

#include "setup/id_index.hpp"

namespace tessera {
namespace {

double key_of(const Table& table, std::size_t row) {
  const double value = table.values[row * table.width + table.sort_column];
  return std::isnan(value) ? HUGE_VAL : table.descending ? -value : value;
}

std::vector<int> sorted_rows(const Table& table) {
  std::vector<Id> ids(table.values.size() / table.width);
  for (std::size_t row = 0; row < ids.size(); ++row)
    ids[row] = static_cast<Id>(table.values[row * table.width]);
  std::vector<int> order = order_by_id(ids);
  if (table.sort_column != 0 || table.descending) {
    std::stable_sort(order.begin(), order.end(),
                     [&](int a, int b) { return key_of(table, a) < key_of(table, b); });
  }
  return order;
}

void write_rows(OutputFile& file, const Table& table, const TableWriter::RowFormat& format) {
  constexpr std::size_t rows_per_job = 1 << 14;
  const std::size_t most_jobs = std::clamp(std::thread::hardware_concurrency(), 1U, 16U);
  const std::vector<int> order = sorted_rows(table);
  const auto row = [&](std::size_t k) {
    return &table.values[static_cast<std::size_t>(order[k]) * table.width];
  };
  std::deque<std::future<std::string>> jobs;
  for (std::size_t first = 0; first < order.size() || !jobs.empty();) {
    for (; first < order.size() && jobs.size() < most_jobs; first += rows_per_job) {
      jobs.push_back(std::async(
          order.size() > rows_per_job ? std::launch::async : std::launch::deferred, [&, first] {
            std::string text;
            const std::size_t end = std::min(first + rows_per_job, order.size());
            text.reserve((end - first) * table.width * 20);
            for (std::size_t k = first; k < end; ++k) {
              __builtin_prefetch(row(std::min(k + 4, end - 1)));  // rows lie in no order of id
              format(text, row(k));
            }
            return text;
          }));
    }
    file.write(jobs.front().get());
    jobs.pop_front();
  }
  file.flush();
}

}  // namespace

TableWriter::TableWriter(const Communicator& comm, const std::string& path, OutputFile::Mode mode)
    : comm_(comm) {
  comm.on_root([&] { file_ = std::make_unique<OutputFile>(path, mode); });
}

void TableWriter::enqueue(std::function<void(OutputFile&)> job) {
  comm_.on_root([&] {
    if (pending_.valid()) pending_.get();
    if (job) pending_ = std::async(std::launch::async, std::move(job), std::ref(*file_));
  });
}

void TableWriter::write(std::string_view text) {
  enqueue(nullptr);
  comm_.on_root([&] { file_->write(text); });
}

void TableWriter::write(Table table, const RowFormat& format) {
  const auto hand_over = [&](std::vector<double> values) {
    enqueue([format,
             block = Table{std::move(values), table.width, table.sort_column, table.descending}](
                OutputFile& file) { write_rows(file, block, format); });
  };
  if (comm_.size() == 1) return hand_over(std::move(table.values));

  // Each round takes all rows up to a key that no rank needs more than its share to reach.
  const std::size_t share = std::max((1 << 20) / comm_.size(), 256);
  const std::vector<int> order = sorted_rows(table);
  double last_key = 0;
  for (std::size_t next = 0; last_key != HUGE_VAL;) {
    last_key =
        -comm_.max(next + share < order.size() ? -key_of(table, order[next + share]) : -HUGE_VAL);
    std::vector<double> mine;
    for (; next < order.size() && key_of(table, order[next]) <= last_key; ++next) {
      const double* row = &table.values[static_cast<std::size_t>(order[next]) * table.width];
      mine.insert(mine.end(), row, row + table.width);
    }
    hand_over(comm_.gather(std::move(mine)));
  }
}

void TableWriter::flush() {
  enqueue(nullptr);
  comm_.on_root([&] { file_->flush(); });
}

void TableWriter::close() {
  enqueue(nullptr);
  comm_.on_root([&] { file_->close(); });
}

}  // namespace tessera
