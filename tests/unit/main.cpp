#include <gtest/gtest.h>

#include "app/tessera.hpp"

int main(int argc, char** argv) {
  const tessera::Runtime runtime(argc, argv);
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
