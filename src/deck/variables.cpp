#include "deck/variables.hpp"

#include "core/text.hpp"

namespace tessera {

std::string Variable::text() const {
  return style == Style::loop ? fmt::format("{:0{}}", at, digits) : values[at];
}

void Variables::define(const std::string& name, Variable variable) {
  if (has(name)) {
    if (variable.is_sequence()) return;
    if (at(name).style != variable.style)
      fail(
          "variable {0} already has another style; use 'variable {0} delete' first, or style index "
          "if -var sets it",
          name);
  }
  variables_[name] = std::move(variable);
}

void Variables::define_index(const std::string& name, std::vector<std::string> values) {
  if (values.empty()) fail("variable {} needs a value", name);
  const std::int64_t last = std::ssize(values) - 1;
  define(name, {Variable::Style::index, std::move(values), 0, last});
}

const Variable& Variables::at(std::string_view name) const {
  if (const auto found = variables_.find(name); found != variables_.end()) return found->second;
  fail_undefined("variable", name, names_of(variables_));
}

bool Variables::advance(const std::string& name) {
  if (!at(name).is_sequence()) fail("variable {} is not of style index or loop", name);
  Variable& variable = variables_.at(name);
  if (++variable.at <= variable.last) return true;
  remove(name);
  return false;
}

}  // namespace tessera
