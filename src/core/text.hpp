// Words and numbers as decks and data files spell them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"

namespace tessera {

constexpr bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_name_character(char c) {
  return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}
std::string_view trim(std::string_view text);
void split_words(std::string_view text, std::vector<std::string_view>& words);
std::string join(const std::vector<std::string_view>& words, std::string_view separator);

// Finite numbers only; Fortran's 1.2D+01 counts.
std::optional<double> parse_real(std::string_view word);
std::optional<std::int64_t> parse_integer(std::string_view word);

// As above, but failing with a message in which `what` names the value.
double to_real(std::string_view word, std::string_view what);
std::int64_t to_integer(std::string_view word, std::string_view what, std::int64_t low,
                        std::int64_t high);

// "; did you mean 'x'?" if a known word is close, else nothing.
std::string suggestion(std::string_view word, const std::vector<std::string_view>& known);
[[noreturn]] void fail_unknown(std::string_view what, std::string_view word,
                               const std::vector<std::string_view>& known);
// For things that a deck names itself, with the command `kind`.
[[noreturn]] void fail_undefined(std::string_view kind, std::string_view name,
                                 const std::vector<std::string_view>& known);

template <class Map>
std::vector<std::string_view> names_of(const Map& map) {
  std::vector<std::string_view> names;
  names.reserve(map.size());
  for (const auto& entry : map) names.emplace_back(entry.first);
  return names;
}

// The entry of a table whose `name` is `word`.
template <class Table>
const auto& find_named(const Table& table, std::string_view word, std::string_view what) {
  std::vector<std::string_view> known;
  for (const auto& entry : table) {
    if (entry.name == word) return entry;
    known.push_back(entry.name);
  }
  fail_unknown(what, word, known);
}

}  // namespace tessera
