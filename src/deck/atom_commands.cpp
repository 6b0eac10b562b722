// Creating, moving and deleting atoms, and giving them velocities.
#include <algorithm>

#include "compute/group_sums.hpp"
#include "compute/per_atom.hpp"
#include "deck/references.hpp"
#include "setup/coefficients.hpp"
#include "setup/id_index.hpp"
#include "setup/park_miller.hpp"
#include "setup/population.hpp"
#include "setup/velocities.hpp"

namespace tessera {
namespace {

constexpr int largest_seed = 2147483646;

void add_atoms(Study& study, const std::function<void()>& add) {
  const Id last_old = largest_id(study.model);
  add();
  for (const auto& [id, compute] : study.computes) {
    if (auto* msd = dynamic_cast<MeanSquaredDisplacement*>(compute.get()))
      msd->adopt_atoms_after(last_old);
  }
}

void create_atoms(Session& session, Args& args) {
  Study& study = session.study();
  Model& model = study.model;
  const auto read_type = [&] {
    return model.atom_types.parse(args.word("the atom type"), "the atom type");
  };
  const int type = read_type();
  std::vector<int> type_by_basis(study.lattice.basis.size(), type);
  Vec3 unit = study.lattice.spacing();
  bool wrap = false;
  Region space;
  space.contains = [](const Vec3&) { return true; };
  const auto fill = [&] {
    if (type_by_basis.empty())
      fail("there is no lattice to fill the space with; add a lattice command");
    create_on_lattice(model, study.lattice, space, type_by_basis);
  };
  std::function<void()> create = fill;
  const auto single = [&] {
    const Vec3 point = args.vector("the position");
    if (model.box.dimension == 2 && point[2] != 0) fail("z must be 0 in 2d");
    create = [&, point] { create_single(model, type, point * unit, wrap); };
  };
  Scattering scattering;
  std::vector<Args::Keyword> keywords;
  const auto random = [&] {
    scattering.count = args.steps("the number of atoms");
    scattering.seed = args.integer("the seed", 1, largest_seed);
    keywords = {{"overlap", [&] { scattering.least_distance = args.positive("the distance"); }},
                {"maxtry", [&] { scattering.most_tries = args.integer("maxtry", 1); }}};
    if (!args.accept("NULL")) space = study.region(args.word("the region"));
    create = [&] { create_random(model, type, scattering, space); };
  };
  const auto basis = [&] {
    const int atom = args.integer("the basis atom", 1, static_cast<int>(type_by_basis.size()));
    type_by_basis[atom - 1] = read_type();
  };
  args.dispatch("create_atoms style",
                {{"box", [] {}},
                 {"region", [&] { space = study.region(args.word("the region")); }},
                 {"single", single},
                 {"random", random}});
  keywords.push_back({"basis", basis});
  keywords.push_back({"remap", [&] { wrap = args.yes_no("remap"); }});
  keywords.push_back({"units", [&] { unit = read_length_unit(session, args); }});
  args.keywords(keywords);
  const std::int64_t before = model.atom_count;
  add_atoms(study, create);
  session.log.write(fmt::format("Created {} atoms\n", model.atom_count - before));
}

void add_whole_molecules(Model& model, std::vector<bool>& doomed) {
  if (!model.style.has(Field::molecule)) fail("'mol yes' needs an atom style with molecules");
  const HostAtoms& atoms = model.atoms.read_host();
  std::vector<Id> molecules;
  for (int i = 0; i < atoms.count; ++i) {
    if (doomed[i] && atoms.molecule(i) != 0) molecules.push_back(atoms.molecule(i));
  }
  const IdIndex hit(model.comm.gather_everywhere(molecules));
  for (int i = 0; i < atoms.count; ++i) doomed[i] = doomed[i] || hit.find(atoms.molecule(i));
}

std::vector<bool> read_doomed(Session& session, Args& args) {
  Model& model = session.model();
  const auto read_group = [&] { return model.groups.find(args.word("the group")); };
  const int style = args.choice("delete_atoms style", {"group", "region", "overlap"});
  if (style == 2) {
    const double distance = args.positive("the distance");
    const int group = read_group();
    return find_overlapping(model, distance, group, read_group());
  }
  const int group = style == 0 ? read_group() : 0;
  const Region* space = style == 1 ? &session.study().region(args.word("the region")) : nullptr;
  const HostAtoms& atoms = model.atoms.read_host();
  std::vector<bool> doomed(atoms.count);
  for (int i = 0; i < atoms.count; ++i)
    doomed[i] = space != nullptr ? space->contains(atoms.x.vec(i)) : (atoms.mask(i) & group) != 0;
  return doomed;
}

void delete_atoms_command(Session& session, Args& args) {
  Model& model = session.model();
  std::vector<bool> doomed = read_doomed(session, args);
  bool compress = true;
  args.keywords({{"compress", [&] { compress = args.yes_no("compress"); }},
                 {"bond", [&] { args.yes_no("bond"); }},
                 {"mol", [&] {
                    if (args.yes_no("mol")) add_whole_molecules(model, doomed);
                  }}});
  const std::int64_t before = model.atom_count;
  delete_atoms(model, doomed);
  if (compress && !model.style.has(Field::molecule)) close_id_gaps(model);
  session.log.write(fmt::format("Deleted {} atoms, new total = {}\n", before - model.atom_count,
                                model.atom_count));
}

void displace_atoms(Session& session, Args& args) {
  Model& model = session.model();
  const int group = model.groups.find(args.word("the group"));
  const bool random = args.choice("displace_atoms style", {"move", "random"}) == 1;
  std::array<LazyFormula, 3> distance;
  for (LazyFormula& along : distance)
    along = read_per_atom_value(session, args, "the displacement");
  const int seed = random ? args.integer("the seed", 1, largest_seed) : 0;
  Vec3 unit = session.study().lattice.spacing();
  args.keywords({{"units", [&] { unit = read_length_unit(session, args); }}});
  if (model.box.dimension == 2) unit[2] = 0;
  const std::vector<double> moves = rows(
      model, group, {distance[0]() * unit[0], distance[1]() * unit[1], distance[2]() * unit[2]});
  HostAtoms& atoms = model.atoms.edit_host();
  const PositionStreams streams(seed, atoms.x.values);
  auto move = moves.begin();
  for (int i = 0; i < atoms.count; ++i) {
    if ((atoms.mask(i) & group) == 0) continue;
    ParkMiller stream = streams.of_atom(i);
    for (int d = 0; d < 3; ++d)
      atoms.x(i, d) += *move++ * (random ? 2 * (stream.uniform() - 0.5) : 1);
  }
  session.study().engine.wrap_into_box();
}

void replicate_command(Session& session, Args& args) {
  Int3 copies{};
  for (int& count : copies.e) count = args.integer("the number of copies", 1);
  args.keywords({{"bbox", [] {}}, {"bond/periodic", [] {}}});
  add_atoms(session.study(), [&] { replicate(session.model(), copies); });
  session.log.write(fmt::format("  {} atoms\n", session.model().atom_count));
}

int read_axis(const Model& model, Args& args, std::vector<std::string_view> names) {
  names.resize(model.box.dimension);
  return args.choice("axis", names);
}

void velocity_command(Session& session, Args& args) {
  Study& study = session.study();
  Model& model = study.model;
  const int group = model.groups.find(args.word("the group"));
  VelocityOptions options;
  Vec3 unit = study.lattice.spacing();
  std::function<void()> act;
  const auto create = [&] {
    const double temperature = args.non_negative("the temperature");
    const int seed = args.integer("the seed", 1, largest_seed);
    act = [&, temperature, seed] {
      create_velocities(model, study.engine, group, temperature, seed, options);
    };
  };
  const auto scale = [&] {
    act = [&, temperature = args.non_negative("the temperature")] {
      scale_to_temperature(model, study.engine, group, temperature, options);
    };
  };
  const auto set = [&] {
    std::array<LazyFormula, 3> given;
    std::array<bool, 3> is_variable{};  // LAMMPS takes those in box units
    for (int d = 0; d < 3; ++d) {
      is_variable[d] = args.peek().starts_with("v_");
      if (!args.accept("NULL")) given[d] = read_per_atom_value(session, args, "the velocity");
    }
    act = [&, given, is_variable] {
      Formulas v = components(Property::velocity);
      for (int d = 0; d < 3; ++d) {
        if (!given[d]) continue;
        if (d == model.box.dimension && given[d]().constant() != 0)
          fail("the z velocity must be 0 or NULL in 2d");
        v[d] = given[d]() * (is_variable[d] ? 1 : unit[d]) + (options.adds ? v[d] : 0);
      }
      if (!std::isfinite(sum_over(model, group, dot(v, v))))
        fail(
            "a velocity is not finite; look for a division by zero or the root of a negative "
            "number");
      assign(model, group, Property::velocity, 0, v);
    };
  };
  const auto ramp = [&] {
    const int axis = read_axis(model, args, {"vx", "vy", "vz"});
    const std::array speeds{args.real("the first velocity"), args.real("the last velocity")};
    const int along = read_axis(model, args, {"x", "y", "z"});
    const std::array ends{args.real("the ramp's start"), args.real("the ramp's end")};
    if (ends[0] == ends[1]) fail("the ramp's start and end must differ");
    act = [&, axis, speeds, along, ends] {
      const Formula s = (Formula(Property::position, along) - ends[0] * unit[along]) *
                        (1 / ((ends[1] - ends[0]) * unit[along]));
      const Formula beyond = Formula::binary(Op::greater, s, 1);
      const Formula part = s * (Formula::binary(Op::greater, s, 0) - beyond) + beyond;
      const Formula v = (speeds[0] + part * (speeds[1] - speeds[0])) * unit[axis];
      assign(model, group, Property::velocity, axis,
             {options.adds ? v + Formula(Property::velocity, axis) : v});
    };
  };
  const auto zero = [&] {
    act = [&, linear = args.choice("momentum", {"linear", "angular"}) == 0] {
      linear ? remove_drift(model, group) : remove_rotation(model, group);
    };
  };
  args.dispatch(
      "velocity style",
      {{"create", create}, {"set", set}, {"scale", scale}, {"ramp", ramp}, {"zero", zero}});
  args.keywords(
      {{"dist",
        [&] {
          options.gaussian = args.choice("distribution", {"uniform", "gaussian"}) == 1;
        }},
       {"loop",
        [&] {
          options.by_position = args.choice("loop style", {"all", "local", "geom"}) > 0;
        }},
       {"mom", [&] { options.no_drift = args.yes_no("mom"); }},
       {"rot", [&] { options.no_rotation = args.yes_no("rot"); }},
       {"sum", [&] { options.adds = args.yes_no("sum"); }},
       {"temp", [&] { options.thermometer = &study.temperature(args.word("the compute")); }},
       {"bias", [&] { options.keeps_bias = args.yes_no("bias"); }},
       {"units", [&] { unit = read_length_unit(session, args); }}});
  if (options.keeps_bias && options.thermometer == nullptr)
    fail("'bias yes' needs the keyword temp");
  act();
}

}  // namespace

Commands atom_commands() {
  return {
      {"create_atoms", Command::box, create_atoms},
      {"delete_atoms", Command::box, delete_atoms_command},
      {"displace_atoms", Command::box, displace_atoms},
      {"replicate", Command::box, replicate_command},
      {"mass", Command::box,
       [](Session& session, Args& args) { read_mass(session.model(), args); }},
      {"velocity", Command::box, velocity_command},
  };
}

}  // namespace tessera
