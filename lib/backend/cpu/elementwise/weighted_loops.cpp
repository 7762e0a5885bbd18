// The table of weighted ops, compiled for each instruction set.
#include "backend/cpu/elementwise/loops.hpp"
#include "backend/cpu/target.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/elementwise/weighted_loops.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/elementwise/loop-inl.hpp"
#include "backend/cpu/elementwise/weighted-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sparsor::detail::HWY_NAMESPACE {
namespace {

const OpEntry* table() {
  return kTable<WeightedExp, WeightedHyperbolic<Sinh>, WeightedHyperbolic<Cosh>,
                WeightedSechSquared, WeightedSigmoidSlope, WeightedAtanSlope, WeightedErfSlope, WeightedBaseSlope, WeightedExponentSlope,
                WeightedDivisorSlope>.data();
}

}  // namespace
}  // namespace sparsor::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sparsor::detail {

const Kernel& find_kernel(Weighted op, DType dtype) {
  static const OpEntry* const entries = SPARSOR_FOR_TARGET(table)();
  return find_kernel(entries[static_cast<std::size_t>(op)], dtype);
}

}  // namespace sparsor::detail
#endif
