#include "io/log.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstring>

#include "core/error.hpp"

namespace tessera {
namespace {

std::unique_ptr<SharedFile> open_unless_none(const Communicator& comm, const std::string& path,
                                             bool append) {
  if (path == "none") return nullptr;
  return std::make_unique<SharedFile>(
      comm, path, append ? OutputFile::Mode::append : OutputFile::Mode::truncate);
}

}  // namespace

SharedFile::SharedFile(const Communicator& comm, const std::string& path, OutputFile::Mode mode)
    : comm_(comm) {
  comm.on_root([&] { file_ = std::make_unique<OutputFile>(path, mode); });
}

void SharedFile::write(std::string_view text) {
  comm_.on_root([&] {
    file_->write(text);
    file_->flush();
  });
}

void Log::open(const std::string& path, bool append) {
  file_ = open_unless_none(comm_, path, append);
}

void Log::redirect_screen(const std::string& path) {
  screen_file_ = open_unless_none(comm_, path, false);
  uses_standard_output_ = false;
}

void Log::write(std::string_view text) {
  write_to_screen(text);
  write_to_file(text);
}

void Log::write_to_screen(std::string_view text) {
  if (screen_file_) screen_file_->write(text);
  if (!uses_standard_output_) return;
  show_status("");
  comm_.on_root([&] {
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() ||
        std::fflush(stdout) != 0) {
      fail("cannot write to standard output: {}", std::strerror(errno));
    }
  });
}

void Log::write_to_file(std::string_view text) {
  if (file_) file_->write(text);
}

void Log::warn(std::string_view message) { write(fmt::format("WARNING: {}\n", message)); }

void Log::show_status(std::string_view text) {
  if (text.empty() && !status_shown_) return;
  if (!comm_.is_root() || !uses_standard_output_ || isatty(STDERR_FILENO) == 0) return;
  fmt::print(stderr, "\r\033[K{}", text);
  status_shown_ = !text.empty();
}

}  // namespace tessera
