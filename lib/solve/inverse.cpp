// For x = pinv(M) b with M of full rank, and a cotangent g:
//
//   db = pinv(M)' g
//   dM = -db x'
//        + (b - M x) (pinv(M) db)'      if M is tall
//        + (pinv(M)' x) (g - M' db)'    if M is wide
//
// Each outer product is only sampled on the pattern.
#include "solve/inverse.hpp"

#include <sparsor/edit.hpp>
#include <sparsor/factories.hpp>

#include "autodiff/rules/rules.hpp"
#include "backend/products.hpp"
#include "core/fail.hpp"
#include "dense/record.hpp"
#include "dense/subview.hpp"
#include "dense/views.hpp"
#include "linalg/linear_system.hpp"
#include "sparse/access.hpp"
#include "sparse/products.hpp"

namespace sparsor::detail {
namespace {

/// M is the matrix with these values on this pattern, or its adjoint.
struct System {
  InversePtr inverse;
  PatternPtr pattern;
  Form form;

  int row_axis() const { return form == Form::matrix ? 0 : 1; }
  Index rows() const { return pattern->shape[row_axis()]; }
  Index columns() const { return pattern->shape[1 - row_axis()]; }
  System adjoint() const { return {inverse, pattern, opposite(form)}; }

  Tensor times(const Tensor& values, const Tensor& x) const {
    const Tensor own = astype(form == Form::matrix ? values : conjugate(values), x.dtype());
    return spmm(pattern, own, std::array{Factor{x, {1 - row_axis()}}}, {row_axis()}, x.shape()[1]);
  }

  /// The gradient by the values, when M's is u v'.
  Tensor outer(const Tensor& u, const Tensor& v) const {
    if (form == Form::adjoint) return adjoint().outer(v, u);
    return sddmm(pattern, std::array{Factor{u, {0}}, Factor{conjugate(v), {1}}});
  }

  /// A real matrix takes the parts of a complex b as separate columns.
  Tensor solve_block(DType matrix_dtype, const Tensor& b) const {
    if (b.dtype() == matrix_dtype) {
      const Tensor vectors = contiguous(permuted(b, {1, 0}));
      const FloatModeScope default_mode;
      return permuted(
          making_room("solve: out of memory", [&] { return inverse->apply(vectors, form); }),
          {1, 0});
    }
    const Index count = b.shape()[1];
    const Tensor parts =
        solve_block(matrix_dtype, joined({real(b), imag(b)}, 1, {rows(), 2 * count}));
    return make_complex(sliced(parts, 1, {0, count, 1}), sliced(parts, 1, {count, count, 1}));
  }

  /// A block takes about four copies of itself, and a pass over the factors.
  Index block_count(const Tensor& b) const {
    constexpr Index kMostBlocks = 16;
    constexpr Index kLeastColumns = 8;
    constexpr Index kLeastBytes = Index{8} << 20;
    const Index count = b.shape()[1];
    const Index column_bytes = std::max(rows(), columns()) * item_bytes(b.dtype());
    const Index least = std::max(kLeastColumns, kLeastBytes / column_bytes);
    return std::clamp<Index>(count / least, 1, kMostBlocks);
  }

  Tensor solve_constant(DType matrix_dtype, const Tensor& b) const {
    const Index count = b.shape()[1];
    if (b.size() == 0 || columns() == 0) return zeros({columns(), count}, b.dtype());
    const Index width = ceil_div(count, block_count(b));
    if (width == count) return contiguous(solve_block(matrix_dtype, b));
    Tensor x = allocate("solve", {columns(), count}, b.dtype());
    for (Index first = 0; first < count; first += width) {
      const Slice block{first, first + width};
      x = with_slice(std::move(x), {{}, block}, solve_block(matrix_dtype, slice(b, 1, block)));
    }
    return x;
  }

  Tensor solve(const Tensor& values, const Tensor& b) const {
    const auto rule = [system = *this, by_values = is_traced(values)](
                          const Tensor& g, const Tensor& x, const Leaves& inputs) {
      const Tensor by_b = system.adjoint().solve(inputs[0], g);
      if (!by_values || g.size() == 0) return Leaves{zeros(inputs[0].shape()), by_b};
      return Leaves{system.gradient_by_values(inputs[0], inputs[1], x, g, by_b), by_b};
    };
    return with_own_rule(solve_constant(values.dtype(), untraced(b)), {values, b}, rule);
  }

  Tensor gradient_by_values(const Tensor& values, const Tensor& b, const Tensor& x, const Tensor& g,
                            const Tensor& by_b) const {
    Tensor gradient = -outer(by_b, x);
    if (rows() > columns()) gradient += outer(b - times(values, x), solve(values, by_b));
    if (rows() < columns()) {
      gradient += outer(adjoint().solve(values, x), g - adjoint().times(values, by_b));
    }
    return gradient;
  }
};

}  // namespace

SparseTensor working_matrix(std::string_view call, const SparseTensor& a) {
  require_matrix(call, a.shape());
  require_host(call, a.device());
  require_zero_fill(call, a);
  require_finite(call, "matrix", a);
  backend::require_narrow_blas(call);
  require_entries_for_rank(call, a);
  return make_sparse(pattern_of(a),
                     astype(untraced(a.values()), promote(a.dtype(), DType::float64)));
}

Tensor apply_inverse(const InversePtr& inverse, const SparseTensor& a, const Tensor& b, Form form) {
  const DType dtype = inexact_dtype(promote(a.dtype(), b.dtype()));
  const Tensor values = astype(a.values(), promote(a.dtype(), DType::float64));
  const Tensor x = System{inverse, pattern_of(a), form}.solve(
      values, astype(as_columns(b), promote(dtype, DType::float64)));
  return astype(reshaped(x, with_extent(b.shape(), 0, a.shape()[1])), dtype);
}

}  // namespace sparsor::detail
