// A formula of per-atom properties, in postfix form. Dump columns, per-atom computes, atom-style
// variables and group sums are all formulas, so three kernels evaluate them all on the device. One
// with no property in it folds to a constant as it is built.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "core/types.hpp"

namespace tessera {

struct Model;

enum class Property {
  id,
  type,
  molecule,
  mass,
  charge,
  radius,
  in_group,
  position,
  unwrapped,
  scaled,
  image,
  velocity,
  force,
  omega,
  torque,
  memo,
  tally,
  noise  // uniform in (0, 1), by atom id; the element picks the stream
};

// clang-format off
enum class Op {
  constant, property,
  negate, logical_not, sqrt, exp, ln, log10, abs, sign, sin, cos, tan, asin, acos, atan, floor, ceil, round,
  add, subtract, multiply, divide, modulo, power, atan2,
  less, less_equal, greater, greater_equal, equal, not_equal, logical_and, logical_or, logical_xor,
};
// clang-format on

TESSERA_FUNCTION bool is_binary(Op op) { return op >= Op::add; }

// A unary operation ignores b.
TESSERA_FUNCTION double apply(Op op, double a, double b) {
  const auto truth = [](bool holds) { return holds ? 1.0 : 0.0; };
  // clang-format off
  switch (op) {
    case Op::negate: return -a;
    case Op::logical_not: return truth(a == 0);
    case Op::sqrt: return std::sqrt(a);
    case Op::exp: return std::exp(a);
    case Op::ln: return std::log(a);
    case Op::log10: return std::log10(a);
    case Op::abs: return std::fabs(a);
    case Op::sign: return a >= 0 ? 1 : -1;
    case Op::sin: return std::sin(a);
    case Op::cos: return std::cos(a);
    case Op::tan: return std::tan(a);
    case Op::asin: return std::asin(a);
    case Op::acos: return std::acos(a);
    case Op::atan: return std::atan(a);
    case Op::floor: return std::floor(a);
    case Op::ceil: return std::ceil(a);
    case Op::round: return a - std::floor(a) >= 0.5 ? std::ceil(a) : std::floor(a);
    case Op::add: return a + b;
    case Op::subtract: return a - b;
    case Op::multiply: return a * b;
    case Op::divide: return a / b;
    case Op::modulo: return std::fmod(a, b);
    case Op::power: return std::pow(a, b);
    case Op::atan2: return std::atan2(a, b);
    case Op::less: return truth(a < b);
    case Op::less_equal: return truth(a <= b);
    case Op::greater: return truth(a > b);
    case Op::greater_equal: return truth(a >= b);
    case Op::equal: return truth(a == b);
    case Op::not_equal: return truth(a != b);
    case Op::logical_and: return truth(a != 0 && b != 0);
    case Op::logical_or: return truth(a != 0 || b != 0);
    case Op::logical_xor: return truth((a != 0) != (b != 0));
    default: return a;
  }
  // clang-format on
}

struct Instruction {
  Op op = Op::constant;
  Property property = Property::id;
  int element = 0;  // the axis, column or group bit
  double value = 0;
};

class Formula {
 public:
  static constexpr int most_operands = 64;  // waiting at once

  Formula(double value = 0) : code_{{Op::constant, Property::id, 0, value}} {}
  explicit Formula(Property property, int element = 0)
      : code_{{Op::property, property, element, 0}} {}
  static Formula unary(Op op, Formula a);
  static Formula binary(Op op, Formula a, const Formula& b);

  std::optional<double> constant() const;
  const std::vector<Instruction>& code() const { return code_; }

  friend Formula operator+(Formula a, const Formula& b) { return binary(Op::add, std::move(a), b); }
  friend Formula operator-(Formula a, const Formula& b) {
    return binary(Op::subtract, std::move(a), b);
  }
  friend Formula operator*(Formula a, const Formula& b) {
    return binary(Op::multiply, std::move(a), b);
  }

 private:
  std::vector<Instruction> code_;
  int operands_ = 1;
};

using Formulas = std::vector<Formula>;
Formulas components(Property property);

// Values that a deck names, looked up afresh on every use.
using LazyNumber = std::function<double()>;
using LazyFormula = std::function<Formula()>;

// The kernels. All but rows() are collective.

enum class Reduction { sum, min, max };
std::vector<double> reduce_over(Model& model, int group, Reduction reduction,
                                const Formulas& formulas);
inline double sum_over(Model& model, int group, const Formula& formula) {
  return reduce_over(model, group, Reduction::sum, {formula})[0];
}

// One row for each of this rank's atoms in the group, in storage order.
std::vector<double> rows(Model& model, int group, const Formulas& columns);

// Sets up to three elements of a property, from `first` on. All are evaluated before any is set.
void assign(Model& model, int group, Property target, int first, const Formulas& values);

}  // namespace tessera
