#include "comm/halo.hpp"

#include <climits>

#include "core/device.hpp"
#include "core/error.hpp"
#include "core/limits.hpp"
#include "core/scan.hpp"

namespace tessera {
namespace {

constexpr int none = INT_MAX;

// The block of slabs that need an atom. It includes the atom's own.
struct Audience {
  Int3 first;
  Int3 last;

  KOKKOS_INLINE_FUNCTION std::int64_t others() const {
    const auto size = (last - first + Int3{1, 1, 1}).as<std::int64_t>();
    return size[0] * size[1] * size[2] - 1;
  }
};

// The halo's width in box edges, with a margin for the rounding of fractional coordinates.
Vec3 fractional_reach(const Box& box, double width) {
  constexpr double most_images = 1000;
  const Vec3 thickness = box.thickness();
  Vec3 reach{};
  for (int d = 0; d < box.dimension && width > 0; ++d) {
    reach[d] = width / thickness[d] + 1e-10;
    if (box.periodic(d) && reach[d] > most_images) {
      fail("the cutoff {} spans more than the limit of {} box lengths along {}", width, most_images,
           "xyz"[d]);
    }
  }
  return reach;
}

KOKKOS_FORCEINLINE_FUNCTION bool is_within(const Bounds& block, const Vec3& p) {
  bool inside = true;
  for (int d = 0; d < 3; ++d) inside = inside && p[d] > block.lo[d] && p[d] < block.hi[d];
  return inside;
}

// A block that no other slab's halo reaches. Most atoms are in it, and need no further test.
Bounds core_of(const Box& box, const RankGrid& grid, const Vec3& reach) {
  const Vec3 lo = grid.my_faces.lo + reach * 1.001;
  const Vec3 hi = grid.my_faces.hi - reach * 1.001;
  Bounds core{{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}, {HUGE_VAL, HUGE_VAL, HUGE_VAL}};
  for (int corner = 0; corner < 8; ++corner) {
    Vec3 s{};
    for (int d = 0; d < 3; ++d) s[d] = (corner >> d & 1) != 0 ? hi[d] : lo[d];
    const Vec3 x = box.lo + box.along_edges(s);
    for (int d = 0; d < 3; ++d) {
      if ((corner >> d & 1) != 0) {
        core.hi[d] = lesser(core.hi[d], x[d]);
      } else {
        core.lo[d] = greater(core.lo[d], x[d]);
      }
    }
  }
  return core;
}

}  // namespace

void Halo::build(DeviceAtoms& atoms, const Bounds& extent, const Box& box, const RankGrid& grid,
                 double width) {
  const ProfileRegion region("tessera::comm::build_halo");
  const Vec3 reach = fractional_reach(box, width);
  const Bounds core = core_of(box, grid, reach);
  const Vectors x = atoms.fields.x;
  const auto audience_of = KOKKOS_LAMBDA(int i) {
    const Vec3 p = x.vec(i);
    Audience audience{grid.mine, grid.mine};
    if (is_within(core, p)) return audience;
    const Vec3 s = box.fractional(p);
    for (int d = 0; d < 3; ++d) {
      if (reach[d] == 0) continue;
      audience.first[d] = lesser(grid.mine[d], grid.slab_at(d, s[d] - reach[d], box.periodic(d)));
      audience.last[d] = greater(grid.mine[d], grid.slab_at(d, s[d] + reach[d], box.periodic(d)));
    }
    return audience;
  };

  make_room(first_parcel_as_built_, "tessera::comm::first_parcel", atoms.owned);
  const auto first_parcel = first_parcel_as_built_;  // at first, how many the atom has
  std::int64_t count = 0;
  if (!is_within(core, extent.lo) || !is_within(core, extent.hi)) {
    Kokkos::parallel_for(
        "tessera::comm::find_borders", range(atoms.owned), KOKKOS_LAMBDA(int i) {
          first_parcel(i) =
              static_cast<int>(lesser<std::int64_t>(audience_of(i).others(), int{none}));
        });
    count = exclusive_scan(
        "tessera::comm::place_borders", atoms.owned,
        KOKKOS_LAMBDA(int i) { return first_parcel(i); },
        KOKKOS_LAMBDA(int i, std::int64_t place, std::int64_t size) {
          first_parcel(i) = size == 0 ? int{none} : static_cast<int>(place);
        });
  }
  constexpr std::size_t bytes_per_ghost = 250;
  if (count > limits::atoms_per_rank || (count > mail_.parcels.extent_int(0) &&
                                         count * bytes_per_ghost > device_info().capacity_bytes)) {
    throw std::length_error(
        fmt::format("a halo {} wide needs {} ghosts, too many for the memory; is the cutoff right?",
                    width, count));
  }
  make_room(mail_.parcels, "tessera::comm::parcels", count);
  const auto parcels = mail_.parcels;
  Kokkos::parallel_for(
      "tessera::comm::address_borders", range(count == 0 ? 0 : atoms.owned), KOKKOS_LAMBDA(int i) {
        int place = first_parcel(i);
        if (place == none) return;
        const Audience audience = audience_of(i);
        for (int c = audience.first[2]; c <= audience.last[2]; ++c) {
          for (int b = audience.first[1]; b <= audience.last[1]; ++b) {
            for (int a = audience.first[0]; a <= audience.last[0]; ++a) {
              if (a == grid.mine[0] && b == grid.mine[1] && c == grid.mine[2]) continue;
              const Int3 shift{-grid.image_of(0, a), -grid.image_of(1, b), -grid.image_of(2, c)};
              parcels(place++) = {i, grid.hop_to({a, b, c}), shift.as<short>()};
            }
          }
        }
      });
  mail_.address(static_cast<int>(count));
  atoms.ghosts = mail_.kept() + mail_.incoming();
  atoms.reserve(std::int64_t{atoms.owned} + atoms.ghosts);
  update<border_message>(atoms, box);
}

void Halo::renumber(const Array<int>& destination, int owned) {
  const int count = mail_.kept() + mail_.outgoing();
  if (count == 0) return;
  make_room(first_parcel_, "tessera::comm::first_parcel", owned);
  const auto parcels = mail_.parcels;
  const auto before = first_parcel_as_built_;
  const auto after = first_parcel_;
  Kokkos::parallel_for(
      "tessera::comm::renumber", range(greater(count, owned)), KOKKOS_LAMBDA(int k) {
        if (k < count) parcels(k).atom = destination(parcels(k).atom);
        if (k < owned) after(destination(k)) = before(k);
      });
}

}  // namespace tessera
