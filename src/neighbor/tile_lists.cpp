#include "neighbor/tile_lists.hpp"

#include "core/scan.hpp"
#include "neighbor/tile_search.hpp"

namespace tessera {
namespace {

// Pencils about as wide as a tile is long keep the candidates few.
Pencils choose_pencils(const Grid& grid, int tile_atoms, double density, int dimension) {
  const double edge = std::pow(tile_atoms / density, 1.0 / dimension);
  Pencils pencils;
  for (int d = 1; d < 3; ++d) {
    const int rows = grid.cells[d] - 2 * grid.margin[d];
    const double across = rows / greater(std::round(edge / grid.width[d]), 1.0);
    pencils.across[d] = greater(static_cast<int>(across), divide_up(rows, Pencils::most_rows));
    pencils.rows_each[d] = rows / pencils.across[d];
    pencils.wider[d] = rows % pencils.across[d];
  }
  return pencils;
}

// Cuts each pencil into the fewest tiles, in whole warps where it can, and resets the counters.
void cut_pencils(const CellOrder& cells, const Pencils& pencils, int tile_atoms,
                 const Array<Tile>& tiles, const Array<std::int64_t>& counters) {
  const auto atoms_in = KOKKOS_LAMBDA(int pencil) {
    return owned_before(cells, pencils.rows(cells.grid, pencil), cells.grid.cells[0]);
  };
  const int last = pencils.across[1] * pencils.across[2] - 1;
  start_scan(
      "tessera::neighbor::cut_pencils", last + 1,
      KOKKOS_LAMBDA(int pencil) { return divide_up(atoms_in(pencil), tile_atoms); },
      KOKKOS_LAMBDA(int pencil, std::int64_t first_tile, std::int64_t count) {
        for (int k = 0; k < tile_counters && pencil == last; ++k)
          counters(k) = k == tiles_cut ? first_tile + count : 0;
        if (count == 0) return;
        const int atoms = atoms_in(pencil);
        const int each = divide_up(atoms, 32 * static_cast<int>(count)) * 32;
        for (int k = 0; k < count; ++k) {
          Tile& tile = tiles(first_tile + k);
          tile.pencil = pencil;
          tile.first = k * each;
          tile.atoms = lesser(each, atoms - k * each);
        }
      });
}

template <class Search>
void launch(const Search& search, int most_tiles) {
  Kokkos::parallel_for(
      "tessera::neighbor::search_tiles",
      teams<most_tile_atoms, 4>(most_tiles, most_tile_atoms, Search::scratch_bytes), search);
}

}  // namespace

void TileLists::build(const CellOrder& cells, const PairFilter& filter, int owned, int first_remote,
                      double density, const TileShape& shape) {
  const ProfileRegion region("tessera::neighbor::tile_lists");
  const Pencils pencils = choose_pencils(cells.grid, shape.atoms, density, filter.box.dimension);
  const int most_tiles = owned / shape.atoms + lesser(owned, pencils.across[1] * pencils.across[2]);
  make_room(view_.tiles, "tessera::neighbor::tiles", most_tiles);
  make_room(counters_, "tessera::neighbor::tile_counters", tile_counters);
  make_room(found_, "tessera::neighbor::tile_counters", tile_counters);
  const auto counters = counters_;
  const auto found = found_;
  view_.lanes = shape.lanes;
  count_ = 0;
  pairs_ = 0;
  if (owned == 0) return;

  if (view_.blocks.extent(0) == 0) {  // without room, the first search would only count
    const double neighbors =
        filter.is_selective() ? 0 : density / density_for(1, filter.radius, filter.box.dimension);
    blocks_guess_ = static_cast<int>(1.12 * neighbors / EntryBlock::size) + 1;
    make_room(view_.blocks, "tessera::neighbor::tile_blocks", std::int64_t{owned} * blocks_guess_);
  }

  while (true) {
    cut_pencils(cells, pencils, shape.atoms, view_.tiles, counters);
    if (filter.is_selective()) {
      launch(
          TileSearch<true>{
              {cells, filter, view_, shape}, pencils, counters, blocks_guess_, first_remote},
          most_tiles);
    } else {
      launch(
          TileSearch<false>{
              {cells, filter, view_, shape}, pencils, counters, blocks_guess_, first_remote},
          most_tiles);
    }
    Kokkos::parallel_for(
        "tessera::neighbor::report_counters", range(tile_counters),
        KOKKOS_LAMBDA(int k) { found(k) = counters(k); });
    fence();
    count_ = static_cast<int>(found[tiles_cut]);
    if (found[table_used] > static_cast<std::int64_t>(view_.table.extent(0))) {
      make_room(view_.table, "tessera::neighbor::tile_table", found[table_used]);
      continue;
    }
    most_slots_ = static_cast<int>(found[largest_slots]);
    pairs_ = found[pairs_found];
    // The least room that nearly all tiles get by with, unless that is far above the mean.
    const int last_guess = blocks_guess_;
    if (found[tiles_past_guess] * 2 > count_) {
      const auto generous = 2 * pairs_ / owned / EntryBlock::size + 2;
      blocks_guess_ = static_cast<int>(
          greater<std::int64_t>(last_guess + 1, lesser(found[largest_blocks], generous)));
    } else if (found[tiles_past_guess] * 16 > count_ ||
               (found[tiles_past_guess] > 0 && count_ < 8 * processors())) {
      ++blocks_guess_;
    } else if (found[tiles_at_guess] * 32 < count_ && count_ >= 8 * processors()) {
      --blocks_guess_;
    }
    if (found[blocks_used] <= static_cast<std::int64_t>(view_.blocks.extent(0))) break;
    make_room(
        view_.blocks, "tessera::neighbor::tile_blocks",
        last_guess >= blocks_guess_ ? found[blocks_used] : std::int64_t{owned} * blocks_guess_);
  }
  // A short list cannot fill the banks evenly.
  if (on_gpu && pairs_ > std::int64_t{owned} * 2 * banks)
    order_by_bank(view_, count_, shape.atoms, static_cast<int>(found[largest_blocks]));
}

}  // namespace tessera
