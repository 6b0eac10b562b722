// The three traversals of plain per-atom lists. Read `atom` first: the others vary it.
#include <Kokkos_ScatterView.hpp>

#include "core/error.hpp"
#include "force/traversal.hpp"
#include "neighbor/atom_lists.hpp"

namespace tessera {
namespace {

// Two to an atom: x and y, then z and the type.
using HalfPoint = Bundle<double, 2>;

// An atom's pairs, one list entry at a time.
template <class Variant>
struct ListPairs {
  using Sums = PairSums<double, Variant::tallied>;
  using Potential = typename Variant::Potential;

  AtomLists lists;
  Kokkos::View<const HalfPoint*, Kokkos::MemoryTraits<Kokkos::RandomAccess>> points;
  DeviceColumn<double, 1> q;
  PairTables tables;

  struct Atom {
    Vec3 x;
    int type;
    double charge;
  };
  KOKKOS_FORCEINLINE_FUNCTION Atom read(int i) const {
    const HalfPoint xy = points(2 * i);
    const HalfPoint z_type = points(2 * i + 1);
    return {{xy.e[0], xy.e[1], z_type.e[0]},
            static_cast<int>(z_type.e[1]),
            Potential::charged ? q(i) : 0};
  }

  KOKKOS_FORCEINLINE_FUNCTION void add(const Atom& me, unsigned entry, Sums& sums) const {
    const Atom other = read(AtomLists::atom(entry));
    const Vec3 separation = me.x - other.x;
    sums.add(separation, tables.terms<Potential, typename Variant::Real>(
                             norm2(separation), me.type, other.type, me.charge * other.charge,
                             AtomLists::bonds_apart(entry)));
  }
};

// atom: one thread sums one atom's full list.
template <class Variant>
struct SumList {
  ListPairs<Variant> pairs;

  KOKKOS_INLINE_FUNCTION void operator()(int i, typename ListPairs<Variant>::Sums& sums) const {
    const auto me = pairs.read(i);
    const unsigned* entry = pairs.lists.entries.data() + pairs.lists.place(i);
    const int length = pairs.lists.length(i);
    for (int k = 0; k < length; ++k) pairs.add(me, entry[k * pairs.lists.group_size()], sums);
  }
};

// team: several lanes share an atom's list, and reduce their sums.
template <class Variant>
struct ShareList {
  using Sums = typename ListPairs<Variant>::Sums;
  ListPairs<Variant> pairs;
  SharedSums::Column results;
  int owned;
  int lanes;

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const int i = team.league_rank() * team.team_size() + team.team_rank();
    if (i >= owned) return;
    const auto me = pairs.read(i);
    const unsigned* entries = pairs.lists.entries.data() + pairs.lists.place(i);
    const int length = pairs.lists.length(i);
    Sums sums;  // each lane's own
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, lanes), [&](int lane) {
      for (int k = lane; k < length; k += lanes) pairs.add(me, entries[k], sums);
    });
    TESSERA_UNROLL
    for (int k = 0; k < Sums::size; ++k) {
      double total = 0;
      Kokkos::parallel_reduce(
          Kokkos::ThreadVectorRange(team, lanes), [&](int, double& sum) { sum += sums.value[k]; },
          total);
      Kokkos::single(Kokkos::PerThread(team), [&] { results(i, k) = total; });
    }
  }
};

// half: a pair is met once, and the other atom gets the reaction.
using Scatter = Kokkos::Experimental::ScatterView<double**, SharedSums::Column::View::array_layout>;

template <class Variant>
struct ScatterList {
  using Sums = typename ListPairs<Variant>::Sums;
  ListPairs<Variant> pairs;
  Scatter scatter;

