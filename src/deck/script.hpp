// The place in the deck: a stack of included files, and jumps within them.
#pragma once

#include <optional>

#include "comm/communicator.hpp"
#include "deck/syntax.hpp"

namespace tessera {

class Script {
 public:
  explicit Script(const Communicator& comm) : comm_(comm) {}

  // The root rank reads a file for all. An empty path stands for standard input.
  void include(const std::string& path);
  void include_text(const std::string& name, std::string_view text);
  // Leaves the present file for `path`, which may be SELF. An empty label is the file's start.
  void jump(const std::string& path, const std::string& label);

  // Nothing once the files deeper than `depth` have ended.
  std::optional<std::string> next_line(int depth);
  // "file:line" of the line last returned.
  const std::string& place() const { return place_; }
  int depth() const { return static_cast<int>(files_.size()); }

 private:
  struct File {
    std::string path;
    std::vector<DeckLine> lines;
    std::size_t next = 0;
  };
  const Communicator& comm_;
  std::vector<File> files_;
  std::string place_;
};

}  // namespace tessera
