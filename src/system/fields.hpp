// The one list of per-atom fields. It drives growing, sorting, packing, migrating and restarting,
// on the host and on the device.
#pragma once

#include <array>
#include <string_view>

#include "core/types.hpp"

// name, element type, elements per atom (0: chosen at run time). Eight-byte types come first, so a
// packed record needs no padding inside.
#define TESSERA_FIELDS(FIELD)                                                        \
  FIELD(x, Real, 3)                                                                  \
  FIELD(v, Real, 3)                                                                  \
  FIELD(f, Real, 3)                                                                  \
  FIELD(q, double, 1)                                                                \
  FIELD(radius, double, 1)                                                           \
  FIELD(rmass, double, 1)                                                            \
  FIELD(omega, double, 3)                                                            \
  FIELD(torque, double, 3)                                                           \
  FIELD(shear, double, 0) /* three per contact */                                    \
  FIELD(memo, double, 0)  /* what computes, fixes and minimisers keep per atom */    \
  FIELD(tally, double, 0) /* energy and six virial components */                     \
  FIELD(id, Id, 1)                                                                   \
  FIELD(molecule, Id, 1)                                                             \
  FIELD(bond_partner, Id, 0) /* both atoms list a bond; 0 ends the list */           \
  FIELD(special, Id, 0)      /* 4 * id + bonds between the atoms; 0 ends the list */ \
  FIELD(contact, Id, 0)      /* touching spheres; 0 ends the list */                 \
  FIELD(type, int, 1)                                                                \
  FIELD(mask, int, 1) /* one bit per group */                                        \
  FIELD(image, int, 3)                                                               \
  FIELD(bond_type, int, 0) /* negative at the bond's second atom */

namespace tessera {

enum class Field {
#define TESSERA_FIELD(name, Type, width) name,
  TESSERA_FIELDS(TESSERA_FIELD)
#undef TESSERA_FIELD
};

struct FieldInfo {
  std::string_view name;
  int fixed_width;
};

inline constexpr std::array field_infos = {
#define TESSERA_FIELD(name, Type, width) FieldInfo{#name, width},
    TESSERA_FIELDS(TESSERA_FIELD)
#undef TESSERA_FIELD
};

constexpr const FieldInfo& info(Field field) { return field_infos[static_cast<int>(field)]; }

using FieldSet = unsigned;

template <class... Fields>
constexpr FieldSet field_set(Fields... fields) {
  return (0U | ... | (1U << static_cast<int>(fields)));
}

constexpr FieldSet all_fields = ~0U;
// What an atom takes along when it moves; the rest is recomputed wherever it lands.
constexpr FieldSet state_fields = all_fields & ~field_set(Field::f, Field::torque, Field::tally);

// A field that the system lacks has a column of width 0, which holds no memory.
template <template <class, int> class Column, class Real = double>
struct Fields {
#define TESSERA_FIELD(name, Type, width) \
  Column<Type, width> name;  // NOLINT: a name takes no brackets
  TESSERA_FIELDS(TESSERA_FIELD)
#undef TESSERA_FIELD
};

// Calls visit(field, its column in each of `sets`) for the fields of `Set`.
TESSERA_ANY_CALLABLE
template <FieldSet Set = all_fields, class Visit, class... Sets>
TESSERA_FUNCTION void for_each_field(const Visit& visit, Sets&... sets) {
#define TESSERA_FIELD(name, Type, width) \
  if constexpr ((Set >> static_cast<int>(Field::name) & 1U) != 0) visit(Field::name, sets.name...);
  TESSERA_FIELDS(TESSERA_FIELD)
#undef TESSERA_FIELD
}

// Copies the fields of `Set` from atom i of `from` to atom j of `to`.
TESSERA_ANY_CALLABLE
template <FieldSet Set, class From, class To>
TESSERA_FUNCTION void copy_atom(const From& from, int i, To& to, int j) {
  for_each_field<Set>(
      [=](Field, const auto& source, auto& target) {
        for (int k = 0; k < source.width; ++k) target(j, k) = source(i, k);
      },
      from, to);
}

// A record holds one atom's fields of `Set`, each in its own type, padded to whole words.
using Word = std::uint64_t;

template <FieldSet Set, class Atoms>
int record_words(const Atoms& atoms) {
  std::size_t bytes = 0;
  for_each_field<Set>([&](Field, const auto& column) { bytes += column.width * sizeof(column(0)); },
                      atoms);
  return static_cast<int>(divide_up(bytes, sizeof(Word)));
}

// Calls visit(element of atom i, the same element in `record`) for the fields of `Set`.
TESSERA_ANY_CALLABLE
template <FieldSet Set, class Atoms, class Visit>
TESSERA_FUNCTION void match_record(Atoms& atoms, int i, Word* record, const Visit& visit) {
  void* at = record;
  for_each_field<Set>(
      [&](Field, auto& column) {
        auto* elements = static_cast<typename std::decay_t<decltype(column)>::Element*>(at);
        for (int k = 0; k < column.width; ++k) visit(column(i, k), elements[k]);
        at = elements + column.width;
      },
      atoms);
}

}  // namespace tessera
