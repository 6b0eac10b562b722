#pragma once

#include <map>
#include <string>
#include <vector>

namespace tessera {

struct Variable {
  enum class Style { index, loop, string, equal, atom, format };
  Style style = Style::index;
  std::vector<std::string> values;  // or one text or formula, or a name and its format
  std::int64_t at = 0;              // the place among the values, or a loop's counter
  std::int64_t last = 0;
  int digits = 1;  // to which a loop's counter is padded

  bool is_formula() const { return style == Style::equal || style == Style::atom; }
  bool is_sequence() const { return style == Style::index || style == Style::loop; }
  std::string text() const;
};

class Variables {
 public:
  // An index or loop variable that exists is left as it is, so that -var wins over the deck.
  void define(const std::string& name, Variable variable);
  void define_index(const std::string& name, std::vector<std::string> values);
  void remove(const std::string& name) { variables_.erase(name); }
  bool has(std::string_view name) const { return variables_.contains(name); }
  const Variable& at(std::string_view name) const;
  // Returns false, and removes the variable, if it has no next value.
  bool advance(const std::string& name);

 private:
  std::map<std::string, Variable, std::less<>> variables_;
};

}  // namespace tessera
