// Three ways to add up the terms of one row of a sparse product. `add` takes a factor times some of
// B's entries. `drain` writes the sums in order of columns, says how many they are, and leaves the
// row empty. Each column's terms are added in the order that they came, so all give the same bits.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <vector>

#include "backend/cpu/sort/key_loops.hpp"
#include "ops/arithmetic.hpp"

namespace sparsor::detail {

/// Counting the smaller columns gives each term's place, in vectors and with no branch to miss.
template <class T>
class ShortRow {
 public:
  static constexpr Index kMostTerms = 64;
  /// Terms are taken this many at once, which saves guessing where a short row of B ends.
  static constexpr Index kStride = 8;

  /// It reads up to `kStride` entries past `count` if they are `readable`.
  [[gnu::always_inline]] void add(T factor, const std::int32_t* columns, const T* values,
                                  Index count, Index readable) {
    Index k = 0;
    for (; k < count && k + kStride <= readable; k += kStride) {
      take<kStride>(factor, columns + k, values + k, count_ + k);
    }
    for (; k < count; ++k) take<1>(factor, columns + k, values + k, count_ + k);
    count_ += count;
  }

  Index drain(std::int32_t* __restrict columns, T* __restrict sums) {
    const Index count = std::exchange(count_, 0);
    count_smaller(columns_.data(), count, places_.data());
    std::uint64_t used = 0;
    for (Index k = 0; k < count; ++k) {
      const auto place = static_cast<std::uint32_t>(places_[k]);
      sorted_[place] = columns_[k];
      sums_[place] = plus(sums_[place], terms_[k]);
      used |= std::uint64_t{1} << place;
    }
    Index written = 0;
    for (; used != 0; used &= used - 1, ++written) {
      const auto place = static_cast<std::uint32_t>(std::countr_zero(used));
      columns[written] = sorted_[place];
      sums[written] = std::exchange(sums_[place], T{});
    }
    return written;
  }

 private:
  template <Index Count>
  [[gnu::always_inline]] void take(T factor, const std::int32_t* columns, const T* values,
                                   Index at) {
    std::memcpy(&columns_[at], columns, Count * sizeof *columns);
    SPARSOR_INDEPENDENT_ITERATIONS
    for (Index k = 0; k < Count; ++k) terms_[at + k] = times(factor, values[k]);
  }

  static_assert(kMostTerms + kStride <= kRankedRoom);
  std::array<std::int32_t, kRankedRoom> columns_{}, places_, sorted_;
  std::array<T, kRankedRoom> terms_, sums_{};
  Index count_ = 0;
};

/// A list of the terms, which takes no room for the columns that have none.
template <class T, class I>
class ListedRow {
 public:
  void add(T factor, const I* columns, const T* values, Index count) {
    for (Index k = 0; k < count; ++k) {
      order_.emplace_back(columns[k], static_cast<I>(terms_.size()));
      terms_.push_back(times(factor, values[k]));
    }
  }

  Index drain(I* columns, T* sums) {
    std::ranges::sort(order_);
    Index written = 0;
    for (const auto& [column, term] : order_) {
      if (written == 0 || columns[written - 1] != column) {
        columns[written] = column;
        sums[written++] = T{};
      }
      sums[written - 1] = plus<T>(sums[written - 1], terms_[term]);
    }
    order_.clear();
    terms_.clear();
    return written;
  }

 private:
  std::vector<std::pair<I, I>> order_;
  std::vector<T> terms_;
};

/// A sum for every column, and a tree of bits that leads to those in use.
template <class T>
class LongRow {
 public:
  explicit LongRow(Index width) : sums_(width) {
    std::ranges::fill(sums_, T{});
    for (Array<std::uint64_t>& level : bits_) {
      width = ceil_div(width, 64);
      level = Array<std::uint64_t>(width);
      std::ranges::fill(level, 0);
    }
  }

  template <class I>
  void add(T factor, const I* columns, const T* values, Index count) {
    for (Index k = 0; k < count; ++k) {
      sums_[columns[k]] = plus(sums_[columns[k]], times(factor, values[k]));
      mark(columns[k]);
    }
  }

  template <class I>
  Index drain(I* columns, T* sums) {
    Index written = 0;
    for (Index word = 0; word < bits_.back().size(); ++word) {
      drain_word<kLevels - 1>(word, [&](Index column) {
        columns[written] = static_cast<I>(column);
        sums[written++] = std::exchange(sums_[column], T{});
      });
    }
    return written;
  }

 private:
  static constexpr int kLevels = 3;

  void mark(std::uint64_t bit) {
    for (const Array<std::uint64_t>& level : bits_) {
      std::uint64_t& word = level[bit / 64];
      if (std::exchange(word, word | (std::uint64_t{1} << (bit % 64))) != 0) return;
      bit /= 64;
    }
  }

  template <int Level, class Emit>
  void drain_word(Index word, const Emit& emit) {
    for (std::uint64_t bits = std::exchange(bits_[Level][word], 0); bits != 0; bits &= bits - 1) {
      const Index below = (word * 64) + std::countr_zero(bits);
      if constexpr (Level == 0) {
        emit(below);
      } else {
        drain_word<Level - 1>(below, emit);
      }
    }
  }

  Array<T> sums_;
  std::array<Array<std::uint64_t>, kLevels> bits_;
};

}  // namespace sparsor::detail
