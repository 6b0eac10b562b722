#include "compute/rdf.hpp"

#include "comm/survey.hpp"
#include "core/error.hpp"
#include "force/traversal.hpp"

namespace tessera {
namespace {

using Pairing = RadialDistribution::Pairing;

struct Buffers {
  Cells cells;  // of its own, as the atoms have moved since the lists were built
  Array<Pairing> pairings;
  Array<std::int64_t> counts;
};

// Ordered pairs, by pairing and then by bin. Like LAMMPS it skips pairs that never interact.
std::vector<double> count_pairs(const Neighborhood& near, Buffers& buffers,
                                const std::vector<Pairing>& wanted, int group, int bins,
                                double cutoff) {
  const int dimension = near.filter.box.dimension;
  const double density = greater(near.density, density_for(1, cutoff, dimension));
  buffers.cells.build(
      near.atoms,
      Grid::choose(local_extent(near.atoms), cutoff, density, dimension, near.atoms.total()),
      false);
  upload(buffers.pairings, "tessera::compute::rdf_pairings", wanted);
  const int pairing_count = static_cast<int>(wanted.size());
  // Several copies of the histogram, so that GPU threads do not all queue at the same few words.
  const int size = pairing_count * bins;
  const int copies = on_gpu ? clamp((1 << 18) / size, 1, 256) : 1;
  make_room(buffers.counts, "tessera::compute::rdf_counts",
            static_cast<std::size_t>(size) * copies);
  Kokkos::deep_copy(buffers.counts, 0);

  const CellOrder cells = buffers.cells.order();
  const PairFilter filter = near.filter;
  const auto pairings = buffers.pairings;
  const auto counts = buffers.counts;
  const double bins_per_length = 1 / (cutoff / bins);
  Kokkos::parallel_for(
      "tessera::compute::rdf", range(near.atoms.owned), KOKKOS_LAMBDA(int i) {
        const DeviceFields& atoms = filter.atoms;
        if (!atoms.in_group(i, group)) return;
        const Vec3 x = atoms.x.vec(i);
        cells.for_each_candidate(x, cutoff, [&](int j) {
          const Vec3 separation = x - atoms.x.vec(j);
          if (j == i || norm2(separation) > square(cutoff) || !atoms.in_group(j, group)) return;
          const int bin = static_cast<int>(std::sqrt(norm2(separation)) * bins_per_length);
          if (bin >= bins || filter.classify(i, j, 0) == PairFilter::unlisted) return;
          for (int p = 0; p < pairing_count; ++p) {
            if (pairings(p).centres.has(atoms.type(i)) && pairings(p).others.has(atoms.type(j))) {
              fetch_add(counts(i % copies * size + p * bins + bin), 1);
            }
          }
        });
      });
  const std::vector<std::int64_t> all = download(counts, static_cast<std::size_t>(size) * copies);
  std::vector<double> histogram(size);
  for (std::size_t k = 0; k < all.size(); ++k) histogram[k % size] += static_cast<double>(all[k]);
  near.comm.sum(histogram);
  return histogram;
}

Formula has_type(const RadialDistribution::TypeRange& types) {
  const Formula type(Property::type);
  return Formula::binary(Op::greater_equal, type, types.first) *
         Formula::binary(Op::less_equal, type, types.last);
}

}  // namespace

RadialDistribution::RadialDistribution(Model& model, Engine& engine, int group, int bins,
                                       std::vector<Pairing> pairings, double cutoff)
    : Source(model, engine, group), bins_(bins), pairings_(std::move(pairings)), cutoff_(cutoff) {
  shape_.columns = 1 + 2 * static_cast<int>(pairings_.size());
}

std::vector<double> RadialDistribution::column(int index) {
  return columns_.get(model_, [&] { return measure(); })[index];
}

std::vector<std::vector<double>> RadialDistribution::measure() {
  const Neighborhood near = engine_.neighborhood();
  const double skin = near.filter.skin;
  const double cutoff = cutoff_ > 0 ? cutoff_ : near.filter.radius - skin;
  if (cutoff <= 0) fail("compute rdf needs a pair style or the cutoff keyword");
  if (cutoff + skin > near.halo_width * (1 + 1e-12))
    fail("compute rdf reaches beyond the ghosts; add 'comm_modify cutoff {}'",
         cutoff + model_.neighbor.skin);
  const std::vector<double> histogram =
      count_pairs(near, model_.workspace.get<Buffers>(), pairings_, group_, bins_, cutoff);

  const double width = cutoff / bins_;
  const auto volume_within = [&](int bin) {
    return bin == 0 ? 0 : 1 / density_for(1, bin * width, model_.box.dimension);
  };
  std::vector<std::vector<double>> columns(shape_.columns, std::vector<double>(bins_));
  for (int bin = 0; bin < bins_; ++bin) columns[0][bin] = (bin + 0.5) * width;
  for (std::size_t p = 0; p < pairings_.size(); ++p) {
    const Formula centre = has_type(pairings_[p].centres);
    const Formula other = has_type(pairings_[p].others);
    const std::vector<double> n =
        reduce_over(model_, group_, Reduction::sum, {centre, other, centre * other});
    const double pairs = n[0] * n[1] - n[2];
    double within = 0;
    for (int bin = 0; bin < bins_ && pairs > 0; ++bin) {
      const double found = histogram[p * bins_ + bin];
      within += found;
      columns[1 + 2 * p][bin] =
          found * model_.box.volume() / ((volume_within(bin + 1) - volume_within(bin)) * pairs);
      columns[2 + 2 * p][bin] = within / n[0];
    }
  }
  return columns;
}

}  // namespace tessera
