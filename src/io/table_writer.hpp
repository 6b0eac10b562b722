// Writes tables whose rows are spread over the ranks, in order and while the simulation goes on.
#pragma once

#include <functional>
#include <future>
#include <memory>

#include "comm/communicator.hpp"
#include "core/file.hpp"

namespace tessera {

struct Table {
  std::vector<double> values;  // this rank's, row after row; the first column is an atom id
  int width = 1;
  int sort_column = 0;
  bool descending = false;
};

// The root rank formats and writes on threads of its own, a block of rows at a time. All ranks make
// each call, and a failure surfaces in a later one.
class TableWriter {
 public:
  // Appends one row's line. It runs on several threads at once, and may outlive the caller.
  using RowFormat = std::function<void(std::string& text, const double* row)>;

  TableWriter(const Communicator& comm, const std::string& path, OutputFile::Mode mode);

  void write(std::string_view text);
  void write(Table table, const RowFormat& format);
  // Waits until all so far is with the system.
  void flush();
  void close();

 private:
  void enqueue(std::function<void(OutputFile&)> job);

  const Communicator& comm_;
  std::unique_ptr<OutputFile> file_;
  std::future<void> pending_;  // last, so that it ends before the file does
};

}  // namespace tessera
