// Computing deferred ops.
#pragma once

#include "dense/fusion/node.hpp"

namespace sparsor::detail {

/// Which results are written on the way because a tensor holds them. The argument of a reduction is
/// still held while its result is read, but often for no longer.
enum class Held : std::uint8_t { if_small, all };

/// Gives these nodes their values, or waits for another thread that is doing so. If it throws, the
/// rest stay pending, and may be tried again. `held` becomes `all` if leaving one out proves a
/// mistake.
void settle(const std::vector<NodePtr>& demanded, Held& held);

}  // namespace sparsor::detail
