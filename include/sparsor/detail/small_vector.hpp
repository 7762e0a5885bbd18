// A list of a few numbers that stays off the heap, so that copying a tensor allocates nothing.
#pragma once

#include <array>
#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <utility>
#include <vector>

#pragma GCC visibility push(default)
namespace sparsor::detail {

template <class T>
class SmallVector {
 public:
  using value_type = T;

  SmallVector() = default;
  SmallVector(std::size_t count, T value) {
    while (size_ < count) push_back(value);
  }
  template <std::input_iterator Iterator>
  SmallVector(Iterator first, Iterator last) {
    for (; first != last; ++first) push_back(*first);
  }
  SmallVector(std::initializer_list<T> items) : SmallVector(items.begin(), items.end()) {}

  SmallVector(const SmallVector& other) : size_(other.size_), few_(other.few_) {
    if (size_ > kInline) copy_many(other);
  }
  SmallVector& operator=(const SmallVector& other) { return *this = SmallVector(other); }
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
  T* begin() { return size_ <= kInline ? few_.data() : many_->data(); }
  const T* begin() const { return size_ <= kInline ? few_.data() : many_->data(); }
  T* end() { return begin() + size_; }
  const T* end() const { return begin() + size_; }
  T& operator[](std::size_t i) { return begin()[i]; }
  const T& operator[](std::size_t i) const { return begin()[i]; }
  const T& front() const { return *begin(); }
  T& back() { return end()[-1]; }
  const T& back() const { return end()[-1]; }

  void push_back(T item) {
    if (size_ < kInline) {
      few_[size_] = item;
    } else {
      push_many(item);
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
  static constexpr std::size_t kInline = 32 / sizeof(T);

  // Out of line, so that the common case stays short enough to inline.
  [[gnu::noinline]] void copy_many(const SmallVector& other) {
    many_ = std::make_unique<std::vector<T>>(*other.many_);
  }
  [[gnu::noinline]] void push_many(T item) {
    if (size_ == kInline) many_ = std::make_unique<std::vector<T>>(few_.begin(), few_.end());
    many_->push_back(item);
  }

  std::size_t size_ = 0;
  std::array<T, kInline> few_{};
  std::unique_ptr<std::vector<T>> many_;
};

}  // namespace sparsor::detail
#pragma GCC visibility pop
