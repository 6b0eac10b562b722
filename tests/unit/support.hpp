#pragma once

#include <gtest/gtest.h>

#include <random>

#include "deck/formula_parser.hpp"
#include "deck/session.hpp"

namespace tessera {

// The same numbers on every rank and every run.
class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}
  double real(double low, double high) {
    return low + (high - low) * 0x1p-32 * static_cast<double>(engine_());
  }
  int integer(int low, int high) { return static_cast<int>(std::floor(real(low, high + 1))); }
  Vec3 vector(double low, double high) {
    return {real(low, high), real(low, high), real(low, high)};
  }

  // Bit d of `periodic_axes` makes axis d periodic. Tilts go up to `most_tilt` box lengths.
  Box box(int periodic_axes, double most_tilt) {
    Box made;
    made.lo = vector(-5, 5);
    made.hi = made.lo + vector(2, 9);
    made.triclinic = most_tilt > 0;
    made.xy = real(-most_tilt, most_tilt) * made.lengths()[0];
    made.xz = real(-most_tilt, most_tilt) * made.lengths()[0];
    made.yz = real(-most_tilt, most_tilt) * made.lengths()[1];
    for (int d = 0; d < 3; ++d) {
      if ((periodic_axes >> d & 1) == 0) made.face[d] = {Face::fixed, Face::fixed};
    }
    return made;
  }

 private:
  std::mt19937 engine_;
};

// Calls visit(shift) for every periodic image up to `most` boxes away.
template <class Visit>
void for_each_image(const Box& box, int most, const Visit& visit) {
  const auto reach = [&](int d) { return box.periodic(d) ? most : 0; };
  for (int c = -reach(2); c <= reach(2); ++c) {
    for (int b = -reach(1); b <= reach(1); ++b) {
      for (int a = -reach(0); a <= reach(0); ++a) visit(box.shift({a, b, c}));
    }
  }
}

// A session that has run some commands, in silence.
class Deck : public Session {
 public:
  explicit Deck(std::string_view text, const Method& method = {}) : Session(method, false) {
    log.redirect_screen("none");
    run(text);
  }
  void run(std::string_view text) { run_text("test", text); }
  double operator[](std::string_view formula) { return evaluate_number(*this, formula); }
};

inline std::string melt(int cells, std::string_view more = "") {
  return fmt::format(R"(
    lattice fcc 0.8442
    region cube block 0 {0} 0 {0} 0 {0}
    create_box 1 cube
    create_atoms 1 box
    mass 1 1
    velocity all create 1.44 77 loop geom
    pair_style lj/class2 2.5
    pair_coeff 1 1 1 1.122462
    fix move all nve
    {1})",
                     cells, more);
}

}  // namespace tessera
