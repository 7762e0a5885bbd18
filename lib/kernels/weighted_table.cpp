// The table of weighted ops, compiled for each instruction set.
#include "kernels/kernels.hpp"
#include "kernels/target.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/weighted_table.cpp"
#include <hwy/foreach_target.h>

#include "kernels/loop-inl.hpp"
#include "kernels/weighted_ops-inl.hpp"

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
