#pragma once

#include "core/kokkos.hpp"
#include "core/simd.hpp"

namespace tessera {

// A tile's candidates in a team's scratch, laid out for loads of 16 bytes on a GPU and of whole
// records on a CPU.
template <class Real, bool Charged, bool Typed, int Layout>
class StagedAtoms {
  static constexpr bool triple = on_gpu && Layout == 1;  // KNOB
  static constexpr bool split = on_gpu && sizeof(Real) == 8;
  using Head = std::conditional_t<triple, Vec<Real>, Bundle<Real, split ? 2 : 4>>;
  using Tail = Bundle<Real, Charged && !triple ? 2 : 1>;

 public:
  static constexpr int slot_bytes =
      sizeof(Head) + ((triple ? Charged : split) ? sizeof(Tail) : 0) + (Typed ? sizeof(std::uint16_t) : 0);
  static std::size_t bytes(int slots) { return slots * slot_bytes + 3 * scratch_alignment; }

  KOKKOS_FORCEINLINE_FUNCTION StagedAtoms(const Team& team, int slots)
      : heads_(scratch<Head>(team, slots)),
        tails_((triple ? Charged : split) ? scratch<Tail>(team, slots) : nullptr),
        types_(Typed ? scratch<std::uint16_t>(team, slots) : nullptr) {}

  KOKKOS_FORCEINLINE_FUNCTION void put(int slot, const Vec<Real>& x, Real charge, int type) const {
    if constexpr (triple) {
 heads_[slot] = x; if (Charged) tails_[slot] = {charge};
 } else if constexpr (split) {
      heads_[slot] = {x[0], x[1]};
      Tail tail{};
      tail.e[Charged ? 1 : 0] = charge;
      tail.e[0] = x[2];
      tails_[slot] = tail;
    } else {
      heads_[slot] = {x[0], x[1], x[2], charge};
    }
    if constexpr (Typed) types_[slot] = type;
  }

  // The position and charge in slot(lane), for each lane.
  template <class Slot>
  KOKKOS_FORCEINLINE_FUNCTION Quad<Pack<Real>> get(const Slot& slot) const {
    if constexpr (triple) {
 return {heads_[slot(0)], Charged ? tails_[slot(0)].e[0] : 0};
 } else if constexpr (split) {
      const Head head = heads_[slot(0)];
      const Tail tail = tails_[slot(0)];
      return {{head.e[0], head.e[1], tail.e[0]}, tail.e[Charged ? 1 : 0]};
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
