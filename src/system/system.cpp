#include "system/system.hpp"

#include <algorithm>
#include <bit>
#include <cctype>

#include "core/text.hpp"

namespace tessera {

int Groups::find(std::string_view name) const {
  const auto* const found = std::find(names.begin(), names.end(), name);
  if (name.empty() || found == names.end()) {
    fail_undefined("group", name, {names.begin(), names.end()});
  }
  return static_cast<int>(1U << (found - names.begin()));
}

int Groups::find_or_add(std::string_view name) {
  if (std::find(names.begin(), names.end(), name) == names.end()) {
    auto* const free = std::find(names.begin(), names.end(), "");
    if (free == names.end())
      fail("the limit of {} groups is reached; delete one first", names.size());
    *free = name;
  }
  return find(name);
}

void Groups::remove(int bit) { names[std::countr_zero(static_cast<unsigned>(bit))].clear(); }

int Types::parse(std::string_view word, std::string_view what) const {
  if (const auto found = labels.find(word); found != labels.end()) return found->second;
  if (!labels.empty() && !parse_real(word))
    fail("{} '{:.80}' is neither a number nor a type label", what, word);
  return static_cast<int>(to_integer(word, what, 1, count));
}

std::pair<int, int> Types::parse_range(std::string_view word, std::string_view what) const {
  const std::size_t star = word.find('*');
  if (star == std::string_view::npos || labels.contains(word))
    return {parse(word, what), parse(word, what)};
  const int first = star == 0 ? 1 : parse(word.substr(0, star), what);
  const int last = star + 1 == word.size() ? count : parse(word.substr(star + 1), what);
  if (first > last) fail("the {} range '{}' is empty", what, word);
  return {first, last};
}

void Types::set_label(int type, std::string_view label) {
  if (label.empty() || std::isdigit(static_cast<unsigned char>(label[0])) != 0 || label[0] == '*') {
    fail("the type label '{}' must not start with a digit or *", label);
  }
  std::erase_if(labels, [&](const auto& entry) { return entry.second == type; });
  if (!labels.emplace(label, type).second) fail("the type label '{}' is already in use", label);
}

void Clock::set_dt(double new_dt) {
  time_at_mark = time();
  mark = step;
  dt = new_dt;
}

double Clock::ramp(double start, double stop) const {
  if (ramp_last == ramp_first) return start;
  return start + static_cast<double>(step - ramp_first) /
                     static_cast<double>(ramp_last - ramp_first) * (stop - start);
}

void System::create(const Bounds& corners, int types, int bond_type_count) {
  if (bond_type_count > 0 && !style.has(Field::molecule)) {
    fail("atom_style {} has no bonds; use bond, molecular or full", style.name);
  }
  if (types < 1 || types > limits::atom_types || bond_type_count < 0 ||
      bond_type_count > limits::bond_types) {
    fail("the limits are 1 to {} atom types and 0 to {} bond types", limits::atom_types,
         limits::bond_types);
  }
  box.define(corners);
  has_box = true;
  atom_types.count = types;
  bond_types.count = bond_type_count;
  atoms.set_type_count(types);
  const FieldSet present = style.extra_fields | field_set(Field::x, Field::v, Field::f, Field::id,
                                                          Field::type, Field::mask, Field::image);
  for_each_field(
      [&](Field field, auto& column) {
        if ((present & field_set(field)) != 0) column.width = info(field).fixed_width;
      },
      atoms.edit_host());
}

void System::require_masses() const {
  if (style.has(Field::rmass)) return;
  for (int type = 1; type <= atom_types.count; ++type) {
    if (atoms.type_masses()[type] == 0)
      fail("atom type {0} has no mass; add 'mass {0} VALUE'", type);
  }
}

int System::claim_memo(const std::string& owner, int count) {
  auto first = std::search_n(memo_owners.begin(), memo_owners.end(), count, std::string());
  if (first == memo_owners.end()) first = memo_owners.insert(first, count, owner);
  std::fill_n(first, count, owner);
  atoms.set_width(Field::memo, static_cast<int>(memo_owners.size()));
  return static_cast<int>(first - memo_owners.begin());
}

int System::find_memo(const std::string& owner) const {
  const auto found = std::find(memo_owners.begin(), memo_owners.end(), owner);
  return found == memo_owners.end() ? -1 : static_cast<int>(found - memo_owners.begin());
}

void System::release_memo(const std::string& owner) {
  std::replace(memo_owners.begin(), memo_owners.end(), owner, std::string());
  while (!memo_owners.empty() && memo_owners.back().empty()) memo_owners.pop_back();
  atoms.set_width(Field::memo, static_cast<int>(memo_owners.size()));
}

}  // namespace tessera
