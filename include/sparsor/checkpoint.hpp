// Gradients that take time in place of memory.
#pragma once

#include <cstdint>
#include <functional>

#pragma GCC visibility push(default)
namespace sparsor {
namespace detail {

/// While it lives, the tapes that were open before it save only what its thread's steps start from.
class CheckpointScope {
 public:
  CheckpointScope() noexcept;
  CheckpointScope(const CheckpointScope&) = delete;
  CheckpointScope& operator=(const CheckpointScope&) = delete;
  ~CheckpointScope();

  /// Scopes are numbered as they open.
  static std::uint64_t next_number();
  /// The number of this thread's outermost scope from `first` on, or 0 if there is none.
  static std::uint64_t outermost_from(std::uint64_t first);

 private:
  const CheckpointScope* outer_;
  std::uint64_t number_;
};

}  // namespace detail

/// What `checkpoint` returns: a callable that takes and gives what f does.
template <class F>
class Checkpointed {
 public:
  explicit Checkpointed(F f) : f_(std::move(f)) {}

  template <class... X>
  std::invoke_result_t<F&, X...> operator()(X&&... x) const {
    const detail::CheckpointScope scope;
    return std::invoke(f_, std::forward<X>(x)...);
  }

 private:
  mutable F f_;
};

/// f, of which a gradient saves only the tensors that it starts from. The backward pass runs its
/// ops again, without calling f, so f may capture anything in any way.
template <class F>
Checkpointed<F> checkpoint(F f) {
  return Checkpointed<F>(std::move(f));
}

}  // namespace sparsor
#pragma GCC visibility pop
