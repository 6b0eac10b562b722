// Fixes that only watch: ave/time and print.
#pragma once

#include <deque>

#include "core/number_format.hpp"
#include "fix/fix.hpp"

namespace tessera {

// Takes whole lines. All ranks call it together.
using TextSink = std::function<void(const std::string&)>;

class TimeAverage : public Fix {
 public:
  struct Input {
    std::function<std::vector<double>()> values;  // one in scalar mode
    bool is_extensive = false;
  };
  struct Options {
    Step every = 1;
    Step repeat = 1;
    Step frequency = 1;
    Step start = 0;
    bool vector_mode = false;
    std::size_t window = 1;  // how many results are averaged; 0 for all so far
    NumberFormat format{" %g"};
    TextSink file;
  };
  TimeAverage(Model& model, Engine& engine, std::vector<Input> inputs, Options options);

  bool observes(Step step) const override { return step == next_sample_; }
  bool acts_after(Step step) const override { return observes(step); }
  void begin_run() override;
  void after_setup() override;
  void end_of_step() override;

  double scalar() override { return column(0)[0]; }
  std::vector<double> vector() override;
  std::vector<double> column(int index) override;
  bool is_extensive(int element) const override {
    return inputs_[options_.vector_mode ? 0 : greater(element, 0)].is_extensive;
  }

 private:
  using Table = std::vector<std::vector<double>>;  // by input, then by row
  void finish_average();
  void write() const;

  std::vector<Input> inputs_;
  Options options_;
  Step next_sample_ = -1;
  Step last_sample_ = -1;
  Step samples_ = 0;
  Table sum_;
  std::deque<Table> recent_;
  Table recent_sum_;
  double recent_count_ = 0;
};

class PeriodicPrint : public Fix {
 public:
  PeriodicPrint(Model& model, Engine& engine, Step interval, std::function<std::string()> line,
                TextSink sink)
      : Fix(model, engine, Groups::all),
        interval_(interval),
        line_(std::move(line)),
        sink_(std::move(sink)) {}

  bool observes(Step step) const override { return step % interval_ == 0; }
  bool acts_after(Step step) const override { return observes(step); }
  void end_of_step() override { sink_(line_()); }
  void after_setup() override {
    const std::string line = line_();  // even if not due, so that a mistake in it shows at once
    if (observes(model_.clock.step)) sink_(line);
  }

 private:
  Step interval_;
  std::function<std::string()> line_;
  TextSink sink_;
};

}  // namespace tessera
