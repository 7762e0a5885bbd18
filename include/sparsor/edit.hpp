// Changing part of a tensor. Tensors stay values, so an edit gives the new one:
//
//   u = with_slice(std::move(u), {{1, -1}}, v);
//
// A dense tensor that is moved in, and shares its memory with no other, is written in place at the
// cost of the edit. The result has its shape and dtype.
#pragma once

#include <variant>

#include <sparsor/structure.hpp>

#pragma GCC visibility push(default)
namespace sparsor {
namespace detail {

/// What an edit writes: a tensor of either kind, which broadcasts, or a number.
struct Replacement {
  Replacement(Tensor x) : value(std::move(x)) {}
  Replacement(SparseTensor x) : value(std::move(x)) {}
  template <std::convertible_to<Scalar> Number>
  Replacement(Number number) : value(Scalar(number)) {}
  template <Element T>
  Replacement(std::initializer_list<T> numbers) : value(Tensor(numbers)) {}

  std::variant<Tensor, SparseTensor, Scalar> value;
};

/// Integers, as a tensor, a std::vector, a list or just one.
struct Positions {
  Positions(Tensor x) : tensor(std::move(x)) {}
  template <std::integral I>
  Positions(const std::vector<I>& integers) : tensor(integers) {}
  template <std::integral I>
  Positions(std::initializer_list<I> integers) : tensor(std::vector(integers)) {}
  Positions(std::initializer_list<AnyInteger> integers)
      : tensor(std::vector<Index>(integers.begin(), integers.end())) {}
  template <std::integral I>
  Positions(I integer) : tensor(std::vector{integer}, {}) {}

  Tensor tensor;
};

}  // namespace detail

/// x[ranges] = values, with one range for each of the leading axes. A sparse x keeps its pattern if
/// `values` is a number equal to its fill.
template <AnyTensor T>
T with_slice(const T& x, const std::vector<Slice>& ranges, const detail::Replacement& values);
Tensor with_slice(Tensor&& x, const std::vector<Slice>& ranges, const detail::Replacement& values);

/// The inverse of `take`: x[positions] = values along an axis. Of equal positions, the last wins.
template <AnyTensor T>
T put(const T& x, const detail::Positions& positions, int axis, const detail::Replacement& values);
Tensor put(Tensor&& x, const detail::Positions& positions, int axis,
           const detail::Replacement& values);

/// x[positions] += values along an axis. Equal positions add up.
Tensor scatter_add(const Tensor& x, const detail::Positions& positions, int axis,
                   const detail::Replacement& values);
Tensor scatter_add(Tensor&& x, const detail::Positions& positions, int axis,
                   const detail::Replacement& values);

}  // namespace sparsor
#pragma GCC visibility pop
