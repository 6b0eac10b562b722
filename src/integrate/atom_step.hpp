// Everything that happens to one atom once its force is known. This is the only integrator: it runs
// as a kernel of its own, or as the epilogue of a force kernel.
#pragma once

#include "comm/halo.hpp"
#include "core/random.hpp"
#include "core/simd.hpp"
#include "integrate/step_plan.hpp"
#include "neighbor/move_watch.hpp"

namespace tessera {

struct AtomStep {
  StepPlan plan;
  DeviceFields atoms;
  Vectors next_x;  // another buffer if a force kernel is still reading positions
  MoveWatch watch;
  OwnImages images;
  Array<std::int64_t> speeds_capped;  // by mover
  bool reads_masks = true;            // no need, if the plan names no group but "all"

  // Returns the atom's m v^2 if the plan measures it, or else 0.
  KOKKOS_FORCEINLINE_FUNCTION double operator()(int i, Vec3 f) const {
    const int mask = reads_masks ? atoms.mask(i) : ~0;
    const double mass = atoms.mass(i);
    Vec3 v = atoms.v.vec(i);
    Vec3 x = atoms.x.vec(i);
    const Vec3 start = plan.advance && watch.reference ? watch.reference.vec(i) : Vec3{};
    const int first_image = plan.advance ? images.first_of(i) : 0;
    const double kick_per_force = plan.half_kick * inverse_if(true, mass);
    TESSERA_KEEP_ROLLED
    for (int r = 0; r < plan.rule_count; ++r) {
      if ((mask & plan.rules[r].group) != 0) apply(plan.rules[r], i, mass, v, f);
    }
    TESSERA_KEEP_ROLLED
    for (int m = 0; m < plan.mover_count; ++m) {
      if ((mask & plan.movers[m].group) == 0) continue;
      const Vec3 change = f * kick_per_force;
      if (plan.movers[m].spins) spin(i, mass);
      if (plan.finish) kick(m, change, v);
      if (!plan.advance) continue;
      if (plan.movers[m].scale != 1) v = plan.movers[m].bias.scale_thermal(v, plan.movers[m].scale);
      kick(m, change, v);
      x += v * plan.dt;
    }
    atoms.v.set(i, v);
    if (!plan.advance) {
      atoms.f.set(i, f);
      const Vec3 thermal = plan.measured_bias.remove(v.as<Stored>().as<double>());
      return (mask & plan.measured_group) != 0 ? mass * norm2(thermal) : 0;
    }
    next_x.set(i, x);
    images.move(i, first_image, x.as<Stored>().as<double>(), next_x);
    if (watch.reference) watch.note(x - start);
    return 0;
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch_inputs(int i) const {
    if (reads_masks) prefetch(&atoms.mask(i));
    if (images.count > 0) prefetch(&images.first(i));
    if (atoms.common_mass == 0) prefetch(&atoms.type(i));
    for (int d = 0; d < 3; ++d) {
      prefetch(&atoms.v(i, d));
      if (watch.reference) prefetch(&watch.reference(i, d));
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void apply(const ForceRule& rule, int i, double mass, Vec3& v,
                                         Vec3& f) const {
    switch (rule.kind) {
      case ForceRule::Kind::add:
        f += rule.value;
        break;
      case ForceRule::Kind::set:
        f = rule.axes.restore(rule.axes.remove(rule.value), f);
        break;
      case ForceRule::Kind::accelerate:
        f += rule.value * mass;
        break;
      case ForceRule::Kind::freeze:
        f = {};
        atoms.torque.set(i, {});
        break;
      case ForceRule::Kind::flatten:
        v[2] = f[2] = 0;
        for (int d = 0; d < 2 && atoms.omega; ++d) atoms.omega(i, d) = atoms.torque(i, d) = 0;
        break;
      case ForceRule::Kind::langevin:
        f += rule.axes.remove(v * (rule.drag * mass) +
                              centred_noise(rule.seed, atoms.id(i), plan.step) *
                                  (rule.noise * std::sqrt(mass)));
        break;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void kick(int m, const Vec3& change, Vec3& v) const {
    const Mover& mover = plan.movers[m];
    v += change;
    if (mover.speed_limit > 0 && norm2(v) > square(mover.speed_limit)) {
      v = v * (mover.speed_limit / std::sqrt(norm2(v)));
      fetch_add(speeds_capped(m), 1);
    }
  }

  // Half kicks one by one, so that the bits do not depend on whether they share a kernel.
  KOKKOS_FORCEINLINE_FUNCTION void spin(int i, double mass) const {
    const Vec3 change =
        atoms.torque.vec(i) * (plan.half_kick / (0.4 * mass * square(atoms.radius(i))));
    Vec3 omega = atoms.omega.vec(i);
    if (plan.finish) omega += change;
    if (plan.advance) omega += change;
    atoms.omega.set(i, omega);
  }
};

// Follows the plan with the stored forces.
void run_alone(const AtomStep& step, int owned);

}  // namespace tessera
