// Chains of ops in one pass over memory.
#pragma once

#include <functional>

#include <sparsor/detail/fusion_scope.hpp>

#pragma GCC visibility push(default)
namespace sparsor {

/// What `fuse` returns: a callable that takes and gives what f does.
template <class F>
class Fused {
 public:
  explicit Fused(F f) : f_(std::move(f)) {}

  template <class... X>
  std::invoke_result_t<F&, X...> operator()(X&&... x) const {
    return detail::fusing(
        [&]() -> std::invoke_result_t<F&, X...> { return std::invoke(f_, std::forward<X>(x)...); });
  }

 private:
  mutable F f_;
};

/// f, with its chains of elementwise ops run in one pass over memory. Any f will do, with any
/// arguments or none, and the results are f's own, bit for bit but for a NaN's sign and payload.
template <class F>
Fused<F> fuse(F f) {
  return Fused<F>(std::move(f));
}

namespace detail {

template <class F>
inline constexpr bool kIsFused = false;
template <class F>
inline constexpr bool kIsFused<Fused<F>> = true;

/// Calls `work`, which runs an F, so that a fused F is fused with the rest of that work.
template <class F, class Work>
auto fusing_like(const Work& work) {
  if constexpr (kIsFused<F>) {
    return fusing(work);
  } else {
    return work();
  }
}

}  // namespace detail
}  // namespace sparsor
#pragma GCC visibility pop
