// A thread's rounding direction, flushing of subnormals and traps. The error bounds and the text
// formats assume the default ones, and a host may have others: -ffast-math alone turns on flushing.
#pragma once

#include <cfenv>
#include <cstdint>

namespace sparsor::detail {

/// The default mode, unless it comes from `current`. <cfenv> would cost more than a small op does.
class FloatMode {
 public:
  static FloatMode current();
  void make_current() const;
  bool operator==(const FloatMode&) const = default;

 private:
#if defined(__x86_64__)
  static constexpr std::uint32_t kExceptions = 0x3f;
  std::uint32_t sse_ = 0x1f80;
  std::uint16_t x87_ = 0x37f;
#elif defined(__aarch64__)
  std::uint64_t control_ = 0;
#else
  int rounding_ = FE_TONEAREST;
#endif
};

#if defined(__x86_64__)

inline FloatMode FloatMode::current() {
  FloatMode mode;
  asm volatile("stmxcsr %0; fnstcw %1" : "=m"(mode.sse_), "=m"(mode.x87_));
  mode.sse_ &= ~kExceptions;
  return mode;
}

inline void FloatMode::make_current() const {
  std::uint32_t sse = 0;
  asm volatile("stmxcsr %0" : "=m"(sse));
  sse = (sse & kExceptions) | sse_;
  // The x87 would trap on a flag that is already raised.
  if ((x87_ & kExceptions) != kExceptions) asm volatile("fnclex");
  asm volatile("ldmxcsr %0; fldcw %1" : : "m"(sse), "m"(x87_) : "memory");
}

#elif defined(__aarch64__)

inline FloatMode FloatMode::current() {
  FloatMode mode;
  asm volatile("mrs %0, fpcr" : "=r"(mode.control_));
  return mode;
}

inline void FloatMode::make_current() const {
  asm volatile("msr fpcr, %0" : : "r"(control_) : "memory");
}

#else

inline FloatMode FloatMode::current() {
  FloatMode mode;
  mode.rounding_ = std::fegetround();
  return mode;
}

inline void FloatMode::make_current() const { std::fesetround(rounding_); }

#endif

/// Holds this thread in a mode while it lives. `parallel_for` has one, so only code that computes
/// with a user's numbers outside a loop needs its own.
class FloatModeScope {
 public:
  explicit FloatModeScope(FloatMode mode = {}) : differs_(mode != outer_) {
    if (differs_) mode.make_current();
  }
  FloatModeScope(const FloatModeScope&) = delete;
  FloatModeScope& operator=(const FloatModeScope&) = delete;
  ~FloatModeScope() {
    if (differs_) outer_.make_current();
  }

 private:
  FloatMode outer_ = FloatMode::current();
  bool differs_;
};

}  // namespace sparsor::detail
