// The fast path: a team stages its tile's candidates in scratch memory, each thread sums one atom's
// list from there, and the integrator takes the force straight from registers.
#pragma once

#include "force/pair_sums.hpp"
#include "force/staged_atoms.hpp"
#include "neighbor/tile_lists.hpp"

namespace tessera {

template <class Variant, Variety Kind>
struct TileKernel {
  TileView lists;
  PairTables tables;
  ForcePass pass;
  Array<TallyTotals> tile_totals;
  int slot_count;  // of the largest slice, with the slot that pads lists
  int tile_atoms;
  int threads_per_atom;  // more than one keeps a GPU busy on a small system
  float float_range;     // how far from the tile's middle float is accurate enough

  using Potential = typename Variant::Potential;
  using Real = typename Variant::Real;
  using Lanes = Pack<Real>;
  using Sums = PairSums<double, Variant::tallied>;
  using LaneSums = PairSums<Lanes, Variant::tallied>;
  static constexpr bool mixed = sizeof(Real) < sizeof(double);
  static constexpr bool typed = Kind != Variety::uniform;
  static constexpr bool special = Kind == Variety::general;
  using Staged = StagedAtoms<Real, Potential::charged, typed>;
  static constexpr int atoms_per_thread = on_gpu ? 1 : most_tile_atoms;
  static constexpr int entries_per_round = greater(int{EntryBlock::size}, pack_width<Real>);

  std::size_t scratch_bytes() const {
    return greater(Staged::bytes(slot_count),
                   sizeof(Vec3) * tile_atoms * (threads_per_atom - 1) + scratch_alignment);
  }

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const Tile tile = lists.tiles(team.league_rank());
    if (pass.part != ForcePass::Part::all &&
        tile.needs_remote_ghosts != (pass.part == ForcePass::Part::boundary))
      return;
    const Staged staged(team, slot_count);
    // Positions in float are taken from the tile's middle, so their accuracy does not depend on the
    // box. Its first and last atoms lie in opposite corners.
    const Vectors& x = pass.step.atoms.x;
    const Vec3 origin =
        mixed ? (x.vec(lists.atom(tile, 0)) + x.vec(lists.atom(tile, tile.atoms - 1))) * 0.5
              : Vec3{};
    const int share = on_gpu ? team.team_rank() / tile_atoms : 0;
    const int first_atom = on_gpu ? team.team_rank() - share * tile_atoms : 0;
    const int my_atoms = clamp(tile.atoms - first_atom, 0, int{atoms_per_thread});
    const auto for_my_atoms = [&](const auto& visit) {
      for (int mine = 0; mine < atoms_per_thread && mine < my_atoms; ++mine)
        visit(mine, first_atom + mine);
    };

    if (on_gpu && my_atoms > 0) prefetch_inputs(tile, first_atom);
    Sums sums[atoms_per_thread];
    for (int slice = 0; slice < tile.slices; ++slice) {
      if (slice > 0) team.team_barrier();
      stage(team, tile, slice, origin, staged);
      team.team_barrier();
      for_my_atoms(
          [&](int mine, int a) { add_list(tile, slice, a, share, origin, staged, sums[mine]); });
    }
    if constexpr (on_gpu && !Variant::tallied) {
      if (threads_per_atom > 1)
        merge_shares(team, share, static_cast<Vec3*>(staged.memory()), sums[0]);
      if (share > 0) return;
    }
    for_my_atoms([&](int mine, int a) {
      const int i = lists.atom(tile, a);
      if (!Variant::tallied && pass.output == ForcePass::Output::step) {
        pass.step(i, pass.total_force(i, sums[mine].force()));
      } else {
        pass.keep(i, sums[mine]);
      }
    });
    if constexpr (Variant::tallied) {
      TESSERA_UNROLL
      for (int k = 0; k < tally_parts; ++k) {
        double total = 0;
        for_my_atoms([&](int mine, int) { total += sums[mine].part(k); });
        reduce_over_team(team, Kokkos::Sum<double>(total));
        if (team.team_rank() == 0) tile_totals(team.league_rank()).value[k] = total;
      }
    }
  }

