#include "deck/formula_parser.hpp"

#include <algorithm>

#include "compute/group_sums.hpp"
#include "deck/references.hpp"

namespace tessera {
namespace {

struct Operator {
  std::string_view symbol;
  int precedence;
  Op op;
};

// All group leftwards. A symbol comes before any that it starts with.
constexpr std::array operators = std::to_array<Operator>({{"||", 1, Op::logical_or},
                                                          {"|^", 1, Op::logical_xor},
                                                          {"&&", 2, Op::logical_and},
                                                          {"==", 3, Op::equal},
                                                          {"!=", 3, Op::not_equal},
                                                          {"<=", 4, Op::less_equal},
                                                          {">=", 4, Op::greater_equal},
                                                          {"<", 4, Op::less},
                                                          {">", 4, Op::greater},
                                                          {"+", 5, Op::add},
                                                          {"-", 5, Op::subtract},
                                                          {"*", 6, Op::multiply},
                                                          {"/", 6, Op::divide},
                                                          {"%", 6, Op::modulo},
                                                          {"^", 7, Op::power}});

// Bounds the depth and the work of one evaluation, through any variables that it names.
class Nesting {
 public:
  explicit Nesting(Session& session) : session_(session) {
    if (session.formula_depth == 0) session.formula_terms = 0;
    if (session.formula_depth == limits::formula_depth)
      fail("the formula is nested deeper than the limit of {}; does a variable refer to itself?",
           limits::formula_depth);
    if (++session.formula_terms > limits::formula_terms)
      fail("the formula has more than the limit of {} terms", limits::formula_terms);
    ++session.formula_depth;
  }
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;
  ~Nesting() { --session_.formula_depth; }

 private:
  Session& session_;
};

class Parser {
 public:
  Parser(Session& session, std::string_view text) : session_(session), text_(text), rest_(text) {}

  Formula whole() {
    Formula result = expression(1);
    if (!rest_.empty()) complain("an operator");
    return result;
  }

 private:
  [[noreturn]] void complain(std::string_view expected) const {
    fail("the formula '{:.80}' needs {} {}", text_, expected,
         rest_.empty() ? "at its end" : fmt::format("at '{:.20}'", rest_));
  }

  bool accept(std::string_view symbol) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(symbol.size());
    return true;
  }

