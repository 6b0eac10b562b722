#include "deck/references.hpp"

#include "compute/per_atom.hpp"
#include "deck/formula_parser.hpp"

namespace tessera {
namespace {

// How many values an index can choose from, and whether the name alone stands for one.
struct Extent {
  int indexed;
  bool plain;
};

Extent extent_of(const Source::Shape& shape, Wanted wanted) {
  if (wanted == Wanted::number) return {shape.vector, shape.scalar};
  if (wanted == Wanted::vector) return {shape.columns, shape.vector > 0};
  return {shape.atom_columns > 1 ? shape.atom_columns : 0, shape.atom_columns == 1};
}

bool offers(const Source::Shape& shape, const std::vector<int>& indices, Wanted wanted) {
  if (indices.size() == 2) return wanted == Wanted::number && indices[1] <= shape.columns;
  const Extent extent = extent_of(shape, wanted);
  return indices.empty() ? extent.plain : indices[0] <= extent.indexed;
}

void require(Session& session, const Reference& reference, Wanted wanted) {
  const char* const kinds[] = {"a single number", "a global vector", "one value for each atom"};
  bool fits = false;
  if (reference.kind != 'v') {
    fits = offers(reference.source(session).shape(), reference.indices, wanted);
  } else if (session.variables.has(reference.id)) {
    fits = wanted != Wanted::vector && (session.variables.at(reference.id).style ==
                                        Variable::Style::atom) == (wanted == Wanted::per_atom);
  } else {
    fits = wanted != Wanted::vector;  // it need not be defined before the run
  }
  if (!fits)
    fail("{} does not give {}, as is needed here; check its style and index", reference.text,
         kinds[static_cast<int>(wanted)]);
}

}  // namespace

std::optional<Reference> Reference::parse(std::string_view word) {
  if (!word.starts_with("c_") && !word.starts_with("f_") && !word.starts_with("v_"))
    return std::nullopt;
  std::string_view rest = word.substr(lesser(word.find('['), word.size()));
  Reference reference{
      word[0], std::string(word.substr(2, word.size() - rest.size() - 2)), {}, std::string(word)};
  while (!rest.empty()) {
    const std::size_t close = rest.find(']');
    if (rest[0] != '[' || close == std::string_view::npos ||
        reference.indices.size() == (word[0] == 'v' ? 0 : 2))
      fail("the brackets in '{:.80}' are wrong", word);
    reference.indices.push_back(
        static_cast<int>(to_integer(rest.substr(1, close - 1), "an index", 1, 1'000'000'000)));
    rest.remove_prefix(close + 1);
  }
  return reference;
}

Source& Reference::source(Session& session) const {
  return kind == 'c' ? session.study().compute(id) : session.study().fix(id);
}

Formula Reference::value(Session& session) const {
  if (kind == 'v') return evaluate_variable(session, id);
  if (!session.model().has_box) fail("{} has no value before the box is defined", text);
  Source& found = source(session);
  if (offers(found.shape(), indices, Wanted::per_atom))
    return found.per_atom(indices.empty() ? 0 : indices[0] - 1);
  require(session, *this, Wanted::number);
  if (indices.empty()) return found.scalar();
  const std::vector<double> values =
      indices.size() == 1 ? found.vector() : found.column(indices[1] - 1);
  if (indices[0] > std::ssize(values)) fail("{} is past the last of {} rows", text, values.size());
  return values[indices[0] - 1];
}

std::vector<double> Reference::vector(Session& session) const {
  require(session, *this, Wanted::vector);
  return indices.empty() ? source(session).vector() : source(session).column(indices[0] - 1);
}

bool Reference::is_extensive(Session& session, Wanted wanted) const {
  if (kind == 'v') return false;
  const int plain = wanted == Wanted::number ? -1 : 0;
  return source(session).is_extensive(indices.empty() ? plain : indices.back() - 1);
}

std::vector<std::string> expand_wildcards(Session& session, const std::vector<std::string>& words,
                                          Wanted wanted) {
  std::vector<std::string> expanded;
  for (const std::string& word : words) {
    const std::size_t open = word.find('[');
    const auto whole = Reference::parse(std::string_view(word).substr(0, open));
    if (!whole || whole->kind == 'v' || open == std::string::npos ||
        word.find('*') == std::string::npos || word.back() != ']') {
      expanded.push_back(word);
      continue;
    }
    const Types range{extent_of(whole->source(session).shape(), wanted).indexed};
    const auto [first, last] = range.parse_range(
        std::string_view(word).substr(open + 1, word.size() - open - 2), "index of " + whole->text);
    for (int k = first; k <= last; ++k) expanded.push_back(fmt::format("{}[{}]", whole->text, k));
  }
  return expanded;
}

Reference require_reference(Session& session, std::string_view word, Wanted wanted) {
  const auto reference = Reference::parse(word);
  if (!reference) fail("expected c_ID, f_ID or v_name, not '{:.80}'", word);
  require(session, *reference, wanted);
  return *reference;
}

LazyNumber lazy_number(Session& session, const Reference& reference) {
  return [&session, reference] {
    require(session, reference, Wanted::number);
    return require_constant(reference.value(session), reference.text);
  };
}

DumpColumn per_atom_column(Session& session, const std::string& word) {
  if (const auto keyword = find_atom_keyword(session.model(), word))
    return {word, [=] { return keyword->formula; }, keyword->is_integer};
  if (!Reference::parse(word)) fail_unknown("per-atom value", word, atom_keyword_names());
  return {word, [&session, reference = require_reference(session, word, Wanted::per_atom)] {
            require(session, reference, Wanted::per_atom);
            return reference.value(session);
          }};
}

Target read_target(Session& session, Args& args, std::string_view what) {
  if (args.peek().starts_with("v_"))
    return {lazy_number(session, require_reference(session, args.word(what), Wanted::number)),
            true};
  return {[value = args.real(what)] { return value; }};
}

LazyFormula read_per_atom_value(Session& session, Args& args, std::string_view what) {
  if (args.peek().starts_with("v_"))
    return
        [&session, name = args.word(what).substr(2)] { return evaluate_variable(session, name); };
  return [value = args.real(what)] { return Formula(value); };
}

}  // namespace tessera
