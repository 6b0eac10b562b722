// Adding and removing atoms. They may land on any rank; a run first sends them to their owners.
#pragma once

#include "force/engine.hpp"
#include "system/lattice.hpp"
#include "system/region.hpp"

namespace tessera {

// Fails if a system of this many atoms cannot fit in memory.
void require_room(const Model& model, double atoms);
Id largest_id(Model& model);

// Fills the part of the box within `region`. Ids are those that LAMMPS gives on one rank.
void create_on_lattice(Model& model, const Lattice& lattice, const Region& region,
                       const std::vector<int>& type_by_basis);
void create_single(Model& model, int type, Vec3 position, bool wrap);
struct Scattering {
  std::int64_t count = 0;
  int seed = 1;
  int most_tries = 1000;      // for each atom
  double least_distance = 0;  // from any other atom
};
void create_random(Model& model, int type, const Scattering& wanted, const Region& region);

// The atoms of `group` that are closer than `distance` to one of `others`, by storage order. Of two
// that are both in both groups, only the lower id counts.
std::vector<bool> find_overlapping(Model& model, double distance, int group, int others);
// `doomed` is by storage order. Bonds to deleted atoms go too.
void delete_atoms(Model& model, const std::vector<bool>& doomed);
// Makes the ids run from 1 to the atom count, by moving the highest into the gaps.
void close_id_gaps(Model& model);

void replicate(Model& model, const Int3& copies);

}  // namespace tessera
