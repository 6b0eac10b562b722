#include "core/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <numeric>

namespace tessera {
namespace {

template <class T>
std::optional<T> parse_whole(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  T value{};
  const auto [end, problem] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (problem != std::errc{} || end != word.data() + word.size()) return std::nullopt;
  return value;
}

std::string_view likely_cause(std::string_view word) {
  if (word.find(',') != std::string_view::npos) {
    return "; write a decimal point, not a comma, and separate values by blanks";
  }
  if (std::any_of(word.begin(), word.end(), [](char c) { return (c & 0x80) != 0; })) {
    return "; it holds a non-ASCII character, such as a typographic minus or a no-break space";
  }
  if (word.starts_with("v_")) return "; no variable is supported here, but ${name} gives its value";
  return "";
}

// Insertions, deletions, changes and swaps of neighbours, ignoring case.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  const auto same = [&](std::size_t i, std::size_t j) {
    return std::tolower(static_cast<unsigned char>(a[i - 1])) ==
           std::tolower(static_cast<unsigned char>(b[j - 1]));
  };
  std::vector<std::vector<std::size_t>> cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  std::iota(cost[0].begin(), cost[0].end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    cost[i][0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      cost[i][j] = std::min(
          {cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j))
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
    }
  }
  return cost[a.size()][b.size()];
}

}  // namespace

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

void split_words(std::string_view text, std::vector<std::string_view>& words) {
  words.clear();
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::size_t begin = at;
    while (at < text.size() && !is_blank(text[at])) ++at;
    if (at > begin) words.emplace_back(text.data() + begin, at - begin);
  }
}

std::string join(const std::vector<std::string_view>& words, std::string_view separator) {
  return fmt::format("{}", fmt::join(words, separator));
}

std::optional<double> parse_real(std::string_view word) {
  std::optional<double> value = parse_whole<double>(word);
  if (!value && word.find_first_of("dD") != std::string_view::npos) {
    std::string plain(word);
    plain[word.find_first_of("dD")] = 'e';
    value = parse_whole<double>(plain);
  }
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<std::int64_t> parse_integer(std::string_view word) {
  return parse_whole<std::int64_t>(word);
}

double to_real(std::string_view word, std::string_view what) {
  if (const auto value = parse_real(word)) return *value;
  fail("{} must be a finite number, not '{:.80}'{}", what, word, likely_cause(word));
}

std::int64_t to_integer(std::string_view word, std::string_view what, std::int64_t low,
                        std::int64_t high) {
  const auto value = parse_integer(word);
  if (!value) fail("{} must be a whole number, not '{:.80}'{}", what, word, likely_cause(word));
  if (*value < low || *value > high)
    fail("{} must be between {} and {}, not {}", what, low, high, word);
  return *value;
}

std::string suggestion(std::string_view word, const std::vector<std::string_view>& known) {
  std::string_view best;
  std::size_t least = word.size() < 5 ? 2 : 3;
  for (const std::string_view candidate : known) {
    if (word.size() > candidate.size() + 2 || candidate.size() > 80) continue;
    if (const std::size_t distance = edit_distance(word, candidate);
        distance < std::min(least, word.size())) {
      least = distance;
      best = candidate;
    }
  }
  return best.empty() ? "" : fmt::format("; did you mean '{}'?", best);
}

void fail_undefined(std::string_view kind, std::string_view name,
                    const std::vector<std::string_view>& known) {
  fail("there is no {0} '{1:.80}': define it with the {0} command first{2}", kind, name,
       suggestion(name, known));
}

void fail_unknown(std::string_view what, std::string_view word,
                  const std::vector<std::string_view>& known) {
  fail("unknown or unsupported {} '{:.80}' (supported: {}){}", what, word, join(known, ", "),
       suggestion(word, known));
}

}  // namespace tessera
