#include "neighbor/tile_lists.hpp"
#include "support.hpp"

namespace tessera {
namespace {

constexpr int atoms = 2 * TileView::warp;
constexpr int slots = 1501;

using Lists = std::vector<std::vector<Entry>>;

// The lists of one tile after order_by_bank(), with their padding.
Lists ordered(const Lists& lists) {
  int room = 1;
  std::vector<int> table(std::size_t{2} * atoms);
  for (int a = 0; a < atoms; ++a) {
    table[atoms + a] = divide_up<int>(std::ssize(lists[a]), EntryBlock::size);
    room = greater(room, table[atoms + a]);
  }
  std::vector<EntryBlock> blocks(static_cast<std::size_t>(atoms) * room);
  const auto entry = [&](int a, int place) -> Entry& {
    const int row = a / TileView::warp * room + place / EntryBlock::size;
    return blocks[row * TileView::warp + a % TileView::warp].entry[place % EntryBlock::size];
  };
  for (int a = 0; a < atoms; ++a) {
    for (int place = 0; place < room * EntryBlock::size; ++place)
      entry(a, place) = place < std::ssize(lists[a]) ? lists[a][place] : slots;
  }

  TileView view;
  view.lanes = TileView::warp;
  upload<Tile>(view.tiles, "tessera::test::tiles",
               {{.atoms = atoms, .candidates = slots, .slices = 1, .blocks_per_atom = room}});
  upload(view.table, "tessera::test::table", table);
  upload(view.blocks, "tessera::test::blocks", blocks);
  order_by_bank(view, 1, atoms, room);
  blocks = download(view.blocks, blocks.size());

  Lists result(atoms);
  for (int a = 0; a < atoms; ++a) {
    for (int place = 0; place < table[atoms + a] * EntryBlock::size; ++place)
      result[a].push_back(entry(a, place));
  }
  return result;
}

// Slots are multiples of `step`, and entries carry bits above them.
Lists random_lists(Dice& dice, int shortest, int longest, int step) {
  Lists lists(atoms);
  for (auto& list : lists) {
    list.resize(dice.integer(shortest, longest));
    for (Entry& entry : list)
      entry = dice.integer(0, (slots - 1) / step) * step | dice.integer(0, 3) << slot_bits;
  }
  return lists;
}

TEST(BankOrder, KeepsEveryEntryHoweverLongOrUnevenTheList) {
  Dice dice(1);
  for (const int step : {1, 2, banks}) {
    Lists before = random_lists(dice, 0, 400, step);
    Lists after = ordered(before);
    for (int a = 0; a < atoms; ++a) {
      std::erase_if(after[a], [](Entry entry) { return entry >= slots && entry < slots + banks; });
      std::sort(before[a].begin(), before[a].end());
      std::sort(after[a].begin(), after[a].end());
      EXPECT_EQ(after[a], before[a]);
    }
  }
}

TEST(BankOrder, PutsMostEntriesInTheirBanksPlace) {
  Dice dice(2);
  const Lists lists = ordered(random_lists(dice, 70, 85, 1));
  double all = 0;
  double in_place = 0;
  for (int a = 0; a < atoms; ++a) {
    for (int place = 0; place < std::ssize(lists[a]); ++place, ++all)
      in_place += lists[a][place] % banks == (a + place) % banks ? 1 : 0;
  }
  EXPECT_GT(in_place / all, 0.8);  // by chance, 1 in 16
}

}  // namespace
}  // namespace tessera
