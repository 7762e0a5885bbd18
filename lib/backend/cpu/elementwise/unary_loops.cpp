// The table of unary ops, compiled for each instruction set.
#include "backend/cpu/elementwise/loops.hpp"
#include "backend/cpu/target.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/elementwise/unary_loops.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/elementwise/algebraic-inl.hpp"
#include "backend/cpu/elementwise/loop-inl.hpp"
#include "backend/cpu/elementwise/transcendental-inl.hpp"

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
