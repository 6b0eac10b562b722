#include "compute/formula.hpp"

#include "core/error.hpp"
#include "core/limits.hpp"

namespace tessera {

Formula Formula::unary(Op op, Formula a) {
  if (const auto value = a.constant()) return apply(op, *value, 0);
  a.code_.push_back({op});
  return a;
}

Formula Formula::binary(Op op, Formula a, const Formula& b) {
  if (a.constant() && b.constant()) return apply(op, *a.constant(), *b.constant());
  a.operands_ = greater(a.operands_, b.operands_ + 1);
  if (a.operands_ > most_operands || a.code_.size() + b.code_.size() > limits::formula_terms) {
    fail("the per-atom formula is past the limit of {} terms, or of {} nested operations",
         limits::formula_terms, most_operands);
  }
  a.code_.insert(a.code_.end(), b.code_.begin(), b.code_.end());
  a.code_.push_back({op});
  return a;
}

std::optional<double> Formula::constant() const {
  return code_.size() == 1 && code_[0].op == Op::constant ? std::optional(code_[0].value)
                                                          : std::nullopt;
}

Formulas components(Property property) {
  return {Formula(property, 0), Formula(property, 1), Formula(property, 2)};
}

}  // namespace tessera
