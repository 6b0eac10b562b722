// Per-atom values, and computes that reduce them.
#pragma once

#include <string>

#include "compute/thermodynamics.hpp"

namespace tessera {

struct AtomKeyword {
  Formula formula;
  bool is_integer = false;
};
// Keywords such as x, vx, xu, ix, q and diameter. Fails if the atom style lacks the field.
std::optional<AtomKeyword> find_atom_keyword(const Model& model, std::string_view name);
std::vector<std::string_view> atom_keyword_names();

Formula kinetic_energy_per_atom(const Model& model);
Formula potential_energy_per_atom(Engine& engine);
// A pressure times a volume. Without `bias`, only the virial.
Formula stress_per_atom(const Model& model, Engine& engine, int component,
                        const std::optional<Bias>& bias);

// Its values are zero outside its group.
class PerAtomCompute : public Source {
 public:
  PerAtomCompute(Model& model, Engine& engine, int group, std::vector<LazyFormula> columns);
  Formula per_atom(int index) override;

 private:
  std::vector<LazyFormula> columns_;
};

class Reduce : public Source {
 public:
  struct Mode {
    std::string_view name;
    Reduction reduction;
    bool squares;
    bool averages;
  };
  static constexpr std::array<Mode, 6> modes = {{{"sum", Reduction::sum, false, false},
                                                 {"min", Reduction::min, false, false},
                                                 {"max", Reduction::max, false, false},
                                                 {"ave", Reduction::sum, false, true},
                                                 {"sumsq", Reduction::sum, true, false},
                                                 {"avesq", Reduction::sum, true, true}}};

  Reduce(Model& model, Engine& engine, int group, const Mode& mode,
         std::vector<LazyFormula> inputs);
  double scalar() override { return vector()[0]; }
  std::vector<double> vector() override;
  bool is_extensive(int /*element*/) const override {
    return mode_.reduction == Reduction::sum && !mode_.averages;
  }

 private:
  Mode mode_;
  std::vector<LazyFormula> inputs_;
};

class CentreOfMass : public Source {
 public:
  CentreOfMass(Model& model, Engine& engine, int group) : Source(model, engine, group) {
    shape_.vector = 3;
  }
  std::vector<double> vector() override;
  bool is_extensive(int /*element*/) const override { return false; }
};

class Gyration : public Source {
 public:
  Gyration(Model& model, Engine& engine, int group) : Source(model, engine, group) {
    shape_ = {.scalar = true, .vector = 6};
  }
  double scalar() override;
  std::vector<double> vector() override;
  bool is_extensive(int /*element*/) const override { return false; }
};

class MeanSquaredDisplacement : public Source {
 public:
  // Takes up the origins that a restart file kept under `id`, if there are any.
  MeanSquaredDisplacement(Model& model, Engine& engine, int group, const std::string& id,
                          bool follows_centre);
  ~MeanSquaredDisplacement() override { model_.release_memo(owner_); }
  // Measures the atoms with ids above `last_old` from where they are now.
  void adopt_atoms_after(Id last_old);
  std::vector<double> vector() override;
  bool is_extensive(int /*element*/) const override { return false; }

 private:
  Formulas positions();
  std::string owner_;
  bool follows_centre_;
  int origins_;
  Cached<std::vector<double>> cached_;
};

}  // namespace tessera
