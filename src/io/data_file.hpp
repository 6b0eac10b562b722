// LAMMPS's data files.
#pragma once

#include "force/engine.hpp"

namespace tessera {

// The columns of the Atoms section before the position, as dump keywords.
std::vector<std::string_view> leading_columns(const AtomStyle& style);

struct DataReading {
  int extra_atom_types = 0;
  int extra_bond_types = 0;
  bool skips_coefficients = false;
};
// Every rank reads the file, and keeps its share of the atoms.
void read_data(Model& model, const std::string& path, const DataReading& options);

struct DataWriting {
  enum class Pairs { as_needed, like_types, all };
  Pairs pairs = Pairs::as_needed;
  bool with_coefficients = true;
  bool with_labels = true;
};
void write_data(Model& model, const std::string& path, const DataWriting& options);

}  // namespace tessera