  std::string_view take(std::size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  Formula finite(Formula value) const {
    if (!std::isfinite(value.constant().value_or(0))) {
      if (session_.has_skipped_steps) return 1;  // it may divide by an average not yet taken
      fail(
          "the formula '{:.80}' is not finite; look for a division by zero, or a root or logarithm "
          "of a negative number",
          text_);
    }
    return value;
  }

  Formula expression(int least_precedence) {
    Formula left = operand();
    while (true) {
      rest_ = trim(rest_);
      const auto* next =
          std::find_if(operators.begin(), operators.end(),
                       [&](const Operator& each) { return rest_.starts_with(each.symbol); });
      if (next == operators.end() || next->precedence < least_precedence) return left;
      take(next->symbol.size());
      const Formula right = expression(next->precedence + 1);
      left = finite(Formula::binary(next->op, std::move(left), right));
    }
  }

  Formula operand() {
    const Nesting nesting(session_);
    if (accept("-")) return Formula::unary(Op::negate, operand());
    if (accept("!")) return Formula::unary(Op::logical_not, operand());
    if (accept("(")) {
      Formula inner = expression(1);
      if (!accept(")")) complain("a ')'");
      return inner;
    }
    if (!rest_.empty() && (is_digit(rest_[0]) || rest_[0] == '.')) return number();
    const std::string_view name =
        take(std::find_if_not(rest_.begin(), rest_.end(), is_name_character) - rest_.begin());
    if (name.empty()) complain("a value");
    return finite(accept("(") ? call_function(session_, name, arguments())
                              : indexed(std::string(name)));
  }

  Formula number() {
    std::size_t length = rest_.find_first_not_of("0123456789.");
    if (length != std::string_view::npos && length + 1 < rest_.size() &&
        (rest_[length] == 'e' || rest_[length] == 'E')) {
      length = rest_.find_first_not_of("0123456789", length + 2);
    }
    return to_real(take(length), "a value in a formula");
  }

  // As text, since some are names of groups.
  std::vector<std::string_view> arguments() {
    std::vector<std::string_view> found;
    int depth = 0;
    for (std::size_t at = 0; at < rest_.size();) {
      const char c = rest_[at];
      depth += c == '(' ? 1 : c == ')' ? -1 : 0;
      if (depth > 0 || (depth == 0 && c != ',')) {
        ++at;
        continue;
      }
      found.push_back(trim(take(std::exchange(at, 0))));
      if (take(1) == ")") return found;
    }
    complain("a ')'");
  }

  double index() {
    const double value = require_constant(expression(1), text_);
    if (!accept("]")) complain("a ']'");
    return value;
  }

  // C_ID[atom] or C_ID[atom][column].
  Formula per_atom_reference(std::string name) {
    name[0] = name[0] == 'C' ? 'c' : 'f';
    if (!accept("[")) complain("an atom id in brackets");
    const double id = index();
    if (accept("[")) name += fmt::format("[{}]", index());
    return of_one_atom(require_reference(session_, name, Wanted::per_atom).value(session_), id);
  }

  Formula indexed(std::string name) {
    if (name.starts_with("C_") || name.starts_with("F_")) return per_atom_reference(name);
    if (!Reference::parse(name)) {
      const Formula value = named_value(session_, name);
      return !value.constant() && accept("[") ? of_one_atom(value, index()) : value;
    }
    while (name[0] != 'v' && accept("[")) name += fmt::format("[{}]", index());
    const Formula value = Reference::parse(name).value().value(session_);
    return !value.constant() && accept("[") ? of_one_atom(value, index()) : value;
  }

  Formula of_one_atom(const Formula& value, double id) const {
    const Formula is_it = Formula::binary(Op::equal, Formula(Property::id), id);
    const std::vector<double> sums =
        reduce_over(session_.model(), Groups::all, Reduction::sum, {is_it, is_it * value});
    if (sums[0] == 0) fail("there is no atom {}", id);
    return sums[1];
  }

  Session& session_;
  std::string_view text_;
  std::string_view rest_;
};

}  // namespace

Formula evaluate(Session& session, std::string_view text) {
  const Nesting nesting(session);
  return Parser(session, text).whole();
}

Formula evaluate_variable(Session& session, std::string_view name) {
  const Variable& variable = session.variables.at(name);
  if (!variable.is_formula())
    return to_real(text_of_variable(session, name), fmt::format("variable {}", name));
  const bool per_atom = variable.style == Variable::Style::atom;
  const bool outer = std::exchange(session.formula_is_per_atom, per_atom);
  const Formula value = evaluate(session, variable.values[0]);
  session.formula_is_per_atom = outer;
  return per_atom ? value : require_constant(value, variable.values[0]);
}

std::string text_of_variable(Session& session, std::string_view name) {
  const Variable& variable = session.variables.at(name);
  if (variable.style == Variable::Style::format)
    return NumberFormat(variable.values[1])(evaluate_number(session, "v_" + variable.values[0]));
  if (!variable.is_formula()) return variable.text();
  return NumberFormat("%.15g")(evaluate_number(session, "v_" + std::string(name)));
}

double require_constant(const Formula& formula, std::string_view text) {
  if (const auto value = formula.constant()) return *value;
  fail("'{:.80}' has a value for each atom, but one number is needed; use compute reduce", text);
}

double evaluate_number(Session& session, std::string_view text) {
  return require_constant(evaluate(session, text), text);
}

// A condition compares numbers or words. Each distinct word is given a number of its own, which
// makes the condition a formula.
bool evaluate_condition(Session& session, std::string_view text) {
  constexpr std::string_view separators = "()<>=!&|^ \t\n";
  std::vector<std::string_view> words;
  std::string formula;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view token =
        rest.substr(0, greater<std::size_t>(rest.find_first_of(separators), 1));
    rest.remove_prefix(token.size());
    if (separators.find(token[0]) != std::string_view::npos) {
      formula += token;
    } else if (const auto value = parse_real(token)) {
      formula += fmt::format("({})", *value);
    } else {
      const std::string_view before = trim(formula);
      if (!before.ends_with("==") && !before.ends_with("!=") && !trim(rest).starts_with("==") &&
          !trim(rest).starts_with("!=")) {
        fail(
            "'{0:.80}' is not a number, so only == and != apply to it; for a formula write "
            "$({0:.80})",
            token);
      }
      if (std::count(words.begin(), words.end(), token) == 0) words.push_back(token);
      formula +=
          fmt::format("{}e290", std::find(words.begin(), words.end(), token) - words.begin() + 1);
    }
  }
  return evaluate_number(session, formula) != 0;
}

}  // namespace tessera
