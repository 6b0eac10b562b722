#include "neighbor/topology.hpp"

namespace tessera {
namespace {

constexpr FieldSet special_message = field_set(Field::special);

// Copies each atom's specials to the spare buffer and adds those `level` bonds away, which are one
// bond from a partner's. Returns a bound on the width that this needs.
int extend_specials(DeviceAtoms& atoms, const DeviceColumn<int, 0>& partner_index, int level) {
  const DeviceFields fields = atoms.fields;
  const auto known = fields.special;
  const auto extended = atoms.spare<special_message>().special;
  return static_cast<int>(largest(
      "tessera::neighbor::find_specials", atoms.owned, KOKKOS_LAMBDA(int i) {
        int count = 0;
        for (int k = 0; k < known.width; ++k) {
          extended(i, k) = level == 1 ? 0 : known(i, k);
          if (extended(i, k) != 0) ++count;
        }
        const auto add = [&](Id id) {
          if (id == fields.id(i)) return;
          for (int k = 0; k < lesser(count, known.width); ++k) {
            if (extended(i, k) >> 2 == id) return;
          }
          if (count < known.width) extended(i, count) = id << 2 | level;
          ++count;
        };
        for (int b = 0; b < fields.bond_partner.width && fields.bond_partner(i, b) != 0; ++b) {
          if (level == 1) add(fields.bond_partner(i, b));
          for (int k = 0; level > 1 && k < known.width; ++k) {
            const Id entry = known(partner_index(i, b), k);
            if ((entry & 3) == level - 1) add(entry >> 2);
          }
        }
        return count;
      }));
}

}  // namespace

// An open-addressing hash table, in which all images of an atom lie in one run of buckets.
Topology::Outcome Topology::locate_partners(const DeviceAtoms& atoms) {
  const ProfileRegion region("tessera::neighbor::locate_partners");
  constexpr int empty = -1;
  int bits = 1;
  while (bits < 31 && (std::int64_t{1} << bits) < std::int64_t{3} * atoms.total() / 2 + 1) ++bits;
  const unsigned last = (1U << bits) - 1;
  make_room(buckets_, "tessera::neighbor::id_buckets", std::size_t{last} + 1);
  Kokkos::deep_copy(Exec(), buckets_, empty);
  const DeviceFields fields = atoms.fields;
  if (partner_index_.width != fields.bond_partner.width ||
      partner_index_.view.extent_int(0) < atoms.owned) {
    partner_index_.allocate("partner_index", atoms.capacity(), fields.bond_partner.width);
  }
  const auto buckets = buckets_;
  const auto partner_index = partner_index_;
  const auto hash = KOKKOS_LAMBDA(Id id) {
    return static_cast<unsigned>(static_cast<std::uint64_t>(id) * 0x9e3779b97f4a7c15U >>
                                 (64 - bits));
  };

  Kokkos::parallel_for(
      "tessera::neighbor::hash_ids", range(atoms.total()), KOKKOS_LAMBDA(int i) {
        unsigned at = hash(fields.id(i));
        while (Kokkos::atomic_compare_exchange(&buckets(at), int{empty}, i) != empty)
          at = (at + 1) & last;
      });
  const auto worst = reduce<0, 2>(
      "tessera::neighbor::find_partners", atoms.owned, KOKKOS_LAMBDA(int i, Totals<0, 2>& found) {
        for (int b = 0; b < partner_index.width; ++b) {
          const Id partner = fields.bond_partner(i, b);
          int closest = empty;
          double least = partner == 0 ? 0 : HUGE_VAL;
          for (unsigned at = hash(partner); partner != 0 && buckets(at) != empty;
               at = (at + 1) & last) {
            const int j = buckets(at);
            if (fields.id(j) != partner) continue;
            const double r2 = norm2(fields.x.vec(i) - fields.x.vec(j));
            if (r2 < least || (r2 == least && j < closest)) {
              least = r2;
              closest = j;
            }
          }
          partner_index(i, b) = closest;
          found.raise(0, least);
          if (least == HUGE_VAL) found.raise(1, static_cast<double>(fields.id(i)));
        }
      });
  return {std::sqrt(greater(worst.max(0), 0.0)), static_cast<Id>(greater(worst.max(1), 0.0))};
}

void Topology::find_specials(DeviceAtoms& atoms, int depth, Halo& halo, const Box& box,
                             const Communicator& comm) const {
  atoms.set_width(Field::special, depth == 0 ? 0 : atoms.fields.bond_partner.width);
  for (int level = 1; level <= depth; ++level) {
    if (level > 1) halo.update<special_message>(atoms, box);
    const auto needed =
        static_cast<int>(comm.max_integer(extend_specials(atoms, partner_index_, level)));
    if (needed > atoms.fields.special.width) {
      atoms.set_width(Field::special, needed);
      extend_specials(atoms, partner_index_, level);
    }
    atoms.swap_with_spare<special_message>();
  }
}

}  // namespace tessera
