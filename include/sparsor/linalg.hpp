// Differentiable linear algebra. It is part of sparsor::sparsor, and so links no GPL code.
#pragma once

#include <sparsor/decompositions.hpp>
#include <sparsor/dense_solve.hpp>
#include <sparsor/iterative.hpp>
#include <sparsor/linear_operator.hpp>
#include <sparsor/spectral.hpp>
