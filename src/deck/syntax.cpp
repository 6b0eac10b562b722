#include "deck/syntax.hpp"

#include "core/limits.hpp"
#include "core/text.hpp"
#include "core/types.hpp"

namespace tessera {
namespace {

constexpr std::string_view triple_quote = R"(""")";
constexpr std::size_t none = std::string_view::npos;

// The quote that `text` starts with, if any.
std::string_view opening_quote(std::string_view text) {
  return text.substr(0, text.starts_with(triple_quote)                    ? 3
                        : text.starts_with('"') || text.starts_with('\'') ? 1
                                                                          : 0);
}

// The length of the quoted passage that `text` starts with, or else of one character.
std::size_t unit_length(std::string_view text) {
  const std::string_view quote = opening_quote(text);
  const std::size_t close = quote.empty() ? none : text.find(quote, quote.size());
  return close == none ? 1 : close + quote.size();
}

std::size_t closing_bracket(std::string_view text) {
  if (text[0] == '{') return text.find('}');
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    depth += text[at] == '(' ? 1 : text[at] == ')' ? -1 : 0;
    if (depth == 0) return at;
  }
  return none;
}

}  // namespace

std::vector<DeckLine> logical_lines(std::string_view text, const std::string& path) {
  std::vector<DeckLine> lines;
  bool continued = false;
  bool quoted = false;
  for (int number = 1; !text.empty(); ++number) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(lesser(line.size() + 1, text.size()));
    if (!continued && !quoted) lines.push_back({"", number});
    for (std::size_t at = line.find(triple_quote); at != none; at = line.find(triple_quote, at + 3))
      quoted = !quoted;
    continued = trim(line).ends_with('&');
    if (continued) line = line.substr(0, line.rfind('&'));
    std::string& joined = lines.back().text.append(line);
    if (quoted && !continued) joined += '\n';
    if (joined.size() > limits::line_length)
      fail("{}:{}: the command is longer than the limit of {} characters", path,
           lines.back().number, limits::line_length);
  }
  if (quoted) fail("{}:{}: the triple quote is never closed", path, lines.back().number);
  return lines;
}

std::string_view without_comment(std::string_view line) {
  std::size_t at = 0;
  while (at < line.size() && line[at] != '#') at += unit_length(line.substr(at));
  return line.substr(0, at);
}

std::vector<std::string> deck_words(std::string_view line) {
  std::vector<std::string> words;
  while (!(line = trim(line)).empty()) {
    const std::size_t quote = opening_quote(line).size();
    std::size_t length = unit_length(line);
    if (quote > 0 && length == 1) fail("the quote that starts {:.40} is never closed", line);
    if (quote > 0 && length < line.size() && !is_blank(line[length]))
      fail("a blank must follow the quoted word {:.40}", line.substr(0, length));
    while (length < line.size() && !is_blank(line[length])) ++length;
    const std::string_view word = line.substr(0, length);
    if (quote == 0 && word.find("\xc2\xa0") != none)
      fail("'{:.40}' holds a no-break space; type a plain one", word);
    if (word.starts_with("\xe2\x80\x9c") || word.starts_with("\xe2\x80\x98"))
      fail("{:.40} starts with a typographic quote; type a plain one", word);
    words.emplace_back(word.substr(quote, length - 2 * quote));
    line.remove_prefix(length);
  }
  return words;
}

std::string substitute(std::string_view text, const Expansion& variable,
                       const Expansion& immediate) {
  std::string result;
  while (!text.empty()) {
    std::size_t length = unit_length(text);
    if (text[0] != '$') {
      result += text.substr(0, length);
    } else if (text.starts_with("${") || text.starts_with("$(")) {
      const std::size_t close = closing_bracket(text.substr(1));
      if (close == none) fail("the bracket in '{:.40}' is never closed", text);
      result += (text[1] == '{' ? variable : immediate)(text.substr(2, close - 1));
      length = close + 2;
    } else {
      if (text.size() == 1) fail("a variable's name must follow the $");
      result += variable(text.substr(1, 1));
      length = 2;
    }
    if (result.size() > limits::line_length)
      fail("substitution makes the command longer than the limit of {} characters",
           limits::line_length);
    text.remove_prefix(length);
  }
  return result;
}

}  // namespace tessera
