#include "setup/velocities.hpp"

#include "compute/group_sums.hpp"
#include "core/error.hpp"
#include "setup/id_index.hpp"
#include "setup/park_miller.hpp"
#include "setup/population.hpp"

namespace tessera {
namespace {

void draw_velocities(Model& model, int group, int seed, const VelocityOptions& options) {
  if (!options.by_position && largest_id(model) != model.atom_count)
    fail("the atom ids have gaps, so add 'loop geom'");
  HostAtoms& atoms = model.atoms.edit_host();
  const auto draw = [&](ParkMiller& random) {
    Vec3 v{};
    for (double& along : v.e) along = options.gaussian ? random.gaussian() : random.uniform() - 0.5;
    if (model.box.dimension == 2) v[2] = 0;
    return v;
  };
  std::array<double, 4> sums{};  // the momentum and the mass
  const auto give = [&](int i, const Vec3& drawn) {
    if ((atoms.mask(i) & group) == 0) return;
    const double mass = atoms.rmass ? atoms.rmass(i) : model.atoms.type_masses()[atoms.type(i)];
    const Vec3 v = drawn * (1 / std::sqrt(mass));
    atoms.v.set(i, v);
    for (int d = 0; d < 3; ++d) sums[d] += mass * v[d];
    sums[3] += mass;
  };
  if (options.by_position) {
    const PositionStreams streams(seed, atoms.x.values);
    for (int i = 0; i < atoms.count; ++i) {
      ParkMiller random = streams.of_atom(i);
      give(i, draw(random));
    }
  } else {
    ParkMiller random(seed);
    Id drawn = 0;
    for (const int i : order_by_id(atoms.id.values)) {
      while (++drawn < atoms.id(i)) draw(random);
      give(i, draw(random));
    }
  }
  if (!options.no_drift) return;
  model.comm.sum(sums);
  const Vec3 drift{sums[0] / sums[3], sums[1] / sums[3], sums[2] / sums[3]};
  for (int i = 0; i < atoms.count; ++i) {
    if ((atoms.mask(i) & group) != 0) atoms.v.set(i, atoms.v.vec(i) - drift);
  }
}

}  // namespace

void create_velocities(Model& model, Engine& engine, int group, double temperature, int seed,
                       const VelocityOptions& options) {
  model.require_masses();
  const std::string owner = "velocity";
  const bool needs_old = options.adds || options.keeps_bias;
  const int old = needs_old ? model.claim_memo(owner, 3) : 0;
  if (needs_old) assign(model, group, Property::memo, old, components(Property::velocity));

  draw_velocities(model, group, seed, options);
  if (options.no_rotation) remove_rotation(model, group);
  // The new velocities have no bias yet, so it is their plain temperature that counts.
  scale_to_temperature(model, engine, group, temperature,
                       {.thermometer = options.keeps_bias ? nullptr : options.thermometer});
  if (!needs_old) return;

  Formulas v = components(Property::velocity);
  for (int d = 0; d < 3; ++d) {
    const Formula before(Property::memo, old + d);
    if (options.keeps_bias && options.thermometer->bias().thermal_axes[d] == 0) v[d] = before;
    if (options.adds) v[d] = v[d] + before;
  }
  assign(model, group, Property::velocity, 0, v);
  model.release_memo(owner);
}

void scale_to_temperature(Model& model, Engine& engine, int group, double temperature,
                          const VelocityOptions& options) {
  Temperature plain(model, engine, {group, {}});
  Temperature& thermometer = options.thermometer != nullptr ? *options.thermometer : plain;
  if (count_in(model, group) == 0) return;
  const double now = thermometer.scalar();
  if (now == 0 && temperature > 0)
    fail("a temperature of zero cannot be scaled; the group needs two or more moving atoms");
  scale_velocities(model, group, options.keeps_bias ? thermometer.bias() : Bias{},
                   temperature == 0 ? 0 : std::sqrt(temperature / now));
}

}  // namespace tessera
