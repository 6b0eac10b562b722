// The lexical rules of a deck: continuation, quotes, comments, words and $.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace tessera {

struct DeckLine {
  std::string text;
  int number;  // of its first line in the file
};

// Joins lines that end in & or lie within triple quotes.
std::vector<DeckLine> logical_lines(std::string_view text, const std::string& path);
std::string_view without_comment(std::string_view line);
// Removes the quotes that hold a word together.
std::vector<std::string> deck_words(std::string_view line);

// Replaces $x and ${name} by variable(name), and $(...) by immediate(...), except within quotes.
using Expansion = std::function<std::string(std::string_view)>;
std::string substitute(std::string_view text, const Expansion& variable,
                       const Expansion& immediate);

}  // namespace tessera
