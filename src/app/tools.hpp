// The commands beside running a deck. Each takes the words after its name, and returns the exit
// status.
#pragma once

#include "comm/communicator.hpp"
#include "core/args.hpp"

namespace tessera {

int verify(Args& args, const Communicator& comm);
int bench(Args& args, const Communicator& comm);

}  // namespace tessera
