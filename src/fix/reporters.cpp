#include "fix/reporters.hpp"

#include "core/error.hpp"

namespace tessera {
namespace {

void add_scaled(std::vector<std::vector<double>>& sum, const std::vector<std::vector<double>>& term,
                double factor) {
  sum.resize(term.size());
  for (std::size_t input = 0; input < term.size(); ++input) {
    sum[input].resize(term[input].size());
    for (std::size_t row = 0; row < term[input].size(); ++row)
      sum[input][row] += factor * term[input][row];
  }
}

}  // namespace

TimeAverage::TimeAverage(Model& model, Engine& engine, std::vector<Input> inputs, Options options)
    : Fix(model, engine, Groups::all), inputs_(std::move(inputs)), options_(std::move(options)) {
  const int count = static_cast<int>(inputs_.size());
  if (options_.vector_mode) {
    shape_.vector = count == 1 ? static_cast<int>(inputs_[0].values().size()) : 0;
    shape_.columns = count == 1 ? 0 : count;
  } else {
    shape_.scalar = count == 1;
    shape_.vector = count == 1 ? 0 : count;
  }
}

// A window in progress goes on into the next run, unless the step has been changed in between.
void TimeAverage::begin_run() {
  const Step step = model_.clock.step;
  if (next_sample_ >= step && last_sample_ <= step && (next_sample_ - step) <= options_.frequency &&
      last_sample_ >= 0)
    return;
  const Step span = (options_.repeat - 1) * options_.every;
  Step last =
      divide_up(greater(step + span, options_.start), options_.frequency) * options_.frequency;
  if (last == step && span > 0) last += options_.frequency;
  next_sample_ = last - span;
  samples_ = 0;
  sum_.clear();
}

void TimeAverage::after_setup() {
  if (observes(model_.clock.step)) return end_of_step();
  for (const Input& input : inputs_) input.values();  // so that a mistake in one shows at once
}

void TimeAverage::end_of_step() {
  Table sample;
  for (const Input& input : inputs_) {
    sample.push_back(input.values());
    if (sample.back().size() != sample[0].size())
      fail("the inputs of fix {} have different lengths", id);
  }
  add_scaled(sum_, sample, 1);
  last_sample_ = next_sample_;
  next_sample_ += options_.every;
  if (++samples_ < options_.repeat) return;
  next_sample_ += options_.frequency - options_.repeat * options_.every;
  finish_average();
  if (options_.file) write();
}

void TimeAverage::finish_average() {
  if (options_.window == 1) recent_sum_.clear();
  add_scaled(recent_sum_, sum_, 1);
  recent_count_ = (options_.window == 1 ? 0 : recent_count_) + static_cast<double>(samples_);
  if (options_.window > 1) recent_.push_back(sum_);
  if (recent_.size() > options_.window) {
    add_scaled(recent_sum_, recent_.front(), -1);
    recent_count_ -= static_cast<double>(samples_);
    recent_.pop_front();
  }
  samples_ = 0;
  sum_.clear();
}

void TimeAverage::write() const {
  const std::size_t rows = recent_sum_[0].size();
  std::string text = options_.vector_mode ? fmt::format("{} {}\n", model_.clock.step, rows) : "";
  for (std::size_t row = 0; row < rows; ++row) {
    text += std::to_string(options_.vector_mode ? static_cast<Step>(row) + 1 : model_.clock.step);
    for (const auto& sums : recent_sum_) options_.format.append(text, sums[row] / recent_count_);
    text += '\n';
  }
  options_.file(text);
}

std::vector<double> TimeAverage::column(int index) {
  if (recent_sum_.empty())
    return std::vector<double>(options_.vector_mode ? inputs_[index].values().size() : 1);
  std::vector<double> means = recent_sum_[index];
  for (double& mean : means) mean /= recent_count_;
  return means;
}

std::vector<double> TimeAverage::vector() {
  if (options_.vector_mode) return column(0);
  std::vector<double> means(shape_.vector);
  for (int k = 0; k < shape_.vector; ++k) means[k] = column(k)[0];
  return means;
}

}  // namespace tessera
