// Per-type values. A command and a line of a data file spell them alike.
#pragma once

#include "core/args.hpp"
#include "force/engine.hpp"

namespace tessera {

// Cutoffs, skins and diameters get squared and cubed, which must not overflow.
constexpr double longest_length = 1e15;
double read_length(Args& args, std::string_view what);

void read_mass(Model& model, Args& args);
// With `two_types` false, one type stands for both.
void read_pair_coeff(Model& model, Args& args, bool two_types);
void read_bond_coeff(Model& model, Args& args);

}  // namespace tessera
