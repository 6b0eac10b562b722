#include <algorithm>
#include <set>

#include "core/file.hpp"
#include "io/data_file.hpp"
#include "setup/coefficients.hpp"
#include "setup/id_index.hpp"
#include "setup/population.hpp"

namespace tessera {
namespace {

using Words = std::vector<std::string_view>;

class DataReader {
 public:
  DataReader(Model& model, const std::string& path, const DataReading& options)
      : model_(model), options_(options), file_(path) {}

  // Puts the file and line before the message of any failure.
  void located(void (DataReader::*part)()) {
    try {
      (this->*part)();
    } catch (const Error& error) {
      if (std::string_view(error.what()).starts_with(file_.path() + ':')) throw;
      fail("{}:{}: {}", file_.path(), line_, error.what());
    }
  }

  void read_header() {
    file_.next_line();  // the title
    Bounds corners{{-0.5, -0.5, -0.5}, {0.5, 0.5, 0.5}};
    std::set<int> axes;
    while (advance() && !starts_section()) read_header_line(corners, axes);
    if (atom_types_ + options_.extra_atom_types == 0)
      fail("the header gives no 'atom types'; is this a LAMMPS data file?");
    for (int d = 0; d < model_.box.dimension; ++d) {
      if (!axes.contains(d)) fail("the header gives no '{0}lo {0}hi'", "xyz"[d]);
    }
    if (model_.bond_count > 0 && bond_types_ == 0)
      fail("the header gives bonds but no 'bond types'");
    model_.create(corners, atom_types_ + options_.extra_atom_types,
                  bond_types_ + options_.extra_bond_types);
  }

  void read_sections() {
    std::set<std::string> seen;
    while (!words_.empty()) {
      section_ = join(words_, " ");
      if (!starts_section())
        fail("expected a section name, not '{:.80}'; is a count in the header too low?", section_);
      if (!seen.insert(section_).second) fail("the section {} comes twice", section_);
      read_section();
      advance();
    }
    if (model_.atom_count > 0 && !seen.contains("Atoms"))
      fail("the file ends without an Atoms section");
    if (model_.bond_count > 0 && !seen.contains("Bonds"))
      fail("the file ends without a Bonds section");
  }

 private:
  // Goes to the next line that has words.
  bool advance() {
    words_.clear();
    while (words_.empty()) {
      const auto line = file_.next_line();
      if (!line) return false;
      line_ = file_.line_number();
      const std::size_t hash = line->find('#');
      comment_ = hash == std::string_view::npos ? "" : line->substr(hash + 1);
      split_words(line->substr(0, hash), words_);
    }
    return true;
  }

  bool starts_section() const { return is_name_character(words_[0][0]) && !is_digit(words_[0][0]); }

  void read_header_line(Bounds& corners, std::set<int>& axes) {
    const auto first_name = std::find_if(words_.begin(), words_.end(), [](std::string_view word) {
      return word[0] >= 'a' && word[0] <= 'z';
    });
    const std::string keyword = join({first_name, words_.end()}, " ");
    Args values({words_.begin(), first_name});
    const auto count = [&](std::int64_t most) {
      return to_integer(values.word(keyword), "the number of " + keyword, 0, most);
    };
    const auto axis = [&](int d) {
      corners.lo[d] = values.real(keyword);
      corners.hi[d] = values.real(keyword);
      axes.insert(d);
    };
    const auto refuse = [&] {
      if (count(max_id) > 0) fail("the file has {}, which are not supported", keyword);
    };
    const auto ignore = [&] { count(max_id); };
    Box& box = model_.box;
    const std::vector<Args::Keyword> keywords = {
        {"atoms", [&] { model_.atom_count = count(max_id); }},
        {"bonds", [&] { model_.bond_count = count(max_id); }},
        {"atom types", [&] { atom_types_ = static_cast<int>(count(limits::atom_types)); }},
        {"bond types", [&] { bond_types_ = static_cast<int>(count(limits::bond_types)); }},
        {"xlo xhi", [&] { axis(0); }},
        {"ylo yhi", [&] { axis(1); }},
        {"zlo zhi", [&] { axis(2); }},
        {"xy xz yz",
         [&] {
           box.triclinic = true;
           for (double* tilt : {&box.xy, &box.xz, &box.yz}) *tilt = values.real(keyword);
         }},
        {"angles", refuse},
        {"dihedrals", refuse},
        {"impropers", refuse},
        {"angle types", ignore},
        {"dihedral types", ignore},
        {"improper types", ignore}};
    if (keyword.starts_with("extra ") && keyword.ends_with(" per atom")) return;
    find_named(keywords, keyword, "header line").read();
    values.finish();
  }

