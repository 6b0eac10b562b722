#include "app/command_line.hpp"

#include "core/device.hpp"
#include "version.hpp"

namespace tessera {

std::string_view usage() {
  return R"(usage: tessera [-in DECK] [OPTIONS]    run a LAMMPS input deck (by default from standard input)
       tessera verify [-in DECK]       check every traversal against an all-pairs sum
       tessera bench [WORKLOAD...]     time the built-in workloads

  -in FILE, -i        the deck
  -var NAME VALUE...  define an index variable, which wins over the deck's (also -v)
  -log FILE|none, -l  where the log goes (default log.lammps)
  -screen FILE|none   where the screen output goes (also -sc)
  -echo STYLE, -e     echo commands to none, screen, log (default) or both
  --check             validate the deck without running its steps or writing its files
  --force NAME        auto (default), tile, atom, team, half, cell-pair or cell-pair-verlet
  --schedule NAME     of cell-pair tasks: counter (default), steal or colour
  --precision NAME    double (default) or mixed
  --version
  -h, --help

bench takes -var, one or more values (or all) after --force, --schedule and --precision, and:
  --size N...         values for the decks' size variable n
  --repeat N          runs of each (default 3)
  --peer COMMAND      run LAMMPS in turn on the same decks, and give the ratio
  --format NAME       table (default), json or csv

LAMMPS's -k, -sf, -pk and -nocite are accepted and have no effect. Kokkos takes its own flags,
such as --kokkos-help. OMP_NUM_THREADS sets the threads of each rank.
)";
}

std::string_view version() { return tessera_version; }

std::string banner(const Communicator& comm) {
  const DeviceInfo device = device_info();
  return fmt::format("tessera {} (Kokkos {}, {} on {}; {} rank(s){})\n", version(),
                     device.kokkos_version, device.backend, device.name, comm.size(),
                     device.is_gpu ? "" : fmt::format(" of {} thread(s)", device.host_threads));
}

std::vector<std::string> read_values(Args& args) {
  std::vector<std::string> values;
  while (!args.empty() && (!args.peek().starts_with('-') || parse_real(args.peek())))
    values.push_back(args.word("a value"));
  return values;
}

IndexVariable read_variable(Args& args) {
  const std::string name = args.name("the name after -var");
  return {name, read_values(args)};
}

CommandLine parse_command_line(Args& args) {
  CommandLine line;
  std::vector<Args::Keyword> flags;
  const auto add = [&](std::initializer_list<std::string_view> names,
                       const std::function<void()>& read) {
    for (const std::string_view name : names) flags.push_back({name, read});
  };
  add({"-in", "-i"}, [&] { line.deck = args.word("the deck after -in"); });
  add({"-var", "-v"}, [&] { line.variables.push_back(read_variable(args)); });
  add({"-log", "-l"}, [&] { line.log = args.word("the file after -log"); });
  add({"-screen", "-sc"}, [&] { line.screen = args.word("the file after -screen"); });
  add({"-echo", "-e"}, [&] { line.echo = args.name("the style after -echo"); });
  add({"--force"},
      [&] { line.method.algorithm = read_choice<Algorithm>(args, "traversal", algorithm_names); });
  add({"--schedule"},
      [&] { line.method.schedule = read_choice<Schedule>(args, "schedule", schedule_names); });
  add({"--precision"},
      [&] { line.method.precision = read_choice<Precision>(args, "precision", precision_names); });
  add({"--check", "-skiprun", "-sr"}, [&] { line.check_only = true; });
  add({"--version"}, [&] { line.wants_version = true; });
  add({"-h", "-help", "--help"}, [&] { line.wants_help = true; });
  add({"-k", "-kokkos", "-sf", "-suffix", "-pk", "-package", "-nocite", "-nc", "-nonbuf", "-nb"},
      [&] { read_values(args); });
  while (!args.empty()) args.dispatch("option", flags);
  return line;
}

}  // namespace tessera
