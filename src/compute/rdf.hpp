#pragma once

#include "compute/source.hpp"

namespace tessera {

// Its columns are the bin centres, then g(r) and the coordination number for each pair of ranges.
class RadialDistribution : public Source {
 public:
  struct TypeRange {
    int first;
    int last;
    TESSERA_FUNCTION bool has(int type) const { return type >= first && type <= last; }
  };
  struct Pairing {
    TypeRange centres;
    TypeRange others;
  };

  // A `cutoff` of 0 stands for the largest pair cutoff.
  RadialDistribution(Model& model, Engine& engine, int group, int bins,
                     std::vector<Pairing> pairings, double cutoff);
  std::vector<double> column(int index) override;
  bool is_extensive(int /*element*/) const override { return false; }

 private:
  std::vector<std::vector<double>> measure();
  int bins_;
  std::vector<Pairing> pairings_;
  double cutoff_;
  Cached<std::vector<std::vector<double>>> columns_;
};

}  // namespace tessera
