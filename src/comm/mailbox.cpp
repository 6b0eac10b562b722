#include "comm/mailbox.hpp"

#include "core/scan.hpp"

namespace tessera {

// A counting sort in which one thread takes a batch of parcels, so the order never depends on
// timing.
void Mailbox::address(int count) {
  const int hops = comm_.size();
  send_counts_.assign(hops, 0);
  send_counts_[0] = count;
  if (hops > 1 && count > 0) {
    const int batch = greater(64, hops);
    const int batches = divide_up(count, batch);
    make_room(places_, "tessera::comm::places", static_cast<std::size_t>(hops) * (batches + 1));
    make_room(sorted_, "tessera::comm::parcels", count);
    const auto unsorted = parcels;
    const auto sorted = sorted_;
    const auto places = places_;  // first where each hop starts, then where each batch's share does
    Kokkos::parallel_for(
        "tessera::comm::count_parcels", range(batches), KOKKOS_LAMBDA(int b) {
          for (int hop = 0; hop < hops; ++hop) places(hops + hop * batches + b) = 0;
          for (int k = b * batch; k < lesser(count, (b + 1) * batch); ++k)
            ++places(hops + unsorted(k).hop * batches + b);
        });
    exclusive_scan(
        "tessera::comm::place_parcels", hops * batches,
        KOKKOS_LAMBDA(int k) { return places(hops + k); },
        KOKKOS_LAMBDA(int k, std::int64_t place, std::int64_t) {
          places(hops + k) = static_cast<int>(place);
          if (k % batches == 0) places(k / batches) = static_cast<int>(place);
        });
    Kokkos::parallel_for(
        "tessera::comm::sort_parcels", range(batches), KOKKOS_LAMBDA(int b) {
          for (int k = b * batch; k < lesser(count, (b + 1) * batch); ++k)
            sorted(places(hops + unsorted(k).hop * batches + b)++) = unsorted(k);
        });
    std::swap(parcels, sorted_);
    const std::vector<int> starts = download(places, hops);
    for (int hop = 0; hop < hops; ++hop)
      send_counts_[hop] = (hop + 1 < hops ? starts[hop + 1] : count) - starts[hop];
  }
  receive_counts_ = comm_.receive_counts(send_counts_);
}

void Mailbox::prepare(int record_words, bool backward) {
  words_ = record_words;
  backward_ = backward;
  out_words_ = static_cast<std::size_t>(words_) * (backward ? incoming() : outgoing());
  in_words_ = static_cast<std::size_t>(words_) * (backward ? outgoing() : incoming());
  make_room(outbox, "tessera::comm::outbox", out_words_);
  make_room(inbox, "tessera::comm::inbox", in_words_);
}

void Mailbox::start() {
  if (staged_) {
    make_room(host_outbox_, "tessera::comm::host_outbox", out_words_);
    make_room(host_inbox_, "tessera::comm::host_inbox", in_words_);
    Kokkos::deep_copy(Exec(), head(host_outbox_, out_words_), head(outbox, out_words_));
  }
  fence();
  comm_.start_exchange(staged_ ? host_outbox_.data() : outbox.data(),
                       backward_ ? receive_counts_ : send_counts_,
                       staged_ ? host_inbox_.data() : inbox.data(),
                       backward_ ? send_counts_ : receive_counts_, words_, backward_);
}

void Mailbox::finish() {
  comm_.finish_exchange();
  if (staged_) Kokkos::deep_copy(Exec(), head(inbox, in_words_), head(host_inbox_, in_words_));
}

}  // namespace tessera
