#include "app/tessera.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <thread>

#include "app/command_line.hpp"
#include "app/tools.hpp"
#include "core/device.hpp"
#include "deck/session.hpp"

namespace tessera {
namespace {

// Ranks that share cores share them evenly.
int default_threads() {
  cpu_set_t mine;
  const int allowed = sched_getaffinity(0, sizeof mine, &mine) == 0 ? CPU_COUNT(&mine) : 1;
  return clamp(static_cast<int>(std::thread::hardware_concurrency()) / ranks_on_this_node(), 1,
               allowed);
}

void open_outputs(Session& session, const CommandLine& line) {
  const std::string log = line.log.value_or(line.check_only ? "none" : "log.lammps");
  session.comm.on_root([&] {
    if (line.deck.empty() && isatty(STDIN_FILENO) != 0)
      fail("there is no deck; give one with -in FILE, or see tessera -h");
    if (!line.deck.empty()) InputFile{line.deck};  // before the last log is overwritten
    std::error_code missing;
    for (const std::string& output : {log, line.screen.value_or("")}) {
      if (std::filesystem::equivalent(output, line.deck, missing))
        fail("the output would overwrite the deck '{}'; name another file", line.deck);
    }
  });
  if (line.screen) session.log.redirect_screen(*line.screen);
  session.log.open(log, false);
}

int run_deck(const CommandLine& line) {
  const double start = wall_seconds();
  Session session(line.method, line.check_only);
  open_outputs(session, line);
  int status = 0;
  try {
    session.log.write(banner(session.comm));
    session.execute("echo " + line.echo);
    for (const auto& [name, values] : line.variables) session.variables.define_index(name, values);
    session.run_file(line.deck);
  } catch (const Quit& quit) {
    status = quit.status;
  } catch (const Error& error) {
    try {
      session.log.write_to_file(fmt::format("ERROR: {}\n", error.what()));
    } catch (const Error&) {  // the first error matters more than a log that cannot take it
    }
    throw;
  }
  const auto seconds = static_cast<std::int64_t>(wall_seconds() - start);
  session.log.write(line.check_only ? "The deck passed the check; no steps were run.\n"
                                    : fmt::format("Total wall time: {}:{:02}:{:02}\n",
                                                  seconds / 3600, seconds / 60 % 60, seconds % 60));
  return status;
}

int dispatch(Args& args, const Communicator& comm) {
  if (args.accept("verify")) return verify(args, comm);
  if (args.accept("bench")) return bench(args, comm);
  const CommandLine line = parse_command_line(args);
  if (!line.wants_help && !line.wants_version) return run_deck(line);
  Log(comm).write(line.wants_help ? std::string(usage()) : banner(comm));
  return 0;
}

}  // namespace

Runtime::Runtime(int& argc, char**& argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // so that a file past its size limit is an error like a full disk
  start_mpi(argc, argv);
  start_device(argc, argv, default_threads());
}

Runtime::~Runtime() {
  stop_device();
  stop_mpi();
}

int run(const std::vector<std::string>& arguments) {
  const Communicator comm;
  try {
    const bool wants_help = std::count(arguments.begin(), arguments.end(), "--help") +
                                std::count(arguments.begin(), arguments.end(), "-h") >
                            0;
    Args args(wants_help ? std::vector<std::string>{"-h"} : arguments);
    return dispatch(args, comm);
  } catch (const Error& error) {
    if (comm.is_root()) fmt::print(stderr, "ERROR: {}\n", error.what());
  } catch (const std::exception& problem) {
    // Such as running out of memory. The other ranks know nothing of it.
    fmt::print(stderr, "ERROR on rank {}: {}\n", comm.rank(),
               dynamic_cast<const std::bad_alloc*>(&problem) != nullptr ? "out of memory"
                                                                        : problem.what());
    if (comm.size() > 1) abort_all_ranks();
  }
  return 1;
}

}  // namespace tessera
