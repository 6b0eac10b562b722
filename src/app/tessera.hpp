// tessera as a library.
#pragma once

#include <string>
#include <vector>

namespace tessera {

// Starts MPI, unless it is running already, and Kokkos; and stops them again. Kokkos's own flags
// are taken off the command line.
class Runtime {
 public:
  Runtime(int& argc, char**& argv);
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();
};

// Does what the program does with these arguments, such as {"-in", "in.melt"}, and returns its exit
// status. All ranks call it together, while a Runtime lives.
int run(const std::vector<std::string>& arguments);

}  // namespace tessera