  template <class Read>
  void for_each_line(std::int64_t count, const Read& read) {
    for (std::int64_t k = 0; k < count; ++k) {
      if (!advance())
        fail("the file ends after {} of the {} lines of its {} section", k, count, section_);
      // Other sections' lines may start with a type label.
      if (starts_section() &&
          (words_.size() == 1 || words_.back() == "Coeffs" || words_.back() == "Labels")) {
        fail("the {} section ends after {} lines, but the header promises {}", section_, k, count);
      }
      read();
    }
  }

  void for_each_entry(std::int64_t count, const std::function<void(Args&)>& read) {
    for_each_line(count, [&] {
      Args args({words_.begin(), words_.end()});
      read(args);
      args.finish();
    });
  }

  void read_coefficients(std::int64_t count, std::string_view deck_style,
                         const std::function<void(Args&)>& read) {
    if (options_.skips_coefficients) return for_each_line(count, [] {});
    const std::string_view named = style_in_comment();
    if (!named.empty() && deck_style != "none" && !deck_style.empty() &&
        !named.starts_with(deck_style) && !deck_style.starts_with(named)) {
      warnings.push_back(
          fmt::format("{}:{}: these coefficients are marked '{}', but the deck's style is {}",
                      file_.path(), line_, named, deck_style));
    }
    for_each_entry(count, read);
  }

  void read_labels(Types& types, int count) {
    for_each_entry(count, [&](Args& args) {
      const int type = args.integer("the type", 1, count);
      types.set_label(type, args.word("the label"));
    });
  }

  void read_section() {
    const std::vector<Args::Keyword> sections = {
        {"Atoms", [&] { read_atoms(); }},
        {"Velocities", [&] { for_each_line(model_.atom_count, [&] { read_velocity(); }); }},
        {"Bonds", [&] { for_each_line(model_.bond_count, [&] { read_bond(); }); }},
        {"Masses",
         [&] { for_each_entry(atom_types_, [&](Args& args) { read_mass(model_, args); }); }},
        {"Atom Type Labels", [&] { read_labels(model_.atom_types, atom_types_); }},
        {"Bond Type Labels", [&] { read_labels(model_.bond_types, bond_types_); }},
        {"Pair Coeffs",
         [&] {
           read_coefficients(atom_types_, model_.pair.style,
                             [&](Args& args) { read_pair_coeff(model_, args, false); });
         }},
        {"PairIJ Coeffs",
         [&] {
           read_coefficients(atom_types_ * (atom_types_ + 1) / 2, model_.pair.style,
                             [&](Args& args) { read_pair_coeff(model_, args, true); });
         }},
        {"Bond Coeffs", [&] {
           read_coefficients(bond_types_, model_.bond.info().name,
                             [&](Args& args) { read_bond_coeff(model_, args); });
         }}};
    find_named(sections, section_, "section").read();
  }

  std::string_view style_in_comment() const {
    const std::string_view text = trim(comment_);
    return text.substr(0, text.find_first_of(" \t"));
  }

  void read_atoms() {
    const Words columns = leading_columns(model_.style);
    for (const AtomStyle& named : atom_styles) {
      const std::string_view comment = style_in_comment();
      if (comment.substr(0, comment.find('/')) == named.name && leading_columns(named) != columns) {
        fail(
            "the Atoms section is for atom_style {0}, but the deck has atom_style {1}; use "
            "'atom_style {0}'",
            named.name, model_.style.name);
      }
    }
    HostAtoms& atoms = model_.atoms.edit_host();
    std::vector<std::int64_t> lines;
    std::size_t width = 0;
    for_each_line(model_.atom_count, [&] {
      if (width == 0 &&
          (words_.size() == columns.size() + 3 || words_.size() == columns.size() + 6))
        width = words_.size();
      if (words_.size() != width) {
        fail(
            "the line has {} values, but atom_style {} takes '{} x y z', with three image flags on "
            "every line or on none",
            words_.size(), model_.style.name, join(columns, " "));
      }
      const Id id = read_id(0);
      if (!is_mine(id)) return;
      read_atom(atoms, atoms.add(id, 0, {}), columns);
      lines.push_back(line_);
    });
    index_.emplace(atoms.id.values);
    if (const auto twins = index_->duplicate()) {
      line_ = lines[twins->second];
      fail("the atom id {} is already used on line {}; ids must be unique", atoms.id(twins->first),
           lines[twins->first]);
    }
  }

