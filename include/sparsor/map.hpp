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

}  // namespace sparsor
#pragma GCC visibility pop
