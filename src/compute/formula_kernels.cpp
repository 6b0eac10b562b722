#include "compute/formula.hpp"
#include "core/random.hpp"
#include "force/engine.hpp"
#include "system/device_atoms.hpp"

#include "core/scan.hpp"

namespace tessera {
namespace {

// Formulas on the device, one after the other, each ended by a marker.
struct Program {
  static constexpr Instruction end_marker{Op::constant, Property::id, -1, 0};

  Array<Instruction> code;
  DeviceFields atoms;
  Box box;

  Program(Model& model, std::span<const Formula> formulas)
      : atoms(model.atoms.read_device().fields), box(model.box) {
    std::vector<Instruction> all;
    for (const Formula& formula : formulas) {
      all.insert(all.end(), formula.code().begin(), formula.code().end());
      all.push_back(Instruction{end_marker});
    }
    // Allocating on a GPU takes longer than a step, so the buffer is kept.
    Array<Instruction>& buffer = model.workspace.get<Array<Instruction>>();
    upload(buffer, "tessera::compute::formulas", all);
    code = buffer;
  }

  // Evaluates the formula that starts at `at`, and moves `at` to the next.
  KOKKOS_INLINE_FUNCTION double next(int i, int& at) const {
    double waiting[Formula::most_operands];
    int count = 0;
    double top = 0;
    for (;; ++at) {
      const Instruction step = code(at);
      if (step.op == Op::constant && step.element < 0) break;
      if (step.op <= Op::property) {
        waiting[count++] = top;
        top = step.op == Op::constant ? step.value : read(step.property, step.element, i);
      } else {
        top = is_binary(step.op) ? apply(step.op, waiting[--count], top) : apply(step.op, top, 0);
      }
    }
    ++at;
    return top;
  }

  KOKKOS_INLINE_FUNCTION double read(Property property, int k, int i) const {
    const auto element = [k](const Vec3& a) { return k == 0 ? a[0] : k == 1 ? a[1] : a[2]; };
    // clang-format off
    switch (property) {
      case Property::id: return static_cast<double>(atoms.id(i));
      case Property::type: return atoms.type(i);
      case Property::molecule: return static_cast<double>(atoms.molecule(i));
      case Property::mass: return atoms.mass(i);
      case Property::in_group: return atoms.in_group(i, k) ? 1 : 0;
      case Property::unwrapped: return element(atoms.x.vec(i) + box.shift(atoms.image.vec(i)));
      case Property::scaled: return element(box.fractional(atoms.x.vec(i)));
      case Property::image: return atoms.image(i, k);
      case Property::noise: return centred_noise(k, atoms.id(i), 0)[0] + 0.5;
      default: return with_stored(property, k, i, [](auto element) { return double{element}; });
    }
  }

  KOKKOS_INLINE_FUNCTION void write(Property property, int k, int i, double value) const {
    with_stored(property, k, i, [=](auto& element) { element = value; return value; });
  }

  template <class Visit>
  KOKKOS_INLINE_FUNCTION double with_stored(Property property, int k, int i, Visit visit) const {
    switch (property) {
      case Property::charge: return visit(atoms.q(i));
      case Property::radius: return visit(atoms.radius(i));
      case Property::position: return visit(atoms.x(i, k));
      case Property::velocity: return visit(atoms.v(i, k));
      case Property::force: return visit(atoms.f(i, k));
      case Property::omega: return visit(atoms.omega(i, k));
      case Property::torque: return visit(atoms.torque(i, k));
      case Property::memo: return visit(atoms.memo(i, k));
      default: return visit(atoms.tally(i, k));
    }
    // clang-format on
  }
};

constexpr int reduced_at_once = 4;
using Reduced = Totals<reduced_at_once, reduced_at_once>;

Reduced reduce_some(const Program& program, int owned, int group, int count, double sign) {
  return reduce<reduced_at_once, reduced_at_once>(
      "tessera::compute::reduce", owned, KOKKOS_LAMBDA(int i, Reduced& totals) {
        if (!program.atoms.in_group(i, group)) return;
        for (int k = 0, at = 0; k < count; ++k) {
          const double value = program.next(i, at);
          totals.add(k, value);
          totals.raise(k, sign * value);
        }
      });
}

}  // namespace

std::vector<double> reduce_over(Model& model, int group, Reduction reduction,
                                const Formulas& formulas) {
  const double sign = reduction == Reduction::min ? -1 : 1;
  std::vector<double> results;
  for (std::span rest(formulas); !rest.empty();) {
    const int count = lesser(static_cast<int>(rest.size()), int{reduced_at_once});
    const Reduced totals =
        reduce_some(Program(model, rest.first(count)), model.atoms.count(), group, count, sign);
    for (int k = 0; k < count; ++k)
      results.push_back(reduction == Reduction::sum ? totals.sum(k) : totals.max(k));
    rest = rest.subspan(count);
  }
  if (reduction == Reduction::sum) {
    model.comm.sum(results);
    return results;
  }
  model.comm.max(results);
  constexpr double of_no_atoms = -1e20;
  for (double& result : results) result = sign * (result == -HUGE_VAL ? of_no_atoms : result);
  return results;
}

std::vector<double> rows(Model& model, int group, const Formulas& columns) {
  const Program program(model, columns);
  const int owned = model.atoms.count();
  const auto in_group = KOKKOS_LAMBDA(int i) { return program.atoms.in_group(i, group) ? 1 : 0; };
  Array<int>& members_buffer = model.workspace.get<Array<int>>();
  make_room(members_buffer, "tessera::compute::members", owned);
  const auto members = members_buffer;
  const std::int64_t count = exclusive_scan(
      "tessera::compute::find_members", owned, in_group,
      KOKKOS_LAMBDA(int i, std::int64_t place, std::int64_t size) {
        if (size > 0) members(place) = i;
      });

  const std::size_t width = columns.size();
  Array<double>& table_buffer = model.workspace.get<Array<double>>();
  make_room(table_buffer, "tessera::compute::rows", count * width);
  const auto table = table_buffer;
  Kokkos::parallel_for(
      "tessera::compute::rows", range(count), KOKKOS_LAMBDA(int row) {
        int at = 0;
        for (std::size_t k = 0; k < width; ++k)
          table(row * width + k) = program.next(members(row), at);
      });
  return download(table, count * width);
}

void assign(Model& model, int group, Property target, int first, const Formulas& values) {
  model.atoms.edit_device();
  const Program program(model, values);
  const int count = static_cast<int>(values.size());
  Kokkos::parallel_for(
      "tessera::compute::assign", range(model.atoms.count()), KOKKOS_LAMBDA(int i) {
        if (!program.atoms.in_group(i, group)) return;
        Vec3 results{};
        for (int k = 0, at = 0; k < count; ++k) results[k] = program.next(i, at);
        for (int k = 0; k < count; ++k) program.write(target, first + k, i, results[k]);
      });
}

}  // namespace tessera