  void read_atom(HostAtoms& atoms, int i, const Words& columns) const {
    std::size_t at = 1;
    if (atoms.molecule) atoms.molecule(i) = to_integer(words_[at++], "the molecule id", 0, max_id);
    atoms.type(i) = model_.atom_types.parse(words_[at++], "the atom type");
    if (atoms.q) atoms.q(i) = to_real(words_[at++], "the charge");
    if (atoms.radius) {
      atoms.radius(i) = to_real(words_[at], "the diameter") / 2;
      atoms.rmass(i) = sphere_mass(atoms.radius(i), to_real(words_[at + 1], "the density"));
      if (atoms.radius(i) < 0 || 2 * atoms.radius(i) > longest_length || !(atoms.rmass(i) > 0))
        fail("a sphere needs a density above zero and a diameter from 0 to {}", longest_length);
    }
    const Box& box = model_.box;
    Vec3 x = read_vector(columns.size(), "a coordinate");
    Int3 image{};
    for (int d = 0; d < 3 && words_.size() > columns.size() + 3; ++d) {
      const auto flag = static_cast<int>(to_integer(words_[columns.size() + 3 + d], "an image flag",
                                                    -1'000'000'000, 1'000'000'000));
      image[d] = box.periodic(d) ? flag : 0;
    }
    if (box.dimension == 2) {
      if (std::fabs(x[2]) > 1e-12)
        fail("atom {} has z = {} in a 2d system; set it to 0", atoms.id(i), x[2]);
      x[2] = 0;
    }
    if (!(norm2(box.fractional(x)) < 1e16))
      fail("atom {} is absurdly far from the box", atoms.id(i));
    box.wrap(x, image);
    if (box.is_beyond_fixed_face(x))
      fail("atom {} is outside a fixed face of the box; enlarge the box", atoms.id(i));
    atoms.x.set(i, x);
    atoms.image.set(i, image);
  }

  void read_velocity() {
    const bool spins = model_.style.has(Field::omega);
    if (words_.size() != (spins ? 7 : 4))
      fail("the line has {} values, but should be 'id vx vy vz{}'", words_.size(),
           spins ? " wx wy wz" : "");
    const auto i = locate(read_id(0));
    if (!i) return;
    has_velocity_.resize(model_.atoms.count());
    HostAtoms& atoms = model_.atoms.edit_host();
    if (has_velocity_[*i]) fail("atom {} is given a velocity twice", atoms.id(*i));
    has_velocity_[*i] = true;
    atoms.v.set(*i, read_vector(1, "a velocity"));
    if (spins) atoms.omega.set(*i, read_vector(4, "an angular velocity"));
  }

  void read_bond() {
    if (words_.size() != 4)
      fail("the line has {} values, but should be 'id type atom atom'", words_.size());
    const int type = model_.bond_types.parse(words_[1], "the bond type");
    const Id first = read_id(2);
    const Id second = read_id(3);
    if (first == second) fail("atom {} is bonded to itself", first);
    if (const auto i = locate(first)) model_.atoms.edit_host().add_bond_end(*i, second, type);
    if (const auto i = locate(second)) model_.atoms.edit_host().add_bond_end(*i, first, -type);
  }

  Id read_id(std::size_t at) const { return to_integer(words_[at], "an atom id", 1, max_id); }
  Vec3 read_vector(std::size_t at, std::string_view what) const {
    return {to_real(words_[at], what), to_real(words_[at + 1], what),
            to_real(words_[at + 2], what)};
  }
  bool is_mine(Id id) const { return id % model_.comm.size() == model_.comm.rank(); }

  // Nothing if the atom is another rank's.
  std::optional<int> locate(Id id) const {
    if (!index_) fail("the {} section must come after the Atoms section", section_);
    if (!is_mine(id)) return std::nullopt;
    if (const auto i = index_->find(id)) return i;
    fail("there is no atom {} in the Atoms section", id);
  }

 public:
  std::vector<std::string> warnings;

 private:
  Model& model_;
  DataReading options_;
  InputFile file_;
  std::int64_t line_ = 1;
  Words words_;
  std::string_view comment_;
  std::string section_;
  int atom_types_ = 0;
  int bond_types_ = 0;
  std::optional<IdIndex> index_;
  std::vector<bool> has_velocity_;
};

}  // namespace

std::vector<std::string_view> leading_columns(const AtomStyle& style) {
  Words columns{"id", "type"};
  if (style.has(Field::molecule)) columns.insert(columns.begin() + 1, "mol");
  if (style.has(Field::q)) columns.emplace_back("q");
  if (style.has(Field::radius)) columns.insert(columns.end(), {"diameter", "density"});
  return columns;
}

void read_data(Model& model, const std::string& path, const DataReading& options) {
  std::optional<DataReader> reader;
  model.comm.together(
      [&] { reader.emplace(model, path, options).located(&DataReader::read_header); });
  require_room(model, static_cast<double>(model.atom_count));
  model.comm.together([&] { reader->located(&DataReader::read_sections); });
  for (const std::string& warning : reader->warnings) model.warn(warning);
}

}  // namespace tessera
