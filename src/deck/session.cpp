#include "deck/session.hpp"

#include <algorithm>
#include <filesystem>

#include "deck/formula_parser.hpp"

namespace tessera {
namespace {

const Commands& all_commands() {
  static const Commands all = [] {
    Commands list;
    for (const Commands& part :
         {script_commands(), box_commands(), atom_commands(), group_commands(),
          interaction_commands(), compute_commands(), fix_commands(), output_commands(),
          dump_commands(), run_commands()}) {
      list.insert(list.end(), part.begin(), part.end());
    }
    return list;
  }();
  return all;
}

constexpr std::string_view unsupported_commands =
    "angle_coeff angle_write balance bond_write change_box create_bonds delete_bonds dielectric "
    "dihedral_coeff dihedral_write dynamical_matrix "
    "fitpod geturl group2ndx hyper improper_coeff info kim kspace_modify mdi molecule ndx2group "
    "neb pair_write partition plugin prd "
    "python read_dump region2vmd rerun reset_atom_ids reset_atoms reset_ids reset_mol_ids tad "
    "temper "
    "temper/grem temper/npt third_order timer write_coeff";

const Command& find_command(std::string_view name) {
  std::vector<std::string_view> known;
  for (const Command& command : all_commands()) {
    if (command.name == name) return command;
    known.push_back(command.name);
  }
  std::vector<std::string_view> unsupported;
  split_words(unsupported_commands, unsupported);
  if (std::count(unsupported.begin(), unsupported.end(), name) > 0)
    fail("the LAMMPS command '{}' is not supported by tessera", name);
  fail("unknown command '{:.80}'{}", name, suggestion(name, known));
}

}  // namespace

const Region& Study::region(std::string_view id) const {
  if (const auto found = regions.find(id); found != regions.end()) return found->second;
  fail_undefined("region", id, names_of(regions));
}

Session::Session(const Method& method, bool check_only) : method_(method), check_only_(check_only) {
  clear();
}

Session::~Session() {
  study_.reset();
  std::error_code ignored;
  if (comm.is_root() && !scratch_folder_.empty())
    std::filesystem::remove_all(scratch_folder_, ignored);
}

void Session::clear() {
  study_.reset();
  study_ = std::make_unique<Study>(log, method_);
}

void Session::run_file(const std::string& path) {
  script.include(path);
  run_included();
}

void Session::run_text(const std::string& name, std::string_view text) {
  script.include_text(name, text);
  run_included();
}

void Session::run_included() {
  const int outer = script.depth() - 1;
  while (const auto line = script.next_line(outer)) {
    const std::string place = script.place();
    try {
      if (echoes_to_screen) log.write_to_screen(*line + '\n');
      if (echoes_to_log) log.write_to_file(*line + '\n');
      execute(*line);
    } catch (const LocatedError&) {
      throw;
    } catch (const Error& error) {
      throw LocatedError(
          fmt::format("{}: {}\nLast command: {:.200}", place, error.what(), trim(*line)));
    }
  }
}

void Session::execute(std::string_view line) {
  Args args(deck_words(expand(without_comment(line))));
  if (args.empty()) return;
  const Command& command = find_command(args.word("the command"));
  if (command.needs == Command::box && !model().has_box)
    fail("{} must come after create_box, read_data or read_restart", command.name);
  if (command.needs == Command::no_box && model().has_box)
    fail("{} must come before the box is defined; move it up, or use clear", command.name);
  command.run(*this, args);
  args.finish();
}

void Session::execute_nested(const std::vector<std::string>& lines) {
  if (++nesting_ > limits::include_depth)
    fail("commands are nested deeper than the limit of {}", limits::include_depth);
  for (const std::string& line : lines) execute(line);
  --nesting_;
}

std::string Session::expand(std::string_view text) {
  const auto variable = [&](std::string_view name) { return text_of_variable(*this, name); };
  const auto immediate = [&](std::string_view inside) {
    const std::size_t colon = inside.find(":%");
    return NumberFormat(colon == std::string_view::npos ? "%.20g" : inside.substr(colon + 1))(
        evaluate_number(*this, inside.substr(0, colon)));
  };
  return substitute(text, variable, immediate);
}

std::string Session::output_path(const std::string& path) {
  if (path.find('%') != std::string::npos)
    fail("one file for each rank, as in '{}', is not supported; drop the %", path);
  comm.on_root([&] { require_writable(path); });
  if (!check_only_) return path;
  // Later commands may read what this one writes, so it goes to a folder that is removed at the
  // end.
  if (scratch_folder_.empty()) {
    comm.on_root([&] { scratch_folder_ = make_temporary_folder(); });
    comm.broadcast(scratch_folder_);
  }
  return diverted(path);
}

std::string Session::input_path(const std::string& path) const {
  std::string found;
  comm.on_root([&] {
    std::error_code unreadable;
    if (!scratch_folder_.empty()) found = latest_with_step(diverted(path));
    if (!std::filesystem::exists(found, unreadable)) found = latest_with_step(path);
  });
  comm.broadcast(found);
  return found;
}

std::string Session::diverted(const std::string& path) const {
  const auto plain = std::filesystem::path(path).lexically_normal();
  return fmt::format("{}/{:x}-{}", scratch_folder_, hash_value(plain.parent_path()),
                     plain.filename().string());
}

std::string plain_style(std::string style) {
  for (const std::string_view suffix :
       {"/kk", "/kk/device", "/kk/host", "/omp", "/opt", "/gpu", "/intel"}) {
    if (style.ends_with(suffix)) style.resize(style.size() - suffix.size());
  }
  return style;
}

Vec3 read_length_unit(Session& session, Args& args) {
  return args.choice("units", {"box", "lattice"}) == 0 ? Vec3{1, 1, 1}
                                                       : session.study().lattice.spacing();
}

}  // namespace tessera
