#include "deck/script.hpp"

#include <algorithm>

#include "core/file.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"

namespace tessera {

void Script::include(const std::string& path) {
  std::string text;
  comm_.on_root([&] {
    InputFile file = path.empty() ? InputFile::standard_input() : InputFile(path);
    while (const auto line = file.next_line()) {
      text.append(*line) += '\n';
      if (text.size() > limits::deck_bytes)
        fail("'{}' is larger than the limit of {} MiB for a deck", file.path(),
             limits::deck_bytes >> 20);
    }
  });
  comm_.broadcast(text);
  include_text(path.empty() ? "stdin" : path, text);
}

void Script::include_text(const std::string& name, std::string_view text) {
  if (depth() == limits::include_depth)
    fail("files are nested deeper than the limit of {}; does '{}' include itself?",
         limits::include_depth, name);
  files_.push_back({name, logical_lines(text, name)});
}

void Script::jump(const std::string& path, const std::string& label) {
  if (path != "SELF") {
    files_.pop_back();
    include(path);
  }
  File& file = files_.back();
  const auto is_target = [&](const DeckLine& line) {
    std::vector<std::string_view> words;
    split_words(without_comment(line.text), words);
    return label.empty() || (words.size() == 2 && words[0] == "label" && words[1] == label);
  };
  file.next = std::find_if(file.lines.begin(), file.lines.end(), is_target) - file.lines.begin();
  if (!label.empty() && file.next == file.lines.size())
    fail("{} has no 'label {}'", file.path, label);
}

std::optional<std::string> Script::next_line(int depth) {
  while (this->depth() > depth && files_.back().next == files_.back().lines.size())
    files_.pop_back();
  if (this->depth() <= depth) return std::nullopt;
  File& file = files_.back();
  const DeckLine& line = file.lines[file.next++];
  place_ = fmt::format("{}:{}", file.path, line.number);
  return line.text;
}

}  // namespace tessera
