// Thermo output, data files and restart files.
#include <algorithm>

#include "deck/references.hpp"
#include "io/data_file.hpp"

namespace tessera {
namespace {

ThermoColumn thermo_column(Session& session, const std::string& word) {
  if (auto column = thermo_keyword(session.study(), word)) return *column;
  if (!Reference::parse(word)) fail_unknown("thermo keyword", word, thermo_keyword_names());
  const Reference reference = require_reference(session, word, Wanted::number);
  return {word, lazy_number(session, reference), reference.is_extensive(session, Wanted::number)};
}

void thermo_style(Session& session, Args& args) {
  Study& study = session.study();
  Thermo thermo = default_thermo(study);
  const auto use = [&](const std::vector<std::string>& words) {
    if (words.empty()) fail("thermo_style custom needs at least one keyword");
    thermo.columns.clear();
    for (const std::string& word : words) thermo.columns.push_back(thermo_column(session, word));
  };
  const auto multi = [&] {
    use(deck_words("etotal ke temp pe ebond eangle edihed eimp evdwl ecoul elong press"));
    thermo.names_values = true;
  };
  const auto custom = [&] {
    use(expand_wildcards(session, args.rest(), Wanted::number));
    thermo.adds_volume = false;
  };
  args.dispatch("thermo style", {{"one", [] {}}, {"multi", multi}, {"custom", custom}});
  study.thermo = thermo;
  study.model.lost_atoms = LostAtoms::error;
}

ThermoColumn& read_column(Thermo& thermo, Args& args) {
  const int count = static_cast<int>(thermo.columns.size());
  const int number = args.integer("the column", -count, count);
  if (number == 0) fail("columns count from 1, or back from -1");
  return thermo.columns[number > 0 ? number - 1 : count + number];
}

void thermo_format(Thermo& thermo, Args& args) {
  if (args.accept("none")) {
    thermo.line_formats.clear();
    thermo.integer_format = thermo.float_format = std::nullopt;
    for (ThermoColumn& column : thermo.columns) column.format.reset();
  } else if (args.accept("line")) {
    thermo.line_formats = NumberFormat::for_line(args.word("the format"));
  } else {
    auto& format = args.accept("int")     ? thermo.integer_format
                   : args.accept("float") ? thermo.float_format
                                          : read_column(thermo, args).format;
    format = NumberFormat(args.word("the format"));
  }
}

void thermo_modify(Session& session, Args& args) {
  Study& study = session.study();
  Thermo& thermo = study.thermo;
  const auto temperature = [&] {
    thermo.temperature = args.word("the compute");
    study.pressure(thermo.pressure).temperature = study.lazy_temperature(thermo.temperature);
  };
  const auto rename = [&] {
    if (parse_integer(args.peek())) {
      ThermoColumn& column = read_column(thermo, args);
      column.header = args.word("the name");
      return;
    }
    const std::string header = thermo_column(session, args.word("the column")).header;
    const auto found =
        std::find_if(thermo.columns.begin(), thermo.columns.end(),
                     [&](const ThermoColumn& each) { return each.header == header; });
    if (found == thermo.columns.end()) fail("the thermo style has no column {}", header);
    found->header = args.word("the name");
  };
  args.keywords({{"lost",
                  [&] {
                    study.model.lost_atoms = static_cast<LostAtoms>(
                        args.choice("value of lost", {"error", "warn", "ignore"}));
                  }},
                 {"norm", [&] { thermo.normalizes = args.yes_no("norm"); }},
                 {"flush", [&] { args.yes_no("flush"); }},  // every row is flushed
                 {"line",
                  [&] {
                    thermo.names_values = args.choice("line style", {"one", "multi"}) == 1;
                  }},
                 {"format", [&] { thermo_format(thermo, args); }},
                 {"colname", rename},
                 {"temp", temperature},
                 {"press", [&] { study.pressure(thermo.pressure = args.word("the compute")); }}});
}

void write_data_command(Session& session, Args& args) {
  const std::string path =
      session.output_path(name_with_step(args.word("the file"), session.model().clock.step));
  DataWriting options;
  args.keywords({{"pair",
                  [&] {
                    options.pairs = args.choice("value of pair", {"ii", "ij"}) == 0
                                        ? DataWriting::Pairs::like_types
                                        : DataWriting::Pairs::all;
                  }},
                 {"nocoeff", [&] { options.with_coefficients = false; }},
                 {"nolabelmap", [&] { options.with_labels = false; }},
                 {"nofix", [] {}},
                 {"noinit", [] {}}});
  session.study().engine.wrap_into_box();
  write_data(session.model(), path, options);
}

void write_restart_command(Session& session, Args& args) {
  const std::string path = session.output_path(args.word("the file"));
  args.keywords({{"noinit", [] {}}});
  session.study().save_restart(path);
}

void restart(Session& session, Args& args) {
  PeriodicRestart schedule{args.steps("the interval")};
  if (schedule.interval > 0) {
    std::string first = args.word("the file");
    if (args.empty() && first.find('*') == std::string::npos) first += ".*";
    schedule.paths = {session.output_path(first)};
    if (!args.empty()) schedule.paths.push_back(session.output_path(args.word("the second file")));
  }
  session.study().restart = schedule;
}

}  // namespace

Commands output_commands() {
  return {
      {"thermo", Command::nothing,
       [](Session& session, Args& args) {
         session.study().thermo_interval = args.steps("the interval");
       }},
      {"thermo_style", Command::nothing, thermo_style},
      {"thermo_modify", Command::nothing, thermo_modify},
      {"write_data", Command::box, write_data_command},
      {"write_restart", Command::box, write_restart_command},
      {"restart", Command::nothing, restart},
  };
}

}  // namespace tessera
