// The stretch of a thread's work in which ops on large tensors are put off, to run together.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#pragma GCC visibility push(default)
namespace sparsor::detail {

class Window;

/// A scope that defers joins an open one that defers as much, and leaves its work to that one.
class FusionScope {
 public:
  enum class Mode : std::uint8_t { eager, deferring_out_of_cache, deferring };

  explicit FusionScope(Mode mode) noexcept;
  FusionScope(const FusionScope&) = delete;
  FusionScope& operator=(const FusionScope&) = delete;
  /// Finishes if it can. What it cannot compute throws when it is read.
  ~FusionScope();

  /// Computes every deferred tensor that is still in use.
  void finish();

 private:
  friend struct FusionAccess;

  FusionScope* outer_;
  Window* window_ = nullptr;  // owned, and made by the first op that is deferred
  std::uint64_t epoch_;
  Mode mode_;
};

/// Calls `work` in a scope.
template <class Work>
std::invoke_result_t<const Work&> fusing(const Work& work,
                                         FusionScope::Mode mode = FusionScope::Mode::deferring) {
  using Result = std::invoke_result_t<const Work&>;
  FusionScope scope(mode);
  if constexpr (std::is_void_v<Result>) {
    work();
    scope.finish();
  } else if constexpr (std::is_reference_v<Result>) {
    Result result = work();
    scope.finish();
    return std::forward<Result>(result);
  } else if constexpr (std::is_move_constructible_v<std::remove_cv_t<Result>>) {
    std::remove_cv_t<Result> result = work();
    scope.finish();
    return result;
  } else {
    return work();
  }
}

}  // namespace sparsor::detail
#pragma GCC visibility pop
