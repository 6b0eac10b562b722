// The log's figures on time and memory, in the layout that parsers of LAMMPS logs expect.
#include "core/device.hpp"
#include "core/error.hpp"
#include "run/run.hpp"

namespace tessera {
namespace {

struct Spread {
  double least;
  double mean;
  double most;
};

Spread over_ranks(const Communicator& comm, double value) {
  return {-comm.max(-value), comm.sum(value) / comm.size(), comm.max(value)};
}

constexpr double megabyte = 1 << 20;

std::string performance(const Model& model, const RunRecord& record) {
  const double rate = static_cast<double>(record.steps) / record.seconds;
  const double per_day = rate * model.clock.dt * 86400;
  const double nanoseconds = per_day * model.units.nanoseconds;
  const std::string simulated =
      model.units.reduced()
          ? fmt::format("{:.3f} tau/day", per_day)
          : fmt::format("{:.3f} ns/day, {:.3f} hours/ns", nanoseconds, 24 / nanoseconds);
  const double bytes = model.comm.sum(static_cast<double>(memory_in_use()));
  const auto atoms = static_cast<double>(model.atom_count);
  return fmt::format(
      "Performance: {}, {:.3f} timesteps/s, {:.3f} Matom-step/s\nMemory: {:.1f} Mbytes {}, {:.0f} "
      "bytes/atom\n\n",
      simulated, rate, rate * atoms / 1e6, bytes / megabyte,
      device_info().is_gpu ? "on GPUs" : "at the peak", bytes / greater(atoms, 1.0));
}

std::string breakdown(const Communicator& comm, const RunRecord& record) {
  std::string text =
      "MPI task timing breakdown:\nSection |  min time  |  avg time  |  max time  |%varavg| "
      "%total\n" +
      std::string(63, '-') + '\n';
  for (std::size_t k = 0; k < section_names.size(); ++k) {
    const double mine = record.statistics.timers.seconds()[k];
    const Spread time = over_ranks(comm, mine);
    const double deviation = std::sqrt(comm.sum(square(mine - time.mean)) / comm.size());
    text += fmt::format("{:<8}| {:<10.5g} | {:<10.5g} | {:<10.5g} |{:6.1f} |{:6.2f}\n",
                        section_names[k], time.least, time.mean, time.most,
                        time.mean > 0 ? 100 * deviation / time.mean : 0,
                        100 * time.mean / record.seconds);
  }
  return text + '\n';
}

}  // namespace

std::string memory_line(const Model& model) {
  const Spread memory = over_ranks(model.comm, static_cast<double>(memory_in_use()) / megabyte);
  return fmt::format(
      "Per MPI rank memory allocation (min/avg/max) = {:.4g} | {:.4g} | {:.4g} Mbytes\n",
      memory.least, memory.mean, memory.most);
}

std::string run_summary(const Model& model, const RunRecord& record) {
  const RunStatistics& statistics = record.statistics;
  std::string text = performance(model, record);
  text += breakdown(model.comm, record);
  for (const auto& [name, count] :
       {std::pair<const char*, std::int64_t>{"Nlocal:", model.atoms.count()},
        {"Nghost:", statistics.ghosts}}) {
    const Spread spread = over_ranks(model.comm, static_cast<double>(count));
    text += fmt::format("{} {:g} ave {:g} max {:g} min\n", name, spread.mean, spread.most,
                        spread.least);
  }
  const double pairs = model.comm.sum(static_cast<double>(statistics.listed_pairs));
  text += fmt::format("Ave neighs/atom = {:g}\nNeighbor list builds = {}\nDangerous builds = {}\n",
                      pairs / greater(static_cast<double>(model.atom_count), 1.0),
                      statistics.rebuilds, statistics.late_rebuilds);
  if (statistics.skin != model.neighbor.skin)
    text += fmt::format("Tuned skin = {:.3g}\n", statistics.skin);
  if (statistics.late_rebuilds > 0) {
    text += fmt::format(
        "WARNING: {} of {} rebuilds came late, so pairs may have been missed; 'neigh_modify check "
        "yes' prevents that\n",
        statistics.late_rebuilds, statistics.rebuilds);
  }
  return text;
}

}  // namespace tessera
