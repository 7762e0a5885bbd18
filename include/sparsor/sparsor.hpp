// All of Sparsor, except <sparsor/eigen.hpp> and <sparsor/solve.hpp>.
#pragma once

#include <sparsor/autodiff.hpp>
#include <sparsor/binary.hpp>
#include <sparsor/contractions.hpp>
#include <sparsor/convert.hpp>
#include <sparsor/errors.hpp>
#include <sparsor/factories.hpp>
#include <sparsor/io.hpp>
#include <sparsor/reductions.hpp>
#include <sparsor/runtime.hpp>
#include <sparsor/sparse_tensor.hpp>
#include <sparsor/structure.hpp>
#include <sparsor/tensor.hpp>
#include <sparsor/unary.hpp>
