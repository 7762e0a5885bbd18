// Derivatives of ordinary functions on Tensors, SparseTensors and std::vectors of either.
//
// A gradient has its input's kind, shape and dtype. A complex one is dL/dRe + i dL/dIm, and a
// sparse one lies on its input's pattern. These calls nest, so higher derivatives work.
#pragma once

#include <functional>

#include <sparsor/detail/leaves.hpp>
#include <sparsor/fuse.hpp>

#pragma GCC visibility push(default)
namespace sparsor {

/// x as a constant: no gradient passes through the result, and its numbers may be read.
Tensor stop_gradient(Tensor x);
SparseTensor stop_gradient(const SparseTensor& x);

namespace detail {

using LeafFunction = std::function<Tensor(const Leaves&)>;
using LeafPullback = std::function<Leaves(const Tensor& cotangent)>;
using LeafRule =
    std::function<Leaves(const Tensor& cotangent, const Tensor& output, const Leaves& inputs)>;

std::pair<Tensor, Leaves> leaf_gradients(const LeafFunction& f, const Leaves& inputs);
std::pair<Tensor, LeafPullback> leaf_vjp(const LeafFunction& f, const Leaves& inputs);
std::pair<Tensor, Tensor> leaf_jvp(const LeafFunction& f, const Leaves& inputs,
                                   const Leaves& tangents);
double leaf_gradient_error(const LeafFunction& f, const Leaves& inputs);
/// `output`, recorded as made from `inputs` by an op whose derivative is `rule`.
Tensor with_rule(Tensor output, const Leaves& inputs, LeafRule rule);
Leaves constants(Leaves leaves);
/// ValueError if a sparse tangent is not zero wherever its tensor stores nothing.
void require_on_pattern(const std::vector<AnyOperand>& x, const std::vector<AnyOperand>& tangents);

/// The caller's function, on leaves. It remembers its first result, to build others like it.
template <class F, Tensors... X>
class OnLeaves {
  static_assert(std::invocable<F&, X&...>, "the function cannot be called with these arguments");

 public:
  using Result = std::remove_cvref_t<std::invoke_result_t<F&, X&...>>;
  static_assert(AnyTensor<Result>, "the function must return a tensor; keep item() outside it");

  OnLeaves(F& f, const X&... x) : f_(f), arguments_(x...) {}

  Tensor operator()(const Leaves& leaves) {
    auto arguments = rebuild(arguments_, leaves, As::value);
    const Result y = std::apply(f_, arguments);
    if (!called_) result_ = stop_gradient(y);
    called_ = true;
    return leaf_like("gradient_error", result_, y);
  }

  const std::tuple<X...>& arguments() const { return arguments_; }
  Leaves leaves() const { return leaves_of(arguments_); }
  const Result& result() const { return result_; }

 private:
  F& f_;
  std::tuple<X...> arguments_;
  Result result_;
  bool called_ = false;
};

}  // namespace detail

/// What `value_and_grad` returns: a callable that gives (f(x...), a gradient for each x).
template <class F>
class ValueAndGradient {
 public:
  explicit ValueAndGradient(F f) : f_(std::move(f)) {}

  template <detail::Tensors... X>
  std::tuple<Tensor, X...> operator()(const X&... x) const {
    detail::OnLeaves<F, X...> flat(f_, x...);
    static_assert(std::same_as<typename decltype(flat)::Result, Tensor>,
                  "grad needs a function that returns a real scalar Tensor, such as sum(y)");
    const auto [value, gradients] = detail::fusing_like<F>(
        [&] { return detail::leaf_gradients(std::ref(flat), flat.leaves()); });
    return std::tuple_cat(std::tuple<Tensor>(value),
                          detail::rebuild(flat.arguments(), gradients, detail::As::derivative));
  }

 private:
  mutable F f_;
};

/// What `grad` returns: a callable that gives one gradient for one argument, or a tuple of them.
template <class F>
class Gradient {
 public:
  explicit Gradient(F f) : with_value_(std::move(f)) {}

