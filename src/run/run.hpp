// What dynamics and minimisation share: set-up, output, stopping and the closing summary.
#pragma once

#include "run/simulation.hpp"

namespace tessera {

// While one lives, SIGINT and SIGTERM only raise a flag. A second signal acts as usual.
class StopRequest {
 public:
  StopRequest();
  StopRequest(const StopRequest&) = delete;
  StopRequest& operator=(const StopRequest&) = delete;
  ~StopRequest();
  static bool is_raised();
};

class Run {
 public:
  // Checks the model and builds ghosts and lists.
  Run(Simulation& simulation, Step last);

  // Once the first forces are known: writes the first output and starts the clock.
  void start(std::string_view title);
  // Moves the clock to the next step, which a signal makes the last.
  void next_step();
  bool is_over() const { return clock_.step >= last_; }
  void end_here() { last_ = clock_.step; }

  bool output_is_due() const;
  // What this step's output has asked for before, so that one force pass can serve it.
  TallyLevel expected_tally() const;
  void write_output();
  // Fails, after the summary, if a signal ended the run.
  void finish(bool with_summary);

 private:
  bool thermo_is_due() const;
  bool dump_is_due() const;
  bool restart_is_due() const;
  void show_progress();

  Simulation& simulation_;
  Clock& clock_;
  Step last_;
  StopRequest stop_request_;
  bool stopped_ = false;
  TallyLevel thermo_tally_ = TallyLevel::global;
  TallyLevel dump_tally_ = TallyLevel::none;
  double next_progress_ = 2;  // seconds into the run
};

std::string memory_line(const Model& model);
std::string run_summary(const Model& model, const RunRecord& record);

}  // namespace tessera
