#include "io/dump.hpp"

#include <algorithm>

#include "compute/per_atom.hpp"
#include "core/error.hpp"

namespace tessera {
namespace {

std::string box_lines(const Box& box) {
  std::string text = box.triclinic ? "ITEM: BOX BOUNDS xy xz yz" : "ITEM: BOX BOUNDS";
  for (const auto& faces : box.face.e)
    text += {' ', static_cast<char>(faces[0]), static_cast<char>(faces[1])};
  const Bounds bounds = box.bounding_box();
  const Vec3 tilts{box.xy, box.xz, box.yz};
  for (int d = 0; d < 3; ++d) {
    text += fmt::format("\n{:.16e} {:.16e}", bounds.lo[d], bounds.hi[d]);
    if (box.triclinic) text += fmt::format(" {:.16e}", tilts[d]);
  }
  return text + '\n';
}

// Drops the rows whose last column is zero.
void keep_chosen(Table& table) {
  auto kept = table.values.begin();
  for (auto row = table.values.begin(); row != table.values.end(); row += table.width) {
    if (row[table.width - 1] != 0)
      kept = kept == row ? row + table.width : std::copy_n(row, table.width, kept);
  }
  table.values.erase(kept, table.values.end());
}

void require_finite(const Table& table, const std::vector<DumpColumn>& columns, Step step) {
  const auto bad = std::find_if_not(table.values.begin(), table.values.end(),
                                    [](double value) { return std::isfinite(value); });
  if (bad == table.values.end()) return;
  const std::size_t column = (bad - table.values.begin()) % table.width;
  fail("at step {} the dump column {} of atom {:.0f} is not finite; look for a division by zero",
       step, columns.at(column - 1).name, *(bad - column));
}

}  // namespace

std::vector<DumpColumn> columns_of(const Model& model, const DumpSettings& settings) {
  if (settings.style == DumpSettings::Style::custom) return settings.columns;
  std::vector<std::string> names{"type", "x", "y", "z"};
  if (settings.style == DumpSettings::Style::atom) {
    if (settings.scaled) names = {"type", "xs", "ys", "zs"};
    names.insert(names.begin(), "id");
    if (settings.with_images) names.insert(names.end(), {"ix", "iy", "iz"});
  }
  std::vector<DumpColumn> columns;
  for (const std::string& name : names) {
    const AtomKeyword keyword = find_atom_keyword(model, name).value();
    columns.push_back({name, [=] { return keyword.formula; }, keyword.is_integer});
  }
  if (settings.style == DumpSettings::Style::xyz && !settings.elements.empty())
    columns[0].name = "element";
  return columns;
}

void Dump::open(const std::string& path) {
  if (writer_) writer_->close();
  writer_ = std::make_unique<TableWriter>(
      model_.comm, path, settings.appends ? OutputFile::Mode::append : OutputFile::Mode::truncate);
}

void Dump::begin_run() {
  for (const DumpColumn& column : settings.columns) column.value();
  for (const LazyFormula& threshold : settings.thresholds) threshold();
  if (!writer_ && settings.path.find('*') == std::string::npos) open(settings.path);
}

bool Dump::is_due(Step step) const {
  return step != last_written_ && step >= settings.delay &&
         (step % settings.interval == 0 || (settings.also_first && !has_frames_));
}

std::string Dump::header(std::int64_t atoms, const std::vector<DumpColumn>& columns) {
  const Clock& clock = model_.clock;
  if (settings.style == DumpSettings::Style::xyz) {
    return fmt::format("{}\n Atoms. Timestep: {}{}\n", atoms, clock.step,
                       settings.with_time ? fmt::format(" Time: {:.6f}", clock.time()) : "");
  }
  std::string text;
  if (settings.with_units && !has_frames_)
    text += fmt::format("ITEM: UNITS\n{}\n", model_.units.name);
  if (settings.with_time) text += fmt::format("ITEM: TIME\n{:.16}\n", clock.time());
  text += fmt::format("ITEM: TIMESTEP\n{}\nITEM: NUMBER OF ATOMS\n{}\n{}ITEM: ATOMS", clock.step,
                      atoms, box_lines(model_.box));
  for (const DumpColumn& column : columns) text += ' ' + column.name;
  return text + '\n';
}

TableWriter::RowFormat Dump::row_format(const std::vector<DumpColumn>& columns) const {
  std::vector<std::optional<NumberFormat>> formats;  // none for an element's name
  for (int k = 0; k < std::ssize(columns); ++k) {
    const bool whole = columns[k].is_integer;
    NumberFormat format = k < std::ssize(settings.line_formats) ? settings.line_formats[k]
                                                                : NumberFormat(whole ? "%d" : "%g");
    format = (whole ? settings.integer_format : settings.float_format).value_or(format);
    if (settings.column_formats.contains(k)) format = settings.column_formats.at(k);
    formats.push_back(columns[k].name == "element" ? std::nullopt : std::optional(format));
  }
  return [formats, elements = settings.elements](std::string& text, const double* row) {
    for (const auto& format : formats) {
      const double value = *++row;
      if (format) {
        format->append(text, value);
      } else {
        text += elements.empty() ? "C" : elements[static_cast<int>(value) - 1];
      }
      text += ' ';
    }
    text.back() = '\n';
  };
}

void Dump::write_frame() {
  const std::vector<DumpColumn> columns = columns_of(model_, settings);
  Formulas formulas{Formula(Property::id)};
  for (const DumpColumn& column : columns) formulas.push_back(column.value());
  if (!settings.thresholds.empty()) formulas.emplace_back(1);
  for (const LazyFormula& threshold : settings.thresholds)
    formulas.back() = formulas.back() * threshold();
  Table table{rows(model_, settings.group, formulas), static_cast<int>(formulas.size()),
              std::abs(settings.sort_column), settings.sort_column < 0};
  if (!settings.thresholds.empty()) keep_chosen(table);

  const Step step = model_.clock.step;
  model_.comm.together([&] { require_finite(table, columns, step); });
  if (!writer_ || settings.path.find('*') != std::string::npos)
    open(name_with_step(settings.path, step, settings.step_digits));
  const std::int64_t atoms = model_.comm.sum_integer(std::ssize(table.values) / table.width);
  if (settings.with_header) writer_->write(header(atoms, columns));
  writer_->write(std::move(table), row_format(columns));
  last_written_ = step;
  has_frames_ = true;
}

void Dump::flush() {
  if (writer_) writer_->flush();
}

}  // namespace tessera
