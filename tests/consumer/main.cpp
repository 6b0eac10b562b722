#include <tessera.hpp>

// Runs the deck that it is given twice, for different lengths.
int main(int argc, char** argv) {
  const tessera::Runtime runtime(argc, argv);
  for (const char* steps : {"2", "3"}) {
    if (tessera::run({"-in", argv[1], "-log", "out.log", "-var", "steps", steps}) != 0) return 1;
  }
  return 0;
}
