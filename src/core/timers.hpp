#pragma once

#include <array>
#include <chrono>

namespace tessera {

inline double wall_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

enum class Section { pair, bond, neighbor, comm, output, modify };
inline constexpr std::array section_names = {"Pair", "Bond", "Neigh", "Comm", "Output", "Modify"};

// Splits a run's wall time into sections, like a chess clock.
class Timers {
 public:
  void enter(Section section) {
    const double now = wall_seconds();
    seconds_[static_cast<int>(current_)] += now - since_;
    since_ = now;
    current_ = section;
  }
  double total() const { return wall_seconds() - start_; }
  const auto& seconds() const { return seconds_; }

 private:
  std::array<double, section_names.size()> seconds_{};
  Section current_ = Section::modify;
  double start_ = wall_seconds();
  double since_ = start_;
};

}  // namespace tessera
