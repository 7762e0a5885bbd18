// A call of each kind, for the properties that every call must have.
#pragma once

#include "support.hpp"

namespace sparsor::test {

struct Call {
  std::string name;
  std::function<Tensor()> run;
};

/// Calls on operands of about `size` elements, which are made at once and include subnormals.
std::vector<Call> calls_on(Index size);

/// Each call gives its usual bits in each rounding mode, with subnormals flushed and with traps on,
/// and leaves the mode as it was.
void check_in_every_float_mode(const std::vector<Call>& calls);
/// Each call gives its usual result on a thread with the least stack that the manual allows.
void check_on_the_least_stack(const std::vector<Call>& calls);

}  // namespace sparsor::test
