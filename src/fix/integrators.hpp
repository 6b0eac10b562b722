#pragma once

#include "fix/fix.hpp"

namespace tessera {

// fix nve, nve/limit and nve/sphere.
class ConstantEnergy : public Fix {
 public:
  // A `longest_move` of 0 sets no limit.
  ConstantEnergy(Model& model, Engine& engine, int group, double longest_move, bool spins);

  bool moves_atoms() const override { return true; }
  Mover mover(int index) override;
  void begin_run() override;
  double scalar() override { return static_cast<double>(engine_.speeds_capped(index_)); }

 private:
  double longest_move_;
  bool spins_;
  int index_ = 0;
};

}  // namespace tessera
