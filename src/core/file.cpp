#include "core/file.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <utility>

#include "core/limits.hpp"
#include "core/text.hpp"

namespace tessera {
namespace {

constexpr std::size_t chunk_bytes = 1 << 18;

}  // namespace

void CloseFile::operator()(gzFile_s* file) const { gzclose(file); }

InputFile::InputFile(std::string path, gzFile_s* file) : path_(std::move(path)), file_(file) {
  if (!file_) fail("cannot read '{}': {}", path_, std::strerror(errno));
}

InputFile::InputFile(const std::string& path) : InputFile(path, gzopen(path.c_str(), "rb")) {}

InputFile InputFile::standard_input() { return {"stdin", gzdopen(dup(STDIN_FILENO), "rb")}; }

// Grows as data arrives, so that a false size in a damaged file allocates nothing.
std::string InputFile::read(std::size_t bytes) {
  std::string data;
  while (data.size() < bytes) {
    const std::size_t had = data.size();
    const std::size_t wanted = std::min(bytes - had, chunk_bytes);
    data.resize(had + wanted);
    const int got = gzread(file_.get(), data.data() + had, wanted);
    int status = Z_OK;
    const char* reason = gzerror(file_.get(), &status);
    if (status != Z_OK) fail("cannot read {}", reason);
    data.resize(had + got);
    if (got == 0) break;
  }
  return data;
}

std::optional<std::string_view> InputFile::next_line() {
  while (true) {
    std::string_view rest = std::string_view(buffer_).substr(next_);
    const auto length = static_cast<std::size_t>(
        std::find_if(rest.begin(), rest.end(),
                     [](char c) { return c <= '\r' && (c == '\n' || c == '\r' || c == 0); }) -
        rest.begin());
    if (length > limits::line_length)
      fail("{}:{}: the line is longer than the limit of {} characters", path_, line_ + 1,
           limits::line_length);
    if (length + 1 >= rest.size() && !exhausted_) {
      const std::string more = read(chunk_bytes);
      exhausted_ = more.empty();
      buffer_.erase(0, std::exchange(next_, 0));
      buffer_ += more;
      continue;
    }
    if (rest.empty()) return std::nullopt;
    ++line_;
    if (rest.substr(length).starts_with('\0'))
      fail("{}:{}: this is not plain text; save the file as ASCII or UTF-8", path_, line_);
    next_ += std::min(rest.size(), length + (rest.substr(length).starts_with("\r\n") ? 2 : 1));
    rest = rest.substr(0, length);
    if (rest.starts_with("\xef\xbb\xbf")) rest.remove_prefix(3);
    return rest;
  }
}

OutputFile::OutputFile(std::string path, Mode mode) : path_(std::move(path)) {
  const char* how = path_.ends_with(".gz") ? "wb1" : "wbT";
  // A device or a pipe cannot be renamed over, and a link should stay a link.
  std::error_code unknown;
  if (mode == Mode::replace && !std::filesystem::is_other(path_, unknown)) {
    if (std::filesystem::is_symlink(path_, unknown))
      path_ = std::filesystem::weakly_canonical(path_, unknown);
    temporary_ = path_ + ".partial";
  }
  const int flags = O_WRONLY | O_CREAT | O_CLOEXEC | (mode == Mode::append ? O_APPEND : O_TRUNC);
  descriptor_ = open((temporary_.empty() ? path_ : temporary_).c_str(), flags, 0666);
  if (descriptor_ < 0) fail_to_write();
  file_.reset(gzdopen(descriptor_, how));
  if (!file_) fail_to_write();
  gzbuffer(file_.get(), chunk_bytes);
}

OutputFile::~OutputFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  if (gzfwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) fail_to_write();
}

void OutputFile::flush() {
  if (gzflush(file_.get(), Z_SYNC_FLUSH) != Z_OK) fail_to_write();
}

void OutputFile::close() {
  if (!temporary_.empty() && (gzflush(file_.get(), Z_FINISH) != Z_OK || fsync(descriptor_) != 0))
    fail_to_write();
  if (gzclose(file_.release()) != Z_OK) fail_to_write();
  if (!temporary_.empty() && std::rename(temporary_.c_str(), path_.c_str()) != 0) fail_to_write();
  temporary_.clear();
}

void OutputFile::fail_to_write() const {
  fail("cannot write '{}': {}", path_, std::strerror(errno));
}

void require_writable(const std::string& path) {
  const std::filesystem::path folder = std::filesystem::path(path).parent_path() / ".";
  const bool exists = access(path.c_str(), F_OK) == 0;
  if (access(exists ? path.c_str() : folder.c_str(), W_OK) != 0)
    fail("cannot write '{}': {}", path, std::strerror(errno));
}

std::string make_temporary_folder() {
  std::string path = std::filesystem::temp_directory_path() / "tessera-XXXXXX";
  if (mkdtemp(path.data()) == nullptr) fail("cannot make '{}': {}", path, std::strerror(errno));
  return path;
}

std::string name_with_step(std::string pattern, std::int64_t step, int digits) {
  const std::size_t star = pattern.find('*');
  return star == std::string::npos
             ? pattern
             : pattern.replace(star, 1, fmt::format("{:0{}}", step, std::max(digits, 1)));
}

std::string latest_with_step(const std::string& pattern) {
  const std::filesystem::path path(pattern);
  const std::string name = path.filename();
  const std::size_t star = name.find('*');
  if (star == std::string::npos) return pattern;
  std::int64_t latest = -1;
  std::error_code unreadable;
  for (const auto& entry :
       std::filesystem::directory_iterator(path.parent_path() / ".", unreadable)) {
    const std::string found = entry.path().filename();
    if (found.size() < name.size()) continue;
    const std::int64_t step =
        parse_integer(found.substr(star, found.size() - name.size() + 1)).value_or(-1);
    if (found == name_with_step(name, step)) latest = std::max(latest, step);
  }
  return latest < 0 ? pattern : name_with_step(pattern, latest);
}

}  // namespace tessera
