#include "app/bench_report.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "app/command_line.hpp"
#include "core/device.hpp"

namespace tessera {
namespace {

// The least that one pass of a kernel must move to and from memory, and about what it computes.
struct KernelModel {
  std::string_view label;
  double bytes_per_atom = 0;
  double bytes_per_ghost = 0;
  double bytes_per_entry = 0;  // of a full list
  double flops_per_atom = 0;
  double flops_per_entry = 0;
};

constexpr KernelModel kernel_models[] = {
    {"tessera::force::tile", 128, 24, 2, 18, 29},
    {"tessera::force::tile_tallied", 72, 24, 2, 0, 48},
    {"tessera::force::atom", 60, 32, 4, 0, 29},
    {"tessera::force::team", 60, 32, 4, 0, 29},
    {"tessera::force::half", 84, 80, 2, 0, 16},
    {"tessera::force::cell_pair", 192, 132, 0, 0, 16},
    {"tessera::force::contacts", 148, 96, 52, 0, 130},
    {"tessera::force::bonds", 64, 0, 0, 80, 0},
    {"tessera::force::pack_points", 60, 60},
    {"tessera::force::pack_spheres", 188, 188},
    {"tessera::force::keep_sums", 48},
    {"tessera::integrate::step", 128, 0, 0, 18},
    {"tessera::compute::temperature", 28, 0, 0, 10},
    {"tessera::comm::copy_images", 0, 64, 0, 0},
    {"tessera::comm::wrap", 48, 0, 0, 20},
    {"tessera::comm::find_borders", 24, 16, 0, 30},
    {"tessera::atoms::reorder", 108, 108},
    {"tessera::atoms::reorder_velocities", 52, 52},
    {"tessera::neighbor::bin", 40, 40, 0, 12},
    {"tessera::neighbor::fill_cells", 16, 16},
    {"tessera::neighbor::rank_in_cell", 32, 32},
    {"tessera::neighbor::remember_positions", 48},
    {"tessera::neighbor::search_tiles", 56, 28, 2, 0, 25},
    {"tessera::neighbor::count_neighbors", 32, 28, 0, 0, 25},
    {"tessera::neighbor::fill_lists", 32, 28, 4, 0, 25},
    {"tessera::neighbor::sort_along_axes", 132, 132, 0, 1200},
};

struct KernelRow {
  std::string label;
  std::int64_t launches;
  double seconds;
  double share;
  double bytes = 0;  // both are 0 for a kernel without a model
  double flops = 0;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelRow, label, launches, seconds, share, bytes, flops)

std::vector<KernelRow> kernel_rows(const BenchResult& result) {
  double total = 0;
  for (const auto& [label, time] : result.kernels) total += time.seconds;
  const auto atoms = static_cast<double>(result.local_atoms);
  const auto entries = static_cast<double>(result.statistics.listed_pairs);
  std::vector<KernelRow> rows;
  for (const auto& [label, time] : result.kernels) {
    KernelRow row{label, time.launches, time.seconds, time.seconds / total};
    // Colours, and tiles on several ranks, split one pass into several launches.
    const auto passes = static_cast<double>(lesser(time.launches, result.steps + 1));
    for (const KernelModel& model : kernel_models) {
      if (model.label != label) continue;
      row.bytes = passes * (model.bytes_per_atom * atoms + model.bytes_per_entry * entries +
                            model.bytes_per_ghost * static_cast<double>(result.statistics.ghosts));
      row.flops = passes * (model.flops_per_atom * atoms + model.flops_per_entry * entries);
    }
    rows.push_back(row);
  }
  std::sort(rows.begin(), rows.end(),
            [](const auto& a, const auto& b) { return a.seconds > b.seconds; });
  return rows;
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

// The range, as a share of the median.
double spread(const std::vector<double>& values) {
  const auto [least, most] = std::minmax_element(values.begin(), values.end());
  return (*most - *least) / median(values);
}

std::string application(const Method& method) {
  return fmt::format("tessera {} {}", method.traversal_name(), method.precision_name());
}

std::string csv_field(std::string text) {
  std::erase(text, '"');
  return '"' + text + '"';
}

}  // namespace

std::string table_heading(const Machine& machine) {
  return fmt::format(
      "Measured peaks: {:.0f} GB/s, {:.0f} GFLOP/s in double\n\n{:<15}{:>10}  "
      "{:<25}{:<10}{:>13}{:>8}{:>9}{:>7}\n",
      machine.bytes_per_second / 1e9, machine.flops_per_second / 1e9, "workload", "atoms",
      "traversal", "precision", "Matom-step/s", "spread", "peer", "ratio");
}

std::string table_row(const BenchResult& result, const Machine& machine) {
  std::string text =
      fmt::format("{:<15}{:>10}  {:<25}{:<10}{:>13.2f}{:>7.1f}%", result.workload, result.atoms,
                  result.method.traversal_name(), result.method.precision_name(),
                  median(result.rates), 100 * spread(result.rates));
  if (!result.peer_rates.empty())
    text += fmt::format("{:>9.2f}{:>7.2f}", median(result.peer_rates),
                        median(result.rates) / median(result.peer_rates));
  text += '\n';
  for (const KernelRow& row : kernel_rows(result)) {
    if (row.share < 0.02) break;
    text += fmt::format("    {:<38}{:5.1f}%{:9.1f} us x {:<6}", row.label, 100 * row.share,
                        1e6 * row.seconds / static_cast<double>(row.launches), row.launches);
    if (row.bytes > 0) {
      text += fmt::format(
          "{:7.1f} GB/s ({:2.0f}%){:9.1f} GFLOP/s ({:2.0f}%)", row.bytes / row.seconds / 1e9,
          100 * row.bytes / row.seconds / machine.bytes_per_second, row.flops / row.seconds / 1e9,
          100 * row.flops / row.seconds / machine.flops_per_second);
    }
    text += '\n';
  }
  return text;
}

std::string as_json(const std::vector<BenchResult>& results, const Machine& machine,
                    const std::string& peer) {
  const DeviceInfo device = device_info();
  nlohmann::json json;
  json["build"] = {{"version", version()},
                   {"kokkos", device.kokkos_version},
                   {"backend", device.backend},
                   {"compiler", __VERSION__},
                   {"storage", sizeof(Stored) < sizeof(double) ? "float" : "double"}};
  json["hardware"] = {{"name", device.name},
                      {"ranks", machine.ranks},
                      {"host_threads", device.host_threads},
                      {"bytes_per_second", machine.bytes_per_second},
                      {"flops_per_second", machine.flops_per_second}};
  json["peer"] = peer;
  for (const BenchResult& result : results) {
    json["results"].push_back({{"workload", result.workload},
                               {"atoms", result.atoms},
                               {"traversal", result.method.traversal_name()},
                               {"precision", result.method.precision_name()},
                               {"chosen", result.statistics.method},
                               {"median", median(result.rates)},
                               {"spread", spread(result.rates)},
                               {"rates", result.rates},
                               {"peer_rates", result.peer_rates},
                               {"kernels", kernel_rows(result)}});
  }
  return json.dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

std::string as_csv(const std::vector<BenchResult>& results) {
  const std::string platform = csv_field(device_info().name);
  std::string text = "problem,application,platform,fom\n";
  for (const BenchResult& result : results) {
    const auto add = [&](const std::string& name, const std::vector<double>& rates) {
      text += fmt::format("{} {},{},{},{:.6g}\n", result.workload, result.atoms, name, platform,
                          median(rates));
    };
    add(application(result.method), result.rates);
    if (!result.peer_rates.empty()) add("peer", result.peer_rates);
  }
  return text;
}

}  // namespace tessera
