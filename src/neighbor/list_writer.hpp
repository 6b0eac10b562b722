#pragma once

#include "core/sieve.hpp"
#include "neighbor/tile_lists.hpp"

namespace tessera {

// Both writers append one slice's entries to a list of `used` blocks, and finish() returns how many
// it then has. Past its room they only count.

// Gathers a block in registers and stores it whole, as a GPU needs.
class BlockWriter {
 public:
  KOKKOS_INLINE_FUNCTION BlockWriter(EntryBlock* list, int stride, int used, int room)
      : next_(list + used * stride),
        stride_(stride),
        room_(room * EntryBlock::size),
        count_(used * EntryBlock::size) {}

  KOKKOS_FORCEINLINE_FUNCTION void add_if(bool wanted, unsigned entry) {
    if (!wanted) return;
    for (int k = 0; k < 4; ++k)
      block_.word[k] = block_.word[k] >> 16 | (k < 3 ? block_.word[k + 1] : entry) << 16;
    if (++count_ % EntryBlock::size != 0 || count_ > room_) return;
    *reinterpret_cast<PackedBlock*>(next_) = block_;
    next_ += stride_;
  }
  KOKKOS_FORCEINLINE_FUNCTION void add_each(int first_slot, unsigned hits) {
    for_each_bit(hits, [&](int bit) { add_if(true, first_slot + bit); });
  }
  KOKKOS_FORCEINLINE_FUNCTION int count() const { return static_cast<int>(count_); }
  KOKKOS_FORCEINLINE_FUNCTION int finish(int padding) {
    TESSERA_KEEP_ROLLED
    while (count_ % EntryBlock::size != 0) add_if(true, padding);
    return static_cast<int>(count_ / EntryBlock::size);
  }

 private:
  PackedBlock block_{};
  EntryBlock* next_;
  int stride_;
  unsigned room_;
  unsigned count_;
};

// Gathers the entries in a run, without a branch for each, as a CPU needs.
class RunWriter {
 public:
  RunWriter(EntryBlock* list, int stride, int used, int room)
      : list_(list), stride_(stride), used_(used), room_(room) {}

  void add_if(bool wanted, unsigned entry) {
    run_[count_] = entry;
    count_ += wanted ? 1 : 0;
  }
  void add_each(int first_slot, unsigned hits) {
    write_set_bits(run_ + count_, first_slot, hits);
    count_ += bit_count(hits);
  }
  int count() const { return used_ * EntryBlock::size + count_; }
  int finish(int padding) {
    std::fill_n(run_ + count_, EntryBlock::size, padding);
    const int end = used_ + divide_up(count_, EntryBlock::size);
    for (int k = used_; k < lesser(end, room_); ++k)
      std::memcpy(list_ + k * stride_, run_ + (k - used_) * EntryBlock::size, sizeof(EntryBlock));
    return end;
  }

 private:
  EntryBlock* list_;
  int stride_;
  int used_;
  int room_;
  int count_ = 0;
  Entry run_[most_slots_in_a_slice + sieve_width];
};

using ListWriter = std::conditional_t<on_gpu, BlockWriter, RunWriter>;

}  // namespace tessera
