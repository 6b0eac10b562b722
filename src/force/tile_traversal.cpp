#include "force/tile_kernel.hpp"
#include "force/traversal.hpp"

namespace tessera {
namespace {

TallyTotals add_up(const Array<TallyTotals>& parts, int count) {
  return reduce<tally_parts>(
      "tessera::force::add_tiles", count, KOKKOS_LAMBDA(int tile, TallyTotals& totals) {
        for (int k = 0; k < tally_parts; ++k) totals.add(k, parts(tile).value[k]);
      });
}

class TileTraversal : public Traversal {
 public:
  bool is_fusing() const override { return true; }

  std::int64_t build(const Neighborhood& near, const PairModel& model) override {
    lists_.build(near.cells, near.filter, near.atoms.owned, near.halo.first_remote(near.atoms),
                 near.density, slot_bytes<double>(model.settings.is_charged(), model.variety));
    make_room(tile_totals_, "tessera::force::tile_totals", lists_.count());
    return lists_.pairs_in_radius();
  }

  TallyTotals compute(const Neighborhood& /*near*/, const PairModel& model,
                      const ForcePass& pass) override {
    if (lists_.count() == 0) return {};
    with_potential(model.settings.style, [&]<class Potential>(Potential) {
      if (model.variety == Variety::uniform) {
        launch<Potential, Variety::uniform>(model.table, pass);
      } else if (model.variety == Variety::typed) {
        launch<Potential, Variety::typed>(model.table, pass);
      } else {
        launch<Potential, Variety::typed_and_special>(model.table, pass);
      }
    });
    return pass.tally == TallyLevel::none ? TallyTotals{} : add_up(tile_totals_, lists_.count());
  }

 private:
  template <class Potential, Variety Kind, class Real>
  void launch(const PairTable<Real>& table, const ForcePass& pass) const {
    if (pass.tally == TallyLevel::none) {
      const TileKernel<Potential, Real, Kind, false> kernel{lists_.view(), table, pass,
                                                            tile_totals_, lists_.most_slots() + 1};
      Kokkos::parallel_for(
          "tessera::force::tile",
          teams<most_tile_atoms, 4>(lists_.count(), lists_.tile_atoms(), kernel.scratch_bytes()),
          kernel);
    } else {
      const TileKernel<Potential, Real, Kind, true> kernel{lists_.view(), table, pass, tile_totals_,
                                                           lists_.most_slots() + 1};
      Kokkos::parallel_for(
          "tessera::force::tile_tallied",
          teams<most_tile_atoms, 2>(lists_.count(), lists_.tile_atoms(), kernel.scratch_bytes()),
          kernel);
    }
  }

  TileLists lists_;
  Array<TallyTotals> tile_totals_;
};

}  // namespace

std::unique_ptr<Traversal> make_tile_traversal() { return std::make_unique<TileTraversal>(); }

}  // namespace tessera
