// The commands that select atoms: group and set.
#include <algorithm>

#include "compute/group_sums.hpp"
#include "deck/formula_parser.hpp"
#include "deck/references.hpp"
#include "setup/coefficients.hpp"
#include "setup/park_miller.hpp"

namespace tessera {
namespace {

using Selection = std::function<bool(const HostAtoms&, int)>;

enum class Key { id, type, molecule };

Selection where(const Model& model, Key key, const std::function<bool(Id)>& test) {
  if (key == Key::molecule && !model.style.has(Field::molecule))
    fail("atom_style {} has no molecule ids", model.style.name);
  return [=](const HostAtoms& atoms, int i) {
    return test(key == Key::id     ? atoms.id(i)
                : key == Key::type ? atoms.type(i)
                                   : atoms.molecule(i));
  };
}

Selection inside(Session& session, Args& args) {
  return [&space = session.study().region(args.word("the region"))](const HostAtoms& atoms, int i) {
    return space.contains(atoms.x.vec(i));
  };
}

Id read_key(const Model& model, Key key, std::string_view word) {
  return key == Key::type && model.atom_types.labels.contains(word)
             ? model.atom_types.parse(word, "the type")
             : to_integer(word, "the value", 0, max_id);
}

// A comparison, or a list of values and of ranges first:last or first:last:stride.
Selection read_values(const Model& model, Key key, Args& args) {
  const auto value = [&] { return read_key(model, key, args.word("the value")); };
  if (args.accept("<>")) {
    const Id first = value();
    return where(model, key, [first, last = value()](Id x) { return x >= first && x <= last; });
  }
  for (const auto& comparison : comparisons) {
    if (!args.accept(comparison.name)) continue;
    return where(model, key, [op = comparison.op, bound = static_cast<double>(value())](Id x) {
      return apply(op, static_cast<double>(x), bound) != 0;
    });
  }
  std::vector<Id> singles;
  std::vector<std::array<Id, 3>> ranges;
  do {
    std::string word = args.word("a value");
    if (word.find(':') == std::string::npos || model.atom_types.labels.contains(word)) {
      singles.push_back(read_key(model, key, word));
      continue;
    }
    std::replace(word.begin(), word.end(), ':', ' ');
    Args parts(deck_words(word));
    ranges.push_back({parts.steps("the range's start"), parts.steps("the range's end"),
                      parts.empty() ? 1 : parts.steps("the stride", 1)});
    parts.finish();
  } while (!args.empty());
  std::sort(singles.begin(), singles.end());
  return where(model, key, [=](Id x) {
    return std::binary_search(singles.begin(), singles.end(), x) ||
           std::any_of(ranges.begin(), ranges.end(), [x](const auto& range) {
             return x >= range[0] && x <= range[1] && (x - range[0]) % range[2] == 0;
           });
  });
}

int read_groups(const Model& model, Args& args) {
  int bits = model.groups.find(args.word("a group"));
  while (!args.empty()) bits |= model.groups.find(args.word("a group"));
  return bits;
}

Selection with_mask(int all_of, int any_of, int none_of) {
  return [=](const HostAtoms& atoms, int i) {
    return (atoms.mask(i) & all_of) == all_of && (atoms.mask(i) & any_of) != 0 &&
           (atoms.mask(i) & none_of) == 0;
  };
}

void empty_group(Study& study, const std::string& name, bool remove) {
  const int bit = study.model.groups.find(name);
  if (bit == Groups::all) fail("the group all cannot be changed");
  if (remove) {
    bool used = std::any_of(study.fixes.begin(), study.fixes.end(),
                            [&](const auto& fix) { return fix->group() == bit; });
    for (const auto& [id, compute] : study.computes) used = used || compute->group() == bit;
    for (const auto& [id, dump] : study.dumps) used = used || dump.settings.group == bit;
    for (const Exclusion& rule : study.model.neighbor.exclusions)
      used = used || rule.group_a == bit || rule.group_b == bit;
    if (used)
      fail("a fix, compute, dump or exclusion still uses group {}; remove that first", name);
    study.model.groups.remove(bit);
  }
  for (int& mask : study.model.atoms.edit_host().mask.values) mask &= ~bit;
}

void group(Session& session, Args& args) {
  Model& model = session.model();
  const std::string name = args.word("the group's ID");
  if (args.accept("delete")) return empty_group(session.study(), name, true);
  if (args.accept("clear")) return empty_group(session.study(), name, false);
  Selection chosen;
  const auto subtract = [&] {
    const int from = model.groups.find(args.word("a group"));
    chosen = with_mask(from, from, read_groups(model, args));
  };
  const auto by_variable = [&] {
    chosen = [values = rows(model, Groups::all,
                            {evaluate_variable(session, args.word("the variable"))})](
                 const HostAtoms&, int i) { return values[i] != 0; };
  };
  args.dispatch(
      "group style",
      {{"region", [&] { chosen = inside(session, args); }},
       {"id", [&] { chosen = read_values(model, Key::id, args); }},
       {"type", [&] { chosen = read_values(model, Key::type, args); }},
       {"molecule", [&] { chosen = read_values(model, Key::molecule, args); }},
       {"variable", by_variable},
       {"union", [&] { chosen = with_mask(0, read_groups(model, args), 0); }},
       {"intersect", [&] { chosen = with_mask(read_groups(model, args), Groups::all, 0); }},
       {"subtract", subtract},
       {"empty", [&] { chosen = with_mask(0, 0, 0); }}});
  const int bit = model.groups.find_or_add(name);
  HostAtoms& atoms = model.atoms.edit_host();
  std::int64_t members = 0;
  for (int i = 0; i < atoms.count; ++i) {
    if (chosen(atoms, i)) atoms.mask(i) |= bit;
    members += (atoms.mask(i) & bit) != 0 ? 1 : 0;
  }
  session.log.write(fmt::format("{} atoms in group {}\n", model.comm.sum_integer(members), name));
}

Selection read_set_selection(Session& session, Args& args) {
  const Model& model = session.model();
  const int style = args.choice("set style", {"atom", "type", "mol", "group", "region"});
  if (style == 3) return with_mask(0, model.groups.find(args.word("the group")), 0);
  if (style == 4) return inside(session, args);
  const auto key = static_cast<Key>(style);
  const std::string word = args.word("the range");
  std::pair<Id, Id> range;
  if (key == Key::type) {
    range = model.atom_types.parse_range(word, "the atom type");
  } else {
    const std::size_t star = word.find('*');
    range.first = star == 0 ? 0 : read_key(model, key, word.substr(0, star));
    range.second = star == std::string::npos ? range.first
                   : star + 1 == word.size() ? max_id
                                             : read_key(model, key, word.substr(star + 1));
  }
  return where(model, key, [=](Id x) { return x >= range.first && x <= range.second; });
}

// Changes the selected atoms. The selection is kept in a memo, since evaluating a variable may
// reorder the atoms.
class Setter {
 public:
  Setter(Session& session, Args& args) : session_(session), model_(session.model()), args_(args) {
    const Selection chosen = read_set_selection(session, args);
    memo_ = model_.claim_memo("set", 1);
    HostAtoms& atoms = model_.atoms.edit_host();
    for (int i = 0; i < atoms.count; ++i) atoms.memo(i, memo_) = chosen(atoms, i) ? 1 : 0;
  }
  Setter(const Setter&) = delete;
  Setter& operator=(const Setter&) = delete;
  ~Setter() { model_.release_memo("set"); }

