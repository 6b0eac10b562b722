#include <algorithm>

#include "deck/session.hpp"
#include "run/dynamics.hpp"

namespace tessera {
namespace {

// The keyword `every`: the run in pieces, with commands after each.
struct Interludes {
  Step interval = limits::steps;
  std::vector<std::string> commands;
};

void run(Session& session, Args& args) {
  const Step count = args.steps("the number of steps");
  bool upto = false;
  bool with_summary = true;
  std::optional<Step> start;
  std::optional<Step> stop;
  Interludes interludes;
  const auto every = [&] {
    interludes.interval = args.steps("the interval", 1);
    if (!args.accept("NULL")) interludes.commands = args.rest();
  };
  args.keywords({{"upto", [&] { upto = true; }},
                 {"start", [&] { start = args.steps("start"); }},
                 {"stop", [&] { stop = args.steps("stop"); }},
                 {"pre", [&] { args.yes_no("pre"); }},  // the set-up is always done
                 {"post", [&] { with_summary = args.yes_no("post"); }},
                 {"every", every}});
  const Step first = session.model().clock.step;
  const Step last = upto ? count : first + count;
  if (last < first) fail("the run would end at step {}, before the present step {}", last, first);
  if (last > limits::steps) fail("the run would pass the limit of {} steps", limits::steps);
  if (start.value_or(first) > first || stop.value_or(last) < last)
    fail("start and stop must enclose the run, from step {} to {}", first, last);
  const auto& fixes = session.study().fixes;
  if (last > first &&
      std::none_of(fixes.begin(), fixes.end(), [](const auto& fix) { return fix->moves_atoms(); }))
    session.log.warn("no fix integrates the atoms, so they will not move; add one such as nve");

  Step left = last - first;
  do {
    if (!session.model().has_box) fail("a command of 'run every' has cleared the system");
    Clock& clock = session.model().clock;
    const Step steps = session.is_checking() ? left : lesser(left, interludes.interval);
    const Step end = clock.step + steps;
    left -= steps;
    clock.ramp_first = start.value_or(clock.step);
    clock.ramp_last = stop.value_or(end);
    run_dynamics(session.study(), session.is_checking() ? clock.step : end, with_summary);
    session.has_skipped_steps = session.has_skipped_steps || clock.step < end;
    clock.step = end;
    session.execute_nested(interludes.commands);
  } while (left > 0);
}

void minimize_command(Session& session, Args& args) {
  Minimization settings = session.study().minimization;
  settings.energy_tolerance = args.non_negative("etol");
  settings.force_tolerance = args.non_negative("ftol");
  settings.most_iterations = args.integer("maxiter", 0);
  settings.most_evaluations = args.integer("maxeval", 0);
  args.finish();
  if (session.is_checking()) settings.most_iterations = 0;
  minimize(session.study(), settings);
}

void min_style(Session& session, Args& args) {
  const int style =
      Args({plain_style(args.word("the style"))}).choice("min style", {"cg", "sd", "fire"});
  session.study().minimization.style = static_cast<Minimization::Style>(style);
}

void min_modify(Session& session, Args& args) {
  args.keywords(
      {{"dmax", [&] { session.study().minimization.longest_move = args.positive("dmax"); }},
       {"line",
        [&] {
          args.choice("line search", {"quadratic", "backtrack", "forcezero"});
        }},  // one search serves all
       {"norm", [&] { args.choice("norm", {"two"}); }}});
}

void reset_timestep(Session& session, Args& args) {
  Clock& clock = session.model().clock;
  clock.step = args.steps("the step");
  if (args.accept("time")) {
    clock.mark = clock.step;
    clock.time_at_mark = args.real("the time");
  }
  for (auto& [id, dump] : session.study().dumps) dump.forget_last_frame();
}

}  // namespace

Commands run_commands() {
  return {
      {"timestep", Command::nothing,
       [](Session& session, Args& args) {
         session.model().clock.set_dt(args.positive("the time step"));
       }},
      {"reset_timestep", Command::nothing, reset_timestep},
      {"run_style", Command::nothing,
       [](Session&, Args& args) {
         Args({plain_style(args.word("the style"))}).choice("run style", {"verlet"});
       }},
      {"run", Command::box, run},
      {"min_style", Command::nothing, min_style},
      {"min_modify", Command::nothing, min_modify},
      {"minimize", Command::box, minimize_command},
  };
}

}  // namespace tessera
