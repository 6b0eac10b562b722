#include "core/number_format.hpp"

#include <fmt/compile.h>

#include <array>
#include <charconv>
#include <cstdio>

#include "core/text.hpp"
#include "core/types.hpp"

namespace tessera {
namespace {

constexpr std::array powers_of_ten = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8, 1e9,
                                      1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18};

// %g for numbers that need no exponent, by one multiplication. Returns null for the others, and
// where the product's rounding could change a digit.
char* write_short_general(char* out, double value, int precision) {
  if (precision < 1 || precision > 15) return nullptr;
  const double size = std::fabs(value);
  int decimals = 0;
  for (int k = 0; k < precision + 3; ++k)
    decimals += size * powers_of_ten[k] < powers_of_ten[precision - 1] ? 1 : 0;
  const double scaled = size * powers_of_ten[decimals];
  if (!(scaled >= powers_of_ten[precision - 1] && scaled < powers_of_ten[precision] - 1))
    return nullptr;
  auto digits = static_cast<std::int64_t>(scaled);
  const double excess = scaled - static_cast<double>(digits) - 0.5;
  if (std::fabs(excess) <= scaled * 0x1p-52) return nullptr;
  digits += excess > 0 ? 1 : 0;

  *out = '-';
  out += value < 0 ? 1 : 0;
  // The digits from the last, with a place left for the point.
  const int count = greater(precision, decimals + 1);
  for (int k = 0; k < count; ++k, digits /= 10)
    out[count - k - (k >= decimals ? 1 : 0)] = static_cast<char>('0' + digits % 10);
  out[count - decimals] = '.';
  char* last = out + count;
  while (*last == '0') --last;
  return *last == '.' ? last : last + 1;
}

}  // namespace

NumberFormat::NumberFormat(std::string_view format) {
  std::string_view rest = format;
  const auto take = [&](std::string_view allowed, std::size_t most) {
    const std::string_view taken = rest.substr(0, lesser(rest.find_first_not_of(allowed), most));
    rest.remove_prefix(taken.size());
    return taken;
  };
  before_ = rest.substr(0, rest.find('%'));
  rest.remove_prefix(before_.size());
  const bool has_percent = !take("%", 1).empty();
  std::string layout(take("-+ #0", 5));
  layout += take("0123456789", 2);
  plain_ = layout.empty();
  std::string precision(take(".", 1));
  precision += take("0123456789", 2);
  take("l", 2);
  const std::string_view conversion = take("dieEfFgGs", 1);
  if (!has_percent || conversion.empty() || rest.find('%') != std::string_view::npos) {
    fail("'{}' is not a format for one number; use one such as %d, %12.6f or %.15g", format);
  }
  after_ = rest;
  conversion_ =
      std::string_view("dis").find(conversion) != std::string_view::npos ? 'd' : conversion[0];
  if (!precision.empty())
    precision_ = static_cast<int>(parse_integer(precision.substr(1)).value_or(0));
  specification_ =
      "%" + layout + precision + (conversion_ == 'd' ? "lld" : std::string(conversion));
}

std::vector<NumberFormat> NumberFormat::for_line(std::string_view line) {
  std::vector<std::string_view> words;
  split_words(line, words);
  return {words.begin(), words.end()};
}

void NumberFormat::append(std::string& text, double value) const {
  std::array<char, 512> digits;  // 1e308 with 99 decimals fits
  char* const first = digits.data();
  char* end = first + digits.size();
  const auto whole = [&] { return static_cast<long long>(std::fabs(value) < 9e18 ? value : 0); };
  // to_chars gives printf's digits several times faster.
  if (plain_ && conversion_ == 'd') {
    end = std::to_chars(first, end, whole()).ptr;
  } else if (plain_ && conversion_ == 'g') {
    char* const quick = write_short_general(first, value, precision_);
    end = quick != nullptr
              ? quick
              : std::to_chars(first, end, value, std::chars_format::general, precision_).ptr;
  } else if (conversion_ == 'd') {
    end = first + std::snprintf(first, digits.size(), specification_.c_str(), whole());
  } else {
    end = first + std::snprintf(first, digits.size(), specification_.c_str(), value);
  }
  if (!before_.empty()) text += before_;
  text.append(first, end - first);
  if (!after_.empty()) text += after_;
}

std::string NumberFormat::operator()(double value) const {
  std::string text;
  append(text, value);
  return text;
}

void append_exact_line(std::string& text, std::span<const double> values) {
  constexpr std::size_t longest_number = 25;
  const std::size_t start = text.size();
  text.resize(start + values.size() * (longest_number + 1));
  char* out = text.data() + start;
  for (const double value : values) {
    const auto whole = static_cast<std::int64_t>(std::fabs(value) < 1e16 ? value : 0);
    out = static_cast<double>(whole) == value ? std::to_chars(out, out + longest_number, whole).ptr
                                              : fmt::format_to(out, FMT_COMPILE("{}"), value);
    *out++ = ' ';
  }
  text.resize(out - text.data());
  text.back() = '\n';
}

}  // namespace tessera
