#pragma once

#include <any>
#include <map>
#include <typeindex>

namespace tessera {

// One object of each type, kept between calls. It lets files that do not include Kokkos own the
// buffers of kernels that are plain functions.
class Workspace {
 public:
  template <class T>
  T& get() {
    std::any& held = objects_[typeid(T)];
    if (!held.has_value()) held = T{};
    return *std::any_cast<T>(&held);
  }

 private:
  std::map<std::type_index, std::any> objects_;
};

}  // namespace tessera
