#pragma once

#include "deck/references.hpp"

namespace tessera {

// A fix command, read up to its style.
struct FixDefinition {
  Session& session;
  Args& args;
  std::string id;
  int group;
  Study& study = session.study();
  Model& model = study.model;

  template <class Style, class... Rest>
  std::unique_ptr<Fix> make(Rest&&... rest) const {
    return std::make_unique<Style>(model, study.engine, std::forward<Rest>(rest)...);
  }
};

std::unique_ptr<Fix> read_time_average(const FixDefinition& d);
std::unique_ptr<Fix> read_periodic_print(const FixDefinition& d);

}  // namespace tessera
