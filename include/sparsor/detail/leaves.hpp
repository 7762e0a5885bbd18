// Between a function's arguments and the flat list of dense tensors that a tape follows. A sparse
// tensor is followed through its values.
#pragma once

#include <tuple>

#include <sparsor/contractions.hpp>

#pragma GCC visibility push(default)
namespace sparsor::detail {

using Leaves = std::vector<Tensor>;

inline Tensor leaf_of(const Tensor& x) { return x; }
inline Tensor leaf_of(const SparseTensor& x) { return x.values(); }

/// Whether a rebuilt sparse tensor keeps its model's fill or, as a derivative, has 0.
enum class As { value, derivative };
inline Tensor with_leaf(const Tensor& /*model*/, Tensor leaf, As /*as*/) { return leaf; }
SparseTensor with_leaf(const SparseTensor& model, Tensor leaf, As as);

/// The elements of `x` that stand for `model`'s leaf. ShapeError if the shapes differ.
Tensor leaf_like(std::string_view call, const Tensor& model, const Tensor& x);
Tensor leaf_like(std::string_view call, const SparseTensor& model, const SparseTensor& x);
[[noreturn]] void throw_unequal_lengths(std::string_view call, std::size_t model,
                                        std::size_t given);

template <Tensors X>
void append_leaves(std::string_view call, const X& model, const X& x, Leaves& leaves) {
  if constexpr (AnyTensor<X>) {
    leaves.push_back(leaf_like(call, model, x));
  } else {
    if (model.size() != x.size()) throw_unequal_lengths(call, model.size(), x.size());
    for (std::size_t i = 0; i < x.size(); ++i) leaves.push_back(leaf_like(call, model[i], x[i]));
  }
}

template <Tensors X>
X take_leaves(const X& model, Leaves::const_iterator& next, As as) {
  if constexpr (AnyTensor<X>) {
    return with_leaf(model, *next++, as);
  } else {
    X items;
    items.reserve(model.size());
    for (const auto& item : model) items.push_back(with_leaf(item, *next++, as));
    return items;
  }
}

/// The leaves of `x`, at the places where `models` has its own.
template <Tensors... X>
Leaves leaves_like(std::string_view call, const std::tuple<X...>& models,
                   const std::tuple<X...>& x) {
  Leaves leaves;
  [&]<std::size_t... I>(std::index_sequence<I...>) {
    (append_leaves(call, std::get<I>(models), std::get<I>(x), leaves), ...);
  }(std::index_sequence_for<X...>());
  return leaves;
}

template <Tensors... X>
Leaves leaves_of(const std::tuple<X...>& x) {
  return leaves_like("", x, x);
}

/// Tensors built like `models` around these leaves.
template <Tensors... X>
std::tuple<X...> rebuild(const std::tuple<X...>& models, const Leaves& leaves, As as) {
  auto next = leaves.begin();
  return std::apply(
      [&](const X&... model) { return std::tuple<X...>{take_leaves(model, next, as)...}; }, models);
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
