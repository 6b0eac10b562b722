// No per-atom lists: persistent teams work through pairs of cells whose atoms are sorted along the
// axis between them, and test only the pairs that are close enough along it.
#include "core/error.hpp"
#include "force/traversal.hpp"
#include "neighbor/task_schedule.hpp"

namespace tessera {
namespace {

// Cells are taken in chunks, so any number of atoms fits.
constexpr int chunk_size = 32;

template <class Variant>
struct CellPairKernel {
  CellTasks work;
  TaskSchedule schedule;
  PairFilter filter;
  PairTables tables;
  SharedSums::Column results;
  int owned;
  bool filters;
  double cutoff2;  // the largest

  using Potential = typename Variant::Potential;
  using Sums = PairSums<double, Variant::tallied>;
  static constexpr int atoms_per_thread = on_gpu ? 1 : chunk_size;

  struct Atom {
    Projected place;
    Vec3 x;
    double charge;
    int type;
  };
  // An atom of the cell behind stays with one thread; those of the cell ahead are shared.
  struct Shared {
    TaskSchedule::Cursor cursor;
    int task;
    Projected place[chunk_size];
    double x[3][chunk_size];
    double charge[chunk_size];
    int type[chunk_size];
    double sums[Sums::size][chunk_size];
  };
  // The atoms ahead that one atom behind is to meet, and the rounds that it takes part in.
  struct Partners {
    int first = 0;
    unsigned count = 0;
    int rounds = 0;
  };
  struct Counts {
    unsigned tested = 0;
    unsigned in_range = 0;
  };

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    Shared& shared = *scratch<Shared>(team, 1);
    const bool leads = team.team_rank() == 0;
    if (leads) shared.cursor = schedule.begin(team.league_rank());
    const std::int64_t start = ticks();
    std::int64_t getting = 0;
    Counts counts;
    int done = 0;
    for (;; ++done) {
      const std::int64_t asked = ticks();
      if (leads) shared.task = schedule.take(work, shared.cursor);
      getting += ticks() - asked;
      team.team_barrier();
      const int task = shared.task;
      if (task == TaskSchedule::none) break;
      run(team, task, shared, counts);
      if (schedule.kind == Schedule::steal) Kokkos::memory_fence();
      team.team_barrier();
      if (leads) schedule.release(work, task);
    }
    std::int64_t tested = counts.tested;
    std::int64_t in_range = counts.in_range;
    reduce_over_team(team, Kokkos::Sum<std::int64_t>(tested));
    reduce_over_team(team, Kokkos::Sum<std::int64_t>(in_range));
    const std::int64_t totals[task_counters] = {
        0, done, shared.cursor.stolen, getting, ticks() - start, tested, in_range};
    for (int k = tasks_run; k < task_counters && leads; ++k)
      fetch_add(schedule.counters(k), totals[k]);
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION Atom read(const Projected& projected) const {
    const int i = projected.atom;
    return {projected, filter.atoms.x.vec(i), Potential::charged ? filter.atoms.q(i) : 0,
            tables.is_uniform ? 1 : filter.atoms.type(i)};
  }

