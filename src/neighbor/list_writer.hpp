#pragma once

#include "core/simd.hpp"
#include "neighbor/tile_lists.hpp"

namespace tessera {

// Both writers append to one atom's list. Past its room they only count.

// Gathers a block in registers and stores it whole, as a GPU needs.
class BlockWriter {
 public:
  KOKKOS_INLINE_FUNCTION BlockWriter(EntryBlock* first, int stride, int used, int room)
      : first_(first), stride_(stride), room_(room), count_(used * EntryBlock::size) {}

  KOKKOS_FORCEINLINE_FUNCTION void add(std::uint64_t entry) {
    bits_.low = bits_.low >> 16 | bits_.high << 48;
    bits_.high = bits_.high >> 16 | entry << 48;
    if (++count_ % EntryBlock::size == 0 && blocks() <= room_)
      *reinterpret_cast<Bits*>(first_ + (blocks() - 1) * stride_) = bits_;
  }
  KOKKOS_FORCEINLINE_FUNCTION void add_each(int first_slot, unsigned hits) {
    for (; hits != 0; hits &= hits - 1) add(first_slot + lowest_bit(hits));
  }
  KOKKOS_INLINE_FUNCTION void pad(int slot) {
    while (count_ % EntryBlock::size != 0) add(slot);
  }
  KOKKOS_FORCEINLINE_FUNCTION int blocks() const {
    return static_cast<int>(count_ / EntryBlock::size);
  }

 private:
  struct alignas(16) Bits {
    std::uint64_t low;
    std::uint64_t high;
  };
  Bits bits_{};
  EntryBlock* first_;
  int stride_;
  int room_;
  unsigned count_;
};

// Turns eight hits at a time into entries by table look-up, since a CPU would mispredict the end of
// every loop over bits. It writes up to a block past the list's end.
class RunWriter {
 public:
  RunWriter(EntryBlock* first, int /*stride*/, int used, int room)
      : entries_(reinterpret_cast<Entry*>(first)),
        last_start_((room - 1) * EntryBlock::size),
        count_(used * EntryBlock::size) {}

  void add(int entry) { add_eight(entry, 1); }
  void add_each(int first_slot, unsigned hits) {
    for (int k = 0; k < sieve_width; k += 8) add_eight(first_slot + k, hits >> k & 0xff);
  }
  void pad(int slot) {
    if (count_ <= last_start_) std::fill_n(entries_ + count_, EntryBlock::size, slot);
    count_ = divide_up(count_, EntryBlock::size) * EntryBlock::size;
  }
  int blocks() const { return count_ / EntryBlock::size; }

 private:
  static constexpr auto set_bits = [] {
    std::array<EntryBlock, 256> table{};
    for (int hits = 0; hits < 256; ++hits) {
      for (int bit = 0, found = 0; bit < 8; ++bit) {
        if ((hits >> bit & 1) != 0) table[hits].entry[found++] = bit;
      }
    }
    return table;
  }();

  void add_eight(int first_slot, unsigned hits) {
    EntryBlock block = set_bits[hits];
    for (Entry& entry : block.entry) entry += first_slot;
    if (count_ <= last_start_) std::memcpy(entries_ + count_, &block, sizeof block);
    count_ += bit_count(hits);
  }

  Entry* entries_;
  int last_start_;
  int count_;
};

using ListWriter = std::conditional_t<on_gpu, BlockWriter, RunWriter>;
constexpr int spare_blocks = on_gpu ? 0 : 1;

}  // namespace tessera
