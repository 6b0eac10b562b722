#include "support.hpp"

namespace tessera {
namespace {

TEST(Box, MinimumImageIsTheOneImageWithinHalfOfEachLength) {
  Dice dice(1);
  for (int trial = 0; trial < 320; ++trial) {
    const Box box = dice.box(trial % 8, trial % 5 * 0.3);
    const Vec3 separation = box.along_edges(dice.vector(-1.5, 1.5));
    std::vector<Vec3> wanted;
    for_each_image(box, 6, [&](const Vec3& shift) {
      bool inside = true;
      for (int d = 0; d < 3; ++d)
        inside = inside &&
                 (!box.periodic(d) || std::fabs((separation + shift)[d]) <= box.lengths()[d] / 2);
      if (inside) wanted.push_back(separation + shift);
    });
    ASSERT_EQ(wanted.size(), 1U) << trial;
    EXPECT_LT(norm2(box.minimum_image(separation) - wanted[0]), 1e-24) << trial;
  }
}

TEST(Box, WrappingKeepsTheUnwrappedPosition) {
  Dice dice(2);
  for (int trial = 0; trial < 400; ++trial) {
    const Box box = dice.box(trial % 8, trial % 5 * 0.5);
    const Vec3 start = dice.vector(-300, 300);
    Vec3 x = start;
    Int3 image{};
    box.wrap(x, image);
    EXPECT_LT(norm2(x + box.shift(image) - start), 1e-22) << trial;
    for (int d = 0; d < 3; ++d) {
      const double s = box.fractional(x)[d];
      EXPECT_TRUE(box.periodic(d) ? s >= 0 && s < 1 : image[d] == 0) << trial;
    }
  }
}

}  // namespace
}  // namespace tessera
