// Computing deferred ops.
#pragma once

#include "dense/fusion/node.hpp"

namespace sparsor::detail {

/// Gives these nodes their values, or waits for another thread that is doing so. If it throws, the
/// rest stay pending, and may be tried again.
void settle(const std::vector<NodePtr>& demanded);

}  // namespace sparsor::detail
