// The interpreter: all that a deck's commands can reach.
#pragma once

#include "core/args.hpp"
#include "deck/script.hpp"
#include "deck/variables.hpp"
#include "run/minimize.hpp"
#include "setup/marsaglia.hpp"
#include "system/lattice.hpp"
#include "system/region.hpp"

namespace tessera {

// An Error whose message already gives the file and line.
class LocatedError : public Error {
 public:
  using Error::Error;
};

// Thrown by the quit command.
struct Quit {
  int status;
};

// What `clear` discards.
struct Study : Simulation {
  using Simulation::Simulation;
  Lattice lattice;
  std::map<std::string, Region, std::less<>> regions;
  Minimization minimization;

  const Region& region(std::string_view id) const;
};

class Session {
 public:
  // With `check_only`, runs stop after their set-up and no file of the user's is written.
  Session(const Method& method, bool check_only);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  Communicator comm;
  Log log{comm};
  Script script{comm};
  Variables variables;
  bool echoes_to_screen = false;
  bool echoes_to_log = true;
  bool skips_next_jump = false;
  std::map<std::string, int> jumps_taken;  // by place; counted only while checking
  int formula_depth = 0;
  std::size_t formula_terms = 0;
  bool formula_is_per_atom = false;
  std::optional<Marsaglia> formula_stream;  // the first seed given stays, as in LAMMPS
  std::uint32_t per_atom_draws = 0;
  bool has_skipped_steps = false;  // in a check

  Study& study() { return *study_; }
  Model& model() { return study_->model; }
  void clear();
  bool is_checking() const { return check_only_; }

  // An empty path stands for standard input.
  void run_file(const std::string& path);
  void run_text(const std::string& name, std::string_view text);
  void execute(std::string_view line);
  // The commands that another, such as `if`, holds.
  void execute_nested(const std::vector<std::string>& lines);
  std::string expand(std::string_view text);

  // Where to write and read a file that the deck names. The first fails if it cannot be written.
  // In the second, a * stands for the highest step.
  std::string output_path(const std::string& path);
  std::string input_path(const std::string& path) const;

 private:
  void run_included();
  std::string diverted(const std::string& path) const;

  Method method_;
  bool check_only_;
  int nesting_ = 0;
  std::string scratch_folder_;
  std::unique_ptr<Study> study_;
};

struct Command {
  enum Needs { nothing, no_box, box };
  std::string_view name;
  Needs needs;
  void (*run)(Session&, Args&);
};
using Commands = std::vector<Command>;

Commands script_commands();
Commands box_commands();
Commands atom_commands();
Commands group_commands();
Commands interaction_commands();
Commands compute_commands();
Commands fix_commands();
Commands output_commands();
Commands dump_commands();
Commands run_commands();

// Without an accelerator's suffix, such as /kk.
std::string plain_style(std::string style);
// What lengths given in lattice units are multiplied by, after the keyword `units`.
Vec3 read_length_unit(Session& session, Args& args);

}  // namespace tessera
