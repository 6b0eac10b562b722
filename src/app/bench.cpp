// tessera bench: times the workloads of input/workloads.tsv. Each deck's first run warms up, and
// its last is timed.
#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "app/bench_report.hpp"
#include "app/built_in.hpp"
#include "app/tools.hpp"
#include "core/device.hpp"

namespace tessera {
namespace {

struct Workload {
  std::string name;
  std::string deck;
  std::vector<IndexVariable> variables;  // of two with one name, the first counts
};

std::vector<Workload> all_workloads() {
  std::vector<Workload> workloads;
  std::istringstream table{std::string(built_in_files().at("workloads.tsv"))};
  std::string line;
  std::getline(table, line);  // the heading
  while (std::getline(table, line)) {
    std::array<std::string, 5> cells;
    std::istringstream row(line);
    for (std::string& cell : cells) std::getline(row, cell, '\t');
    Workload workload{cells[0], cells[1], {}};
    const std::string options = cells[2] + ' ' + cells[device_info().is_gpu ? 3 : 4];
    std::vector<std::string_view> words;
    split_words(options, words);
    Args args({words.begin(), words.end()});
    while (args.accept("-var")) workload.variables.push_back(read_variable(args));
    workloads.push_back(workload);
  }
  return workloads;
}

enum class Format { table, json, csv };

struct Options {
  std::vector<Workload> workloads;
  std::vector<std::string> sizes;
  std::vector<IndexVariable> variables;
  std::vector<Algorithm> algorithms{Algorithm::automatic};
  std::vector<Schedule> schedules{Schedule::counter};
  std::vector<Precision> precisions{Precision::full};
  int repeats = 3;
  std::string peer;
  Format format = Format::table;
};

template <class Enum, class Names>
std::vector<Enum> read_choices(Args& args, std::string_view what, const Names& names) {
  Args values(read_values(args));
  if (values.accept("all") && values.empty())
    return all_of<Enum>(names, names[0] == "auto" ? 1 : 0);
  std::vector<Enum> chosen{read_choice<Enum>(values, what, names)};
  while (!values.empty()) chosen.push_back(read_choice<Enum>(values, what, names));
  return chosen;
}

Options read_options(Args& args) {
  Options options;
  const std::vector<Workload> known = all_workloads();
  for (const std::string& name : read_values(args))
    options.workloads.push_back(find_named(known, name, "workload"));
  if (options.workloads.empty()) options.workloads = known;
  const auto read_sizes = [&] {
    Args values(read_values(args));
    do {
      options.sizes.push_back(std::to_string(values.integer("the size", 1)));
    } while (!values.empty());
  };
  while (!args.empty()) {
    args.dispatch(
        "option of bench",
        {{"--size", read_sizes},
         {"--force",
          [&] {
            options.algorithms = read_choices<Algorithm>(args, "traversal", algorithm_names);
          }},
         {"--schedule",
          [&] { options.schedules = read_choices<Schedule>(args, "schedule", schedule_names); }},
         {"--precision",
          [&] {
            options.precisions = read_choices<Precision>(args, "precision", precision_names);
          }},
         {"--repeat", [&] { options.repeats = args.integer("the number of repeats", 1); }},
         {"--peer", [&] { options.peer = args.word("the peer's command"); }},
         {"--format",
          [&] {
            options.format = static_cast<Format>(args.choice("format", {"table", "json", "csv"}));
          }},
         {"-var", [&] { options.variables.push_back(read_variable(args)); }}});
  }
  return options;
}

std::string shell_word(std::string_view text) {
  std::string word = " '";
  for (const char c : text) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return word + '\'';
}

double rate(double atoms, double steps, double seconds) { return atoms * steps / seconds / 1e6; }

// From the last "Loop time of T on P procs for S steps with N atoms" of its log.
double peer_rate(const std::string& peer, const Workload& workload, const BuiltInFolder& folder) {
  const std::string log = folder.path("peer.log");
  std::string command = peer + " -screen none -log" + shell_word(log) + " -in" +
                        shell_word(folder.path(workload.deck));
  for (const auto& [name, values] : workload.variables) {
    command += " -var" + shell_word(name);
    for (const std::string& value : values) command += shell_word(value);
  }
  if (std::system((command + " </dev/null >&2").c_str()) != 0)
    fail("the peer '{}' failed on {}; try it by hand on input/{}", peer, workload.name,
         workload.deck);
  double found = 0;
  InputFile file(log);
  std::vector<std::string_view> words;
  while (const auto line = file.next_line()) {
    split_words(*line, words);
    if (line->starts_with("Loop time of") && words.size() == 13)
      found = rate(to_real(words[11], "the atoms"), to_real(words[8], "the steps"),
                   to_real(words[3], "the time"));
  }
  if (found == 0) fail("the log of the peer '{}' has no 'Loop time' line", peer);
  return found;
}

BenchResult measure(const Workload& workload, const Method& method, const Options& options,
                    const BuiltInFolder& folder) {
  BenchResult result{workload.name, method};
  for (int repeat = 1; repeat <= options.repeats; ++repeat) {
    Session session(method, false);
    run_quietly(session, folder.path(workload.deck), workload.variables);
    const RunRecord& record = session.study().last_run;
    result.atoms = session.model().atom_count;
    result.rates.push_back(
        rate(static_cast<double>(result.atoms), static_cast<double>(record.steps), record.seconds));
    session.comm.on_root([&] {
      if (!options.peer.empty())
        result.peer_rates.push_back(peer_rate(options.peer, workload, folder));
    });
    if (repeat < options.repeats || options.format == Format::csv) continue;
    result.steps = lesser<Step>(record.steps, 200);
    result.kernels = time_kernels([&] { session.execute(fmt::format("run {}", result.steps)); });
    result.statistics = record.statistics;
    result.local_atoms = session.model().atoms.count();
  }
  return result;
}

}  // namespace

int bench(Args& args, const Communicator& comm) {
  const Options options = read_options(args);
  const BuiltInFolder folder(comm);
  const Machine machine{comm.size(), peak_bytes_per_second(), peak_flops_per_second()};
  Log out(comm);
  if (options.format == Format::table) out.write(banner(comm) + table_heading(machine));
  std::vector<BenchResult> results;
  for (const Workload& plain : options.workloads) {
    for (std::size_t size = 0; size < greater<std::size_t>(options.sizes.size(), 1); ++size) {
      Workload workload{plain.name, plain.deck, options.variables};
      if (!options.sizes.empty()) workload.variables.push_back({"n", {options.sizes[size]}});
      workload.variables.insert(workload.variables.end(), plain.variables.begin(),
                                plain.variables.end());
      workload.variables.push_back(folder.data_variable());
      const bool granular =
          built_in_files().at(workload.deck).find("gran/") != std::string_view::npos;
      for (const Method& method :
           all_methods(options.algorithms, options.schedules, options.precisions)) {
        if (granular && !method.takes_contacts()) continue;
        results.push_back(measure(workload, method, options, folder));
        if (options.format == Format::table) out.write(table_row(results.back(), machine));
      }
    }
  }
  if (results.empty()) fail("granular workloads run only under --force auto or atom");
  if (options.format == Format::json) out.write(as_json(results, machine, options.peer));
  if (options.format == Format::csv) out.write(as_csv(results));
  return 0;
}

}  // namespace tessera
