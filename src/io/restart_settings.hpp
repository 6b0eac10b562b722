// The first chunk of a restart file: all but the atoms, as JSON.
#pragma once

#include "io/restart.hpp"

namespace tessera {

struct RestartContents {
  std::vector<std::pair<std::string, int>> fields;  // name and width, in the order stored
  FixStates fixes;
};

std::string store_settings(const Model& model, const RestartContents& contents);
RestartContents load_settings(Model& model, const std::string& text);

}  // namespace tessera
