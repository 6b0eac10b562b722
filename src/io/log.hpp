#pragma once

#include <memory>

#include "comm/communicator.hpp"
#include "core/file.hpp"

namespace tessera {

// A file that the root rank writes. All ranks make each call, so that all learn of a failure.
class SharedFile {
 public:
  SharedFile(const Communicator& comm, const std::string& path, OutputFile::Mode mode);
  // The text is with the system when this returns, so it survives a kill.
  void write(std::string_view text);

 private:
  const Communicator& comm_;
  std::unique_ptr<OutputFile> file_;
};

// The screen and the log file. All ranks make each call.
class Log {
 public:
  explicit Log(const Communicator& comm) : comm_(comm) {}

  // Either path may be "none".
  void open(const std::string& path, bool append);
  void redirect_screen(const std::string& path);

  void write(std::string_view text);
  void write_to_screen(std::string_view text);
  void write_to_file(std::string_view text);
  void warn(std::string_view message);
  // A last line on a terminal, which the next output replaces. Ranks need not call it together.
  void show_status(std::string_view text);

 private:
  const Communicator& comm_;
  std::unique_ptr<SharedFile> file_;
  std::unique_ptr<SharedFile> screen_file_;
  bool uses_standard_output_ = true;
  bool status_shown_ = false;
};

}  // namespace tessera