  KOKKOS_FORCEINLINE_FUNCTION void run(const Team& team, int id, Shared& shared,
                                       Counts& counts) const {
    const CellTask task = work.tasks(id);
    const int kind = id % CellTasks::per_cell;
    const int axis = CellTasks::axis(kind);
    const float slack = work.slack[kind];
    // A small task leaves GPU threads free, so groups of them each take some of the rounds.
    const int larger = greater(task.behind_count, task.ahead_count);
    const int group_bits = !on_gpu || larger > 16 ? 0 : larger > 8 ? 1 : 2;
    const int width = chunk_size >> group_bits;
    const int group = (team.team_rank() << group_bits) / chunk_size;
    const int my_first = team.team_rank() - group * width;
    const auto for_my_atoms = [&](int count, const auto& visit) {
      for (int mine = 0; mine < atoms_per_thread && my_first + mine < count; ++mine)
        visit(mine, my_first + mine);
    };
    const auto flush_slot = [&](int slot, int atom) {
      Sums total;
      TESSERA_KEEP_ROLLED
      for (int copy = slot; copy < chunk_size && group == 0; copy += width) {
        for (int k = 0; k < Sums::size; ++k) total.value[k] += shared.sums[k][copy];
      }
      if (group == 0) flush(atom, total);
    };
    // A whole cell with itself meets every pair within half the rounds.
    const bool mirrored = kind == CellTasks::axes && larger <= chunk_size;
    const bool ordered = kind == CellTasks::axes && !mirrored;

    for (int behind = 0; behind < task.behind_count; behind += chunk_size) {
      const int behind_count = lesser(task.behind_count - behind, int{chunk_size});
      const int lowest = task.behind_end - behind - behind_count;
      Atom atoms[atoms_per_thread];
      Sums sums[atoms_per_thread];
      // Read together, so that their waits overlap.
      const auto read_ahead = [&](int ahead, int slot) {
        return work.sorted(task.ahead_begin + lesser(ahead + slot, task.ahead_count - 1), axis);
      };
      const Projected first_ahead = read_ahead(0, my_first);
      for_my_atoms(behind_count, [&](int mine, int slot) {
        atoms[mine] = read(work.sorted(lowest + slot, axis));
      });

      for (int ahead = 0; ahead < task.ahead_count; ahead += chunk_size) {
        const int ahead_count = lesser(task.ahead_count - ahead, int{chunk_size});
        const int bottom = task.ahead_begin + ahead;
        if (ahead > 0 &&
            !(work.sorted(bottom, axis).along - work.sorted(lowest + behind_count - 1, axis).along <
              slack))
          break;
        for_my_atoms(ahead_count, [&](int, int slot) {
          put(read(on_gpu && ahead == 0 ? first_ahead : read_ahead(ahead, slot)),
              group * width + slot, shared);
        });
        team.team_barrier();
        // In each round every thread has a different atom ahead, so their sums need no atomics.
        const int ring = greater(behind_count, ahead_count);
        const int rounds = mirrored ? ring / 2 + 1 : ring;
        Partners partners[atoms_per_thread];
        for_my_atoms(behind_count, [&](int mine, int slot) {
          const int first = ordered ? greater(lowest + slot + 1 - bottom, 0) : 0;
          int end = 0;  // they are sorted, so those close enough along the axis come first
          for (int step = chunk_size; step > 0; step /= 2) {
            if (end + step <= ahead_count &&
                shared.place[group * width + end + step - 1].along - atoms[mine].place.along <
                    slack)
              end += step;
          }
          partners[mine] = {first, static_cast<unsigned>(greater(end - first, 0)),
                            mirrored && ring % 2 == 0 && 2 * slot >= ring ? rounds - 1 : rounds};
        });
        const auto go_round = [&](auto plain) {
          TESSERA_KEEP_ROLLED
          for (int round = group + (mirrored ? 1 : 0); round < rounds + group;
               round += 1 << group_bits) {
            for (int mine = 0; mine < (on_gpu ? 1 : behind_count); ++mine) {
              const int turn = my_first + mine + round;
              const int other = turn < ring ? turn : turn - ring;
              if (static_cast<unsigned>(other - partners[mine].first) < partners[mine].count &&
                  round < partners[mine].rounds)
                meet<decltype(plain)::value>(atoms[mine], sums[mine], group * width + other, shared,
                                             counts);
            }
            team.team_barrier();
          }
        };
        with_flag(tables.is_uniform && !filters, go_round);
        for_my_atoms(ahead_count,
                     [&](int, int slot) { flush_slot(slot, shared.place[slot].atom); });
        team.team_barrier();
      }
      if (group_bits == 0) {
        for_my_atoms(behind_count,
                     [&](int mine, int) { flush(atoms[mine].place.atom, sums[mine]); });
        team.team_barrier();
        continue;
      }
      for_my_atoms(behind_count, [&](int mine, int slot) {
        for (int k = 0; k < Sums::size; ++k)
          shared.sums[k][group * width + slot] = sums[mine].value[k];
      });
      team.team_barrier();
      for_my_atoms(behind_count,
                   [&](int mine, int slot) { flush_slot(slot, atoms[mine].place.atom); });
      team.team_barrier();
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static void put(const Atom& atom, int slot, Shared& shared) {
    shared.place[slot] = atom.place;
    for (int d = 0; d < 3; ++d) shared.x[d][slot] = atom.x[d];
    if (Potential::charged) shared.charge[slot] = atom.charge;
    shared.type[slot] = atom.type;
    for (int k = 0; k < Sums::size; ++k) shared.sums[k][slot] = 0;
  }

  // If `Plain`, all pairs are alike.
  template <bool Plain>
  KOKKOS_FORCEINLINE_FUNCTION void meet(const Atom& atom, Sums& sums, int other, Shared& shared,
                                        Counts& counts) const {
    const Vec3 separation =
        atom.x - Vec3{shared.x[0][other], shared.x[1][other], shared.x[2][other]};
    const double r2 = norm2(separation);
    ++counts.tested;
    if (r2 >= cutoff2) return;
    ++counts.in_range;
    int apart = 0;
    if (!Plain && filters) {
      const int i = lesser(atom.place.atom, shared.place[other].atom);
      const int j = greater(atom.place.atom, shared.place[other].atom);
      apart = i < owned ? filter.classify(i, j, 0) : PairFilter::unlisted;
      if (apart == PairFilter::unlisted) return;
    }
    Sums pair;
    pair.add(separation, tables.terms<Potential, typename Variant::Real, Plain>(
                             r2, atom.type, shared.type[other],
                             Potential::charged ? atom.charge * shared.charge[other] : 0, apart));
    sums += pair;
    for (int k = 0; k < Sums::size; ++k) shared.sums[k][other] += pair.reaction(k);
  }

  // A ghost's owner meets the same pair itself.
  KOKKOS_FORCEINLINE_FUNCTION void flush(int i, const Sums& sums) const {
    if (i >= owned || (!Variant::tallied && norm2(sums.force()) == 0)) return;
    if (schedule.kind == Schedule::counter) {
      for (int k = 0; k < Sums::size; ++k) Kokkos::atomic_add(&results(i, k), sums.value[k]);
      return;
    }
    // Volatile, since another team may have written since this one's cache last saw it.
    const auto in_place = [&](int k) { return static_cast<volatile double*>(&results(i, k)); };
    Sums total = sums;
    for (int k = 0; k < Sums::size; ++k) total.value[k] += *in_place(k);
    for (int k = 0; k < Sums::size; ++k) *in_place(k) = total.value[k];
  }
};

class CellPairTraversal : public Traversal {
 public:
  CellPairTraversal(bool keeps_order, Schedule schedule)
      : keeps_order_(keeps_order), scheduler_(schedule) {}

  // There are no lists to count, so the pairs are estimated from the density.
  std::int64_t build(const Neighborhood& near, const PairModel& /*model*/) override {
    const PairFilter& filter = near.filter;
    cells_.build(
        near.atoms,
        Grid::of_wide_cells(near.extent, filter.radius, filter.box.dimension, near.atoms.total()),
        false);
    if (keeps_order_) work_.sort(cells_.order(), near.atoms, filter.radius);
    return std::llround(near.atoms.owned * near.density /
                        density_for(1, filter.radius, filter.box.dimension));
  }

  TallyTotals compute(const Neighborhood& near, const PairModel& model,
                      const ForcePass& pass) override {
    const PairFilter& filter = near.filter;
    const double cutoff = (filter.radius - filter.skin) * (1 + 1e-14);
    if (!keeps_order_) work_.sort(cells_.order(), near.atoms, cutoff);
    return with_variant(model, pass, [&](auto variant) {
      using Kernel = CellPairKernel<decltype(variant)>;
      constexpr bool tallied = decltype(variant)::tallied;
      Kernel kernel{work_,
                    {},
                    filter,
                    model.tables,
                    sums_.cleared<tallied>(near.atoms),
                    near.atoms.owned,
                    filter.is_selective() || filter.special_depth > 0,
                    square(cutoff)};
      scheduler_.run(work_, [&](const TaskSchedule& schedule) {
        kernel.schedule = schedule;
        Kokkos::parallel_for(
            "tessera::force::cell_pair",
            teams<chunk_size, (tallied ? 12 : 24)>(
                schedule.teams, chunk_size, sizeof(typename Kernel::Shared) + scratch_alignment),
            kernel);
      });
      return sums_.keep<tallied>(near.atoms.owned, pass);
    });
  }

  std::string take_report(const Communicator& comm) override {
    const std::vector<std::int64_t> local = scheduler_.take_counters();
    std::vector<double> count(local.begin(), local.end());
    comm.sum(count);
    return fmt::format(
        "Cell-pair tasks = {:.0f}, steals = {:.0f}, time getting tasks = {:.1f}%, tested pairs in "
        "range = {:.1f}%\n",
        count[tasks_run], count[steals],
        100 * count[ticks_getting] / greater(count[ticks_in_all], 1.0),
        100 * count[pairs_in_range] / greater(count[pairs_tested], 1.0));
  }

 private:
  bool keeps_order_;
  Cells cells_;
  CellTasks work_;
  TaskScheduler scheduler_;
  SharedSums sums_;
};

}  // namespace

std::unique_ptr<Traversal> make_cell_pair_traversal(bool keeps_order, Schedule schedule) {
  return std::make_unique<CellPairTraversal>(keeps_order, schedule);
}

}  // namespace tessera
