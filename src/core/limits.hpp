// The limits that docs/limits.md states.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tessera::limits {

constexpr std::int64_t atoms_per_rank = 1'500'000'000;  // with ghosts; indices are 32-bit
constexpr int atom_types = 2000;
constexpr int bond_types = 100'000;
constexpr int bonds_per_atom = 1000;
constexpr int groups = 32;
constexpr int integrators = 8;
constexpr int exclusions = 16;
constexpr int include_depth = 32;
constexpr int formula_depth = 32;
constexpr std::size_t formula_terms = 100'000;
constexpr std::size_t line_length = 1 << 20;

}  // namespace tessera::limits
