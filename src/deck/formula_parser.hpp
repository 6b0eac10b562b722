// The formulas of equal and atom variables, and the conditions of `if`.
#pragma once

#include "deck/session.hpp"

namespace tessera {

struct NamedOp {
  std::string_view name;
  Op op;
};
inline constexpr std::array comparisons = std::to_array<NamedOp>({{"<", Op::less},
                                                                  {"<=", Op::less_equal},
                                                                  {">", Op::greater},
                                                                  {">=", Op::greater_equal},
                                                                  {"==", Op::equal},
                                                                  {"!=", Op::not_equal}});

// Global values are looked up now, so the result is a constant unless it names per-atom values.
Formula evaluate(Session& session, std::string_view text);
Formula evaluate_variable(Session& session, std::string_view name);
// What ${name} stands for.
std::string text_of_variable(Session& session, std::string_view name);
double require_constant(const Formula& formula, std::string_view text);
double evaluate_number(Session& session, std::string_view text);
bool evaluate_condition(Session& session, std::string_view text);

// In formula_functions.cpp: the meaning of names.
Formula call_function(Session& session, std::string_view name,
                      const std::vector<std::string_view>& arguments);
Formula named_value(Session& session, std::string_view name);

}  // namespace tessera
