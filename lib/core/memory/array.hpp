// Uninitialised arrays on pooled memory, for plans and scratch space. Copies share their contents.
#pragma once

#include <algorithm>
#include <limits>

#include <sparsor/detail/buffer.hpp>
#include <sparsor/dtype.hpp>

namespace sparsor::detail {

class PlanCache;

inline constexpr Index kCacheLine = 64;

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
        wide_(dtype_for(bound) == DType::int64),
        buffer_(Buffer::allocate(size, wide_ ? sizeof(std::int64_t) : sizeof(std::int32_t))),
        data_(buffer_.data()) {}

  /// 64-bit numbers that lie in a buffer already.
  static IndexArray over(Buffer buffer, void* first, Index size) {
    IndexArray array;
    array.size_ = size;
    array.wide_ = true;
    array.buffer_ = std::move(buffer);
    array.data_ = first;
    return array;
  }

  static constexpr DType dtype_for(Index bound) {
    return bound > std::numeric_limits<std::int32_t>::max() ? DType::int64 : DType::int32;
  }

  Index size() const { return size_; }
  DType dtype() const { return wide_ ? DType::int64 : DType::int32; }
  const Buffer& buffer() const { return buffer_; }

  /// `count` numbers from `begin` on, in the same memory.
  IndexArray part(Index begin, Index count) const {
    IndexArray some = *this;
    some.data_ = as<std::byte>() + (begin * (wide_ ? sizeof(std::int64_t) : sizeof(std::int32_t)));
    some.size_ = count;
    some.plans_ = nullptr;
    return some;
  }
  IndexArray first(Index count) const { return part(0, count); }

  /// Says that this array and its later copies will be used often, so a back end may keep plans.
  void expect_reuse();
  const PlanCache* plans() const { return plans_.get(); }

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
  std::shared_ptr<const PlanCache> plans_;
};

struct Interval {
  Index begin, end;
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

/// The same, in steps that follow the logarithm of its distance from `low`.
template <class F>
Index first_near(Index low, Index high, const F& is_past) {
  Index step = 1;
  for (; low + step <= high && !is_past(low + step - 1); step *= 2) low += step;
  return first_where(low, std::min(low + step - 1, high), is_past);
}

}  // namespace sparsor::detail
