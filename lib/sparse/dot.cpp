// The inner product of two tensors of either kind.
#include <sparsor/binary.hpp>
#include <sparsor/contractions.hpp>
#include <sparsor/reductions.hpp>
#include <sparsor/unary.hpp>

#include "backend/products.hpp"
#include "core/fail.hpp"
#include "dense/fusion/defer.hpp"
#include "dense/record.hpp"
#include "dense/views.hpp"
#include "sparse/access.hpp"

namespace sparsor {

using namespace detail;

namespace {

template <AnyTensor A, AnyTensor B>
Tensor total_of_products(const A& a, const B& b) {
  if constexpr (std::same_as<A, SparseTensor> && std::same_as<B, Tensor>) {
    if (!has_zero_fill(a)) return total_of_products(to_dense(a), b);
  } else if constexpr (std::same_as<A, Tensor> && std::same_as<B, SparseTensor>) {
    if (!has_zero_fill(b)) return total_of_products(a, to_dense(b));
  }
  return sum(a * b);
}

template <AnyTensor A, AnyTensor B>
Tensor inner(std::string_view call, bool conjugates, const A& a, const B& b) {
  if (a.shape() != b.shape())
    fail<ShapeError>(call, "shapes ", a.shape(), " and ", b.shape(),
                     " differ; for a matrix product, use matmul");
  common_device(call, a, b);
  const DType dtype = total_dtype(promote(a.dtype(), b.dtype()));
  if constexpr (std::same_as<A, Tensor> && std::same_as<B, Tensor>) {
    // Special case: elements that are ready are multiplied 1.25 to 2.5 times as fast without a
    // program.
    const auto is_ready = [&](const Tensor& x) {
      return x.dtype() == dtype && x.is_contiguous() && !is_deferred(x);
    };
    if (is_inexact(dtype) && is_ready(a) && is_ready(b)) {
      if (!conjugates || !is_complex(dtype)) return matmul(flattened(a), flattened(b));
      if (is_host_constant(a) && is_host_constant(b) && a.size() > 0) {
        Tensor total = allocate(call, {}, dtype);
        backend::conjugate_dot(raw(a), raw(b), raw(total));
        return total;
      }
    }
  }
  return fusing([&] {
    const A left = astype(conjugates && is_complex(a.dtype()) ? conj(a) : a,
                          promote(a.dtype(), real_dtype(compute_dtype(dtype))));
    return astype(total_of_products(left, b), dtype);
  });
}

}  // namespace

template <AnyTensor A, AnyTensor B>
Tensor dot(const A& a, const B& b) {
  return inner("dot", false, a, b);
}

template <AnyTensor A, AnyTensor B>
Tensor vdot(const A& a, const B& b) {
  return inner("vdot", true, a, b);
}

// NOLINTBEGIN(bugprone-macro-parentheses): A and B are types
#define SPARSOR_INSTANTIATE(A, B)                           \
  template SPARSOR_EXPORTED Tensor dot(const A&, const B&); \
  template SPARSOR_EXPORTED Tensor vdot(const A&, const B&);
// NOLINTEND(bugprone-macro-parentheses)
SPARSOR_INSTANTIATE(Tensor, Tensor)
SPARSOR_INSTANTIATE(Tensor, SparseTensor)
SPARSOR_INSTANTIATE(SparseTensor, Tensor)
SPARSOR_INSTANTIATE(SparseTensor, SparseTensor)

}  // namespace sparsor
