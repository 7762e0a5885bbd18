// All of Sparsor, except <sparsor/eigen.hpp> and <sparsor/solve.hpp>.
#pragma once

#include <sparsor/allclose.hpp>
#include <sparsor/autodiff.hpp>
#include <sparsor/binary.hpp>
#include <sparsor/choose.hpp>
#include <sparsor/contractions.hpp>
#include <sparsor/convert.hpp>
#include <sparsor/csr.hpp>
#include <sparsor/dense_solve.hpp>
#include <sparsor/errors.hpp>
#include <sparsor/factories.hpp>
#include <sparsor/fuse.hpp>
#include <sparsor/io.hpp>
#include <sparsor/map.hpp>
#include <sparsor/random.hpp>
#include <sparsor/reductions.hpp>
#include <sparsor/runtime.hpp>
#include <sparsor/scans.hpp>
#include <sparsor/search.hpp>
#include <sparsor/segments.hpp>
#include <sparsor/softmax.hpp>
#include <sparsor/sparse_tensor.hpp>
#include <sparsor/spy.hpp>
#include <sparsor/structure.hpp>
#include <sparsor/tensor.hpp>
#include <sparsor/unary.hpp>
