// The loops of the binary and internal ops, for each instruction set.
#include "backend/cpu/target.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/elementwise/binary_loops.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/elementwise/binary-inl.hpp"

#if HWY_ONCE
namespace sparsor::detail {

const LoopsByDType* binary_loops() { return SPARSOR_FOR_TARGET(table<ops::BinaryOps>)(); }
const LoopsByDType* internal_loops() { return SPARSOR_FOR_TARGET(table<ops::InternalOps>)(); }

}  // namespace sparsor::detail
#endif
