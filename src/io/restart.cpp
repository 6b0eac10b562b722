#include "io/restart.hpp"

#include <zlib.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/file.hpp"
#include "core/text.hpp"
#include "io/restart_settings.hpp"
#include "setup/population.hpp"

namespace tessera {
namespace {

static_assert(std::endian::native == std::endian::little, "restart files are little-endian");

constexpr std::string_view signature = "tessera restart\n";
constexpr std::uint32_t format_version = 1;
constexpr int atoms_per_chunk = 1 << 15;
constexpr FieldSet stored_fields = state_fields & ~field_set(Field::special);

template <class T>
std::string bytes_of(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::uint32_t checksum(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

std::string chunk(const std::string& payload) {
  return bytes_of<std::uint64_t>(payload.size()) + bytes_of(checksum(payload)) + payload;
}

std::string read_exactly(InputFile& file, std::size_t count) {
  std::string bytes = file.read(count);
  if (bytes.size() < count) fail("it is truncated");
  return bytes;
}

template <class T>
T read_value(InputFile& file) {
  T value{};
  std::memcpy(&value, read_exactly(file, sizeof value).data(), sizeof value);
  return value;
}

std::string read_chunk(InputFile& file) {
  const auto size = read_value<std::uint64_t>(file);
  const auto expected = read_value<std::uint32_t>(file);
  std::string payload = read_exactly(file, size);
  if (checksum(payload) != expected) fail("it is corrupt: a checksum does not match");
  return payload;
}

void read_signature(InputFile& file) {
  const std::string start = file.read(signature.size());
  if (start.starts_with("LammpS RestartT"))
    fail("it is a LAMMPS restart file; convert it with 'lmp -restart2data' and use read_data");
  if (start != signature)
    fail("it is {}", signature.starts_with(start) ? "truncated" : "not a tessera restart file");
  const auto version = read_value<std::uint32_t>(file);
  if (version != format_version)
    fail("it is corrupt or from a newer tessera: its format is version {}, not {}", version,
         format_version);
}

template <class Visit>
void for_each_stored(HostAtoms& atoms, const RestartContents& contents, const Visit& visit) {
  for (const auto& stored : contents.fields) {
    for_each_field<stored_fields>(
        [&](Field field, auto& column) {
          if (info(field).name == stored.first) visit(column);
        },
        atoms);
  }
}

// Returns the bytes of one atom.
std::size_t shape_fields(Model& model, const RestartContents& contents) {
  HostAtoms& atoms = model.atoms.edit_host();
  std::size_t bytes = 0;
  for_each_field<stored_fields>(
      [&](Field field, auto& column) {
        const auto named = [&](const auto& stored) { return stored.first == info(field).name; };
        const auto found = std::find_if(contents.fields.begin(), contents.fields.end(), named);
        const int width = found == contents.fields.end() ? 0 : found->second;
        const bool fits =
            info(field).fixed_width == 0 ? width >= 0 && width < 1'000'000 : width == column.width;
        if (!fits || std::count_if(contents.fields.begin(), contents.fields.end(), named) > 1)
          fail("it is corrupt: the field {} has the wrong shape", info(field).name);
        column.width = width;
        bytes += width * sizeof(column(0));
      },
      atoms);
  if (atoms.bond_type.width != atoms.bond_partner.width ||
      atoms.shear.width != 3 * atoms.contact.width ||
      atoms.memo.width != std::ssize(model.memo_owners)) {
    fail("it is corrupt: its fields do not fit together");
  }
  return bytes;
}

void check_atoms(Model& model) {
  const HostAtoms& atoms = model.atoms.read_host();
  const auto all_within = [](const auto& column, Id low, Id high) {
    return std::all_of(column.values.begin(), column.values.end(),
                       [&](Id value) { return value >= low && value <= high; });
  };
  const int bond_types = model.bond_types.count;
  if (!all_within(atoms.type, 1, model.atom_types.count) || !all_within(atoms.id, 1, max_id) ||
      !all_within(atoms.bond_partner, 0, max_id) ||
      !all_within(atoms.bond_type, -bond_types, bond_types)) {
    fail("it is corrupt: an id or a type is out of range");
  }
}

// The ranks take the chunks in turn.
void read_atoms(Model& model, InputFile& file, const RestartContents& contents) {
  const std::size_t atom_bytes = shape_fields(model, contents);
  HostAtoms& atoms = model.atoms.edit_host();
  std::int64_t total = 0;
  for (int number = 0;; ++number) {
    const std::string payload = read_chunk(file);
    if (payload.empty()) break;
    const std::size_t count = payload.size() / atom_bytes;
    total += static_cast<std::int64_t>(count);
    if (payload.size() % atom_bytes != 0 || total > model.atom_count)
      fail("it is corrupt: a block of atoms has the wrong size");
    if (number % model.comm.size() != model.comm.rank()) continue;
    const std::size_t first = atoms.count;
    atoms.resize(static_cast<int>(first + count));
    const char* at = payload.data();
    for_each_stored(atoms, contents, [&](auto& column) {
      const std::size_t bytes = count * column.width * sizeof(column(0));
      std::copy_n(at, bytes, reinterpret_cast<char*>(column.values.data() + first * column.width));
      at += bytes;
    });
  }
  if (total != model.atom_count)
    fail("it is corrupt: it holds {} of {} atoms", total, model.atom_count);
  check_atoms(model);
}

}  // namespace

void write_restart(Model& model, const FixStates& fixes, const std::string& path) {
  const Communicator& comm = model.comm;
  agree_on_widths(model);
  const HostAtoms& atoms = model.atoms.read_host();
  RestartContents contents{{}, fixes};
  for_each_field<stored_fields>(
      [&](Field field, const auto& column) {
        if (column) contents.fields.emplace_back(info(field).name, column.width);
      },
      atoms);

  std::size_t first = 0;
  const auto next_chunk = [&] {
    const std::size_t count = lesser<std::size_t>(atoms.count - first, atoms_per_chunk);
    std::string payload;
    for_each_field<stored_fields>(
        [&](Field, const auto& column) {
          payload.append(reinterpret_cast<const char*>(column.values.data() + first * column.width),
                         count * column.width * sizeof(column(0)));
        },
        atoms);
    first += count;
    return count == 0 ? payload : chunk(payload);
  };
  std::unique_ptr<OutputFile> file;
  comm.on_root([&] {
    file = std::make_unique<OutputFile>(path, OutputFile::Mode::replace);
    file->write(std::string(signature) + bytes_of(format_version) +
                chunk(store_settings(model, contents)));
  });
  comm.together(
      [&] { comm.funnel(next_chunk, [&](const std::string& bytes) { file->write(bytes); }); });
  comm.on_root([&] {
    file->write(chunk(""));
    file->close();
  });
}

FixStates read_restart(Model& model, const std::string& path) {
  std::unique_ptr<InputFile> file;
  model.comm.together([&] { file = std::make_unique<InputFile>(path); });
  try {
    RestartContents contents;
    model.comm.together([&] {
      read_signature(*file);
      contents = load_settings(model, read_chunk(*file));
    });
    require_room(model, static_cast<double>(model.atom_count));
    model.comm.together([&] { read_atoms(model, *file, contents); });
    return contents.fixes;
  } catch (const Error& error) {
    fail("cannot resume from '{}': {}", path, error.what());
  }
}

}  // namespace tessera
