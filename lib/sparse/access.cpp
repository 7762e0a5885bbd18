#include "sparse/access.hpp"

#include <sparsor/convert.hpp>

#include "core/fail.hpp"
#include "core/scalar.hpp"
#include "dense/access.hpp"
#include "dense/constants.hpp"
#include "dense/gather.hpp"
#include "dense/reader.hpp"

namespace sparsor::detail {
namespace {

/// Floats may round, but a fill never loses its fraction or its imaginary part.
Scalar fitted_fill(Scalar fill, DType dtype) {
  const auto exact = fill.as<std::complex<double>>();
  if (is_complex(fill.dtype()) && !is_complex(dtype) && exact.imag() == 0) fill = exact.real();
  const Item item = to_item("SparseTensor fill", fill, dtype);
  const Scalar fitted = load_scalar(&item, dtype);
  if (!is_inexact(dtype) && fitted.as<double>() != exact) {
    fail<ValueError>("SparseTensor", "values of dtype ", dtype, " cannot have the fill ", fill);
  }
  return fitted;
}

}  // namespace

SparseTensor SparseAccess::make(PatternPtr pattern, Tensor values, const Scalar& fill) {
  SparseTensor result;
  result.fill_ = fitted_fill(fill, values.dtype());
  result.pattern_ = std::move(pattern);
  const bool keeps_buffer = values.is_contiguous() && !TensorAccess::buffer(values).is_borrowed();
  result.values_ = keeps_buffer ? std::move(values) : copy(values);
  return result;
}

const PatternPtr& SparseAccess::pattern(const SparseTensor& x) {
  if (x.pattern_ != nullptr) return x.pattern_;
  static const PatternPtr nothing = empty_pattern({0});
  return nothing;
}

Tensor fill_of(const SparseTensor& x) { return constant("fill", x.fill(), x.dtype()); }

bool has_zero_fill(const SparseTensor& x) { return is_zero(x.fill()) || pattern_of(x)->is_full(); }

void require_zero_fill(std::string_view call, const SparseTensor& x) {
  if (!has_zero_fill(x)) {
    fail<ValueError>(call, "needs a fill of 0, but the sparse tensor of shape ", x.shape(),
                     " has the fill ", x.fill(), "; subtract its fill() first, or use to_dense");
  }
}

void require_matrix(std::string_view call, const Shape& shape) {
  if (shape.size() != 2) fail<ShapeError>(call, "needs a matrix, not shape ", shape);
}

Scalar result_fill(const Pattern& pattern, FunctionRef<Tensor()> compute) {
  try {
    return first_element(compute());
  } catch (const std::exception&) {
    if (!pattern.is_full()) throw;
    return 0;
  }
}

SparseTensor map_values(SparseTensor x, FunctionRef<Tensor(Tensor)> f) {
  const PatternPtr& pattern = pattern_of(x);
  const Scalar fill = result_fill(*pattern, [&] { return f(fill_of(x)); });
  return make_sparse(pattern, f(std::move(SparseAccess::values(x))), fill);
}

SparseTensor keep_entries(const SparseTensor& x, const IndexArray& entries) {
  if (entries.size() == x.nnz()) return x;
  return make_sparse(make_pattern(of_entries(*pattern_of(x), entries)),
                     gather(x.values(), entries, Repeats::no), x.fill());
}

Coordinates read_coordinates(std::string_view call, const Tensor& indices, const Shape& shape) {
  require_valid(call, shape);
  require_integers(call, "coordinates", indices);
  const int rank = rank_of(shape);
  if (indices.rank() != 2 || indices.shape()[1] != rank) {
    fail<ShapeError>(call, "coordinates into shape ", shape, " must have shape (n, ", rank,
                     "), not ", indices.shape());
  }
  Coordinates result = allocate_coordinates(shape, indices.shape()[0]);
  if (rank == 0) return result;
  parallel_for(result.count, grain_for(rank), [&](Index begin, Index end) {
    Reader reader(indices, DType::int64);
    const Index count = end - begin;
    const auto* rows = reader.read<Index>(begin * rank, count * rank);
    Index first_outside = count;
    for (int axis = 0; axis < rank; ++axis) {
      result.axes[axis].visit([&, extent = shape[axis]]<class I>(I* out) {
        for (Index i = 0; i < count; ++i) {
          const Index coordinate = rows[(i * rank) + axis];
          if (coordinate < 0 || coordinate >= extent) first_outside = std::min(first_outside, i);
          out[begin + i] = static_cast<I>(coordinate);
        }
      });
    }
    if (first_outside < count) {
      const Index* row = rows + (first_outside * rank);
      fail<IndexError>(call, "coordinate ", Shape(Dims(row, row + rank)), " of entry ",
                       begin + first_outside, " is outside shape ", shape);
    }
  });
  return result;
}

}  // namespace sparsor::detail
