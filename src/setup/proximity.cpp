#include "setup/proximity.hpp"

#include <algorithm>
#include <bit>

#include "core/error.hpp"

namespace tessera {
namespace {

constexpr int most_cells = 1 << 20;  // along an axis

std::int64_t key_of(const Int3& cell) {
  return (std::int64_t{cell[2]} * most_cells + cell[1]) * most_cells + cell[0];
}

}  // namespace

Proximity::Proximity(const Box& box, double distance) : box_(box), distance_(distance) {
  for (int d = 0; d < box.dimension; ++d) {
    const double fit = box.thickness()[d] / distance;
    if (box.periodic(d) && !(fit >= 1))
      fail("the distance {} is more than the box is thick; make it smaller", distance);
    cells_[d] = static_cast<int>(greater(1.0, lesser<double>(most_cells, fit)));
  }
}

Int3 Proximity::cell_of(Vec3& x) const {
  Int3 image{};
  if (norm2(box_.fractional(x)) < 1e16) box_.wrap(x, image);
  const Vec3 s = box_.fractional(x) * cells_.as<double>();
  Int3 cell{};
  for (int d = 0; d < 3; ++d)
    cell[d] = static_cast<int>(lesser(greater(0.0, s[d]), cells_[d] - 1.0));
  return cell;
}

void Proximity::add(const Vec3& x) {
  const Int3 cell = cell_of(points_.emplace_back(x));
  by_cell_.emplace(key_of(cell), points_.size() - 1);
}

bool Proximity::any_near(const Vec3& x, const std::function<bool(std::size_t)>& counts) const {
  Vec3 inside = x;
  const Int3 home = cell_of(inside);
  for (int k = 0; k < (box_.dimension == 3 ? 27 : 9); ++k) {
    Int3 cell = home + Int3{k % 3 - 1, k / 3 % 3 - 1, (k / 9 + 1) % 3 - 1};
    Int3 image{};
    for (int d = 0; d < 3; ++d) {
      if (box_.periodic(d)) image[d] = cell[d] < 0 ? -1 : cell[d] / cells_[d];
    }
    const Vec3 from = inside - box_.shift(image);
    const auto [first, last] = by_cell_.equal_range(key_of(cell - image * cells_));
    if (std::any_of(first, last, [&](const auto& entry) {
          return norm2(points_[entry.second] - from) < square(distance_) && counts(entry.second);
        }))
      return true;
  }
  return false;
}

std::vector<double> gather_into(Proximity& points, Model& model, int group,
                                const Formulas& columns) {
  const auto everywhere = [&](const Formulas& formulas) {
    std::vector<std::int64_t> bits;
    for (const double value : rows(model, group, formulas))
      bits.push_back(std::bit_cast<std::int64_t>(value));
    std::vector<double> values;
    for (const std::int64_t word : model.comm.gather_everywhere(bits))
      values.push_back(std::bit_cast<double>(word));
    return values;
  };
  const std::vector<double> x = everywhere(components(Property::position));
  for (std::size_t k = 0; k < x.size(); k += 3) points.add({x[k], x[k + 1], x[k + 2]});
  return columns.empty() ? std::vector<double>() : everywhere(columns);
}

}  // namespace tessera
