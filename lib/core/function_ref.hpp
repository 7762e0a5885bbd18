// A callable passed by reference, so that a callee need be neither a template nor allocate.
#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

namespace sparsor::detail {

template <class Signature>
class FunctionRef;

template <class Result, class... Args>
class FunctionRef<Result(Args...)> {
 public:
  template <std::invocable<Args...> F>
  FunctionRef(const F& callable)
      : callable_(static_cast<const void*>(&callable)),
        call_([](const void* f, Args&&... args) -> Result {
          return (*static_cast<const F*>(f))(std::forward<Args>(args)...);
        }) {}

  // NOLINTNEXTLINE(performance-unnecessary-value-param): it is forwarded
  Result operator()(Args... args) const { return call_(callable_, std::forward<Args>(args)...); }

 private:
  const void* callable_;
  Result (*call_)(const void*, Args&&...);
};

}  // namespace sparsor::detail
