#pragma once

#include <memory>
#include <vector>

#include "system/host_atoms.hpp"

namespace tessera {

class DeviceAtoms;

// Hands out the atoms on the host or on the device, copying only when the other side has changed
// them. During a run they stay on the device.
class AtomStore {
 public:
  AtomStore();
  ~AtomStore();

  const HostAtoms& read_host();
  HostAtoms& edit_host();
  const DeviceAtoms& read_device();
  DeviceAtoms& edit_device();

  int count() const;
  int width(Field field) const;
  void set_width(Field field, int width);

  // Indexed by type; 0 until set.
  const std::vector<double>& type_masses() const { return type_masses_; }
  void set_type_count(int types);
  void set_type_mass(int type, double mass);

  // Changes whenever the atoms may have, so that measurements can be cached.
  std::int64_t revision() const { return revision_; }

 private:
  HostAtoms host_;
  std::unique_ptr<DeviceAtoms> device_;
  std::vector<double> type_masses_;
  bool host_current_ = true;
  bool device_current_ = false;
  bool masses_current_ = false;
  std::int64_t revision_ = 0;
};

}  // namespace tessera
