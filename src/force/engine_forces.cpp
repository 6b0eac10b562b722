// The half of Engine that computes forces and moves atoms.
#include "core/error.hpp"
#include "force/engine_state.hpp"

namespace tessera {
namespace {

Id atom_not_finite(const DeviceAtoms& atoms) {
  const DeviceFields fields = atoms.fields;
  return static_cast<Id>(largest(
      "tessera::force::check_finite", atoms.owned, KOKKOS_LAMBDA(int i) {
        const double size =
            norm2(fields.x.vec(i)) + norm2(fields.v.vec(i)) + norm2(fields.f.vec(i));
        return size < HUGE_VAL ? 0 : fields.id(i);
      }));
}

// Sums over atoms count every pair and bond twice.
Tally total_tally(const TallyTotals& pairs, const TallyTotals& bonds, const Communicator& comm) {
  std::array<double, std::size_t{2} * tally_parts> sums{};
  for (int k = 0; k < tally_parts; ++k) {
    sums[k] = 0.5 * pairs.sum(k);
    sums[tally_parts + k] = 0.5 * bonds.sum(k);
  }
  comm.sum(sums);
  Tally tally{sums[tally_vdwl], sums[tally_coulomb], sums[tally_parts + tally_vdwl]};
  std::copy_n(&sums[tally_virial], 6, tally.virial.begin());
  std::copy_n(&sums[tally_parts + tally_virial], 6, tally.bond_virial.begin());
  return tally;
}

}  // namespace

Engine::Engine(Model& model) : model_(model), state_(std::make_unique<State>(model.comm)) {}
Engine::~Engine() = default;

AtomStep Engine::make_step(const StepPlan& plan) {
  const State& s = *state_;
  const DeviceFields& fields = model_.atoms.edit_device().fields;
  AtomStep step{plan, fields, fields.x, s.watch, {}, s.speeds_capped, plan.groups() != Groups::all};
  if (model_.neighbor.check) step.watch.reference = s.reference;
  step.watch.limit2 = square(0.5 * s.filter.skin);
  if (steps_move_ghosts()) step.images = s.halo.own_images(model_.box, model_.atoms.count());
  return step;
}

bool Engine::steps_move_ghosts() const {
  return model_.comm.size() == 1 && state_->traversal && !ghosts_need_motion();
}

void Engine::step_atoms(const StepPlan& plan) {
  if (plan.rule_count == 0 && !plan.finish && !plan.advance) return;
  run_alone(make_step(plan), model_.atoms.count());
}

void Engine::start_ghost_update() {
  enter(Section::comm);
  const DeviceAtoms& atoms = model_.atoms.edit_device();
  if (ghosts_need_motion()) {
    state_->halo.start_update<motion_message>(atoms, model_.box);
  } else {
    state_->halo.start_update<position_message>(atoms, model_.box);
  }
}

void Engine::finish_ghost_update() {
  const DeviceAtoms& atoms = model_.atoms.read_device();
  if (ghosts_need_motion()) {
    state_->halo.finish_update<motion_message>(atoms);
  } else {
    state_->halo.finish_update<position_message>(atoms);
  }
  state_->ghosts_are_stale = false;
}

void Engine::refresh_ghosts() {
  if (!state_->ghosts_are_stale) return;
  start_ghost_update();
  finish_ghost_update();
}

std::optional<double> Engine::compute_forces(TallyLevel level, double elapsed,
                                             const StepPlan& plan) {
  const ProfileRegion region("tessera::force::compute");
  State& s = *state_;
  const bool fuse = s.traversal && s.traversal->is_fusing() && level == TallyLevel::none;
  if (level == TallyLevel::per_atom) model_.atoms.set_width(Field::tally, tally_width);
  DeviceAtoms& atoms = model_.atoms.edit_device();
  const auto run_pass = [&](bool on_trial) {
    ForcePass pass{make_step(plan), level,
                   fuse ? ForcePass::Output::step : ForcePass::Output::store};
    pass.elapsed = elapsed;
    pass.step.watch.on_trial = on_trial;
    // Such a step keeps no forces, so the new positions can go where those would be.
    if (fuse && plan.advance) pass.step.next_x = atoms.fields.f;
    run_force_pass(pass);
  };

  const bool checks = std::exchange(s.check_is_open, false);
  const bool tries = checks && fuse && model_.comm.size() == 1 && atoms.owned > 0;
  if (tries) {
    run_pass(true);
    s.watch.wait_until_pass_begins();
  } else if (checks) {
    fence();
  }
  const bool overdue = checks && model_.comm.any(s.watch.is_overdue());
  if (overdue) renew_lists();
  if (overdue || !tries) run_pass(false);
  if (fuse && plan.advance) std::swap(atoms.fields.x, atoms.fields.f);
  if (fuse) return plan.measured_group != 0 ? s.traversal->take_motion() : std::nullopt;
  enter(Section::modify);
  step_atoms(plan);
  return std::nullopt;
}

void Engine::run_force_pass(ForcePass& pass) {
  State& s = *state_;
  const DeviceAtoms& atoms = model_.atoms.read_device();
  const Neighborhood near = current_neighborhood();

  // Tiles that need nothing from other ranks are done while the messages travel.
  if (s.ghosts_are_stale && model_.comm.size() > 1 && pass.output == ForcePass::Output::step &&
      !s.has_bond_forces) {
    start_ghost_update();
    enter(Section::pair);
    pass.part = ForcePass::Part::interior;
    s.traversal->compute(near, s.pair, pass);
    s.statistics.timers.enter(on_gpu ? Section::pair : Section::comm);
    finish_ghost_update();
    pass.part = ForcePass::Part::boundary;
  }
  refresh_ghosts();

  TallyTotals bonds{};
  if (s.has_bond_forces || !s.traversal) {  // with no bonds either, this clears the forces
    enter(Section::bond);
    const ForcePass::Output output = pass.output;
    if (output == ForcePass::Output::step) pass.output = ForcePass::Output::store;
    bonds = s.bonds.compute(
        pass, s.has_bond_forces ? s.topology.partner_index() : DeviceColumn<int, 0>{}, atoms.owned);
    pass.output = output;
    pass.accumulate = true;
  }
  s.statistics.timers.enter(Section::pair);
  const TallyTotals pairs = s.traversal ? s.traversal->compute(near, s.pair, pass) : TallyTotals{};

  s.tallied = pass.tally;
  if (pass.tally == TallyLevel::none) return;
  const double volume = model_.box.volume();
  s.tally = total_tally(pairs, bonds, model_.comm);
  s.tally.tail = s.tail.energy / volume;
  s.tally.vdwl += s.tally.tail;
  s.tally.tail_virial = s.tail.pressure / volume;
  check_bonds();
}

void Engine::evaluate_between_runs(TallyLevel level) {
  prepare();
  compute_forces(level, 0, {});
  release();
}

const Tally& Engine::tally(TallyLevel level) {
  State& s = *state_;
  s.demand = greater(s.demand, level);
  const bool edited = !s.prepared && model_.atoms.revision() != s.revision_at_release;
  // As in LAMMPS, totals between runs are those of the last step.
  if (s.tallied >= level && !(edited && level == TallyLevel::per_atom)) return s.tally;
  if (!s.prepared) {
    evaluate_between_runs(level);
    return s.tally;
  }
  if (level == TallyLevel::per_atom) model_.atoms.set_width(Field::tally, tally_width);
  ForcePass pass{make_step({}), level, ForcePass::Output::nothing};
  run_force_pass(pass);
  return s.tally;
}

TallyLevel Engine::take_demand() { return std::exchange(state_->demand, TallyLevel::none); }

void Engine::save_history() {
  if (state_->prepared && model_.pair.has_history() && state_->traversal)
    state_->traversal->save_history(current_neighborhood());
}

void Engine::release() {
  save_history();
  state_->prepared = false;
  state_->filter.atoms = {};
  state_->revision_at_release = model_.atoms.revision();
}

Neighborhood Engine::neighborhood() {
  if (!state_->prepared) evaluate_between_runs(TallyLevel::global);
  refresh_ghosts();
  return current_neighborhood();
}

std::int64_t Engine::speeds_capped(int mover) const {
  return model_.comm.sum_integer(download(state_->speeds_capped, limits::integrators)[mover]);
}

void Engine::check_bonds() {
  if (!state_->has_bond_forces || model_.bond.style != BondStyle::fene) return;
  fence();
  const Bonds::Trouble trouble = state_->bonds.take_trouble();
  std::array<double, 2> atoms{static_cast<double>(trouble.stretched),
                              static_cast<double>(trouble.broken)};
  model_.comm.max(atoms);
  if (atoms[1] > 0) {
    fail(
        "by step {} a FENE bond of atom {:.0f} was stretched to twice its limit; shorten the time "
        "step or relax the system first",
        model_.clock.step, atoms[1]);
  }
  if (atoms[0] > 0 && !std::exchange(state_->warned_of_stretch, true)) {
    model_.warn(
        fmt::format("by step {} a FENE bond of atom {:.0f} was too long, and its force was capped",
                    model_.clock.step, atoms[0]));
  }
}

void Engine::check_health() {
  const Id id = model_.comm.max_integer(atom_not_finite(model_.atoms.read_device()));
  if (id == 0) return;
  fail(
      "the system blew up by step {}: the force, velocity or position of atom {} is not finite. "
      "Look for overlapping atoms, or shorten the time step",
      model_.clock.step, id);
}

// One rank on a GPU need not wait within a step, and would be slower for it. There the work of such
// a step is all booked as Pair.
void Engine::enter(Section section) {
  if (model_.comm.size() > 1 || section == Section::output) fence();
  state_->statistics.timers.enter(section);
}

std::string Engine::take_report() {
  return state_->traversal ? state_->traversal->take_report(model_.comm) : "";
}

RunStatistics& Engine::statistics() { return state_->statistics; }

}  // namespace tessera
