// Running a user's function from inside a call, as if the user had called it: in their own float
// mode, and with its std::bad_alloc kept from being reported as the library's.
#pragma once

#include <exception>
#include <new>

#include "core/float_mode.hpp"

namespace sparsor::detail {

/// Make one where the call starts, and do the call's work in `passing_exceptions`.
class Callback {
 public:
  template <class F>
  decltype(auto) run(const F& f) const {
    const FloatModeScope users_mode(mode_);
    try {
      return f();
    } catch (const std::bad_alloc&) {
      throw InTransit{std::current_exception()};
    }
  }

  template <class F>
  static decltype(auto) passing_exceptions(const F& work) {
    try {
      return work();
    } catch (const InTransit& wrapped) {
      std::rethrow_exception(wrapped.original);
    }
  }

 private:
  struct InTransit {
    std::exception_ptr original;
  };

  FloatMode mode_ = FloatMode::current();
};

}  // namespace sparsor::detail
