// Random systems of every atom style go through migration and halo building, on any rank count.
#include "comm/halo.hpp"
#include "comm/migration.hpp"
#include "comm/survey.hpp"
#include "neighbor/topology.hpp"
#include "support.hpp"

namespace tessera {
namespace {

constexpr int atom_count = 61;
constexpr Id first_id = (Id{1} << 40) + 1;  // neither a float nor an int can hold it
constexpr double halo_width = 2.6;          // more than some boxes

// A value that names its atom, its field and its element.
template <class T>
T signature(Id id, Field field, int k) {
  const int code = 1 + static_cast<int>(id - first_id) * 1000 + static_cast<int>(field) * 10 + k;
  return std::is_same_v<T, double> ? static_cast<T>(code + 1.0 / 3)
                                   : static_cast<T>(sizeof(T) == 8 ? first_id + code : code);
}

constexpr FieldSet meaningful = field_set(Field::x, Field::id);

template <FieldSet Set>
void expect_signatures(const HostAtoms& atoms, int i) {
  for_each_field<Set & ~meaningful>(
      [&](Field field, const auto& column) {
        using T = typename std::decay_t<decltype(column)>::Element;
        for (int k = 0; k < column.width; ++k)
          EXPECT_EQ(column(i, k), signature<T>(atoms.id(i), field, k)) << info(field).name;
      },
      atoms);
}

struct Scene {
  Communicator comm;
  Box box;
  RankGrid grid;
  std::vector<Vec3> positions;  // of all atoms
  DeviceAtoms atoms;
  Halo halo{comm};

  explicit Scene(int seed) {
    Dice dice(seed);
    System system;
    system.style = atom_styles[seed % atom_styles.size()];
    box = system.box = dice.box(seed % 3 == 0 ? seed % 8 : 7, seed % 4 * 0.25);
    system.create({box.lo, box.hi}, 1, 0);
    grid = RankGrid::choose(box, {}, comm.size(), comm.rank());
    HostAtoms host = system.atoms.read_host();
    for (const Field field : {Field::bond_partner, Field::bond_type, Field::special})
      host.set_width(field, system.style.has(Field::molecule) ? 3 : 0);
    for (const Field field : {Field::contact, Field::shear, Field::memo})
      host.set_width(field, system.style.has(Field::radius) ? 6 : 0);

    for (int n = 0; n < atom_count; ++n) {
      // Some crowd into a corner, which leaves ranks empty; some sit on the faces between ranks.
      Vec3 s = dice.vector(0.01, seed % 5 == 0 ? 0.1 : 0.99);
      for (int d = 0; d < 3 && n % 4 == 0; ++d)
        s[d] = greater(std::floor(s[d] * grid.slabs[d]) / grid.slabs[d], 0.01);
      positions.push_back(box.lo + box.along_edges(s));
      if (dice.integer(0, comm.size() - 1) != comm.rank()) continue;
      const int i = host.add(first_id + n, 1, positions.back());
      for_each_field<state_fields & ~meaningful>(
          [&](Field field, auto& column) {
            using T = typename std::decay_t<decltype(column)>::Element;
            for (int k = 0; k < column.width; ++k)
              column(i, k) = signature<T>(first_id + n, field, k);
          },
          host);
    }
    atoms.upload(host);
    if (seed % 2 == 1) grid.balance(atoms, box, comm);
    Migration(comm).run(atoms, box, grid);
  }

  HostAtoms with_ghosts() {
    HostAtoms host;
    const int owned = std::exchange(atoms.owned, atoms.total());
    atoms.download(host);
    atoms.owned = owned;
    return host;
  }