  template <detail::Tensors... X>
  auto operator()(const X&... x) const {
    const auto without_value = [](Tensor&&, X&&... gradients) {
      return std::tuple<X...>(std::move(gradients)...);
    };
    return detail::fusing_like<F>(
        [&] { return detail::unwrapped(std::apply(without_value, with_value_(x...))); });
  }

 private:
  ValueAndGradient<F> with_value_;
};

/// The gradient of f, which returns a real scalar Tensor: `auto [da, dx] = grad(loss)(a, x)`.
template <class F>
Gradient<F> grad(F f) {
  return Gradient<F>(std::move(f));
}

/// f and its gradient from one run: `auto [loss, dx] = value_and_grad(f)(x)`.
template <class F>
ValueAndGradient<F> value_and_grad(F f) {
  return ValueAndGradient<F>(std::move(f));
}

/// f(x...), and a pullback that turns a cotangent of it into gradients, any number of times.
template <class F, detail::Tensors... X>
auto vjp(F f, const X&... x) {
  using detail::As;
  detail::OnLeaves<F, X...> flat(f, x...);
  using Result = typename decltype(flat)::Result;
  using Gradients = decltype(detail::unwrapped(flat.arguments()));
  const auto traced = detail::leaf_vjp(std::ref(flat), flat.leaves());
  const std::function<Gradients(const Result&)> pullback =
      [pull = traced.second, arguments = flat.arguments(),
       y = flat.result()](const Result& cotangent) {
        const detail::Leaves gradients = pull(detail::leaf_like("pullback", y, cotangent));
        return detail::unwrapped(detail::rebuild(arguments, gradients, As::derivative));
      };
  return std::pair(detail::with_leaf(flat.result(), traced.first, As::value), pullback);
}

/// f(x), and its derivative along `tangent`.
template <class F, detail::Tensors X>
auto jvp(F f, const X& x, const X& tangent) {
  detail::OnLeaves<F, X> flat(f, x);
  const detail::Leaves directions =
      detail::leaves_like("jvp", flat.arguments(), std::tuple<X>(tangent));
  detail::require_on_pattern(detail::list_operands(x), detail::list_operands(tangent));
  const auto [y, change] = detail::leaf_jvp(std::ref(flat), flat.leaves(), directions);
  return std::pair(detail::with_leaf(flat.result(), y, detail::As::value),
                   detail::with_leaf(flat.result(), change, detail::As::derivative));
}

/// The largest difference between f's Jacobian and central differences, along every real and
/// imaginary direction. The differences are taken with the arguments in double precision.
template <class F, detail::Tensors... X>
double gradient_error(F f, const X&... x) {
  detail::OnLeaves<F, X...> flat(f, x...);
  return detail::leaf_gradient_error(std::ref(flat), flat.leaves());
}

/// A function that computes `forward(x...)` and has `backward(cotangent, y, x...)` as its pullback,
/// which returns what `grad` would. `forward` may read its arguments' numbers. Higher derivatives
/// and `jvp` differentiate `backward`.
template <class Forward, class Backward>
auto custom_vjp(Forward forward, Backward backward) {
  return [=]<detail::Tensors... X>(const X&... x) {
    using detail::As;
    const std::tuple<X...> given(x...);
    const detail::Leaves leaves = detail::leaves_of(given);
    const std::tuple<X...> models = detail::rebuild(given, detail::constants(leaves), As::value);
    const auto y = std::apply(forward, models);
    const auto rule = [=](const Tensor& cotangent, const Tensor& output,
                          const detail::Leaves& inputs) {
      const auto pull = [&](const X&... arguments) {
        return std::tuple<X...>(backward(detail::with_leaf(y, cotangent, As::derivative),
                                         detail::with_leaf(y, output, As::value), arguments...));
      };
      return detail::leaves_like("custom_vjp", models,
                                 std::apply(pull, detail::rebuild(models, inputs, As::value)));
    };
    return detail::with_leaf(y, detail::with_rule(detail::leaf_of(y), leaves, rule), As::value);
  };
}

}  // namespace sparsor
#pragma GCC visibility pop
