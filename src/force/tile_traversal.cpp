#include "core/error.hpp"
#include "force/tile_kernel.hpp"
#include "force/traversal.hpp"

namespace tessera {
namespace {

// A GPU team may have 48 KB of scratch, of which Kokkos keeps some for itself.
constexpr int gpu_scratch_bytes = 45'600;

TallyTotals add_up(const Array<TallyTotals>& parts, int count) {
  return reduce<tally_parts>(
      "tessera::force::add_tiles", count, KOKKOS_LAMBDA(int tile, TallyTotals& totals) {
        for (int k = 0; k < tally_parts; ++k) totals.add(k, parts(tile).value[k]);
      });
}

// Calls visit(the TileKernel for this model and pass, still empty).
template <class Visit>
void with_kernel(const PairModel& model, const ForcePass& pass, const Visit& visit) {
  with_variant(model, pass, [&](auto variant) {
    using Chosen = decltype(variant);
    if (model.variety == Variety::uniform) {
      visit(TileKernel<Chosen, Variety::uniform>{});
    } else if (model.variety == Variety::typed &&
               (!on_gpu || model.tables.type_stride - 1 <= most_tagged_types)) {
      visit(TileKernel<Chosen, Variety::typed>{});
    } else {
      visit(TileKernel<Chosen, Variety::general>{});
    }
    return TallyTotals{};
  });
}

class TileTraversal : public Traversal {
 public:
  bool is_fusing() const override { return true; }
  bool takes_any_skin() const override { return true; }

  std::int64_t build(const Neighborhood& near, const PairModel& model) override {
    choose_shape(near, model);
    lists_.build(near.cells, near.filter, near.atoms.owned, near.halo.first_remote(near.atoms),
                 near.density, shape_);
    make_room(tile_totals_, "tessera::force::tile_totals", lists_.count());
    if (tile_motion_.extent_int(0) < lists_.count()) {
      make_room(tile_motion_, "tessera::force::tile_motion", lists_.count());
      std::fill_n(tile_motion_.data(), tile_motion_.size(), awaited);
    }
    return lists_.pairs_in_radius();
  }

  // Adds up the tiles while the kernel is still running.
  std::optional<double> take_motion() override {
    double sum = 0;
    for (int tile = 0; tile < lists_.count(); ++tile) {
      wait_until([&] { return in_flight(tile_motion_(tile)) != awaited; });
      sum += in_flight(tile_motion_(tile));
    }
    std::fill_n(tile_motion_.data(), lists_.count(), awaited);
    return sum;
  }

  TallyTotals compute(const Neighborhood& near, const PairModel& model,
                      const ForcePass& pass) override {
    if (lists_.count() == 0) return {};
    const auto float_range = static_cast<float>(6 * near.filter.radius);
    with_kernel(model, pass, [&](auto kernel) {
      constexpr bool tallied = decltype(kernel)::Sums::size > 3;
      const int threads_per_atom = tallied ? 1 : threads_per_atom_;
      kernel = {lists_.view(), model.tables,     pass,
                tile_totals_,  tile_motion_,     lists_.most_slots() + padding_slots,
                shape_.atoms,  threads_per_atom, float_range};
      // Fewer teams at a time, with registers enough not to spill, are faster.
      Kokkos::parallel_for(
          tallied ? "tessera::force::tile_tallied" : "tessera::force::tile",
          teams<most_tile_atoms, (tallied ? 2 : 3)>(lists_.count(), shape_.atoms * threads_per_atom,
                                                    kernel.scratch_bytes()),
          kernel);
    });
    return pass.tally == TallyLevel::none ? TallyTotals{} : add_up(tile_totals_, lists_.count());
  }

  std::string shape() const override {
    return fmt::format(" (up to {} atoms a tile{})", shape_.atoms,
                       on_gpu ? fmt::format(", {} thread(s) an atom", threads_per_atom_) : "");
  }

 private:
  // Large tiles stage the fewest candidates for each atom; small ones share a small system out.
  void choose_shape(const Neighborhood& near, const PairModel& model) {
    with_kernel(model, {}, [&](auto kernel) {
      using Kernel = decltype(kernel);
      shape_.slot_limit =
          on_gpu ? lesser(gpu_scratch_bytes / Kernel::Staged::slot_bytes - padding_slots,
                          most_slots_in_a_slice)
                 : most_slots_in_a_slice;
      shape_.tags_types = Kernel::tagged;
      shape_.lanes = Kernel::lanes;
    });
    const int atoms_per_processor = near.atoms.owned / processors();
    shape_.atoms = most_tile_atoms;
    while (shape_.atoms > (on_gpu && atoms_per_processor < 100 ? 64 : 128) && processors() > 1 &&
           atoms_per_processor < 3 * shape_.atoms)
      shape_.atoms /= 2;

    // A second slice costs more than a tile a quarter smaller.
    const auto takes_one_slice = [&](int atoms) {
      const int dimension = near.filter.box.dimension;
      const double edge = std::pow(atoms / near.density, 1.0 / dimension) + 2 * near.filter.radius;
      return 1.06 * near.density * std::pow(edge, dimension) < shape_.slot_limit;
    };
    if (!takes_one_slice(shape_.atoms) && takes_one_slice(shape_.atoms / 4 * 3) &&
        shape_.atoms > 64)
      shape_.atoms = shape_.atoms / 4 * 3;
    threads_per_atom_ = on_gpu ? most_tile_atoms / shape_.atoms : 1;
  }

  TileShape shape_{};
  int threads_per_atom_ = 1;
  TileLists lists_;
  Array<TallyTotals> tile_totals_;
  static constexpr double awaited = -1;
  PinnedArray<double> tile_motion_;
};

}  // namespace

std::unique_ptr<Traversal> make_tile_traversal() { return std::make_unique<TileTraversal>(); }

}  // namespace tessera
