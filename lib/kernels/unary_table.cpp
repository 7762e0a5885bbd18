// The table of unary ops, compiled for each instruction set.
#include "kernels/kernels.hpp"
#include "kernels/target.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/unary_table.cpp"
#include <hwy/foreach_target.h>

#include "kernels/algebraic_ops-inl.hpp"
#include "kernels/loop-inl.hpp"
#include "kernels/transcendental_ops-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sparsor::detail::HWY_NAMESPACE {
namespace {

std::span<const OpEntry> table() {
  return kTable<Neg, Abs, Sign, Square, Sqrt, Rsqrt, Reciprocal, Exp, Expm1, Log, Log1p, Sin, Cos,
                Tan, Asin, Acos, Atan, Sinh, Cosh, Tanh, Asinh, Acosh, Atanh, Erf, Sigmoid, Relu,
                Floor, Ceil, Round, Trunc, Conj, Real, Imag, Angle, IsNan, IsInf, IsFinite,
                LogicalNot>;
}

}  // namespace
}  // namespace sparsor::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sparsor::detail {

std::span<const OpEntry> unary_table() {
  static const auto entries = SPARSOR_FOR_TARGET(table)();
  return entries;
}

}  // namespace sparsor::detail
#endif
