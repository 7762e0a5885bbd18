// The loops of the unary ops, for each instruction set.
#include "backend/cpu/target.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/elementwise/unary_loops.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/elementwise/algebraic-inl.hpp"
#include "backend/cpu/elementwise/transcendental-inl.hpp"

#if HWY_ONCE
namespace sparsor::detail {

const LoopsByDType* unary_loops() { return SPARSOR_FOR_TARGET(table<ops::UnaryOps>)(); }

}  // namespace sparsor::detail
#endif
