#pragma once

#include "comm/migration.hpp"
#include "force/bonds.hpp"
#include "force/engine.hpp"
#include "force/traversal.hpp"
#include "neighbor/skin_tuner.hpp"
#include "neighbor/topology.hpp"

namespace tessera {

struct Engine::State {
  explicit State(const Communicator& comm) : migration(comm), halo(comm) {}

  RankGrid grid;
  Migration migration;
  Halo halo;
  Bounds extent;  // of the owned atoms at the last rebuild
  double halo_width = 0;
  bool ghosts_are_stale = false;

  Cells cells;
  double density = 0;  // as the last lists found it; it only guides the shape of cells and tiles
  PairFilter filter;
  Topology topology;
  Vectors reference;  // positions at the last rebuild
  int steps_since_rebuild = 0;
  MoveWatch watch = MoveWatch::make();
  bool check_is_open = false;  // left to the next force pass
  Array<std::int64_t> speeds_capped{"tessera::integrate::speeds_capped", limits::integrators};

  PairModel pair;
  std::unique_ptr<Traversal> traversal;
  std::string traversal_name;
  SkinTuner skin_tuner;
  Bonds bonds;
  bool has_bond_forces = false;

  PairSettings::Tail tail;
  Tally tally;
  TallyLevel tallied = TallyLevel::none;
  TallyLevel demand = TallyLevel::none;

  bool prepared = false;
  std::int64_t revision_at_release = -1;
  bool warned_of_loss = false;
  bool warned_of_stretch = false;
  RunStatistics statistics;
};

}  // namespace tessera
