// Between sparse and dense, and dropping or comparing entries by value.
#include <sparsor/convert.hpp>

#include "core/memory/limit.hpp"
#include "dense/access.hpp"
#include "dense/closeness.hpp"
#include "dense/elementwise.hpp"
#include "dense/indexing.hpp"
#include "dense/positions.hpp"
#include "dense/views.hpp"
#include "sparse/access.hpp"
#include "sparse/union.hpp"

namespace sparsor {

using namespace detail;

Tensor to_dense(const SparseTensor& x) {
  const Index size = element_count("to_dense", x.shape());
  require_memory("to_dense",
                 static_cast<double>(size) * static_cast<double>(item_bytes(x.dtype())));
  const IndexArray positions = flat_positions("to_dense", *pattern_of(x));
  return reshaped(scatter(x.values(), positions, size, x.fill()), x.shape());
}

SparseTensor to_sparse(const Tensor& x) {
  const IndexArray positions = nonzero_positions(x);
  return make_sparse(make_pattern(unflatten(positions, x.shape())),
                     gather(flattened(x), positions, Repeats::no));
}

SparseTensor prune(const SparseTensor& x, double tolerance) {
  const Closeness is_close("prune", 0, tolerance);
  const Tensor kept = allocate("prune", {x.nnz()}, DType::boolean);
  with_widest_type(x.dtype(), [&]<class T>(T) {
    const auto mark = [&, fill = x.fill().as<T>()](void* out, const void* const* in, Index count) {
      const auto* values = static_cast<const T*>(in[0]);
      std::transform(values, values + count, static_cast<bool*>(out), [&](T value) {
        return !is_close(value, fill) && (value == value || fill == fill);  // NaN matches NaN here
      });
    };
    run_elementwise(kept, {{x.values(), dtype_of<T>}}, mark, DType::boolean);
  });
  const IndexArray entries = nonzero_positions(kept);
  if (entries.size() == x.nnz()) return x;
  return make_sparse(make_pattern(of_entries(*pattern_of(x), entries)),
                     gather(x.values(), entries, Repeats::no), x.fill());
}

bool allclose(const SparseTensor& a, const SparseTensor& b, double rtol, double atol) {
  const Union both("allclose", a, b);
  return allclose(both.left(), both.right(), rtol, atol) &&
         (both.pattern()->is_full() || allclose(fill_of(a), fill_of(b), rtol, atol));
}

}  // namespace sparsor
