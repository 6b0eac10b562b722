// c_ID, f_ID and v_name, wherever a command takes them. Each is checked when the command is read,
// and looked up afresh on every use, since decks may replace what it names.
#pragma once

#include "deck/session.hpp"

namespace tessera {

enum class Wanted { number, vector, per_atom };

struct Reference {
  char kind;  // c, f or v
  std::string id;
  std::vector<int> indices;  // from 1
  std::string text;

  // Nothing if the word is not a reference.
  static std::optional<Reference> parse(std::string_view word);
  Source& source(Session& session) const;

  // A constant for a global value, else a per-atom formula.
  Formula value(Session& session) const;
  // A global vector, or a column of a global array.
  std::vector<double> vector(Session& session) const;
  bool is_extensive(Session& session, Wanted wanted) const;
};

// Writes out each c_ID[*], c_ID[2*4] and the like.
std::vector<std::string> expand_wildcards(Session& session, const std::vector<std::string>& words,
                                          Wanted wanted);
// Fails unless the word is a reference to what is wanted.
Reference require_reference(Session& session, std::string_view word, Wanted wanted);
LazyNumber lazy_number(Session& session, const Reference& reference);

// An atom keyword such as vx, or a reference to per-atom values.
DumpColumn per_atom_column(Session& session, const std::string& word);

// A number, or v_name.
Target read_target(Session& session, Args& args, std::string_view what);
// As above, but the variable may be of style atom.
LazyFormula read_per_atom_value(Session& session, Args& args, std::string_view what);

}  // namespace tessera
