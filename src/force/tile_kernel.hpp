// The fast path: a team stages its tile's candidates in scratch memory, each thread sums one atom's
// list from there, and the integrator takes the force straight from registers.
#pragma once

#include "force/pair_sums.hpp"
#include "neighbor/tile_lists.hpp"

namespace tessera {

template <class Real>
constexpr int slot_bytes(bool charged, Variety variety) {
  return (charged ? 4 : 3) * sizeof(Real) +
         (variety == Variety::uniform ? 0 : sizeof(std::uint16_t));
}

template <class Potential, class Real, Variety Kind, bool Tallied>
struct TileKernel {
  TileView lists;
  PairTable<Real> table;
  ForcePass pass;
  Array<TallyTotals> tile_totals;
  int slot_count;  // of the largest slice, with the slot that pads lists

  using Lanes = Pack<Real>;
  using Sums = PairSums<double, Tallied>;
  static constexpr bool typed = Kind != Variety::uniform;
  static constexpr int atoms_per_thread = on_gpu ? 1 : most_tile_atoms;

  struct Staged {
    Real* x;  // three to a slot: an odd stride spreads over the banks of GPU scratch
    Real* q;
    std::uint16_t* type_offset;
  };

  std::size_t scratch_bytes() const {
    return slot_count * slot_bytes<Real>(Potential::charged, Kind) + 4 * scratch_alignment;
  }

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const Tile tile = lists.tiles(team.league_rank());
    if (pass.part != ForcePass::Part::all &&
        tile.needs_remote_ghosts != (pass.part == ForcePass::Part::boundary))
      return;
    const Staged staged{scratch<Real>(team, 3 * slot_count + 1),
                        Potential::charged ? scratch<Real>(team, slot_count) : nullptr,
                        typed ? scratch<std::uint16_t>(team, slot_count) : nullptr};
    // Positions in float are taken from a nearby origin, so their accuracy does not depend on the
    // box.
    const Vec3 origin =
        sizeof(Real) < sizeof(double) ? pass.step.atoms.x.vec(lists.atom(tile, 0)) : Vec3{};
    const auto for_my_atoms = [&](const auto& visit) {
      for (int mine = 0, a = team.team_rank(); mine < atoms_per_thread && a < tile.atoms;
           ++mine, ++a)
        visit(mine, a);
    };

    Sums sums[atoms_per_thread];
    for (int slice = 0; slice < tile.slices; ++slice) {
      if (slice > 0) team.team_barrier();
      stage(team, tile, slice, origin, staged);
      team.team_barrier();
      for_my_atoms(
          [&](int mine, int a) { sums[mine].add_lanes(sum_list(tile, slice, a, origin, staged)); });
    }
    for_my_atoms([&](int mine, int a) {
      const int i = lists.atom(tile, a);
      if (!Tallied && pass.output == ForcePass::Output::step) {
        pass.step(i, pass.total_force(i, sums[mine].force()));
      } else {
        pass.keep(i, sums[mine]);
      }
    });
    if constexpr (Tallied) {
      TESSERA_UNROLL
      for (int k = 0; k < tally_parts; ++k) {
        double total = 0;
        for_my_atoms([&](int mine, int) { total += sums[mine].part(k); });
        team.team_reduce(Kokkos::Sum<double>(total));
        if (team.team_rank() == 0) tile_totals(team.league_rank()).value[k] = total;
      }
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void stage(const Team& team, const Tile& tile, int slice,
                                         const Vec3& origin, const Staged& staged) const {
    const DeviceFields& atoms = pass.step.atoms;
    const int slots = tile.slots(slice);
    const auto put = [&](int slot, const Vec3& x, int j) {
      for (int d = 0; d < 3; ++d)
        staged.x[3 * slot + d] =
            static_cast<Real>(sizeof(Real) < sizeof(double) ? x[d] - origin[d] : x[d]);
      if constexpr (Potential::charged) staged.q[slot] = static_cast<Real>(atoms.q(j));
      if constexpr (typed) staged.type_offset[slot] = atoms.type(j) * coefficient_count;
    };
    constexpr int batch = on_gpu ? 4 : 1;  // loads that a thread keeps in flight
    const int threads = on_gpu ? team.team_size() : 1;
    for (int first = team.team_rank(); first < slots; first += batch * threads) {
      int j[batch];
      Vec3 x[batch];
      for (int k = 0; k < batch; ++k)
        j[k] = lists.candidate(tile, slice, lesser(first + k * threads, slots - 1));
      for (int k = 0; k < batch; ++k) x[k] = atoms.x.vec(j[k]);
      for (int k = 0; k < batch && first + k * threads < slots; ++k)
        put(first + k * threads, x[k], j[k]);
    }
    if (team.team_rank() == 0) put(slots, {1e18, 0, 0}, 0);
  }

  KOKKOS_FORCEINLINE_FUNCTION PairSums<Lanes, Tallied> sum_list(const Tile& tile, int slice, int a,
                                                                const Vec3& origin,
                                                                const Staged& staged) const {
    const DeviceFields& atoms = pass.step.atoms;
    const int i = lists.atom(tile, a);
    const auto position = (atoms.x.vec(i) - origin).template as<Real>().template as<Lanes>();
    const Real* const my_row =
        typed ? table.by_types.data() + atoms.type(i) * table.row_length : nullptr;
    const Lanes my_charge(Potential::charged ? static_cast<Real>(atoms.q(i)) * table.charge_unit
                                             : 0);

    PairSums<Lanes, Tallied> sums;
    const auto add_pairs = [&](const Entry* entries) {
      constexpr bool special = Kind == Variety::typed_and_special;
      const auto slot = [&](int lane) {
        return special ? entries[lane] & slot_mask : entries[lane];
      };
      const auto coefficient = [&](Coefficient k) {
        if constexpr (!typed) return Lanes(table.uniform[k]);
        return make_pack<Real>(
            [&](int lane) { return my_row[staged.type_offset[slot(lane)] + k]; });
      };
      const Vec<Lanes> separation =
          position - gather_points<Real>([&](int lane) { return staged.x + 3 * slot(lane); });
      Lanes charges(0);
      Lanes weight(1);
      if constexpr (Potential::charged)
        charges = my_charge * make_pack<Real>([&](int lane) { return staged.q[slot(lane)]; });
      if constexpr (special) {
        weight =
            make_pack<Real>([&](int lane) { return table.lj_weight[entries[lane] >> slot_bits]; });
        charges *= make_pack<Real>(
            [&](int lane) { return table.coulomb_weight[entries[lane] >> slot_bits]; });
      }
      sums.add(separation, Potential::evaluate(norm2(separation), coefficient, charges, weight));
    };

    const int stride = TileView::block_stride(tile);
    const int first = lists.blocks_before(tile, slice, a);
    const EntryBlock* at = lists.first_block(tile, a) + first * stride;
    EntryBlock next{};
    int left = lists.blocks_through(tile, slice, a) - first;
    if (on_gpu && left > 0) next = *at;
    for (; left > 0; --left, at += stride) {
      const EntryBlock fetched = next;
      if (on_gpu && left > 1) next = at[stride];  // asked for early, to hide its latency
      TESSERA_UNROLL
      for (int e = 0; e < EntryBlock::size; e += pack_width<Real>)
        add_pairs((on_gpu ? fetched : *at).entry + e);
    }
    return sums;
  }
};

}  // namespace tessera