 private:
  static constexpr int blocks_ahead = 3;

  // Each phase would otherwise begin with a wait for memory.
  KOKKOS_FORCEINLINE_FUNCTION void prefetch_inputs(const Tile& tile, int a) const {
    for (int k = 0; k < blocks_ahead; ++k)
      prefetch(lists.first_block(tile, a) + lesser(k, tile.blocks_per_atom - 1) * tile.atoms);
    prefetch(&lists.blocks_through(tile, 0, a));
    if (a * 32 < tile.candidates) prefetch(&lists.candidate(tile, 0, 0) + a * 32);
  }

  KOKKOS_FORCEINLINE_FUNCTION void stage(const Team& team, const Tile tile, int slice,
                                         const Vec3& origin, const Staged staged) const {
    const DeviceFields& atoms = pass.step.atoms;
    const int slots = tile.slots(slice);
    constexpr int batch = on_gpu ? 7 : 1;  // loads that a thread keeps in flight
    const int threads = team_threads(team);
    for (int first = team.team_rank(); first < slots; first += batch * threads) {
      int j[batch];
      Vec3 x[batch];
      for (int k = 0; k < batch; ++k)
        j[k] = lists.candidate(tile, slice, lesser(first + k * threads, slots - 1));
      for (int k = 0; k < batch; ++k) x[k] = atoms.x.vec(j[k]);
      for (int k = 0; k < batch; ++k) {
        staged.put(lesser(first + k * threads, slots - 1),
                   (mixed ? x[k] - origin : x[k]).template as<Real>(),
                   Potential::charged ? static_cast<Real>(atoms.q(j[k])) : 0,
                   typed ? atoms.type(j[k]) : 0);
      }
    }
    if (team.team_rank() == 0) staged.put(slots, {static_cast<Real>(1e18), 0, 0}, 0, 0);
  }

  struct Centre {
    Vec<Lanes> position;
    Lanes charge;
    int type_row;
  };

  KOKKOS_FORCEINLINE_FUNCTION void add_list(const Tile& tile, int slice, int a, int share,
                                            const Vec3& origin, const Staged staged,
                                            Sums& total) const {
    const DeviceFields& atoms = pass.step.atoms;
    const int i = lists.atom(tile, a);
    const auto p = (mixed ? atoms.x.vec(i) - origin : atoms.x.vec(i)).template as<Real>();
    const Centre centre{
        p.template as<Lanes>(),
        Lanes(Potential::charged ? static_cast<Real>(atoms.q(i) * tables.charge_unit) : 0),
        typed ? atoms.type(i) * tables.type_stride : 0};
    // How close to a cutoff, in r^2, a pair must be for float not to know on which side it is.
    const Real offset = greater(magnitude(p[0]), greater(magnitude(p[1]), magnitude(p[2])));
    const Lanes doubt(offset < float_range ? 7e-8F * float_range * (offset + 0.25F * float_range)
                                           : HUGE_VALF);

    constexpr int blocks_per_round = entries_per_round / EntryBlock::size;
    const int step = on_gpu ? threads_per_atom : blocks_per_round;
    const int stride = step * TileView::block_stride(tile);
    const int first = lists.blocks_before(tile, slice, a) + share;
    const EntryBlock* at = lists.first_block(tile, a) + first * TileView::block_stride(tile);
    int left = lists.blocks_through(tile, slice, a) - first;
    PackedBlock next{};
    if (on_gpu && left > 0) next = PackedBlock::at(at);
    if (on_gpu && slice == tile.slices - 1) pass.step.prefetch_inputs(i);
    LaneSums sums;
    TESSERA_KEEP_ROLLED
    for (; left > 0; left -= step, at += stride) {
      const PackedBlock fetched = next;
      if (on_gpu)
        next = PackedBlock::at(left > step ? at + stride : at);  // early, to hide its latency
      if (on_gpu && left > blocks_ahead * step) prefetch(at + blocks_ahead * stride);
      const auto* const entries = reinterpret_cast<const Entry*>(at);
      const LaneSums before = sums;
      Lanes closest(1e30F);
      TESSERA_UNROLL
      for (int e = 0; e < entries_per_round; e += pack_width<Real>)
        add_pairs(
            centre, [&](int lane) { return on_gpu ? fetched[e] : entries[e + lane]; }, staged, sums,
            closest);
      if (mixed && any_lane(closest < doubt)) {
        sums = before;
        add_exactly(tile, slice, i, entries, total);
      }
    }
    total.add_lanes(sums);
  }

