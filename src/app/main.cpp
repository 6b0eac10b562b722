#include "tessera.hpp"

int main(int argc, char** argv) {
  const tessera::Runtime runtime(argc, argv);
  return tessera::run({argv + 1, argv + argc});
}
