// Variables, control flow and messages.
#include <cstdlib>

#include "deck/formula_parser.hpp"

namespace tessera {
namespace {

void variable(Session& session, Args& args) {
  using Style = Variable::Style;
  const std::string name = args.name("the variable's name");
  Variables& variables = session.variables;
  const auto loop = [&] {
    Variable counter{Style::loop, {}, 1, args.steps("the loop's end")};
    if (!args.empty() && args.peek() != "pad")
      counter.at = std::exchange(counter.last, args.steps("the loop's end"));
    if (counter.at > counter.last)
      fail("the loop from {} to {} is empty", counter.at, counter.last);
    if (args.accept("pad")) counter.digits = static_cast<int>(std::to_string(counter.last).size());
    variables.define(name, counter);
  };
  const auto formula = [&](Style style) {
    std::string text = args.word("the formula");
    while (!args.empty()) text += ' ' + args.word("the formula");
    variables.define(name, {style, {text}});
  };
  const auto formatted = [&] {
    const Variable made{Style::format, {args.name("the variable"), args.word("the format")}};
    const NumberFormat checked(made.values[1]);  // so that a mistake shows here
    variables.define(name, made);
  };
  const auto from_environment = [&] {
    const char* found = std::getenv(args.word("the environment variable").c_str());
    std::string value = found == nullptr ? "" : found;
    session.comm.broadcast(value);
    variables.define(name, {Style::string, {value}});
  };
  args.dispatch(
      "variable style",
      {{"index", [&] { variables.define_index(name, args.rest()); }},
       {"loop", loop},
       {"string",
        [&] {
          variables.define(name, {Style::string, {session.expand(args.word("the text"))}});
        }},
       {"getenv", from_environment},
       {"equal", [&] { formula(Style::equal); }},
       {"atom", [&] { formula(Style::atom); }},
       {"internal", [&] { formula(Style::equal); }},
       {"format", formatted},
       {"delete", [&] { variables.remove(name); }}});
}

void next(Session& session, Args& args) {
  do {
    if (!session.variables.advance(args.word("the variable"))) session.skips_next_jump = true;
  } while (!args.empty());
}

void jump(Session& session, Args& args) {
  const std::string path = args.word("the file");
  const std::string label = args.empty() ? "" : args.word("the label");
  if (std::exchange(session.skips_next_jump, false)) return;
  // A check runs no steps, so a loop that waits for a result would never end.
  constexpr int most_checked_turns = 100;
  if (session.is_checking() && ++session.jumps_taken[session.script.place()] > most_checked_turns)
    return;
  session.script.jump(path == "SELF" ? path : session.input_path(path), label);
}

void branch(Session& session, Args& args) {
  std::vector<std::string> chosen;
  bool decided = false;
  const auto clause = [&](const std::string& condition) {
    const bool taken = !decided && evaluate_condition(session, session.expand(condition));
    decided = decided || taken;
    do {
      const std::string command = args.word("the command of an if clause");
      if (taken) chosen.push_back(command);
    } while (!args.empty() && args.peek() != "elif" && args.peek() != "else");
  };
  const std::string first = args.word("the condition");
  if (!args.accept("then"))
    fail("'then' must follow the condition, which needs quotes if it has blanks");
  clause(first);
  while (args.accept("elif")) clause(args.word("the condition"));
  if (args.accept("else")) clause("1");
  args.finish();
  session.execute_nested(chosen);
}

void print(Session& session, Args& args) {
  const std::string text = session.expand(args.word("the text")) + '\n';
  bool to_screen = true;
  const auto to_file = [&](OutputFile::Mode mode) {
    SharedFile(session.comm, session.output_path(args.word("the file")), mode).write(text);
  };
  args.keywords({{"file", [&] { to_file(OutputFile::Mode::truncate); }},
                 {"append", [&] { to_file(OutputFile::Mode::append); }},
                 {"screen", [&] { to_screen = args.yes_no("screen"); }},
                 {"universe", [&] { args.yes_no("universe"); }}});
  if (to_screen) session.log.write(text);
}

void log(Session& session, Args& args) {
  const std::string path = args.word("the file");
  session.log.open(path == "none" ? path : session.output_path(path), args.accept("append"));
}

void echo(Session& session, Args& args) {
  const int style = args.choice("echo style", {"none", "screen", "log", "both"});
  session.echoes_to_screen = style % 2 == 1;
  session.echoes_to_log = style >= 2;
}

// These choose how LAMMPS works, not what it computes.
void tuning(Session& /*session*/, Args& args) { args.rest(); }

}  // namespace

Commands script_commands() {
  return {
      {"variable", Command::nothing, variable},
      {"next", Command::nothing, next},
      {"label", Command::nothing, [](Session&, Args& args) { args.word("the label"); }},
      {"jump", Command::nothing, jump},
      {"if", Command::nothing, branch},
      {"include", Command::nothing,
       [](Session& session, Args& args) {
         session.run_file(session.input_path(session.expand(args.word("the file"))));
       }},
      {"print", Command::nothing, print},
      {"log", Command::nothing, log},
      {"echo", Command::nothing, echo},
      {"clear", Command::nothing, [](Session& session, Args&) { session.clear(); }},
      {"quit", Command::nothing,
       [](Session&, Args& args) {
         throw Quit{args.empty() ? 0 : args.integer("the exit status", 0, 255)};
       }},
      {"shell", Command::nothing,
       [](Session&, Args&) {
         fail("shell is not supported: a deck may not run programs. Do that in the job script");
       }},
      {"package", Command::nothing, tuning},
      {"suffix", Command::nothing, tuning},
  };
}

}  // namespace tessera
