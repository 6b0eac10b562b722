// Moves atoms' fields between ranks. A message is a compile-time set of fields, and one pack kernel
// and one unpack kernel serve every set.
#pragma once

#include <numeric>

#include "comm/communicator.hpp"
#include "system/box.hpp"
#include "system/device_atoms.hpp"

namespace tessera {

constexpr FieldSet position_message = field_set(Field::x);

// An atom on its way to the rank `hop` away, where it appears moved by `shift` box edges.
struct Parcel {
  int atom;
  int hop;
  Vec<short> shift;
};

template <FieldSet Set>
void pack(const DeviceFields& atoms, const Box& box, const Array<Parcel>& parcels, int first,
          int count, const Array<Word>& records) {
  const std::size_t words = record_words<Set>(atoms);
  Kokkos::parallel_for(
      "tessera::comm::pack", range(count), KOKKOS_LAMBDA(int k) {
        const Parcel parcel = parcels(first + k);
        Word* record = &records(k * words);
        match_record<Set>(atoms, parcel.atom, record,
                          [](auto element, auto& packed) { packed = element; });
        // Positions are the first field, so they open the record.
        if ((Set & position_message) == 0) return;
        const Vec3 shift = box.shift(parcel.shift.as<int>());
        for (int d = 0; d < 3; ++d) reinterpret_cast<Stored*>(record)[d] += shift[d];
      });
}

template <FieldSet Set>
void unpack(const Array<Word>& records, int count, const DeviceFields& atoms, int first) {
  const std::size_t words = record_words<Set>(atoms);
  Kokkos::parallel_for(
      "tessera::comm::unpack", range(count), KOKKOS_LAMBDA(int k) {
        match_record<Set>(atoms, first + k, &records(k * words),
                          [](auto& element, auto packed) { element = packed; });
      });
}

class Mailbox {
 public:
  explicit Mailbox(const Communicator& comm) : comm_(comm) {}

  Array<Parcel> parcels;
  Array<Word> outbox;
  Array<Word> inbox;

  // Orders the first `count` parcels by hop, and tells the other ranks what to expect.
  void address(int count);

  int kept() const { return send_counts_[0]; }  // parcels with hop 0; they come first
  int outgoing() const { return std::accumulate(send_counts_.begin() + 1, send_counts_.end(), 0); }
  int incoming() const {
    return std::accumulate(receive_counts_.begin() + 1, receive_counts_.end(), 0);
  }

  template <FieldSet Set>
  void send(const DeviceFields& atoms, const Box& box) {
    if (comm_.size() == 1) return;
    prepare(record_words<Set>(atoms), false);
    pack<Set>(atoms, box, parcels, kept(), outgoing(), outbox);
    start();
  }

  template <FieldSet Set>
  void receive(const DeviceFields& atoms, int first) {
    if (comm_.size() == 1) return;
    finish();
    unpack<Set>(inbox, incoming(), atoms, first);
  }

  // The parts of send and receive. Backward, each receiver of a parcel answers its sender.
  void prepare(int record_words, bool backward);
  void start();
  void finish();

 private:
  const Communicator& comm_;
  const bool staged_ = on_gpu && !mpi_reads_gpu_memory();
  std::vector<int> send_counts_{0};
  std::vector<int> receive_counts_{0};
  int words_ = 0;
  bool backward_ = false;
  std::size_t out_words_ = 0;
  std::size_t in_words_ = 0;
  PinnedArray<Word> host_outbox_;
  PinnedArray<Word> host_inbox_;
  Array<Parcel> sorted_;
  Array<int> places_;
};

}  // namespace tessera