  struct Allowed {
    Field needs = Field::x;
    double least = -std::numeric_limits<double>::max();
    double most = std::numeric_limits<double>::max();
  };
  using Store = std::function<void(HostAtoms&, int, double)>;

  // Reads one value, which may be a variable.
  void set(std::string_view what, const Allowed& allowed, const Store& store) {
    if (allowed.needs != Field::x && !model_.style.has(allowed.needs))
      fail("atom_style {} has no {}", model_.style.name, what);
    const bool is_label = model_.atom_types.labels.contains(args_.peek());
    const Formula formula = is_label ? model_.atom_types.parse(args_.word(what), what)
                                     : read_per_atom_value(session_, args_, what)();
    const std::vector<double> values =
        formula.constant() ? std::vector<double>() : rows(model_, Groups::all, {formula});
    model_.comm.together([&] {
      for_each([&](HostAtoms& atoms, int i) {
        const double value = values.empty() ? formula.constant().value() : values[i];
        if (!(value >= allowed.least && value <= allowed.most))
          fail("{} is out of range as the {} of atom {}", value, what, atoms.id(i));
        store(atoms, i, value);
      });
    });
  }

  void for_each(const std::function<void(HostAtoms&, int)>& change) {
    HostAtoms& atoms = model_.atoms.edit_host();
    for (int i = 0; i < atoms.count; ++i) {
      if (atoms.memo(i, memo_) != 0) change(atoms, i);
    }
  }

