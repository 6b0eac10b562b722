#include "core/args.hpp"

#include <algorithm>

#include "core/limits.hpp"

namespace tessera {

bool Args::accept(std::string_view wanted) {
  if (empty() || peek() != wanted) return false;
  ++next_;
  return true;
}

std::string Args::word(std::string_view what) {
  if (empty()) fail("{} is missing", what);
  return words_[next_++];
}

std::vector<std::string> Args::rest() {
  return {words_.begin() + static_cast<std::ptrdiff_t>(std::exchange(next_, words_.size())),
          words_.end()};
}

std::string Args::name(std::string_view what) {
  std::string text = word(what);
  if (text.empty() || !std::all_of(text.begin(), text.end(), is_name_character)) {
    fail("{} may hold only letters, digits and underscores, unlike '{:.80}'", what, text);
  }
  return text;
}

double Args::real(std::string_view what) { return to_real(word(what), what); }

double Args::positive(std::string_view what) {
  const double value = real(what);
  if (value <= 0) fail("{} must be above zero, not {}", what, words_[next_ - 1]);
  return value;
}

double Args::non_negative(std::string_view what) {
  const double value = real(what);
  if (value < 0) fail("{} must not be negative, as {} is", what, words_[next_ - 1]);
  return value;
}

Vec3 Args::vector(std::string_view what) { return {real(what), real(what), real(what)}; }

int Args::integer(std::string_view what, int low, int high) {
  return static_cast<int>(to_integer(word(what), what, low, high));
}

Step Args::steps(std::string_view what, Step low) {
  return to_integer(word(what), what, low, limits::steps);
}

bool Args::yes_no(std::string_view what) {
  return choice(fmt::format("value of {}", what),
                {"no", "yes", "off", "on", "false", "true", "0", "1"}) %
             2 ==
         1;
}

int Args::choice(std::string_view what, const std::vector<std::string_view>& names) {
  if (empty()) fail("the {} is missing; give one of {}", what, join(names, ", "));
  const auto found = std::find(names.begin(), names.end(), peek());
  if (found == names.end()) fail_unknown(what, peek(), names);
  ++next_;
  return static_cast<int>(found - names.begin());
}

void Args::dispatch(std::string_view what, const std::vector<Keyword>& table) {
  std::vector<std::string_view> names(table.size());
  std::transform(table.begin(), table.end(), names.begin(),
                 [](const Keyword& keyword) { return keyword.name; });
  table[choice(what, names)].read();
}

void Args::keywords(const std::vector<Keyword>& table) {
  while (!empty()) dispatch("keyword", table);
}

void Args::finish() const {
  if (!empty()) fail("unexpected or unsupported word '{:.80}'; remove it", peek());
}

}  // namespace tessera
