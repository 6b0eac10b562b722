#include <algorithm>

#include "compute/per_atom.hpp"
#include "core/number_format.hpp"
#include "core/text.hpp"
#include "io/data_file.hpp"
#include "io/table_writer.hpp"

namespace tessera {
namespace {

std::string header(const Model& model) {
  std::string text = fmt::format(
      "LAMMPS data file via tessera, timestep = {}, units = {}\n\n{} atoms\n{} atom types\n",
      model.clock.step, model.units.name, model.atom_count, model.atom_types.count);
  if (model.bond_types.count > 0)
    text += fmt::format("{} bonds\n{} bond types\n", model.bond_count, model.bond_types.count);
  const Box& box = model.box;
  text += '\n';
  for (int d = 0; d < 3; ++d)
    text += fmt::format("{1} {2} {0}lo {0}hi\n", "xyz"[d], box.lo[d], box.hi[d]);
  if (box.triclinic) text += fmt::format("{} {} {} xy xz yz\n", box.xy, box.xz, box.yz);
  return text;
}

// A section must cover all types, so those below are left out when it cannot.

std::string labels(const Types& types, std::string_view kind) {
  if (types.count == 0 || std::ssize(types.labels) < types.count) return "";
  std::vector<std::string> by_type(types.count);
  for (const auto& [label, type] : types.labels)
    by_type[type - 1] = fmt::format("{} {}\n", type, label);
  return fmt::format("\n{} Type Labels\n\n{}", kind, join({by_type.begin(), by_type.end()}, ""));
}

std::string masses(const Model& model) {
  std::string text = "\nMasses\n\n";
  for (int type = 1; type <= model.atom_types.count; ++type) {
    if (model.atoms.type_masses()[type] == 0) return "";
    text += fmt::format("{} {}\n", type, model.atoms.type_masses()[type]);
  }
  return text;
}

std::string pair_coefficients(const Model& model, DataWriting::Pairs pairs) {
  const PairSettings& pair = model.pair;
  const int types = model.atom_types.count;
  if (pair.style.empty() || pair.is_granular() || !pair.covers(types)) return "";
  const bool mixes_by_default = std::ssize(pair.given) == types && pair.mixing == Mixing::geometric;
  const bool all_pairs = pairs == DataWriting::Pairs::all ||
                         (pairs == DataWriting::Pairs::as_needed && types > 1 && !mixes_by_default);
  std::string text = fmt::format("\nPair{} Coeffs # {}\n\n", all_pairs ? "IJ" : "", pair.style);
  for (int a = 1; a <= types; ++a) {
    for (int b = a; b <= (all_pairs ? types : a); ++b) {
      const PairCoeff coeff = pair.coeff(a, b);
      text += all_pairs ? fmt::format("{} {}", a, b) : std::to_string(a);
      text += fmt::format(" {} {}", coeff.epsilon, coeff.sigma);
      if (coeff.cutoff != pair.cutoff || coeff.coulomb_cutoff != pair.coulomb_cutoff) {
        text += fmt::format(" {}", coeff.cutoff) +
                (pair.is_charged() ? fmt::format(" {}", coeff.coulomb_cutoff) : "");
      }
      text += '\n';
    }
  }
  return text;
}

std::string bond_coefficients(const Model& model) {
  const BondSettings& bond = model.bond;
  if (bond.given.empty() || std::ssize(bond.given) < model.bond_types.count) return "";
  std::string text = fmt::format("\nBond Coeffs # {}\n\n", bond.info().name);
  for (const auto& [type, values] : bond.given) {
    text += std::to_string(type);
    for (int k = 0; k < bond.info().coefficients; ++k) text += fmt::format(" {}", values[k]);
    text += '\n';
  }
  return text;
}

Formula density() {
  const Formula r(Property::radius);
  const Formula is_point = Formula::unary(Op::logical_not, r);
  return Formula::binary(Op::divide, Formula(Property::mass),
                         Formula(sphere_mass(1, 1)) * r * r * r + is_point);
}

void write_exactly(TableWriter& writer, Table table) {
  const std::size_t width = table.width;
  writer.write(std::move(table), [width](std::string& text, const double* row) {
    append_exact_line(text, {row, width});
  });
}

void write_columns(Model& model, TableWriter& writer, const std::vector<std::string_view>& names) {
  Formulas formulas;
  for (const std::string_view name : names)
    formulas.push_back(find_atom_keyword(model, name).value_or(AtomKeyword{density()}).formula);
  write_exactly(writer, {rows(model, Groups::all, formulas), static_cast<int>(names.size())});
}

void write_bonds(Model& model, TableWriter& writer) {
  const HostAtoms& atoms = model.atoms.read_host();
  Table table{{}, 4};
  for (int i = 0; i < atoms.count; ++i) {
    for (int b = 0; b < atoms.bond_partner.width && atoms.bond_partner(i, b) != 0; ++b) {
      if (atoms.bond_type(i, b) < 0) continue;
      for (const Id value :
           {Id{0}, Id{atoms.bond_type(i, b)}, atoms.id(i), atoms.bond_partner(i, b)})
        table.values.push_back(static_cast<double>(value));
    }
  }
  const std::int64_t count = std::ssize(table.values) / table.width;
  const std::int64_t before = model.comm.sum_over_lower_ranks(count);
  for (std::int64_t k = 0; k < count; ++k)
    table.values[k * table.width] = static_cast<double>(before + k + 1);
  write_exactly(writer, std::move(table));
}

}  // namespace

void write_data(Model& model, const std::string& path, const DataWriting& options) {
  TableWriter writer(model.comm, path, OutputFile::Mode::replace);
  writer.write(header(model));
  if (options.with_labels)
    writer.write(labels(model.atom_types, "Atom") + labels(model.bond_types, "Bond"));
  writer.write(masses(model));
  if (options.with_coefficients)
    writer.write(pair_coefficients(model, options.pairs) + bond_coefficients(model));
  if (model.atom_count > 0) {
    std::vector<std::string_view> names = leading_columns(model.style);
    names.insert(names.end(), {"x", "y", "z", "ix", "iy", "iz"});
    writer.write(fmt::format("\nAtoms # {}\n\n", model.style.name));
    write_columns(model, writer, names);
    names = {"id", "vx", "vy", "vz"};
    if (model.style.has(Field::omega)) names.insert(names.end(), {"omegax", "omegay", "omegaz"});
    writer.write("\nVelocities\n\n");
    write_columns(model, writer, names);
  }
  if (model.bond_count > 0) {
    writer.write("\nBonds\n\n");
    write_bonds(model, writer);
  }
  writer.close();
}

}  // namespace tessera
