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
    const double across = std::round(rows / greater(std::round(edge / grid.width[d]), 1.0));
    pencils.across[d] = greater(static_cast<int>(across), divide_up(rows, Pencils::most_rows));
  }
  return pencils;
}

// Cuts each pencil into the fewest tiles, in whole warps where it can. Returns their number.
int cut_pencils(const CellOrder& cells, const Pencils& pencils, int tile_atoms,
                const Array<Tile>& tiles) {
  const auto atoms_in = KOKKOS_LAMBDA(int pencil) {
    return owned_before(cells, pencils.rows(cells.grid, pencil), cells.grid.cells[0]);
  };
  return static_cast<int>(exclusive_scan(
      "tessera::neighbor::cut_pencils", pencils.across[1] * pencils.across[2],
      KOKKOS_LAMBDA(int pencil) { return divide_up(atoms_in(pencil), tile_atoms); },
      KOKKOS_LAMBDA(int pencil, std::int64_t first_tile, std::int64_t count) {
        if (count == 0) return;
        const int atoms = atoms_in(pencil);
        const int each = divide_up(atoms, 32 * static_cast<int>(count)) * 32;
        for (int k = 0; k < count; ++k) {
          Tile& tile = tiles(first_tile + k);
          tile.pencil = pencil;
          tile.first = k * each;
          tile.atoms = lesser(each, atoms - k * each);
        }
      }));
}

template <class Search>
void launch(const Search& search, int tiles, int tile_atoms) {
  Kokkos::parallel_for("tessera::neighbor::search_tiles",
                       teams<most_tile_atoms, 4>(tiles, tile_atoms, Search::scratch_bytes), search);
}

}  // namespace

void TileLists::build(const CellOrder& cells, const PairFilter& filter, int owned, int first_remote,
                      double density, const TileShape& shape) {
  const ProfileRegion region("tessera::neighbor::tile_lists");
  const Pencils pencils = choose_pencils(cells.grid, shape.atoms, density, filter.box.dimension);
  make_room(view_.tiles, "tessera::neighbor::tiles",
            owned / shape.atoms + lesser(owned, pencils.across[1] * pencils.across[2]));
  make_room(counters_, "tessera::neighbor::tile_counters", tile_counters);
  count_ = owned == 0 ? 0 : cut_pencils(cells, pencils, shape.atoms, view_.tiles);
  pairs_ = 0;

  if (view_.blocks.extent(0) == 0) {  // without room, the first search would only count
    const double neighbors =
        filter.is_selective() ? 0 : density / density_for(1, filter.radius, filter.box.dimension);
    blocks_guess_ =
        static_cast<int>(1.12 * neighbors / EntryBlock::size) + 1 + ListWriter::spare_blocks;
    make_room(view_.blocks, "tessera::neighbor::tile_blocks", std::int64_t{owned} * blocks_guess_);
  }

  while (count_ > 0) {
    const auto counters = counters_;
    Kokkos::parallel_for(
        "tessera::neighbor::clear_counters", range(tile_counters),
        KOKKOS_LAMBDA(int k) { counters(k) = 0; });
    if (filter.is_selective()) {
      launch(TileSearch<true>{cells, filter, view_, pencils, counters, shape, blocks_guess_,
                              first_remote},
             count_, shape.atoms);
    } else {
      launch(TileSearch<false>{cells, filter, view_, pencils, counters, shape, blocks_guess_,
                               first_remote},
             count_, shape.atoms);
    }
    const std::vector<std::int64_t> found = download(counters, tile_counters);
    if (found[table_used] > static_cast<std::int64_t>(view_.table.extent(0))) {
      make_room(view_.table, "tessera::neighbor::tile_table", found[table_used]);
      continue;
    }
    most_slots_ = static_cast<int>(found[largest_slots]);
    pairs_ = found[pairs_found];
    // The least room that nearly all tiles get by with, unless that is far above the mean.
    const int last_guess = blocks_guess_;
    if (found[tiles_past_guess] * 2 > count_) {
      const auto generous = 2 * pairs_ / owned / EntryBlock::size + 2 + ListWriter::spare_blocks;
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
}

}  // namespace tessera
