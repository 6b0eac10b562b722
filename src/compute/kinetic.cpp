#include "compute/kinetic.hpp"

#include "system/device_atoms.hpp"

namespace tessera {
namespace {

// The trace alone if Size is 1.
template <int Size>
Totals<Size> sum_motion(Model& model, const Motion& motion, const char* label) {
  const DeviceAtoms& device = model.atoms.read_device();
  const DeviceFields atoms = device.fields;
  const bool everyone = motion.group == Groups::all;
  auto totals = reduce<Size>(
      label, device.owned, KOKKOS_LAMBDA(int i, Totals<Size>& sums) {
        if (!everyone && !atoms.in_group(i, motion.group)) return;
        const auto add = [&](double inertia, const Vec3& rate) {
          for (int k = 0; k < Size; ++k)
            sums.add(
                k, inertia * (Size == 1 ? norm2(rate) : rate[row_axis(k)] * rate[column_axis(k)]));
        };
        const double mass = atoms.mass(i);
        if (motion.translation) add(mass, motion.bias.remove(atoms.v.vec(i)));
        if (motion.rotation) add(0.4 * mass * square(atoms.radius(i)), atoms.omega.vec(i));
      });
  model.comm.sum(totals.value);
  for (double& sum : totals.value) sum *= model.units.mvv2e;
  return totals;
}

}  // namespace

double twice_kinetic_energy(Model& model, const Motion& motion) {
  return sum_motion<1>(model, motion, "tessera::compute::temperature").sum(0);
}

std::array<double, 6> kinetic_tensor(Model& model, const Motion& motion) {
  return std::to_array(sum_motion<6>(model, motion, "tessera::compute::kinetic_tensor").value);
}

void scale_velocities(Model& model, int group, const Bias& bias, double factor) {
  const DeviceAtoms& device = model.atoms.edit_device();
  const DeviceFields atoms = device.fields;
  Kokkos::parallel_for(
      "tessera::compute::scale_velocities", range(device.owned), KOKKOS_LAMBDA(int i) {
        if (atoms.in_group(i, group)) atoms.v.set(i, bias.scale_thermal(atoms.v.vec(i), factor));
      });
}

}  // namespace tessera
