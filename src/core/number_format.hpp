#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tessera {

// A printf format for one number, as decks give them. It is checked here, so that no text from a
// deck reaches printf as a format.
class NumberFormat {
 public:
  explicit NumberFormat(std::string_view format);
  // One format for each blank-separated word of `line`.
  static std::vector<NumberFormat> for_line(std::string_view line);

  void append(std::string& text, double value) const;
  std::string operator()(double value) const;

 private:
  std::string before_;
  std::string after_;
  std::string specification_;
  char conversion_ = 'g';
  int precision_ = 6;
  bool plain_ = true;  // no flags and no width
};

// A line with the shortest text that reads back as the same number, for each of `values`.
void append_exact_line(std::string& text, std::span<const double> values);

}  // namespace tessera
