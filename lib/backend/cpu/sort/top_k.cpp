// The greatest few of a line. Elements that beat the least of those so far are collected, and
// whenever there are enough the worse ones are dropped, so most are only compared once.
#include <algorithm>

#include "backend/cpu/block_reader.hpp"
#include "backend/cpu/sort/key_loops.hpp"
#include "backend/cpu/sort/sort_key.hpp"
#include "backend/sort.hpp"

namespace sparsor::detail {
namespace {

struct Candidate {
  bool operator<(const Candidate& other) const {
    return key != other.key ? key > other.key : position < other.position;
  }

  Key key;
  Index position;
};

/// Each thread needs one of its own.
template <class T>
class Selector {
 public:
  Selector(const Strided& x, Index k) : reader_(x, dtype_of<T>), k_(k) {}

  /// The best k of these elements, or all if they are fewer, best first.
  std::span<const Candidate> select(Interval elements) {
    best_.clear();
    least_wanted_ = 0;
    for (Index first = elements.begin; first < elements.end; first += kBlock) {
      const Index count = std::min(kBlock, elements.end - first);
      make_sort_keys(reader_.read(first, count), std::floating_point<T>, count, keys_.data());
      for (Index i = 0; i < count; ++i) offer({keys_[i], first + i});
    }
    if (k_ > kMostInserted) {
      drop_worse();
      std::ranges::sort(best_, std::less());
    }
    return best_;
  }

  /// The same for few elements, as positions among them.
  void select_among_few(Index first, Index count, Index* out) {
    make_sort_keys(reader_.read(first, count), std::floating_point<T>, count, keys_.data());
    order_few(keys_.data(), count, true, k_, out);
  }

 private:
  /// So few are kept in order all along.
  static constexpr Index kMostInserted = 24;

  void offer(Candidate candidate) {
    if (candidate.key < least_wanted_) return;
    best_.push_back(candidate);
    if (k_ > kMostInserted) {
      if (std::ssize(best_) == 2 * k_) drop_worse();
      return;
    }
    Candidate* place = &best_.back();
    for (; place != best_.data() && place[-1].key < candidate.key; --place) *place = place[-1];
    *place = candidate;
    if (std::ssize(best_) >= k_) keep_first();
  }

  void drop_worse() {
    if (std::ssize(best_) <= k_) return;
    std::ranges::nth_element(best_, best_.begin() + k_ - 1, std::less());
    keep_first();
  }

  void keep_first() {
    best_.resize(k_);
    least_wanted_ = std::max(best_.back().key, best_.back().key + 1);
  }

  BlockReader reader_;
  Index k_;
  std::array<Key, kBlock> keys_{};
  std::vector<Candidate> best_;
  Key least_wanted_ = 0;
};

template <class T>
void select_in_parts(const Strided& x, Interval line, Index k, Index* out) {
  const Index length = line.end - line.begin;
  const Index part = std::max(16 * k, ceil_div(length, 2 * thread_count()));
  std::vector<std::vector<Candidate>> parts(ceil_div(length, part));
  parallel_for(length, part, [&](Index begin, Index end) {
    Selector<T> selector(x, k);
    const std::span best = selector.select({line.begin + begin, line.begin + end});
    parts[begin / part].assign(best.begin(), best.end());
  });
  std::vector<Candidate> all;
  for (const std::vector<Candidate>& best : parts) all.insert(all.end(), best.begin(), best.end());
  std::ranges::nth_element(all, all.begin() + k - 1, std::less());
  std::sort(all.begin(), all.begin() + k);
  for (Index i = 0; i < k; ++i) out[i] = all[i].position - line.begin;
}

}  // namespace

void backend::top_k(const Strided& x, const Strided& out) {
  const Index length = x.shape.back();
  const Index k = out.shape.back();
  with_ordered_type(x.dtype, [&]<class T>(T) {
    parallel_for(x.size / length, grain_for(length), [&](Index begin, Index end) {
      Index* next = out.as<Index>() + (begin * k);
      if (length > 4 * kGrain)
        return select_in_parts<T>(x, {begin * length, end * length}, k, next);
      Selector<T> selector(x, k);
      for (Index first = begin * length; first < end * length; first += length) {
        if (length <= kFewKeys) {
          selector.select_among_few(first, length, std::exchange(next, next + k));
          continue;
        }
        for (const Candidate& best : selector.select({first, first + length}))
          *next++ = best.position - first;
      }
    });
  });
}

void backend::flag_top_k(const Strided& x, const IndexArray& starts, Index k, const Strided& out) {
  with_ordered_type(x.dtype, [&]<class T>(T) {
    parallel_for_runs(starts, kGrain, [&](Index first, Index last) {
      Selector<T> selector(x, k);
      for (Index run = first; run < last; ++run) {
        const Interval rows{starts[run], starts[run + 1]};
        const bool keeps_all = rows.end - rows.begin <= k;
        std::fill(out.as<bool>() + rows.begin, out.as<bool>() + rows.end, keeps_all);
        if (keeps_all || k == 0) continue;
        for (const Candidate& best : selector.select(rows)) out.as<bool>()[best.position] = true;
      }
    });
  });
}

}  // namespace sparsor::detail
