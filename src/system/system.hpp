#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "core/limits.hpp"
#include "core/units.hpp"
#include "system/atom_store.hpp"
#include "system/box.hpp"

namespace tessera {

struct AtomStyle {
  std::string_view name;
  FieldSet extra_fields;

  bool has(Field field) const { return (extra_fields & field_set(field)) != 0; }
};

inline constexpr std::array<AtomStyle, 6> atom_styles = {{
    {"atomic", 0},
    {"charge", field_set(Field::q)},
    {"bond", field_set(Field::molecule)},
    {"molecular", field_set(Field::molecule)},
    {"full", field_set(Field::molecule, Field::q)},
    {"sphere", field_set(Field::radius, Field::rmass, Field::omega, Field::torque)},
}};

// Named sets of atoms. A group is passed around as its bit in the atoms' masks.
struct Groups {
  static constexpr int all = 1;
  std::array<std::string, limits::groups> names{"all"};  // empty where the bit is free

  int find(std::string_view name) const;
  int find_or_add(std::string_view name);
  void remove(int bit);
};

// The atom types or the bond types, numbered from 1, with their optional labels.
struct Types {
  int count = 0;
  std::map<std::string, int, std::less<>> labels;

  int parse(std::string_view word, std::string_view what) const;
  // Also takes *, n*, *n and m*n.
  std::pair<int, int> parse_range(std::string_view word, std::string_view what) const;
  void set_label(int type, std::string_view label);
};

struct Clock {
  Step step = 0;
  double dt = unit_systems[0].default_timestep;
  // The time is kept as of the last change of dt, so that it gathers no round-off.
  double time_at_mark = 0;
  Step mark = 0;
  // The present run, and the span that its ramps cover.
  Step run_first = 0;
  Step ramp_first = 0;
  Step ramp_last = 0;

  double time() const { return time_at_mark + static_cast<double>(step - mark) * dt; }
  void set_dt(double new_dt);
  double ramp(double start, double stop) const;
};

// What is being simulated. `atoms` holds this rank's share; all else is the same on every rank.
struct System {
  Units units = unit_systems[0];
  AtomStyle style = atom_styles[0];
  Box box;
  bool has_box = false;
  Types atom_types;
  Types bond_types;
  Groups groups;
  Clock clock;
  std::int64_t atom_count = 0;
  std::int64_t bond_count = 0;
  AtomStore atoms;
  std::vector<std::string> memo_owners;  // one name per element of the memo field; empty if free

  // Fixes the style and the number of types, once `box` has its tilts and faces.
  void create(const Bounds& corners, int types, int bond_type_count);
  void require_masses() const;

  // Per-atom storage that follows the atoms. Returns the first of `count` elements of the memo
  // field.
  int claim_memo(const std::string& owner, int count);
  int find_memo(const std::string& owner) const;  // -1 if it has none
  void release_memo(const std::string& owner);
};

}  // namespace tessera
