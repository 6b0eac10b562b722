// The fast path: a team stages its tile's candidates in scratch memory, each GPU thread or CPU lane
// sums one atom's list from there, and the integrator takes the force straight from it.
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
  PinnedArray<double> tile_motion;
  int slot_count;  // of the largest slice, with the slots that pad lists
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
  static constexpr bool tagged = on_gpu && Kind == Variety::typed;  // entries carry the type
  using Staged = StagedAtoms<Real, Potential::charged, typed && !tagged>;
  static constexpr int atoms_per_thread = on_gpu ? 1 : most_tile_atoms;
  static constexpr int lanes = pack_width<Real>;
  static constexpr int group = on_gpu ? TileView::warp : lanes;

  std::size_t scratch_bytes() const {
    return sizeof(Tile) + scratch_alignment +
           greater(Staged::bytes(slot_count),
                   sizeof(Vec3) * tile_atoms * (threads_per_atom - 1) + scratch_alignment);
  }

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    // In scratch, to leave a GPU's registers to the pairs.
    Tile& tile = *scratch<Tile>(team, 1);
    if (team.team_rank() == 0) tile = lists.tiles(team.league_rank());
    if (team.league_rank() == 0 && team.team_rank() == 0) pass.step.watch.announce_pass();
    if (pass.step.watch.calls_off_pass()) return;
    team.team_barrier();
    if (pass.part != ForcePass::Part::all &&
        (tile.needs_remote_ghosts != 0) != (pass.part == ForcePass::Part::boundary))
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

    Sums sums[atoms_per_thread];
    // A GPU thread asks for what it will need as early as it can.
    const int early_a = lesser(first_atom, tile.atoms - 1);
    int early_i = 0;
    for (int k = 0; on_gpu && k < blocks_ahead; ++k)
      prefetch(lists.first_block(tile, early_a) + lesser(k, tile.blocks_per_atom - 1) * group);
    for (int slice = 0; slice < tile.slices; ++slice) {
      if (slice > 0) team.team_barrier();
      if (on_gpu) early_i = lists.atom(tile, early_a);
      stage(team, tile, slice, origin, staged);
      for (int mine = 0; mine < (on_gpu ? 1 : my_atoms); mine += lanes) {
        const int a = on_gpu ? early_a : mine;
        const auto atom = [&](int lane) {
          return on_gpu ? early_i : lists.atom(tile, lesser(a + lane, my_atoms - 1));
        };
        const Centre centre = centre_of(tile, slice, a, atom, share, origin);
        if (on_gpu && slice == tile.slices - 1) pass.step.prefetch_inputs(early_i);
        if (on_gpu) team.team_barrier();
        if (my_atoms > 0) add_list(tile, slice, centre, atom, staged, sums + mine);
      }
    }
    if constexpr (on_gpu && !Variant::tallied) {
      if (threads_per_atom > 1)
        merge_shares(team, share, static_cast<Vec3*>(staged.memory()), sums[0]);
    }
    double motion = 0;
    for (int mine = 0; mine < atoms_per_thread && mine < my_atoms && share == 0; ++mine)
      motion += pass.deliver(on_gpu ? early_i : lists.atom(tile, mine), sums[mine]);
    if (!Variant::tallied && pass.step.plan.measured_group != 0) {
      reduce_over_team(team, Kokkos::Sum<double>(motion));
      if (team.team_rank() == 0) in_flight(tile_motion(team.league_rank())) = motion;
    }
    if constexpr (Variant::tallied) {
      TESSERA_UNROLL
      for (int k = 0; k < tally_parts; ++k) {
        double total = 0;
        for (int mine = 0; mine < atoms_per_thread && mine < my_atoms; ++mine)
          total += sums[mine].part(k);
        reduce_over_team(team, Kokkos::Sum<double>(total));
        if (team.team_rank() == 0) tile_totals(team.league_rank()).value[k] = total;
      }
    }
  }

 private:
  static constexpr int blocks_ahead = 3;
  static constexpr int cpu_lookahead = 128;  // in blocks; a CPU's lists follow each other
  static constexpr int blocks_per_line = 4;

  KOKKOS_FORCEINLINE_FUNCTION void stage(const Team& team, const Tile tile, int slice,
                                         const Vec3& origin, const Staged staged) const {
    const DeviceFields& atoms = pass.step.atoms;
    const int slots = tile.slots(slice);
    struct Candidate {
      Vec3 x;
      Real charge;
      int type;
    };
    load_in_batches<7>(
        team, slots,
        [&](int slot) {
          const int j = lists.candidate(tile, slice, slot);
          return Candidate{atoms.x.vec(j), Potential::charged ? static_cast<Real>(atoms.q(j)) : 0,
                           typed && !tagged ? atoms.type(j) : 0};
        },
        [&](int slot, const Candidate& one) {
          staged.put(slot, (mixed ? one.x - origin : one.x).template as<Real>(), one.charge,
                     one.type);
        });
    if (team.team_rank() < padding_slots)
      staged.put(slots + team.team_rank(), {static_cast<Real>(1e18), 0, 0}, 0, 0);
  }

  // An atom in each lane, and one thread's share of their lists.
  struct Centre {
    PackedBlock first_block;
    const EntryBlock* list;
    int blocks;
    Vec<Lanes> position;
    Lanes charge;
    Lanes doubt;  // how close to a cutoff, in r^2, a pair must be for float not to know its side
    int type_row[lanes];
  };

  template <class AtomOf>
  KOKKOS_FORCEINLINE_FUNCTION Centre centre_of(const Tile& tile, int slice, int a,
                                               const AtomOf& atom, int share,
                                               const Vec3& origin) const {
    const DeviceFields& atoms = pass.step.atoms;
    Centre centre;
    const int first = lists.blocks_before(tile, slice, a) + share;
    centre.list = lists.first_block(tile, a) + lesser(first, tile.blocks_per_atom - 1) * group;
    centre.first_block = on_gpu ? PackedBlock::once(centre.list) : PackedBlock{};
    centre.blocks = lists.blocks_through(tile, slice, a) - first;
    Lanes offset(0);
    for (int d = 0; d < 3; ++d) {
      centre.position[d] = make_pack<Real>([&](int lane) {
        return mixed ? atoms.x(atom(lane), d) - origin[d] : atoms.x(atom(lane), d);
      });
      offset =
          choose(offset < magnitude(centre.position[d]), magnitude(centre.position[d]), offset);
    }
    centre.doubt = choose(offset < Lanes(float_range),
                          (offset + Lanes(0.25F * float_range)) * Lanes(7e-8F * float_range),
                          Lanes(HUGE_VALF));
    centre.charge = make_pack<Real>([&](int lane) {
      return Potential::charged ? atoms.q(atom(lane)) * tables.charge_unit : 0;
    });
    for (int lane = 0; lane < lanes; ++lane)
      centre.type_row[lane] = typed ? atoms.type(atom(lane)) * tables.type_stride : 0;
    return centre;
  }

  template <class AtomOf>
  KOKKOS_FORCEINLINE_FUNCTION void add_list(const Tile& tile, int slice, const Centre& centre,
                                            const AtomOf& atom, const Staged staged,
                                            Sums* totals) const {
    const int step = on_gpu ? threads_per_atom : 1;
    const int stride = step * group;
    const EntryBlock* at = centre.list;
    PackedBlock next = centre.first_block;
    LaneSums sums;
    if constexpr (std::is_same_v<LaneSums, Sums>) {  // one set of registers then does for both
      sums = *totals;
      *totals = {};
    }
    TESSERA_KEEP_ROLLED
    for (int left = centre.blocks; left > 0; left -= step, at += stride) {
      PackedBlock fetched = next;
      if (on_gpu) next = PackedBlock::once(left > step ? at + stride : at);
      // No block is all ones. This use keeps nvcc from delaying the load to the round's end.
      if (next.word[0] == ~0U) fetched.word[3] = 0;
      if (on_gpu && left > blocks_ahead * step) prefetch(at + blocks_ahead * stride);
      for (int k = 0; !on_gpu && k < lanes; k += blocks_per_line) prefetch(at + cpu_lookahead + k);
      const LaneSums before = sums;
      Lanes closest(1e30F);
      TESSERA_UNROLL
      for (int e = 0; e < EntryBlock::size; ++e)
        add_pairs(
            centre, [&](int lane) { return on_gpu ? fetched[e] : at[lane].entry[e]; }, staged, sums,
            closest);
      if (!mixed || !any_lane(closest < centre.doubt)) continue;
      sums = before;
      TESSERA_KEEP_ROLLED
      for (int e = 0; e < EntryBlock::size; ++e) {
        LaneSums tried = sums;
        closest = Lanes(1e30F);
        add_pairs(
            centre, [&](int lane) { return at[lane].entry[e]; }, staged, tried, closest);
        if (!any_lane(closest < centre.doubt)) {
          sums = tried;
          continue;
        }
        for (int lane = 0; lane < lanes; ++lane)
          add_exactly(tile, slice, atom(lane), at[lane].entry[e], totals[lane]);
      }
    }
    TESSERA_UNROLL
    for (int k = 0; k < Sums::size; ++k) {
      Real values[lanes];
      store_pack(sums.value[k], values);
      for (int lane = 0; lane < lanes; ++lane) totals[lane].value[k] += values[lane];
    }
  }

  // One entry for each lane. Lowers `closest` to the least distance in r^2 from a cutoff.
  template <class EntryOf>
  KOKKOS_FORCEINLINE_FUNCTION void add_pairs(const Centre& centre, const EntryOf& entry,
                                             const Staged& staged, LaneSums& sums,
                                             Lanes& closest) const {
    const PairTable<Real>& table = tables.in<Real>();
    const auto slot = [&](int lane) {
      return special || tagged ? entry(lane) & slot_mask : entry(lane);
    };
    const Quad<Lanes> other = staged.get(slot);
    auto c = table.uniform.template as<Lanes>();
    if constexpr (typed) {
      const auto row = [&](int lane) {
        return centre.type_row[lane] +
               (tagged ? entry(lane) >> slot_bits : staged.type(slot(lane)));
      };
      const auto strengths =
          gather_quads<Real, 2>([&](int lane) { return &table.strengths(row(lane)); });
      c.repulsion = strengths.vec[0];
      c.attraction = strengths.vec[1];
      if (special && tables.cutoffs_vary) {
        const auto cutoffs =
            gather_quads<Real, 2>([&](int lane) { return &table.by_types(row(lane)).cutoff2; });
        c.cutoff2 = cutoffs.vec[0];
        c.coulomb_cutoff2 = cutoffs.vec[1];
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

  // One pair in double, from the atoms' own positions.
  KOKKOS_INLINE_FUNCTION void add_exactly(const Tile& tile, int slice, int i, Entry entry,
                                          Sums& sums) const {
    const DeviceFields& atoms = pass.step.atoms;
    if ((entry & slot_mask) >= tile.slots(slice)) return;
    const int j = lists.candidate(tile, slice, entry & slot_mask);
    const Vec3 separation = atoms.x.vec(i) - atoms.x.vec(j);
    sums.add(separation,
             tables.terms<Potential, double>(norm2(separation), atoms.type(i), atoms.type(j),
                                             Potential::charged ? atoms.q(i) * atoms.q(j) : 0,
                                             special ? entry >> slot_bits : 0));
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
