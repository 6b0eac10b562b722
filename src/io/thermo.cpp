#include "io/thermo.hpp"

#include "core/error.hpp"

namespace tessera {

double Thermo::value(const Model& model, const ThermoColumn& column) const {
  const bool per_atom =
      column.is_extensive && normalizes.value_or(model.units.reduced()) && model.atom_count > 0;
  return column.value() / (per_atom ? static_cast<double>(model.atom_count) : 1);
}

std::string Thermo::header() const {
  if (names_values) return "";
  std::string text;
  for (const ThermoColumn& column : columns)
    text += fmt::format("{:^{}} ", column.header, column.is_integer ? 10 : 14);
  return text + '\n';
}

std::string Thermo::row(const Model& model, Engine& engine) const {
  const NumberFormat plain_integer(names_values ? "%14d" : "%10d");
  const NumberFormat plain_float(names_values ? "%14.4f" : "% -14.8g");
  std::string text;
  if (names_values) {
    text = fmt::format("------------ Step {:14} ----- CPU = {:12.7g} (sec) -------------",
                       model.clock.step, engine.statistics().timers.total());
  }
  for (std::size_t k = 0; k < columns.size(); ++k) {
    const ThermoColumn& column = columns[k];
    const double number = value(model, column);
    if (!std::isfinite(number)) {
      engine.check_health();
      fail(
          "the thermo value {} is not finite at step {}; look for overlapping atoms, or shorten "
          "the time step",
          column.header, model.clock.step);
    }
    const auto& by_kind = column.is_integer ? integer_format : float_format;
    const NumberFormat& fallback = k < line_formats.size() ? line_formats[k]
                                   : column.is_integer     ? plain_integer
                                                           : plain_float;
    if (names_values) text += fmt::format("{}{:<8} = ", k % 3 == 0 ? "\n" : "", column.header);
    (column.format ? *column.format : by_kind ? *by_kind : fallback).append(text, number);
    text += ' ';
  }
  return text + '\n';
}

}  // namespace tessera
