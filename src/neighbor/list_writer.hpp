#pragma once

#include "core/sieve.hpp"
#include "neighbor/tile_lists.hpp"

namespace tessera {

// Both writers append to one atom's list. Past its room they only count.

// Gathers a block in registers and stores it whole, as a GPU needs.
class BlockWriter {
 public:
  static constexpr int spare_blocks = 0;

  KOKKOS_INLINE_FUNCTION BlockWriter(EntryBlock* first, int stride, int used, int room)
      : next_(first + used * stride),
        stride_(stride),
        room_(room * EntryBlock::size),
        count_(used * EntryBlock::size) {}

  KOKKOS_FORCEINLINE_FUNCTION void add(unsigned entry) {
    for (int k = 0; k < 4; ++k)
      block_.word[k] = block_.word[k] >> 16 | (k < 3 ? block_.word[k + 1] : entry) << 16;
    if (++count_ % EntryBlock::size != 0 || count_ > room_) return;
    *reinterpret_cast<PackedBlock*>(next_) = block_;
    next_ += stride_;
  }
  KOKKOS_FORCEINLINE_FUNCTION void add_each(int first_slot, unsigned hits) {
    TESSERA_KEEP_ROLLED
    for (; hits != 0; hits &= hits - 1) add(first_slot + lowest_bit(hits));
  }
  KOKKOS_INLINE_FUNCTION void pad(int slot, int multiple) {
    TESSERA_KEEP_ROLLED
    while ((count_ & (multiple - 1)) != 0) add(slot);
  }
  KOKKOS_FORCEINLINE_FUNCTION int count() const { return static_cast<int>(count_); }
  KOKKOS_FORCEINLINE_FUNCTION int blocks() const {
    return static_cast<int>(count_ / EntryBlock::size);
  }

 private:
  PackedBlock block_{};
  EntryBlock* next_;
  int stride_;
  unsigned room_;
  unsigned count_;
};

// Writes entries where they belong, without a loop over bits, as a CPU needs. It may write up to
// `spare_blocks` past the list's end.
class RunWriter {
 public:
  static constexpr int spare_blocks = 2;

  RunWriter(EntryBlock* first, int /*stride*/, int used, int room)
      : entries_(reinterpret_cast<Entry*>(first)),
        last_start_((room - spare_blocks) * EntryBlock::size),
        count_(used * EntryBlock::size) {}

  void add(int entry) {
    if (count_ <= last_start_) entries_[count_] = entry;
    ++count_;
  }
  void add_each(int first_slot, unsigned hits) {
    if (count_ <= last_start_) write_set_bits(entries_ + count_, first_slot, hits);
    count_ += bit_count(hits);
  }
  void pad(int slot, int multiple) {
    if (count_ <= last_start_)
      std::fill_n(entries_ + count_, spare_blocks * EntryBlock::size, slot);
    count_ = (count_ + multiple - 1) & -multiple;
  }
  int count() const { return count_; }
  int blocks() const { return count_ / EntryBlock::size; }

 private:
  Entry* entries_;
  int last_start_;
  int count_;
};

using ListWriter = std::conditional_t<on_gpu, BlockWriter, RunWriter>;

}  // namespace tessera