  // One entry for each lane. Lowers `closest` to the least distance in r^2 from a cutoff.
  template <class EntryOf>
  KOKKOS_FORCEINLINE_FUNCTION void add_pairs(const Centre& centre, const EntryOf& entry,
                                             const Staged& staged, LaneSums& sums,
                                             Lanes& closest) const {
    const PairTable<Real>& table = tables.in<Real>();
    const auto slot = [&](int lane) { return special ? entry(lane) & slot_mask : entry(lane); };
    const Quad<Lanes> other = staged.get(slot);
    auto c = table.uniform.template as<Lanes>();
    if constexpr (typed) {
      const auto row = [&](int lane) { return centre.type_row + staged.type(slot(lane)); };
      if constexpr (special) {
        const auto first_four =
            gather_quads<Real>([&](int lane) { return &table.by_types(row(lane)); });
        c = {first_four.vec[0], first_four.vec[1], first_four.vec[2], first_four.fourth,
             c.energy_shift};
      } else {
        const auto strengths =
            gather_quads<Real, 2>([&](int lane) { return &table.strengths(row(lane)); });
        c.repulsion = strengths.vec[0];
        c.attraction = strengths.vec[1];
      }
      c.energy_shift =
          make_pack<Real>([&](int lane) { return table.by_types(row(lane)).energy_shift; });
    }
    Lanes charges = centre.charge * other.fourth;
    Lanes weight(1);
    if constexpr (special) {
      weight = make_pack<Real>([&](int lane) { return table.lj_weight[entry(lane) >> slot_bits]; });
      charges *=
          make_pack<Real>([&](int lane) { return table.coulomb_weight[entry(lane) >> slot_bits]; });
    }
    const Vec<Lanes> separation = centre.position - other.vec;
    const Lanes r2 = norm2(separation);
    closest = smaller(closest, magnitude(r2 - c.cutoff2));
    if constexpr (Potential::charged) closest = smaller(closest, magnitude(r2 - c.coulomb_cutoff2));
    sums.add(separation, Potential::evaluate(r2, c, charges, weight));
  }

  // One round of entries in double, from the atoms' own positions.
  KOKKOS_INLINE_FUNCTION void add_exactly(const Tile& tile, int slice, int i, const Entry* entries,
                                          Sums& sums) const {
    const DeviceFields& atoms = pass.step.atoms;
    TESSERA_KEEP_ROLLED
    for (int e = 0; e < entries_per_round && (entries[e] & slot_mask) < tile.slots(slice); ++e) {
      const int j = lists.candidate(tile, slice, entries[e] & slot_mask);
      const Vec3 separation = atoms.x.vec(i) - atoms.x.vec(j);
      sums.add(separation,
               tables.terms<Potential, double>(norm2(separation), atoms.type(i), atoms.type(j),
                                               Potential::charged ? atoms.q(i) * atoms.q(j) : 0,
                                               entries[e] >> slot_bits));
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void merge_shares(const Team& team, int share, Vec3* forces,
                                                Sums& sums) const {
    team.team_barrier();
    if (share > 0) forces[team.team_rank() - tile_atoms] = sums.force();
    team.team_barrier();
    TESSERA_KEEP_ROLLED
    for (int other = 1; share == 0 && other < threads_per_atom; ++other)
      sums.add({}, forces[team.team_rank() + (other - 1) * tile_atoms], 0, 0);
  }
};

}  // namespace tessera
