#pragma once

#include <functional>
#include <limits>
#include <string>
#include <vector>

#include "core/text.hpp"
#include "core/types.hpp"

namespace tessera {

// The words of a command, taken one by one. `what` names the value in an error message.
class Args {
 public:
  explicit Args(std::vector<std::string> words) : words_(std::move(words)) {}

  bool empty() const { return next_ == words_.size(); }
  std::string_view peek() const { return empty() ? std::string_view() : words_[next_]; }
  // Takes the next word if it is `wanted`.
  bool accept(std::string_view wanted);

  std::string word(std::string_view what);
  std::vector<std::string> rest();
  // Letters, digits and underscores.
  std::string name(std::string_view what);
  double real(std::string_view what);
  double positive(std::string_view what);
  double non_negative(std::string_view what);
  Vec3 vector(std::string_view what);
  int integer(std::string_view what, int low, int high = std::numeric_limits<int>::max());
  Step steps(std::string_view what, Step low = 0);
  bool yes_no(std::string_view what);
  // The word's place among `names`.
  int choice(std::string_view what, const std::vector<std::string_view>& names);

  struct Keyword {
    std::string_view name;
    std::function<void()> read;
  };
  // Reads one keyword and its values.
  void dispatch(std::string_view what, const std::vector<Keyword>& table);
  // Reads keywords until the words run out.
  void keywords(const std::vector<Keyword>& table);
  // Fails if words are left over.
  void finish() const;

 private:
  std::vector<std::string> words_;
  std::size_t next_ = 0;
};

}  // namespace tessera
