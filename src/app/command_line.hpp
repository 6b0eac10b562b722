#pragma once

#include <optional>

#include "core/args.hpp"
#include "force/engine.hpp"

namespace tessera {

using IndexVariable = std::pair<std::string, std::vector<std::string>>;

struct CommandLine {
  std::string deck;  // empty for standard input
  std::optional<std::string> log;
  std::optional<std::string> screen;
  std::string echo = "log";
  std::vector<IndexVariable> variables;
  Method method;
  bool check_only = false;
  bool wants_help = false;
  bool wants_version = false;
};

CommandLine parse_command_line(Args& args);
// A flag's values: the words up to the next flag.
std::vector<std::string> read_values(Args& args);

// What follows -var.
IndexVariable read_variable(Args& args);

// The values of an enumeration that has these names.
template <class Enum, class Names>
std::vector<Enum> all_of(const Names& names, std::size_t first = 0) {
  std::vector<Enum> values;
  for (std::size_t k = first; k < names.size(); ++k) values.push_back(static_cast<Enum>(k));
  return values;
}

template <class Enum, class Names>
Enum read_choice(Args& args, std::string_view what, const Names& names) {
  return static_cast<Enum>(args.choice(what, {names.begin(), names.end()}));
}

std::string_view usage();
std::string_view version();
// The version, back end and hardware, in one line.
std::string banner(const Communicator& comm);

}  // namespace tessera
