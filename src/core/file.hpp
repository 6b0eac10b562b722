// Files, gzipped or plain. Every failure throws Error, on the calling rank only.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct gzFile_s;

namespace tessera {

struct CloseFile {
  void operator()(gzFile_s* file) const;
};

class InputFile {
 public:
  explicit InputFile(const std::string& path);
  static InputFile standard_input();

  // Fewer bytes than asked for means the end of the file.
  std::string read(std::size_t bytes);
  // Without its ending (LF, CRLF or CR) or a byte-order mark. Valid until the next call.
  std::optional<std::string_view> next_line();
  std::int64_t line_number() const { return line_; }
  const std::string& path() const { return path_; }

 private:
  InputFile(std::string path, gzFile_s* file);

  std::string path_;
  std::unique_ptr<gzFile_s, CloseFile> file_;
  std::string buffer_;
  std::size_t next_ = 0;
  bool exhausted_ = false;
  std::int64_t line_ = 0;
};

// Compresses if the name ends in .gz.
class OutputFile {
 public:
  enum class Mode {
    truncate,
    append,
    replace,  // written beside the target and renamed by close(), so the old file is never damaged
  };
  OutputFile(std::string path, Mode mode);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  void flush();
  void close();

 private:
  [[noreturn]] void fail_to_write() const;

  std::string path_;
  std::string temporary_;
  int descriptor_ = -1;
  std::unique_ptr<gzFile_s, CloseFile> file_;
};

// Fails as opening it would, but touches nothing.
void require_writable(const std::string& path);

std::string make_temporary_folder();

// Puts the step in place of the first *, with zeros up to `digits`.
std::string name_with_step(std::string pattern, std::int64_t step, int digits = 0);
// The file that matches the pattern with the highest step; if none does, the pattern.
std::string latest_with_step(const std::string& pattern);

}  // namespace tessera
