#include "neighbor/skin_tuner.hpp"

#include "core/types.hpp"

namespace tessera {
namespace {

// The cost of a rebuild, in units of one list entry's cost in the force kernel.
struct RebuildCost {
  double per_entry;
  double per_atom;
  double per_rank;
};
constexpr RebuildCost on_a_cpu{3, 400, 2e4};
constexpr RebuildCost on_a_gpu{3, 230, 4e7};

}  // namespace

void SkinTuner::start_run(double cutoff, double given_skin) {
  if (cutoff == cutoff_ && given_skin == given_skin_) return;
  *this = {};
  cutoff_ = cutoff;
  given_skin_ = given_skin;
  skin_ = greater(given_skin, 0.02 * cutoff);
}

bool SkinTuner::is_due_after(int steps) {
  if (cutoff_ == 0 || steps == 0) return false;
  steps_ += steps;
  ++rebuilds_;
  return steps_ >= 40;
}

void SkinTuner::tune(double neighbors, double atoms_per_rank, int dimension, bool gpu) {
  const RebuildCost rebuild = gpu ? on_a_gpu : on_a_cpu;
  // Fewer atoms than this leave a GPU idle, and take it no less time.
  const double atoms = greater(atoms_per_rank, gpu ? 1e4 : 1);
  const auto cost_per_step = [&](double skin) {
    const double entries = neighbors * std::pow((cutoff_ + skin) / (cutoff_ + skin_), dimension);
    const double steps_between = steps_ / rebuilds_ * skin / skin_;
    return entries + (rebuild.per_entry * entries + rebuild.per_atom + rebuild.per_rank / atoms) /
                         steps_between;
  };
  double best = skin_;
  for (int notch = -8; notch <= 8; ++notch) {
    const double skin = clamp(skin_ * std::exp2(notch / 8.0), 0.02 * cutoff_, 0.8 * cutoff_);
    if (cost_per_step(skin) < cost_per_step(best)) best = skin;
  }
  // A change reallocates the lists, so it must be worth it.
  if (cost_per_step(best) < 0.97 * cost_per_step(skin_)) skin_ = best;
  steps_ = rebuilds_ = 0;
}

}  // namespace tessera
