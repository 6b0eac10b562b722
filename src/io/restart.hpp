// Restart files. docs/restart-format.md gives the layout.
#pragma once

#include <map>

#include "force/engine.hpp"

namespace tessera {

// By the fix's style and ID, with a blank between.
using FixStates = std::map<std::string, std::vector<double>>;

void write_restart(Model& model, const FixStates& fixes, const std::string& path);
FixStates read_restart(Model& model, const std::string& path);

}  // namespace tessera