  KOKKOS_INLINE_FUNCTION void operator()(int i) const {
    const auto results = scatter.access();
    const auto me = pairs.read(i);
    const unsigned* entries = pairs.lists.entries.data() + pairs.lists.place(i);
    Sums sums;
    for (int n = 0; n < pairs.lists.length(i); ++n) {
      const unsigned entry = entries[n * pairs.lists.group_size()];
      Sums pair;
      pairs.add(me, entry, pair);
      if (!Variant::tallied && norm2(pair.force()) == 0) continue;
      sums += pair;
      for (int k = 0; k < Sums::size; ++k) results(AtomLists::atom(entry), k) += pair.reaction(k);
    }
    for (int k = 0; k < Sums::size; ++k) results(i, k) += sums.value[k];
  }
};

void pack_points(const DeviceAtoms& atoms, Array<HalfPoint>& array) {
  make_room(array, "tessera::force::points", 2 * std::size_t{1} * atoms.total());
  const auto points = array;
  const Vectors x = atoms.fields.x;
  const auto type = atoms.fields.type;
  Kokkos::parallel_for(
      "tessera::force::pack_points", range(atoms.total()), KOKKOS_LAMBDA(int i) {
        points(2 * i) = {x(i, 0), x(i, 1)};
        points(2 * i + 1) = {x(i, 2), static_cast<double>(type(i))};
      });
}

class ListTraversal : public Traversal {
 public:
  explicit ListTraversal(Algorithm algorithm) : algorithm_(algorithm) {}

  std::int64_t build(const Neighborhood& near, const PairModel& /*model*/) override {
    const bool half = algorithm_ == Algorithm::half;
    const int group = on_gpu && algorithm_ != Algorithm::team ? 32 : 1;
    const std::int64_t entries = lists_.build(near.cells, near.filter, near.atoms, group, half);
    // About eight entries a lane.
    for (lanes_ = 1;
         on_gpu && lanes_ < 32 && entries > std::int64_t{12} * lanes_ * near.atoms.owned;)
      lanes_ *= 2;
    return half ? 2 * entries : entries;
  }

  TallyTotals compute(const Neighborhood& near, const PairModel& model,
                      const ForcePass& pass) override {
    pack_points(near.atoms, points_);
    return with_variant(model, pass, [&](auto variant) {
      return run(ListPairs<decltype(variant)>{lists_, points_, near.atoms.fields.q, model.tables},
                 near, pass);
    });
  }

  std::string shape() const override {
    return algorithm_ == Algorithm::team ? fmt::format(" ({} lane(s) an atom)", lanes_) : "";
  }

 private:
  template <class Variant>
  TallyTotals run(const ListPairs<Variant>& pairs, const Neighborhood& near,
                  const ForcePass& pass) {
    constexpr bool tallied = Variant::tallied;
    const int owned = near.atoms.owned;
    if (algorithm_ == Algorithm::atom)
      return sum_by_atom<tallied>("tessera::force::atom", owned, pass, SumList<Variant>{pairs});

    const SharedSums::Column& results = sums_.cleared<tallied>(near.atoms);
    if (algorithm_ == Algorithm::team) {
      const int atoms_per_team = on_gpu ? 256 / lanes_ : 1;
      Kokkos::parallel_for("tessera::force::team",
                           by_value(Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<256, 1>>(
                               divide_up(owned, atoms_per_team), atoms_per_team, lanes_)),
                           ShareList<Variant>{pairs, results, owned, lanes_});
    } else {
      const Scatter scatter(results.view);
      Kokkos::parallel_for("tessera::force::half", range(owned),
                           ScatterList<Variant>{pairs, scatter});
      scatter.contribute_into(results.view);
      near.halo.reverse_sum(near.atoms, results);
    }
    return sums_.keep<tallied>(owned, pass);
  }

  Algorithm algorithm_;
  AtomLists lists_;
  int lanes_ = 1;
  Array<HalfPoint> points_;
  SharedSums sums_;
};

}  // namespace

std::unique_ptr<Traversal> make_list_traversal(Algorithm algorithm) {
  return std::make_unique<ListTraversal>(algorithm);
}

}  // namespace tessera
