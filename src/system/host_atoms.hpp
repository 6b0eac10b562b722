// A rank's atoms in host memory, where set-up commands and files work on them.
#pragma once

#include <vector>

#include "system/fields.hpp"

namespace tessera {

template <class T, int FixedWidth>
struct HostColumn {
  using Element = T;
  std::vector<T> values;
  int width = 0;

  explicit operator bool() const { return width > 0; }
  T& operator()(int i, int k = 0) { return values[static_cast<std::size_t>(i) * width + k]; }
  const T& operator()(int i, int k = 0) const {
    return values[static_cast<std::size_t>(i) * width + k];
  }
  Vec<T> vec(int i) const { return {(*this)(i, 0), (*this)(i, 1), (*this)(i, 2)}; }
  void set(int i, const Vec<T>& value) {
    for (int d = 0; d < 3; ++d) (*this)(i, d) = value[d];
  }
};

struct HostAtoms : Fields<HostColumn> {
  int count = 0;

  // New atoms and new elements are zero.
  void resize(int new_count);
  void set_width(Field field, int width);
  // Gives a new atom the defaults of its style.
  void initialize(int i, Id atom_id, int atom_type, const Vec3& position);
  // Returns the new atom's index.
  int add(Id atom_id, int atom_type, const Vec3& position);
  void remove(const std::vector<bool>& doomed);
  // Lists a bond at one of its two atoms.
  void add_bond_end(int i, Id partner, int signed_type);
};

double sphere_mass(double radius, double density);

}  // namespace tessera
