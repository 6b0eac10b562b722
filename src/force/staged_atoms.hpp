#pragma once

#include "core/kokkos.hpp"
#include "core/simd.hpp"

namespace tessera {

// A tile's candidates in a team's scratch, each a position and perhaps a charge, split into a head
// and a tail.
template <class Real, bool Charged, bool Typed>
class StagedAtoms {
  static constexpr int head_size = on_gpu ? 16 / sizeof(Real) : 4;  // one load
  static constexpr int tail_size = greater((Charged ? 4 : 3) - head_size, 0);
  using Head = Bundle<Real, head_size>;
  using Tail = Bundle<Real, greater(tail_size, 1)>;

 public:
  static constexpr int slot_bytes =
      (head_size + tail_size) * sizeof(Real) + (Typed ? sizeof(std::uint16_t) : 0);
  static std::size_t bytes(int slots) { return slots * slot_bytes + 3 * scratch_alignment; }

  KOKKOS_FORCEINLINE_FUNCTION StagedAtoms(const Team& team, int slots)
      : heads_(scratch<Head>(team, slots)),
        tails_(tail_size > 0 ? scratch<Tail>(team, slots) : nullptr),
        types_(Typed ? scratch<std::uint16_t>(team, slots) : nullptr) {}

  KOKKOS_FORCEINLINE_FUNCTION void put(int slot, const Vec<Real>& x, Real charge, int type) const {
    const Real values[] = {x[0], x[1], x[2], charge};
    Head head;
    Tail tail;
    for (int k = 0; k < head_size + tail_size; ++k)
      (k < head_size ? head.e[k] : tail.e[k - head_size]) = values[k];
    heads_[slot] = head;
    if constexpr (tail_size > 0) tails_[slot] = tail;
    if constexpr (Typed) types_[slot] = type;
  }

  // The position and charge in slot(lane), for each lane.
  template <class Slot>
  KOKKOS_FORCEINLINE_FUNCTION Quad<Pack<Real>> get(const Slot& slot) const {
    if constexpr (on_gpu) {
      const Head head = heads_[slot(0)];
      const Tail tail = tail_size > 0 ? tails_[slot(0)] : Tail{};
      const auto part = [&](int k) {
        return k < head_size ? head.e[k] : k < head_size + tail_size ? tail.e[k - head_size] : 0;
      };
      return {{part(0), part(1), part(2)}, part(3)};
    } else {
      return gather_quads<Real>([&](int lane) { return heads_ + slot(lane); });
    }
  }
  KOKKOS_FORCEINLINE_FUNCTION int type(int slot) const { return types_[slot]; }

  // Once nothing reads the atoms any more, their memory is free for other use.
  KOKKOS_FORCEINLINE_FUNCTION void* memory() const { return heads_; }

 private:
  Head* heads_;
  Tail* tails_;
  std::uint16_t* types_;
};

}  // namespace tessera
