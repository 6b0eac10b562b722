#pragma once

namespace tessera {

// With checked lists the forces do not depend on the skin, so it can be whatever is fastest. The
// choice rests on counts, never on clocks, so every run makes the same one.
class SkinTuner {
 public:
  // Keeps what earlier runs taught it, unless these have changed. A cutoff of 0 turns it off.
  void start_run(double cutoff, double given_skin);
  // To be called at each rebuild, with the steps since the last.
  bool is_due_after(int steps);
  void tune(double neighbors, double atoms_per_rank, int dimension, bool gpu);

  double skin() const { return skin_; }

 private:
  double cutoff_ = 0;
  double given_skin_ = 0;
  double skin_ = 0;
  double steps_ = 0;
  int rebuilds_ = 0;
};

}  // namespace tessera
