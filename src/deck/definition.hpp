#pragma once

#include "deck/references.hpp"

namespace tessera {

// A fix or compute command, read up to its style.
template <class Made>
struct Definition {
  Session& session;
  Args& args;
  std::string id;
  int group;
  Study& study = session.study();
  Model& model = study.model;

  template <class Style, class... Rest>
  std::unique_ptr<Made> make(Rest&&... rest) const {
    return std::make_unique<Style>(model, study.engine, std::forward<Rest>(rest)...);
  }
};

using FixDefinition = Definition<Fix>;

std::unique_ptr<Fix> read_time_average(const FixDefinition& d);
std::unique_ptr<Fix> read_periodic_print(const FixDefinition& d);

}  // namespace tessera
