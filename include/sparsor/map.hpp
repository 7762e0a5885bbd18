// The caller's own function, applied to every element.
#pragma once

#include <functional>
#include <type_traits>

#include <sparsor/sparse_tensor.hpp>

#pragma GCC visibility push(default)
namespace sparsor {

namespace detail {

/// The caller's function, compiled into a loop over contiguous elements.
struct UserLoop {
  DType input, output;
  std::function<void(void* out, const void* const* in, Index count)> run;
};

Tensor map_loop(const Tensor& x, const UserLoop& loop);
SparseTensor map_loop(const SparseTensor& x, const UserLoop& loop);

/// The type that a function with one overload takes.
template <class Out, class In>
std::remove_cvref_t<In> parameter_of(const std::function<Out(In)>&);

template <class F>
auto parameter_for(const F& f) {
  if constexpr (requires { parameter_of(std::function(f)); }) {
    return std::type_identity<decltype(parameter_of(std::function(f)))>();
  } else {
    static_assert(sizeof(F) == 0, "name the type that f takes, as in map<double>(x, f)");
  }
}

}  // namespace detail

/// Applies `f` to every element (and the fill), converted to In: `map<double>(x, f)`. The result's
/// dtype is f's return type. Several threads call `f` at once.
template <Element In, AnyTensor T, std::invocable<In> F>
T map(const T& x, F f) {
  using Out = std::remove_cvref_t<std::invoke_result_t<F&, In>>;
  static_assert(Element<Out>,
                "map's function must return bool, int32_t, int64_t, float16, float, double or a "
                "std::complex of float or double");
  const auto run = [&f](void* out, const void* const* in, Index count) {
    auto* results = static_cast<Out*>(out);
    const auto* values = static_cast<const In*>(in[0]);
    for (Index i = 0; i < count; ++i) results[i] = std::invoke(f, In(values[i]));
  };
  return detail::map_loop(x, {dtype_of<In>, dtype_of<Out>, run});
}

/// The same on the stored values alone. The fill stays, so the result's dtype must hold it.
template <Element In, std::invocable<In> F>
SparseTensor map_stored(const SparseTensor& x, F f) {
  return x.with_values(map<In>(x.values(), std::move(f)));
}

/// Both again, with In taken from f's parameter: `map(x, [](double v) { return v * v; })`.
template <AnyTensor T, class F>
T map(const T& x, F f) {
  return map<typename decltype(detail::parameter_for(f))::type>(x, std::move(f));
}
template <std::same_as<SparseTensor> T, class F>
T map_stored(const T& x, F f) {
  return x.with_values(map(x.values(), std::move(f)));
}

}  // namespace sparsor
#pragma GCC visibility pop