  // Every image within the halo's width of an owned atom must be here, once.
  void expect_complete_halo() {
    const HostAtoms host = with_ghosts();
    std::multimap<Id, Vec3> present;
    for (int j = 0; j < host.count; ++j) {
      present.emplace(host.id(j), host.x.vec(j));
      expect_signatures<border_message>(host, j);
    }
    for (int n = 0; n < atom_count; ++n) {
      for_each_image(box, 4, [&](const Vec3& shift) {
        const Vec3 image = positions[n] + shift;
        const Vec3 s = box.fractional(image);
        bool needed = true;
        for (int d = 0; d < 3; ++d)
          needed = needed && std::fabs(s[d] - 0.5) < 0.51 + halo_width / box.thickness()[d];
        int near = 0;
        while (needed && near < atoms.owned && norm2(host.x.vec(near) - image) > square(halo_width))
          ++near;
        if (!needed || near == atoms.owned) return;
        const auto [first, end] = present.equal_range(first_id + n);
        EXPECT_EQ(
            std::count_if(first, end,
                          [&](const auto& copy) { return norm2(copy.second - image) < 1e-24; }),
            1);
      });
    }
  }
};

TEST(Exchange, MigrationLeavesEachAtomWholeWithItsOneOwner) {
  for (int seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    Scene scene(seed);
    const HostAtoms host = scene.with_ghosts();
    std::vector<double> owners(atom_count);
    for (int i = 0; i < host.count; ++i) {
      ++owners.at(host.id(i) - first_id);
      EXPECT_EQ(norm2(host.x.vec(i) - scene.positions.at(host.id(i) - first_id)), 0);
      expect_signatures<state_fields>(host, i);
    }
    scene.comm.sum(owners);
    EXPECT_EQ(owners, std::vector<double>(atom_count, 1));
  }
}

TEST(Exchange, GhostsAreWholeAndAnUpdateRestoresThem) {
  for (int seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    Scene scene(seed);
    scene.halo.build(scene.atoms, local_extent(scene.atoms), scene.box, scene.grid, halo_width);
    scene.expect_complete_halo();
    const std::pair ghosts{scene.atoms.owned, scene.atoms.total()};
    for_each_field<motion_message>(
        [&](Field, const auto& column) {
          if (column) Kokkos::deep_copy(Kokkos::subview(column.view, ghosts, Kokkos::ALL), 0.0);
        },
        scene.atoms.fields);
    scene.halo.update<motion_message>(scene.atoms, scene.box);
    scene.expect_complete_halo();
  }
}

TEST(Exchange, TheReverseSumCountsEveryGhostOnce) {
  for (int seed = 0; seed < 6; ++seed) {
    Scene scene(seed);
    scene.halo.build(scene.atoms, local_extent(scene.atoms), scene.box, scene.grid, halo_width);
    Kokkos::deep_copy(scene.atoms.fields.f.view, 1.0);
    scene.halo.reverse_sum(scene.atoms, scene.atoms.fields.f);
    const HostAtoms host = scene.with_ghosts();
    std::vector<double> copies(atom_count);
    for (int j = 0; j < host.count; ++j) ++copies.at(host.id(j) - first_id);
    scene.comm.sum(copies);
    for (int i = 0; i < scene.atoms.owned; ++i)
      EXPECT_EQ(host.f(i, 2), copies.at(host.id(i) - first_id)) << seed;
  }
}

TEST(Exchange, BondsFindTheClosestImageOfTheirPartner) {
  for (int seed = 0; seed < 24; seed += 3) {  // every mix of periodic axes
    Scene scene(seed);
    HostAtoms host = scene.with_ghosts();
    host.set_width(Field::bond_partner, 1);
    for (int i = 0; i < host.count; ++i)
      host.bond_partner(i) = first_id + (host.id(i) - first_id + 1) % atom_count;
    scene.atoms.upload(host);
    scene.halo.build(scene.atoms, local_extent(scene.atoms), scene.box, scene.grid, 2 * halo_width);
    Topology topology;
    topology.locate_partners(scene.atoms);
    const auto partners =
        Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), topology.partner_index().view);
    host = scene.with_ghosts();
    for (int i = 0; i < scene.atoms.owned; ++i) {
      double least = HUGE_VAL;
      for_each_image(scene.box, 4, [&](const Vec3& shift) {
        least = lesser(least, norm2(scene.positions.at(host.bond_partner(i) - first_id) + shift -
                                    host.x.vec(i)));
      });
      if (least > square(2 * halo_width)) continue;
      EXPECT_NEAR(norm2(host.x.vec(partners(i, 0)) - host.x.vec(i)), least, 1e-11) << seed;
    }
  }
}

}  // namespace
}  // namespace tessera
