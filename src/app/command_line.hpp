#pragma once

#include <optional>

#include "core/args.hpp"
#include "force/engine.hpp"

namespace tessera {

struct CommandLine {
  std::string deck;  // empty for standard input
  std::optional<std::string> log;
  std::optional<std::string> screen;
  std::string echo = "log";
  std::vector<std::pair<std::string, std::vector<std::string>>> variables;
  Method method;
  bool check_only = false;
  bool wants_help = false;
  bool wants_version = false;
};

CommandLine parse_command_line(Args& args);
// A flag's values: the words up to the next flag.
std::vector<std::string> read_values(Args& args);

std::string_view usage();
std::string_view version();
// The version, back end and hardware, in one line.
std::string banner(const Communicator& comm);

}  // namespace tessera
