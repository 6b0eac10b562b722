#include "deck/formula_parser.hpp"
#include "deck/references.hpp"

namespace tessera {
namespace {

DumpSettings read_group_and_style(Session& session, Args& args) {
  DumpSettings settings;
  settings.group = session.model().groups.find(args.word("the group"));
  // The file's name decides on compression.
  settings.style = static_cast<DumpSettings::Style>(
      args.choice("dump style", {"atom", "custom", "xyz", "atom/gz", "custom/gz", "xyz/gz"}) % 3);
  return settings;
}

void read_file_and_columns(Session& session, Args& args, DumpSettings& settings) {
  const std::string path = args.word("the file");
  for (const std::string_view ending : {".bin", ".lammpsbin", ".zst", ".bz2", ".xz"}) {
    if (path.ends_with(ending))
      fail("{} dumps are not supported; write text, or end the name in .gz", ending);
  }
  settings.path = session.output_path(path);
  if (settings.style != DumpSettings::Style::custom) return;
  std::vector<std::string> words;
  while (!args.empty() && args.peek() != "modify") words.push_back(args.word("a column"));
  for (const std::string& word : expand_wildcards(session, words, Wanted::per_atom)) {
    settings.columns.push_back(per_atom_column(session, word == "element" ? "type" : word));
    settings.columns.back().name = word;
  }
  if (settings.columns.empty()) fail("a custom dump needs at least one column");
}

void read_format(Args& args, DumpSettings& settings, int columns) {
  if (args.accept("none")) {
    settings.line_formats.clear();
    settings.column_formats.clear();
    settings.integer_format = settings.float_format = std::nullopt;
  } else if (args.accept("line")) {
    settings.line_formats = NumberFormat::for_line(args.word("the format"));
  } else if (parse_integer(args.peek())) {
    const int column = args.integer("the column", 1, columns);
    settings.column_formats.insert_or_assign(column - 1, NumberFormat(args.word("the format")));
  } else {
    auto& format = args.choice("kind of format", {"int", "float"}) == 0 ? settings.integer_format
                                                                        : settings.float_format;
    format = NumberFormat(args.word("the format"));
  }
}

void read_threshold(Session& session, Args& args, DumpSettings& settings) {
  if (args.accept("none")) return settings.thresholds.clear();
  const LazyFormula value = per_atom_column(session, args.word("the per-atom value")).value;
  const Op op = find_named(comparisons, args.word("the comparison"), "comparison").op;
  settings.thresholds.emplace_back([value, op, bound = args.real("the threshold")] {
    return Formula::binary(op, value(), bound);
  });
}

void read_options(Session& session, Args& args, DumpSettings& settings) {
  const auto columns = [&] {
    return static_cast<int>(columns_of(session.model(), settings).size());
  };
  const auto flag = [&](std::string_view name, bool& value) {
    return Args::Keyword{name, [&args, &value, name] { value = args.yes_no(name); }};
  };
  const auto elements = [&] {
    settings.elements.resize(session.model().atom_types.count);
    for (std::string& name : settings.elements) name = args.word("the element of each atom type");
  };
  bool flushes = true;  // every frame is
  args.keywords(
      {flag("append", settings.appends),
       flag("first", settings.also_first),
       flag("flush", flushes),
       flag("header", settings.with_header),
       flag("image", settings.with_images),
       flag("scale", settings.scaled),
       flag("time", settings.with_time),
       flag("units", settings.with_units),
       {"delay", [&] { settings.delay = args.steps("the delay"); }},
       {"every", [&] { settings.interval = args.steps("the interval", 1); }},
       {"pad", [&] { settings.step_digits = args.integer("the number of digits", 0, 64); }},
       {"element", elements},
       {"format", [&] { read_format(args, settings, columns()); }},
       {"sort",
        [&] {
          settings.sort_column = args.accept("id") || args.accept("off")
                                     ? 0
                                     : args.integer("the column", -columns(), columns());
        }},
       {"thresh", [&] { read_threshold(session, args, settings); }}});
  if (std::abs(settings.sort_column) > columns())
    fail("the dump no longer has the column that it is sorted by");
}

auto find_dump(Session& session, Args& args) {
  auto& dumps = session.study().dumps;
  const std::string id = args.word("the dump");
  if (!dumps.contains(id)) fail_undefined("dump", id, names_of(dumps));
  return dumps.find(id);
}

void dump(Session& session, Args& args) {
  auto& dumps = session.study().dumps;
  const std::string id = args.word("the dump's ID");
  if (dumps.contains(id)) fail("dump {0} exists; use another ID, or 'undump {0}' first", id);
  DumpSettings settings = read_group_and_style(session, args);
  settings.interval = args.steps("the interval", 1);
  read_file_and_columns(session, args, settings);
  for (const auto& [other, existing] : dumps) {
    if (existing.settings.path == settings.path && settings.path != "/dev/null")
      fail("dump {} writes to the same file; name another", other);
  }
  dumps.try_emplace(id, session.model(), settings);
}

void write_dump(Session& session, Args& args) {
  DumpSettings settings = read_group_and_style(session, args);
  read_file_and_columns(session, args, settings);
  if (args.accept("modify")) read_options(session, args, settings);
  args.finish();
  Dump once(session.model(), settings);
  once.write_frame();
  once.flush();
}

}  // namespace

Commands dump_commands() {
  return {
      {"dump", Command::box, dump},
      {"dump_modify", Command::box,
       [](Session& session, Args& args) {
         read_options(session, args, find_dump(session, args)->second.settings);
       }},
      {"undump", Command::box,
       [](Session& session, Args& args) { session.study().dumps.erase(find_dump(session, args)); }},
      {"write_dump", Command::box, write_dump},
  };
}

}  // namespace tessera
