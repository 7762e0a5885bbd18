// Uninitialised arrays on pooled memory, for plans and scratch space. Copies share their contents.
#pragma once

#include <limits>

#include <sparsor/detail/buffer.hpp>
#include <sparsor/dtype.hpp>

#include "core/parallel/parallel.hpp"

namespace sparsor::detail {

inline constexpr Index kCacheLine = 64;
/// How many scattered reads ahead to prefetch, to hide a miss in every cache.
inline constexpr Index kGatherAhead = 64;

template <class T>
class Array {
 public:
  Array() = default;
  explicit Array(Index size)
      : buffer_(Buffer::allocate(size, sizeof(T))),
        data_(reinterpret_cast<T*>(buffer_.data())),
        size_(size) {}

  Index size() const { return size_; }
  T* data() const { return data_; }
  T& operator[](Index i) const { return data_[i]; }
  T* begin() const { return data_; }
  T* end() const { return data_ + size_; }

 private:
  Buffer buffer_;
  T* data_ = nullptr;
  Index size_ = 0;
};

/// Positions or coordinates, held in 32 bits where their bound allows. -1 stands for "none".
class IndexArray {
 public:
  IndexArray() = default;
  /// Room for `size` numbers, none above `bound`.
  IndexArray(Index size, Index bound)
      : size_(size),
        wide_(bound > std::numeric_limits<std::int32_t>::max()),
        buffer_(Buffer::allocate(size, wide_ ? sizeof(std::int64_t) : sizeof(std::int32_t))),
        data_(buffer_.data()) {}

  /// The array of f(0), f(1) and so on, computed in parallel.
  template <class F>
  static IndexArray generate(Index size, Index bound, const F& f) {
    IndexArray result(size, bound);
    parallel_for(size, kGrain, [&](Index begin, Index end) {
      const F item = f;  // a local copy, whose captures the stores cannot alias
      result.visit([&]<class I>(I* out) {
        for (Index i = begin; i < end; ++i) out[i] = static_cast<I>(item(i));
      });
    });
    return result;
  }

  Index size() const { return size_; }
  DType dtype() const { return wide_ ? DType::int64 : DType::int32; }
  const Buffer& buffer() const { return buffer_; }

  /// The first `count` numbers, in the same memory.
  IndexArray first(Index count) const {
    IndexArray part = *this;
    part.size_ = count;
    return part;
  }

  Index operator[](Index i) const {
    return wide_ ? static_cast<const std::int64_t*>(data_)[i]
                 : static_cast<const std::int32_t*>(data_)[i];
  }
  /// For a caller that has checked `dtype`.
  template <class I>
  I* as() const {
    return static_cast<I*>(data_);
  }
  void set(Index i, Index value) const {
    visit([&]<class I>(I* items) { items[i] = static_cast<I>(value); });
  }
  /// Calls `f` with a typed pointer, for loops too hot to test the width each time.
  template <class F>
  auto visit(const F& f) const -> decltype(f(static_cast<std::int32_t*>(nullptr))) {
    if (wide_) return f(static_cast<std::int64_t*>(data_));
    return f(static_cast<std::int32_t*>(data_));
  }

 private:
  Index size_ = 0;
  bool wide_ = false;
  Buffer buffer_;
  void* data_ = nullptr;
};

/// The first position in [low, high) where `is_past` holds, given that it holds from there on.
template <class F>
Index first_where(Index low, Index high, const F& is_past) {
  while (low < high) {
    const Index middle = low + ((high - low) / 2);
    if (is_past(middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

/// 0, 1, ..., count - 1.
inline IndexArray counting(Index count) {
  return IndexArray::generate(count, count, [](Index i) { return i; });
}

/// items[positions[0]], items[positions[1]] and so on, none above `bound`.
inline IndexArray pick(const IndexArray& items, const IndexArray& positions, Index bound) {
  return IndexArray::generate(positions.size(), bound,
                              [&](Index i) { return items[positions[i]]; });
}

/// How many positions below each multiple of kGrain `keep` holds for; the total comes last.
template <class F>
std::vector<Index> count_where(Index count, const F& keep) {
  return chunk_offsets(count, kGrain, [&](Index begin, Index end) {
    Index kept = 0;
    for (Index i = begin; i < end; ++i) kept += keep(i) ? 1 : 0;
    return kept;
  });
}

/// The positions below `count` for which `keep` holds, ascending.
template <class F>
IndexArray positions_where(Index count, const F& keep, const std::vector<Index>& offsets) {
  IndexArray positions(offsets.back(), count);
  parallel_for(count, kGrain, [&](Index begin, Index) {
    positions.visit([&, holds = keep]<class I>(I* out) {
      const I* stop = out + offsets[(begin / kGrain) + 1];
      out += offsets[begin / kGrain];
      // Writing before testing leaves no branch to mispredict.
      for (Index i = begin; out < stop; ++i) {
        *out = static_cast<I>(i);
        out += holds(i) ? 1 : 0;
      }
    });
  });
  return positions;
}

template <class F>
IndexArray positions_where(Index count, const F& keep) {
  return positions_where(count, keep, count_where(count, keep));
}

}  // namespace sparsor::detail
