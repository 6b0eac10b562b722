// The limits that docs/limits.md states.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tessera::limits {

constexpr std::int64_t atoms_per_rank = 1'500'000'000;  // with ghosts; indices are 32-bit
constexpr std::int64_t steps = std::int64_t{1} << 53;   // formulas hold them in doubles
constexpr int atom_types = 2000;
constexpr int bond_types = 100'000;
constexpr int bonds_per_atom = 1000;
constexpr int groups = 32;
constexpr int integrators = 8;
constexpr int exclusions = 16;
constexpr int region_parts = 1000;
constexpr int rdf_bins = 1'000'000;
constexpr int include_depth = 32;
constexpr int formula_depth = 100;
constexpr std::size_t formula_terms = 100'000;
constexpr std::size_t line_length = 1 << 20;
constexpr std::size_t deck_bytes = 1 << 28;

}  // namespace tessera::limits