 private:
  Session& session_;
  Model& model_;
  Args& args_;
  int memo_;
};

void set(Session& session, Args& args) {
  using A = HostAtoms;
  const Model& model = session.model();
  Setter setter(session, args);
  const Setter::Allowed heavy{Field::rmass, std::numeric_limits<double>::min()};
  const auto type_fraction = [&] {
    const int type = model.atom_types.parse(args.word("the atom type"), "the atom type");
    const double fraction = args.non_negative("the fraction");
    const PositionStreams streams(args.integer("the seed", 1),
                                  session.model().atoms.read_host().x.values);
    setter.for_each([&](A& atoms, int i) {
      if (streams.of_atom(i).uniform() <= fraction) atoms.type(i) = type;
    });
  };
  const auto spin = [&] {
    for (int d = 0; d < 3; ++d)
      setter.set("omega", {Field::omega},
                 [d](A& a, int i, double value) { a.omega(i, d) = value; });
  };
  const auto image = [&] {
    for (int d = 0; d < 3; ++d) {
      const double most = model.box.periodic(d) ? 1e9 : 0;
      if (!args.accept("NULL"))
        setter.set("image flag", {Field::x, -most, most},
                   [d](A& a, int i, double value) { a.image(i, d) = static_cast<int>(value); });
    }
  };
  std::vector<Args::Keyword> keywords{
      {"type",
       [&] {
         setter.set("type", {Field::x, 1, 1.0 * model.atom_types.count},
                    [](A& a, int i, double value) { a.type(i) = static_cast<int>(value); });
       }},
      {"type/fraction", type_fraction},
      {"mol",
       [&] {
         setter.set("molecule id", {Field::molecule, 0, max_id},
                    [](A& a, int i, double value) { a.molecule(i) = static_cast<Id>(value); });
       }},
      {"charge",
       [&] {
         setter.set("charge", {Field::q}, [](A& a, int i, double value) { a.q(i) = value; });
       }},
      {"diameter",
       [&] {
         setter.set("diameter", {Field::radius, 0, longest_length},
                    [](A& a, int i, double value) { a.radius(i) = value / 2; });
       }},
      {"density",
       [&] {
         setter.set("density", heavy, [](A& a, int i, double value) {
           a.rmass(i) = sphere_mass(a.radius(i), value);
         });
       }},
      {"mass",
       [&] {
         setter.set("per-atom mass", heavy, [](A& a, int i, double value) { a.rmass(i) = value; });
       }},
      {"omega", spin},
      {"image", image}};
  for (int d = 0; d < 3; ++d) {
    keywords.push_back({std::array{"x", "y", "z"}[d], [&, d] {
                          setter.set("position", {},
                                     [d](A& a, int i, double value) { a.x(i, d) = value; });
                        }});
    keywords.push_back({std::array{"vx", "vy", "vz"}[d], [&, d] {
                          setter.set("velocity", {},
                                     [d](A& a, int i, double value) { a.v(i, d) = value; });
                        }});
  }
  args.dispatch("keyword", keywords);
  args.keywords(keywords);
}

}  // namespace

Commands group_commands() { return {{"group", Command::box, group}, {"set", Command::box, set}}; }

}  // namespace tessera
