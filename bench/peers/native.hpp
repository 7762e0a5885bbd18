// The peers that are called from C++.
#pragma once

#include "harness.hpp"

namespace bench {

void add_eigen_rows();
void add_suitesparse_rows();

}  // namespace bench
