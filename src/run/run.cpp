#include "run/run.hpp"

#include <algorithm>
#include <csignal>

#include "core/error.hpp"

namespace tessera {
namespace {

constexpr std::array stop_signals = {SIGINT, SIGTERM};
std::array<struct sigaction, stop_signals.size()> earlier_actions;
volatile std::sig_atomic_t stop_raised = 0;

}  // namespace

StopRequest::StopRequest() {
  stop_raised = 0;
  struct sigaction action {};
  action.sa_handler = [](int) { stop_raised = 1; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  for (std::size_t k = 0; k < stop_signals.size(); ++k)
    sigaction(stop_signals[k], &action, &earlier_actions[k]);
}

StopRequest::~StopRequest() {
  for (std::size_t k = 0; k < stop_signals.size(); ++k)
    sigaction(stop_signals[k], &earlier_actions[k], nullptr);
}

bool StopRequest::is_raised() { return stop_raised != 0; }

Run::Run(Simulation& simulation, Step last)
    : simulation_(simulation), clock_(simulation.model.clock), last_(last) {
  clock_.run_first = clock_.step;
  simulation.stored_fixes.clear();
  if (simulation.model.bond_count > 0 && simulation.model.bond.style == BondStyle::none)
    simulation.log.warn("the system has bonds but no bond_style, so they exert no force");
  simulation.engine.prepare();
  for (auto& [id, compute] : simulation.computes) compute->begin_run();
  for (auto& fix : simulation.fixes) fix->begin_run();
}

void Run::start(std::string_view title) {
  Engine& engine = simulation_.engine;
  engine.check_health();
  for (auto& [id, dump] : simulation_.dumps) dump.begin_run();
  dump_tally_ = engine.take_demand();
  RunStatistics& statistics = engine.statistics();
  simulation_.log.write(
      fmt::format("{} from step {}, on a {} by {} by {} grid of ranks. Pair forces: {}\n", title,
                  clock_.step, statistics.rank_grid[0], statistics.rank_grid[1],
                  statistics.rank_grid[2], statistics.method));
  Thermo& thermo = simulation_.thermo;
  const Box& box = simulation_.model.box;
  if (std::exchange(thermo.adds_volume, false) &&
      (box.has_face(Face::shrink) || box.has_face(Face::shrink_to_minimum)))
    thermo.columns.push_back(thermo_keyword(simulation_, "vol").value());
  simulation_.log.write(memory_line(simulation_.model) + thermo.header());
  statistics.rebuilds = statistics.late_rebuilds = 0;
  statistics.timers = {};
  write_output();
  statistics.timers = {};
}

void Run::next_step() {
  ++clock_.step;
  const Communicator& comm = simulation_.model.comm;
  constexpr Step steps_between_polls = 16;  // asking the other ranks costs a message
  if (comm.size() == 1
          ? StopRequest::is_raised()
          : clock_.step % steps_between_polls == 0 && comm.any(StopRequest::is_raised())) {
    stopped_ = true;
    end_here();
  }
  show_progress();
}

void Run::show_progress() {
  const double seconds = simulation_.engine.statistics().timers.total();
  if (seconds < next_progress_) return;
  next_progress_ = seconds + 0.25;
  constexpr int width = 30;
  const double done = static_cast<double>(clock_.step - clock_.run_first) /
                      static_cast<double>(last_ - clock_.run_first);
  const auto left = static_cast<std::int64_t>(lesser(seconds * (1 - done) / done, 1e12));
  simulation_.log.show_status(fmt::format("[{:<{}}] {:3.0f}%  step {}  {}:{:02}:{:02} left",
                                          std::string(static_cast<int>(done * width), '#'), width,
                                          100 * done, clock_.step, left / 3600, left / 60 % 60,
                                          left % 60));
}

bool Run::thermo_is_due() const {
  const Step interval = simulation_.thermo_interval;
  return clock_.step == clock_.run_first || is_over() ||
         (interval > 0 && clock_.step % interval == 0);
}

bool Run::dump_is_due() const {
  return std::any_of(simulation_.dumps.begin(), simulation_.dumps.end(),
                     [&](const auto& entry) { return entry.second.is_due(clock_.step); });
}

bool Run::restart_is_due() const {
  const Step interval = simulation_.restart.interval;
  return interval > 0 && clock_.step != clock_.run_first &&
         (stopped_ || clock_.step % interval == 0);
}

bool Run::output_is_due() const { return thermo_is_due() || dump_is_due() || restart_is_due(); }

TallyLevel Run::expected_tally() const {
  // Commands after the run may ask for its last energies.
  const TallyLevel for_thermo = is_over()         ? greater(thermo_tally_, TallyLevel::global)
                                : thermo_is_due() ? thermo_tally_
                                                  : TallyLevel::none;
  return greater(for_thermo, dump_is_due() ? dump_tally_ : TallyLevel::none);
}

void Run::write_output() {
  if (!output_is_due()) return;
  Engine& engine = simulation_.engine;
  engine.enter(Section::output);
  engine.take_demand();
  // A state that has blown up must not reach a file, least of all replace a good restart.
  if (dump_is_due() || restart_is_due()) engine.check_health();
  if (dump_is_due()) {
    for (auto& [id, dump] : simulation_.dumps) {
      if (dump.is_due(clock_.step)) dump.write_frame();
    }
    engine.take_demand();
  }
  if (restart_is_due()) {
    PeriodicRestart& restart = simulation_.restart;
    simulation_.save_restart(restart.paths[restart.written++ % restart.paths.size()]);
  }
  if (thermo_is_due()) {
    simulation_.log.write(simulation_.thermo.row(simulation_.model, engine));
    thermo_tally_ = engine.take_demand();
  }
  engine.enter(Section::modify);
}

void Run::finish(bool with_summary) {
  Engine& engine = simulation_.engine;
  Model& model = simulation_.model;
  engine.enter(Section::output);
  for (auto& [id, dump] : simulation_.dumps) dump.flush();
  engine.enter(Section::modify);
  RunRecord& record = simulation_.last_run;
  record = {model.comm.max(engine.statistics().timers.total()), clock_.step - clock_.run_first,
            engine.statistics()};
  engine.check_health();
  for (auto& [id, compute] : simulation_.computes) compute->end_run();
  for (auto& fix : simulation_.fixes) fix->end_run();
  engine.release();
  clock_.ramp_last = clock_.ramp_first;  // between runs a ramp is at its start

  simulation_.log.write(fmt::format("Loop time of {:g} on {} procs for {} steps with {} atoms\n\n",
                                    record.seconds, model.comm.size(), record.steps,
                                    model.atom_count));
  const std::string report = engine.take_report();
  if (with_summary && record.steps > 0) simulation_.log.write(run_summary(model, record) + report);
  if (stopped_ || model.comm.any(StopRequest::is_raised()))
    fail("a signal stopped the run at step {}; all output up to there is complete", clock_.step);
}

}  // namespace tessera
