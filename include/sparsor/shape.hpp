// Shapes, and the ways to name axes.
#pragma once

#include <sparsor/detail/small_vector.hpp>
#include <sparsor/dtype.hpp>

#pragma GCC visibility push(default)
namespace sparsor {
namespace detail {

/// One number for each axis.
using Dims = SmallVector<Index>;

/// Lets braces mix integer types without a narrowing error.
struct AnyInteger {
  template <std::integral I>
  AnyInteger(I number) : value(checked_index(number)) {}
  operator Index() const { return value; }
  Index value;
};

}  // namespace detail

/// The extent of each axis. `{}` is the shape of a single number.
class Shape {
 public:
  Shape() = default;
  /// From braces that hold any integer types, such as `{v.size(), 3}`.
  Shape(std::initializer_list<detail::AnyInteger> extents)
      : extents_(extents.begin(), extents.end()) {}
  template <std::same_as<Index> I>
  Shape(std::initializer_list<I> extents) : extents_(extents) {}
  Shape(const std::vector<Index>& extents) : extents_(extents.begin(), extents.end()) {}
  template <std::same_as<detail::Dims> Dims>
  Shape(Dims extents) : extents_(std::move(extents)) {}

  /// The rank.
  std::size_t size() const { return extents_.size(); }
  /// The extent of an axis; a negative one counts from the end. ShapeError if there is none.
  Index operator[](int axis) const {
    const auto position = static_cast<std::size_t>(axis) + (axis < 0 ? size() : 0);
    if (position >= size()) throw_no_axis(axis);
    return extents_[position];
  }
  const Index* begin() const { return extents_.begin(); }
  const Index* end() const { return extents_.end(); }
  bool operator==(const Shape&) const = default;

 private:
  [[noreturn]] void throw_no_axis(int axis) const;

  detail::Dims extents_;
};

/// Writes the shape as (2, 3).
std::ostream& operator<<(std::ostream& out, const Shape& shape);

/// One axis or a list of them. Negative axes count from the end; `{}` is no axis at all.
class Axes {
 public:
  Axes(int axis) : axes_{axis} {}
  /// Deleted so that `max(x, 0.0)` cannot mean axis 0.
  template <std::floating_point F>
  Axes(F) = delete;  // an axis is an int; to compare with a number, use maximum or minimum
  Axes(std::initializer_list<int> axes) : axes_(axes) {}
  Axes(const std::vector<int>& axes) : axes_(axes.begin(), axes.end()) {}
  template <std::same_as<detail::SmallVector<int>> List>
  Axes(List axes) : axes_(std::move(axes)) {}

  std::size_t size() const { return axes_.size(); }
  const int* begin() const { return axes_.begin(); }
  const int* end() const { return axes_.end(); }

 private:
  detail::SmallVector<int> axes_;
};

/// Whether a reduced axis stays in the result, with extent 1.
enum class KeepDims { no, yes };

}  // namespace sparsor
#pragma GCC visibility pop
