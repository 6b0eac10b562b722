// Snapshots of the atoms, in LAMMPS's text formats.
#pragma once

#include <map>

#include "compute/formula.hpp"
#include "core/number_format.hpp"
#include "force/engine.hpp"
#include "io/table_writer.hpp"

namespace tessera {

struct DumpColumn {
  std::string name;
  LazyFormula value;
  bool is_integer = false;
};

struct DumpSettings {
  enum class Style { atom, custom, xyz };
  Style style = Style::custom;
  int group = Groups::all;
  std::string path;  // with a *, one file for each frame
  Step interval = 1;
  Step delay = 0;
  bool also_first = false;
  bool appends = false;
  int step_digits = 0;

  std::vector<DumpColumn> columns;  // of style custom
  bool scaled = true;               // these two are for style atom
  bool with_images = false;
  std::vector<std::string> elements;  // by type - 1
  std::vector<LazyFormula> thresholds;
  int sort_column = 0;  // from 1, negative for descending; 0 for the id

  bool with_header = true;
  bool with_time = false;
  bool with_units = false;
  std::vector<NumberFormat> line_formats;
  std::optional<NumberFormat> integer_format;
  std::optional<NumberFormat> float_format;
  std::map<int, NumberFormat> column_formats;
};

std::vector<DumpColumn> columns_of(const Model& model, const DumpSettings& settings);

class Dump {
 public:
  Dump(Model& model, DumpSettings initial) : settings(std::move(initial)), model_(model) {}
  DumpSettings settings;

  // Opens the file and tries the columns, so that a mistake shows before the first step.
  void begin_run();
  bool is_due(Step step) const;
  void write_frame();
  void flush();
  // Lets a step be written again after reset_timestep.
  void forget_last_frame() { last_written_ = -1; }

 private:
  void open(const std::string& path);
  std::string header(std::int64_t atoms, const std::vector<DumpColumn>& columns);
  TableWriter::RowFormat row_format(const std::vector<DumpColumn>& columns) const;

  Model& model_;
  std::unique_ptr<TableWriter> writer_;
  Step last_written_ = -1;
  bool has_frames_ = false;
};

}  // namespace tessera
