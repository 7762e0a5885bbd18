#include "sparse/access.hpp"

#include <sparsor/convert.hpp>

#include "core/fail.hpp"
#include "core/scalar.hpp"
#include "dense/record.hpp"
#include "ops/complex_math.hpp"
#include "sparse/pattern/grouping.hpp"

namespace sparsor::detail {

Scalar fitted(std::string_view call, Scalar number, DType dtype) {
  const FloatModeScope default_mode;
  const auto exact = number.as<std::complex<double>>();
  if (is_complex(number.dtype()) && !is_complex(dtype) && exact.imag() == 0) number = exact.real();
  const Item item = to_item(call, number, dtype);
  const Scalar held = load_scalar(&item, dtype);
  if (!is_inexact(dtype) && held.as<double>() != exact)
    fail<ValueError>(call, "values of dtype ", dtype, " cannot hold ", number);
  return held;
}

SparseTensor SparseAccess::make(PatternPtr pattern, Tensor values, const Scalar& fill) {
  SparseTensor result;
  result.fill_ = fitted("SparseTensor fill", fill, values.dtype());
  result.pattern_ = std::move(pattern);
  const bool keeps_buffer = values.is_contiguous() && !is_borrowed(values);
  result.values_ = keeps_buffer ? std::move(values) : copy(values);
  return result;
}

const PatternPtr& SparseAccess::pattern(const SparseTensor& x) {
  if (x.pattern_ != nullptr) return x.pattern_;
  // Never destroyed, since the destructor of a global object may still need it.
  static const PatternPtr& nothing = *new PatternPtr(empty_pattern({0}));
  return nothing;
}

SparseTensor assemble(backend::Unsorted entries, Tensor values, const Scalar& fill) {
  const DType dtype = values.dtype();
  // Special case: values that travel with their keys need no scattered pass to fetch them, which
  // makes construction 1.6 times as fast. A tape needs that pass as a step.
  if (is_host_constant(values)) {
    values = contiguous(std::move(values));
    entries.values = raw(values);
    entries.release_values = [&] { values = {}; };
  }
  backend::Sorted sorted = backend::sort(std::move(entries));
  const Grouping groups{make_pattern(std::move(sorted.distinct)), sorted.order, sorted.starts};
  return make_sparse(groups.pattern,
                     sorted.sums ? as_tensor(*sorted.sums, dtype, groups.pattern->count)
                                 : fold_groups(Fold::sum, values, groups),
                     fill);
}

SparseTensor all_fill(const Shape& shape, const Scalar& fill, DType dtype) {
  return make_sparse(empty_pattern(shape), allocate("fill", {0}, dtype), fill);
}

Tensor fill_of(const SparseTensor& x) { return constant("fill", x.fill(), x.dtype()); }

bool has_zero_fill(const SparseTensor& x) { return is_zero(x.fill()) || pattern_of(x)->is_full(); }

bool same_fill(const SparseTensor& a, const SparseTensor& b) {
  if (!is_inexact(a.dtype())) return a.fill().as<Index>() == b.fill().as<Index>();
  const FloatModeScope default_mode;
  const auto x = a.fill().as<std::complex<double>>();
  const auto y = b.fill().as<std::complex<double>>();
  const auto same = [](double p, double q) { return p == q || (p != p && q != q); };
  return same(x.real(), y.real()) && same(x.imag(), y.imag());
}

void require_zero_fill(std::string_view call, const SparseTensor& x) {
  if (has_zero_fill(x)) return;
  const bool subtracts =
      x.dtype() != DType::boolean && is_finite(x.fill().as<std::complex<double>>());
  fail<ValueError>(call, "needs a fill of 0, but the sparse tensor of shape ", x.shape(),
                   " has the fill ", x.fill(), "; ", subtracts ? "subtract its fill() first, " : "",
                   "keep its entries alone with SparseTensor(x.indices(), x.values(), x.shape()), "
                   "or use to_dense",
                   subtracts && x.rank() == 2 && x.shape()[0] == x.shape()[1]
                       ? "; to shift the diagonal, add a multiple of sparse_eye"
                       : "");
}

void require_matrix(std::string_view call, const Shape& shape) {
  if (shape.size() != 2) fail<ShapeError>(call, "needs a matrix, not shape ", shape);
}

Scalar result_fill(const Pattern& pattern, Device rounding, FunctionRef<Tensor(Device)> compute) {
  const auto is_plain = [](double x) { return x == 0 || x == 0.5 || x == 1 || !std::isfinite(x); };
  try {
    const Scalar fill = first_element(compute(Device::cpu));
    if (rounding == Device::cpu || !is_inexact(fill.dtype())) return fill;
    const auto z = fill.as<std::complex<double>>();
    return is_plain(std::abs(z.real())) && is_plain(std::abs(z.imag()))
               ? fill
               : first_element(compute(rounding));
  } catch (const std::exception&) {
    if (!pattern.is_full()) throw;
    return 0;
  }
}

SparseTensor map_values(SparseTensor x, FunctionRef<Tensor(Tensor)> f, Device rounding) {
  const PatternPtr& pattern = pattern_of(x);
  const Scalar fill = result_fill(*pattern, rounding,
                                  [&](Device device) { return f(to_device(fill_of(x), device)); });
  return make_sparse(pattern, f(std::move(SparseAccess::values(x))), fill);
}

}  // namespace sparsor::detail
