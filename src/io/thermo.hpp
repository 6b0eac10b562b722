// The table of thermodynamic output.
#pragma once

#include <optional>

#include "compute/formula.hpp"
#include "core/number_format.hpp"
#include "force/engine.hpp"

namespace tessera {

struct ThermoColumn {
  std::string header;
  LazyNumber value;
  bool is_extensive = false;
  bool is_integer = false;
  std::optional<NumberFormat> format;
};

// thermo_style replaces all of this.
struct Thermo {
  std::vector<ThermoColumn> columns;
  bool adds_volume = true;         // if the box can change
  bool names_values = false;       // line multi: a block of named values for each row
  std::optional<bool> normalizes;  // by default, in reduced units
  std::string temperature = "thermo_temp";
  std::string pressure = "thermo_press";
  std::vector<NumberFormat> line_formats;
  std::optional<NumberFormat> integer_format;
  std::optional<NumberFormat> float_format;

  double value(const Model& model, const ThermoColumn& column) const;
  std::string header() const;
  // Fails if a value is not finite.
  std::string row(const Model& model, Engine& engine) const;
};

}  // namespace tessera
