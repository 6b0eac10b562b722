#include "system/atom_store.hpp"

#include <algorithm>

#include "system/device_atoms.hpp"

namespace tessera {

AtomStore::AtomStore() : device_(std::make_unique<DeviceAtoms>()) {}
AtomStore::~AtomStore() = default;

const HostAtoms& AtomStore::read_host() {
  if (!std::exchange(host_current_, true)) device_->download(host_);
  return host_;
}

HostAtoms& AtomStore::edit_host() {
  read_host();
  device_current_ = false;
  ++revision_;
  return host_;
}

const DeviceAtoms& AtomStore::read_device() {
  if (!std::exchange(device_current_, true)) device_->upload(host_);
  if (!std::exchange(masses_current_, true) && !type_masses_.empty()) {
    upload(device_->fields.type_mass, "tessera::atoms::type_mass", type_masses_);
    const auto alike =
        std::count(type_masses_.begin() + 1, type_masses_.end(), type_masses_.back());
    device_->fields.common_mass = alike + 1 == std::ssize(type_masses_) ? type_masses_.back() : 0;
  }
  return *device_;
}

DeviceAtoms& AtomStore::edit_device() {
  read_device();
  if (std::exchange(host_current_, false)) host_ = {};
  ++revision_;
  return *device_;
}

int AtomStore::count() const { return host_current_ ? host_.count : device_->owned; }

int AtomStore::width(Field field) const {
  int width = 0;
  for_each_field(
      [&](Field which, const auto& on_host, const auto& on_device) {
        if (which == field) width = host_current_ ? on_host.width : on_device.width;
      },
      host_, device_->fields);
  return width;
}

void AtomStore::set_width(Field field, int width) {
  if (host_current_) host_.set_width(field, width);
  if (device_current_) device_->set_width(field, width);
}

void AtomStore::set_type_count(int types) {
  type_masses_.resize(types + 1);
  masses_current_ = false;
}

void AtomStore::set_type_mass(int type, double mass) {
  type_masses_[type] = mass;
  masses_current_ = false;
  ++revision_;
}

}  // namespace tessera
