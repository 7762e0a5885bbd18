// The loops of the weighted ops, for each instruction set.
#include "backend/cpu/target.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/elementwise/weighted_loops.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/elementwise/weighted-inl.hpp"

#if HWY_ONCE
namespace sparsor::detail {

const LoopsByDType* weighted_loops() { return SPARSOR_FOR_TARGET(table<ops::WeightedOps>)(); }

}  // namespace sparsor::detail
#endif
