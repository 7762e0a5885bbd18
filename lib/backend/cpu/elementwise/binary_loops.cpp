// The table of binary ops, and the loop behind `where`, compiled for each instruction set.
#include "backend/cpu/elementwise/loops.hpp"
#include "backend/cpu/target.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/elementwise/binary_loops.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/elementwise/binary-inl.hpp"
#include "backend/cpu/elementwise/loop-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sparsor::detail::HWY_NAMESPACE {
namespace {

std::span<const OpEntry> table() {
  return kTable<Add, Sub, Mul, Div, Pow, FloorDiv, Mod, Maximum, Minimum, Atan2, Equal, NotEqual,
                Less, LessEqual, Greater, GreaterEqual, LogicalAnd, LogicalOr>;
}

const OpEntry* make_complex_op() { return kTable<MakeComplex>.data(); }

template <class T>
void choose(void* destination, const void* const* in, Index count) {
  const auto* condition = static_cast<const std::uint8_t*>(in[0]);
  const auto* if_true = static_cast<const T*>(in[1]);
  const auto* if_false = static_cast<const T*>(in[2]);
  auto* __restrict out = static_cast<T*>(destination);
  for (Index i = 0; i < count; ++i) {
    const T yes = if_true[i];  // loading both lets the compiler blend rather than branch
    const T no = if_false[i];
    out[i] = condition[i] != 0 ? yes : no;
  }
}

constexpr auto kChoices = for_each_type([]<class T>(T) -> Loop { return &choose<T>; });

const Loop* choices() { return kChoices.data(); }

}  // namespace
}  // namespace sparsor::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sparsor::detail {

std::span<const OpEntry> binary_table() {
  static const auto entries = SPARSOR_FOR_TARGET(table)();
  return entries;
}

const OpEntry& make_complex_entry() { return *SPARSOR_FOR_TARGET(make_complex_op)(); }

Loop where_loop(DType dtype) {
  return SPARSOR_FOR_TARGET(choices)()[static_cast<std::size_t>(dtype)];
}

}  // namespace sparsor::detail
#endif
