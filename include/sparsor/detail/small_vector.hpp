// A list of a few numbers that stays off the heap, so that copying a tensor allocates nothing.
#pragma once

#include <array>
#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <utility>
#include <vector>

#pragma GCC visibility push(default)
namespace sparsor::detail {

template <class T>
class SmallVector {
 public:
  SmallVector() = default;
  SmallVector(std::size_t count, T value) {
    while (size_ < count) push_back(value);
  }
  template <std::input_iterator Iterator>
  SmallVector(Iterator first, Iterator last) {
    for (; first != last; ++first) push_back(*first);
  }
  SmallVector(std::initializer_list<T> items) : SmallVector(items.begin(), items.end()) {}

  SmallVector(const SmallVector&) = default;
  SmallVector& operator=(const SmallVector&) = default;
  SmallVector(SmallVector&& other) noexcept
      : size_(std::exchange(other.size_, 0)), few_(other.few_), many_(std::move(other.many_)) {}
  SmallVector& operator=(SmallVector&& other) noexcept {
    size_ = std::exchange(other.size_, 0);
    few_ = other.few_;
    many_.swap(other.many_);
    return *this;
  }
  ~SmallVector() = default;

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* begin() { return size_ <= kInline ? few_.data() : many_.data(); }
  const T* begin() const { return size_ <= kInline ? few_.data() : many_.data(); }
  T* end() { return begin() + size_; }
  const T* end() const { return begin() + size_; }
  T& operator[](std::size_t i) { return begin()[i]; }
  const T& operator[](std::size_t i) const { return begin()[i]; }
  T& back() { return end()[-1]; }
  const T& back() const { return end()[-1]; }

  void push_back(T item) {
    if (size_ < kInline) {
      few_[size_] = item;
    } else {
      if (size_ == kInline) many_.assign(few_.begin(), few_.end());
      many_.push_back(item);
    }
    ++size_;
  }

  bool operator==(const SmallVector& other) const {
    if (size_ != other.size_) return false;
    for (std::size_t i = 0; i < size_; ++i) {
      if ((*this)[i] != other[i]) return false;
    }
    return true;
  }

 private:
  static constexpr std::size_t kInline = 4;

  std::size_t size_ = 0;
  std::array<T, kInline> few_{};
  std::vector<T> many_;
};

}  // namespace sparsor::detail
#pragma GCC visibility pop
