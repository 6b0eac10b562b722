// Keeps ghosts, lists and forces in step with the atoms. The step loop and the minimisers drive it.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "comm/communicator.hpp"
#include "core/timers.hpp"
#include "core/workspace.hpp"
#include "force/force_field.hpp"
#include "force/method.hpp"
#include "force/tally.hpp"
#include "integrate/step_plan.hpp"
#include "neighbor/settings.hpp"
#include "system/system.hpp"

namespace tessera {

enum class LostAtoms { error, warn, ignore };

// A system and its interactions, on a set of ranks.
struct Model : System {
  Communicator comm;
  Method method;
  NeighborSettings neighbor;
  PairSettings pair;
  BondSettings bond;
  int frozen_groups = 0;
  LostAtoms lost_atoms = LostAtoms::error;
  std::function<void(const std::string&)> warn;
  Workspace workspace;
};

// Gives each field of variable width the same width on all ranks, as messages and files need.
void agree_on_widths(Model& model);

struct RunStatistics {
  Timers timers;
  std::int64_t rebuilds = 0;
  std::int64_t late_rebuilds = 0;  // some atom had moved more than half the skin
  std::int64_t ghosts = 0;
  std::int64_t listed_pairs = 0;
  Int3 rank_grid{1, 1, 1};
  double skin = 0;
  std::string method;  // what the traversal says of itself
};

struct AtomStep;
struct ForcePass;
struct Neighborhood;

class Engine {
 public:
  explicit Engine(Model& model);
  ~Engine();

  // Checks the model, then builds ghosts and lists from scratch.
  void prepare();
  // From here until the next prepare(), commands may change anything.
  void release();
  // Brings the atoms' contact history up to date, for a file written during a run.
  void save_history();
  // Wraps the atoms and refits a shrink-wrapped box, without lists or forces.
  void wrap_into_box();

  // Rebuilds ghosts and lists if that is due, or leaves it to compute_forces(), which must be next.
  void follow_atoms();
  // For movers other than step_atoms(): looks for atoms that have moved too far, and rebuilds.
  void follow_displaced_atoms();

  // Computes the forces, then follows the plan. If it advances the atoms, forces are not kept.
  // `elapsed` is the time since the last call. May return this rank's sum of m v^2, if the plan
  // measures it.
  std::optional<double> compute_forces(TallyLevel level, double elapsed, const StepPlan& plan);
  // Follows the plan with the stored forces.
  void step_atoms(const StepPlan& plan);

  // Energies and virials at the present positions, worked out now if the force pass did not.
  const Tally& tally(TallyLevel level);
  // The highest level that tally() has been asked for since the last call.
  TallyLevel take_demand();
  // Current atoms and ghosts, for analysis.
  Neighborhood neighborhood();
  std::int64_t speeds_capped(int mover) const;

  // Fails, naming an atom, if a position, velocity or force is not finite.
  void check_health();
  // Books the time from now on to `section`.
  void enter(Section section);
  RunStatistics& statistics();
  // The traversal's own lines for the log.
  std::string take_report();

 private:
  struct State;
  void choose_traversal();
  void adopt_skin(double skin);
  void rebuild(bool first);
  void renew_lists();
  Bounds place_atoms(bool first, bool migrate);
  void handle_lost_atom(Id id);
  void build_ghosts(const Bounds& extent);
  Neighborhood current_neighborhood();

  bool ghosts_need_motion() const {
    return model_.neighbor.ghost_velocities || model_.pair.is_granular();
  }
  bool steps_move_ghosts() const;
  void start_ghost_update();
  void finish_ghost_update();
  void refresh_ghosts();
  AtomStep make_step(const StepPlan& plan);
  void run_force_pass(ForcePass& pass);
  void evaluate_between_runs(TallyLevel level);
  void check_bonds();

  Model& model_;
  std::unique_ptr<State> state_;
};

}  // namespace tessera
