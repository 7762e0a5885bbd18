// Between a tree of tensors and the flat list of dense ones that a tape follows. A sparse tensor is
// followed through its values.
#pragma once

#include <sparsor/trees.hpp>

#pragma GCC visibility push(default)
namespace sparsor::detail {

using Leaves = std::vector<Tensor>;

/// Whether a rebuilt sparse tensor keeps its model's fill or, as a derivative, has 0.
enum class As { value, derivative };

inline Tensor with_leaf(const Tensor& /*model*/, Tensor leaf, As /*as*/) { return leaf; }
SparseTensor with_leaf(const SparseTensor& model, Tensor leaf, As as);

/// The elements of `x` that stand for `model`'s leaf. ShapeError if the shapes differ.
Tensor leaf_like(std::string_view call, const Tensor& model, const Tensor& x);
Tensor leaf_like(std::string_view call, const SparseTensor& model, const SparseTensor& x);

/// The leaves of `x`, at the places where `model` has its own.
template <Tree T>
Leaves leaves_like(std::string_view call, const T& model, const T& x) {
  Leaves leaves;
  const auto append = [&](const auto& own, const auto& other) {
    leaves.push_back(leaf_like(call, own, other));
  };
  for_each_tensor(call, append, model, x);
  return leaves;
}

template <Tree T>
Leaves leaves_of(const T& x) {
  return leaves_like("", x, x);
}

/// The model with these leaves in place of its own.
template <Tree T>
T rebuild(T model, const Leaves& leaves, As as) {
  auto next = leaves.begin();
  for_each_tensor("", [&](auto& x) { x = with_leaf(x, *next++, as); }, model);
  return model;
}

/// One gradient by itself, and several as a tuple.
template <class... X>
auto unwrapped(std::tuple<X...> items) {
  if constexpr (sizeof...(X) == 1) {
    return std::get<0>(std::move(items));
  } else {
    return items;
  }
}

}  // namespace sparsor::detail
#pragma GCC visibility pop
