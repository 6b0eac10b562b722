// The half of Engine that keeps ghosts and lists current.
#include "comm/survey.hpp"
#include "core/error.hpp"
#include "force/engine_state.hpp"
#include "force/model_setup.hpp"

namespace tessera {
namespace {

void remember_positions(const DeviceAtoms& atoms, Vectors& reference) {
  if (reference.view.extent_int(0) < atoms.owned || !reference)
    reference.allocate("reference", with_slack(atoms.owned), 3);
  const Vectors from = atoms.fields.x;
  const Vectors to = reference;
  Kokkos::parallel_for(
      "tessera::neighbor::remember_positions", range(atoms.owned),
      KOKKOS_LAMBDA(int i) { to.set(i, from.vec(i)); });
}

bool any_moved_beyond(const DeviceAtoms& atoms, const Vectors& reference, double limit) {
  const Vectors x = atoms.fields.x;
  return reduce<1>(
             "tessera::neighbor::check_moves", atoms.owned,
             KOKKOS_LAMBDA(int i, Totals<1>& count) {
               count.add(0, norm2(x.vec(i) - reference.vec(i)) <= square(limit) ? 0 : 1);
             })
             .sum(0) > 0;
}

double longest_edge(const Box& box) {
  const Bounds bounds = box.bounding_box();
  const Vec3 size = bounds.hi - bounds.lo;
  return greater(size[0], greater(size[1], size[2]));
}

// The mean over the atoms' extent, but never so low that a drop in a vacuum gets huge tiles.
double guess_density(const Model& model, const Bounds& extent, int atoms, double radius) {
  const int dimension = model.box.dimension;
  double volume = 1;
  for (int d = 0; d < dimension; ++d) {
    const double length = greater(extent.hi[d] - extent.lo[d], radius);
    volume *= model.box.periodic(d) ? lesser(length, model.box.lengths()[d]) : length;
  }
  return greater(atoms / volume, density_for(12, radius, dimension));
}

std::unique_ptr<Traversal> make_traversal(const Method& method) {
  switch (method.algorithm) {
    case Algorithm::atom:
    case Algorithm::team:
    case Algorithm::half:
      return make_list_traversal(method.algorithm);
    case Algorithm::cell_pair:
      return make_cell_pair_traversal(false, method.schedule);
    case Algorithm::cell_pair_verlet:
      return make_cell_pair_traversal(true, method.schedule);
    default:
      return make_tile_traversal();
  }
}

}  // namespace

void agree_on_widths(Model& model) {
  for (int k = 0; k < std::ssize(field_infos); ++k) {
    const auto field = static_cast<Field>(k);
    if (info(field).fixed_width == 0)
      model.atoms.set_width(field,
                            static_cast<int>(model.comm.max_integer(model.atoms.width(field))));
  }
}

// Tiles adapt their shape to the system, and then beat the others wherever that has been measured.
void Engine::choose_traversal() {
  State& s = *state_;
  Method method = model_.method;
  const bool granular = model_.pair.is_granular();
  if (method.algorithm == Algorithm::automatic)
    method.algorithm = granular ? Algorithm::atom : Algorithm::tile;
  if (granular && !method.takes_contacts())
    fail("pair_style {} does not run under --force {}; use auto or atom", model_.pair.style,
         algorithm_names[static_cast<int>(method.algorithm)]);
  const std::string name = s.filter.radius == 0 ? "none"
                           : granular           ? "contacts by atom"
                                                : method.traversal_name();
  if (name == std::exchange(s.traversal_name, name)) return;
  s.traversal = s.filter.radius == 0 ? nullptr
                : granular           ? make_contact_traversal()
                                     : make_traversal(method);
}

void Engine::adopt_skin(double skin) {
  State& s = *state_;
  s.pair = make_pair_model(model_, skin, s.filter);
  s.halo_width = greater(s.filter.radius, model_.neighbor.least_halo + skin - model_.neighbor.skin);
  s.statistics.skin = skin;
}

void Engine::prepare() {
  State& s = *state_;
  check_model(model_);
  adopt_skin(model_.neighbor.skin);
  choose_traversal();
  const bool tunes_skin = model_.neighbor.check && s.traversal && s.traversal->takes_any_skin();
  s.skin_tuner.start_run(tunes_skin ? s.filter.radius - s.filter.skin : 0, model_.neighbor.skin);
  if (s.skin_tuner.skin() != s.filter.skin) adopt_skin(s.skin_tuner.skin());
  s.has_bond_forces = model_.bond_count > 0 && model_.bond.style != BondStyle::none;
  if (s.has_bond_forces) s.bonds.prepare(model_.bond, model_.bond_types.count);
  s.grid = RankGrid::choose(model_.box, model_.neighbor.processors, model_.comm.size(),
                            model_.comm.rank());
  s.density = 0;
  s.warned_of_stretch = false;
  Kokkos::deep_copy(s.speeds_capped, 0);

  DeviceAtoms& atoms = model_.atoms.edit_device();
  atoms.set_width(Field::special, 0);
  if (!model_.pair.has_history()) {
    atoms.set_width(Field::contact, 0);
    atoms.set_width(Field::shear, 0);
  }
  agree_on_widths(model_);
  // Only contacts exert torques, so none may be left from an earlier pair style.
  if (atoms.fields.torque) atoms.fields.torque.clear();
  rebuild(true);
  s.tail = tail_correction(model_);
  s.tallied = TallyLevel::none;
  s.statistics.rank_grid = s.grid.slabs;
  s.statistics.method = s.traversal_name;
  if (s.traversal) {
    s.statistics.method +=
        fmt::format("{}, {} precision", s.traversal->shape(), s.pair.mixed ? "mixed" : "double");
  }
  s.prepared = true;
}

void Engine::wrap_into_box() {
  state_->grid = RankGrid::choose(model_.box, model_.neighbor.processors, model_.comm.size(),
                                  model_.comm.rank());
  agree_on_widths(model_);
  place_atoms(true, false);
}

// Wraps the atoms, refits the box, drops lost atoms and, if `migrate`, hands the rest to their
// owners. Returns the extent of this rank's.
Bounds Engine::place_atoms(bool first, bool migrate) {
  State& s = *state_;
  DeviceAtoms& atoms = model_.atoms.edit_device();
  Box& box = model_.box;
  const Communicator& comm = model_.comm;
  // Wrapping would hide an explosion, so a move far beyond anything physical is taken for one.
  const double move_limit =
      first || s.halo_width == 0 ? HUGE_VAL : greater(longest_edge(box), 50 * s.halo_width);
  const Survey survey =
      wrap_and_survey(atoms, box, first ? Vectors{} : s.reference, move_limit, comm);
  if (survey.runaway != 0) {
    fail(
        "the system blew up by step {}: atom {} has moved too far, or its position is not finite. "
        "Look for overlapping atoms, or shorten the time step",
        model_.clock.step, survey.runaway);
  }
  if (!model_.neighbor.check && survey.largest_move > 0.5 * model_.neighbor.skin)
    ++s.statistics.late_rebuilds;
  if (box.has_face(Face::shrink) || box.has_face(Face::shrink_to_minimum))
    shrink_wrap(box, atoms, comm);
  if (survey.lost != 0) handle_lost_atom(survey.lost);
  if (survey.lost == 0 && !(migrate && comm.size() > 1)) return survey.local_extent;
  constexpr int rebuilds_between_balances = 20;
  if (migrate && (first || s.statistics.rebuilds % rebuilds_between_balances == 0))
    s.grid.balance(atoms, box, comm);
  s.migration.run(atoms, box, s.grid);
  if (survey.lost != 0) model_.atom_count = comm.sum_integer(atoms.owned);
  return local_extent(atoms);
}

void Engine::handle_lost_atom(Id id) {
  const std::string news = fmt::format(
      "atom {} is lost: at step {} it is outside a fixed face of the box", id, model_.clock.step);
  if (model_.lost_atoms == LostAtoms::error)
    fail("{}. Enlarge the box, use boundary s, or allow this with 'thermo_modify lost ignore'",
         news);
  if (model_.lost_atoms == LostAtoms::warn && !std::exchange(state_->warned_of_loss, true))
    model_.warn(news);
}

// Widens the halo until it covers the longest bond.
void Engine::build_ghosts(const Bounds& extent) {
  State& s = *state_;
  DeviceAtoms& atoms = model_.atoms.edit_device();
  const Box& box = model_.box;
  while (true) {
    enter(Section::comm);
    s.halo.build(atoms, extent, box, s.grid, s.halo_width);
    enter(Section::neighbor);
    if (s.traversal) {
      s.cells.build(atoms,
                    Grid::choose(extent, s.filter.radius, s.density, box.dimension, atoms.total()),
                    true);
      atoms.reorder(s.cells.destination());
      s.halo.renumber(s.cells.destination(), steps_move_ghosts() ? atoms.owned : 0);
    }
    if (model_.bond_count == 0) return;
    const Topology::Outcome outcome = s.topology.locate_partners(atoms);
    const double longest = model_.comm.max(outcome.longest);
    if (longest <= s.halo_width) return;
    if (longest == HUGE_VAL && s.halo_width > 2 * longest_edge(box)) {
      fail("at step {} a bond partner of atom {} is lost; enlarge the box", model_.clock.step,
           model_.comm.max_integer(outcome.atom));
    }
    // A partner found beyond the halo may have a closer image, so approach the length found gently.
    s.halo_width = lesser(1.05 * longest, greater(1.5 * s.halo_width, 0.01 * longest_edge(box)));
  }
}

void Engine::rebuild(bool first) {
  const ProfileRegion region("tessera::neighbor::rebuild");
  State& s = *state_;
  s.filter.atoms = {};  // or it would keep outgrown arrays alive
  if (!on_gpu || model_.comm.size() > 1) enter(Section::comm);  // else steps may still be running
  const Bounds extent = s.extent = place_atoms(first, true);
  DeviceAtoms& atoms = model_.atoms.edit_device();
  const int dimension = model_.box.dimension;
  if (s.traversal && s.density == 0)
    s.density = guess_density(model_, extent, atoms.owned, s.filter.radius);
  build_ghosts(extent);
  if (first && s.filter.special_depth > 0)
    s.topology.find_specials(atoms, s.filter.special_depth, s.halo, model_.box, model_.comm);
  remember_positions(atoms, s.reference);
  s.ghosts_are_stale = false;
  s.steps_since_rebuild = 0;
  s.statistics.ghosts = atoms.ghosts;
  s.statistics.listed_pairs = 0;
  if (!s.traversal) return;

  s.statistics.listed_pairs = s.traversal->build(current_neighborhood(), s.pair);
  const double neighbors = static_cast<double>(s.statistics.listed_pairs) / greater(atoms.owned, 1);
  const double guess =
      std::exchange(s.density, density_for(greater(neighbors, 1.0), s.filter.radius, dimension));
  // The first lists may serve a whole run, so they should not rest on a bad guess.
  if (first && model_.comm.any(atoms.owned > 0 && s.density > 1.5 * guess)) rebuild(false);
}

Neighborhood Engine::current_neighborhood() {
  State& s = *state_;
  DeviceAtoms& atoms = model_.atoms.edit_device();
  s.filter.atoms = atoms.fields;
  s.filter.box = model_.box;
  const Vec3 thickness = model_.box.thickness();
  s.filter.meets_images = false;
  for (int d = 0; d < model_.box.dimension; ++d)
    s.filter.meets_images |= model_.box.periodic(d) && 2 * s.filter.radius >= thickness[d];
  return {model_.comm, atoms, s.halo, s.cells.order(), s.filter, s.extent, s.density, s.halo_width};
}

void Engine::follow_atoms() {
  State& s = *state_;
  const NeighborSettings& settings = model_.neighbor;
  ++s.steps_since_rebuild;
  ++s.watch.check;
  s.tallied = TallyLevel::none;
  s.ghosts_are_stale = !steps_move_ghosts();
  s.check_is_open = settings.check;
  if (!settings.check && s.steps_since_rebuild >= settings.delay &&
      s.steps_since_rebuild % settings.every == 0)
    renew_lists();
}

void Engine::follow_displaced_atoms() {
  State& s = *state_;
  s.tallied = TallyLevel::none;
  s.ghosts_are_stale = true;
  if (model_.comm.any(
          any_moved_beyond(model_.atoms.read_device(), s.reference, 0.5 * s.filter.skin)))
    renew_lists();
}

void Engine::renew_lists() {
  State& s = *state_;
  check_bonds();
  save_history();
  ++s.statistics.rebuilds;
  if (s.skin_tuner.is_due_after(s.steps_since_rebuild)) {
    const auto atoms = static_cast<double>(greater<std::int64_t>(model_.atom_count, 1));
    const double pairs = model_.comm.sum(static_cast<double>(s.statistics.listed_pairs));
    s.skin_tuner.tune(pairs / atoms, atoms / model_.comm.size(), model_.box.dimension, on_gpu);
    if (s.skin_tuner.skin() != s.filter.skin) adopt_skin(s.skin_tuner.skin());
  }
  rebuild(false);
}

}  // namespace tessera
