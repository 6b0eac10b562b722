#pragma once

#include <optional>
#include <vector>

#include "compute/formula.hpp"
#include "force/engine.hpp"

namespace tessera {

// Whatever c_ID or f_ID can name. Only what `shape` promises is ever asked for.
class Source {
 public:
  struct Shape {
    bool scalar = false;
    int vector = 0;
    int columns = 0;       // of a global array
    int atom_columns = 0;  // one is named without an index
  };

  Source(Model& model, Engine& engine, int group) : model_(model), engine_(engine), group_(group) {}
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  const Shape& shape() const { return shape_; }
  int group() const { return group_; }

  virtual double scalar() { return 0; }
  virtual std::vector<double> vector() { return {}; }
  virtual std::vector<double> column(int /*index*/) { return {}; }
  virtual Formula per_atom(int /*index*/) { return 0; }
  // Whether `thermo_modify norm` divides it by the number of atoms. Element -1 is the scalar.
  virtual bool is_extensive(int /*element*/) const { return true; }

  // Once ghosts and lists are built, before the first forces.
  virtual void begin_run() {}
  virtual void end_run() {}

 protected:
  Model& model_;
  Engine& engine_;
  int group_;
  Shape shape_;
};

// Holds a measurement until the atoms change.
template <class T>
class Cached {
 public:
  template <class Measure>
  const T& get(const Model& model, const Measure& measure) {
    if (revision_ != model.atoms.revision()) {
      value_ = measure();
      revision_ = model.atoms.revision();
    }
    return value_;
  }

 private:
  T value_{};
  std::int64_t revision_ = -1;
};

}  // namespace tessera
