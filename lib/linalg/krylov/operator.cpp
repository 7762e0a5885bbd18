#include "linalg/krylov/operator.hpp"

#include <sparsor/matrices.hpp>

#include "autodiff/tape.hpp"
#include "core/fail.hpp"
#include "dense/views.hpp"
#include "linalg/linear_system.hpp"
#include "linalg/scaling.hpp"
#include "sparse/access.hpp"

namespace sparsor {

using namespace detail;

struct LinearOperator::Parts {
  Shape shape;
  DType dtype;
  Device device;
  std::optional<SparseTensor> sparse{};
  std::optional<Tensor> dense{};
  /// Both take real and complex vectors, and check what the user's functions give.
  Map product{}, adjoint{};
};

namespace {

constexpr std::string_view kName = "LinearOperator";

/// A real map takes the parts of a complex vector in turn.
Map for_any_vector(Map map, DType dtype) {
  return [map = std::move(map), working = promote(dtype, DType::float64)](const Tensor& x) {
    if (is_complex(working) || !is_complex(x.dtype())) return map(astype(x, working));
    return make_complex(map(real(x)), map(imag(x)));
  };
}

Map checked(Map function, Index rows, DType dtype) {
  if (!function) return {};
  const auto call = [function = std::move(function), rows, dtype,
                     mode = FloatMode::current()](const Tensor& x) {
    const FloatModeScope users_mode(mode);
    Tensor y = function(contiguous(x));
    if (y.shape() != Shape{rows}) {
      fail<ShapeError>(kName, "given a vector of shape ", x.shape(),
                       ", the function must return shape ", Shape{rows}, ", not ", y.shape());
    }
    if (is_complex(y.dtype()) && !is_complex(dtype))
      fail<DTypeError>(kName, "the function returned ", y.dtype(),
                       ", so declare a complex dtype, not ", dtype);
    return contiguous(astype(std::move(y), x.dtype()));
  };
  return for_any_vector(call, dtype);
}

/// The transposed product, which needs no transposed matrix.
template <AnyTensor T>
Tensor adjoint_product(const T& a, const Tensor& x) {
  return is_complex(a.dtype()) ? conj(matmul(conjugate(x), a)) : matmul(x, a);
}

/// A real dense matrix would be converted for each complex vector.
Tensor product(const Tensor& a, const Tensor& x) {
  if (is_complex(a.dtype()) || !is_complex(x.dtype())) return matmul(a, x);
  const Tensor parts = matmul(a, stack({real(x), imag(x)}, 1));
  return make_complex(select(parts, 1, 0), select(parts, 1, 1));
}

double unit_for(double size) { return size > 0x1p-100 && size < 0x1p100 ? 1 : scale_for(size); }

LeafFunction on_leaves(const Map& map) {
  return [&map](const Leaves& x) { return Leaves{map(x[0])}; };
}

/// The adjoint of a linear map, which holds by value all that it needs.
Map pullback_of(const Map& map, Index columns, DType dtype, Device device) {
  const auto tape = std::make_shared<const Tape>(
      kName, on_leaves(map), Leaves{filled(kName, {columns}, 0, dtype, device)});
  return for_any_vector([tape](const Tensor& g) { return tape->pull({g})[0]; }, dtype);
}

/// How far u^H (a v) is from (b u)^H v for random vectors, relative to the size that it has.
double adjoint_gap(const Linear& pair, const Operator& a) {
  const FloatModeScope default_mode;
  const Tensor u = random_vector(a.shape()[0], 1, a.dtype(), a.device(), a.space());
  const Tensor v = random_vector(a.shape()[1], 2, a.dtype(), a.device(), a.space());
  const Tensor forward = pair.times(v);
  const Tensor back = pair.adjoint(u);
  const Complex one_way = inner(u, forward, a.space());
  const double gap = std::abs(one_way - inner(back, v, a.space()));
  const double size = length(forward, a.space());
  return gap == 0 ? 0 : gap / (size + length(back, a.space()));
}

Tensor first_product(std::string_view call, const Map& product, const Tensor& x) try {
  return product(x);
} catch (const DeviceError& error) {
  if (x.device() != Device::cpu) throw;
  fail<DeviceError>(call,
                    "the operator's function was given a vector on the cpu; give LinearOperator "
                    "the device of its vectors (",
                    error.what(), ")");
}

/// A function may hide an inexact solve.
double allowed_gap(DType dtype, bool is_function) {
  return std::max(is_function ? 1e-6 : 1e-10, 64 * epsilon_of(dtype));
}

}  // namespace

LinearOperator::LinearOperator(SparseTensor a)
    : parts_(std::make_shared<Parts>(Parts{a.shape(), a.dtype(), a.device(), std::move(a)})) {
  require_matrix(kName, shape());
}

LinearOperator::LinearOperator(Tensor a)
    : parts_(std::make_shared<Parts>(Parts{a.shape(), a.dtype(), a.device(), {}, std::move(a)})) {
  require_matrix(kName, shape());
}

LinearOperator::LinearOperator(Shape shape, DType dtype, Product product, Product adjoint,
                               Device device) {
  require_valid(kName, shape);
  require_matrix(kName, shape);
  if (!product) fail<ValueError>(kName, "the product is an empty function");
  const auto rows = shape[0];
  const auto columns = shape[1];
  parts_ = std::make_shared<Parts>(Parts{std::move(shape),
                                         dtype,
                                         device,
                                         {},
                                         {},
                                         checked(std::move(product), rows, dtype),
                                         checked(std::move(adjoint), columns, dtype)});
}

const Shape& LinearOperator::shape() const { return parts_->shape; }
DType LinearOperator::dtype() const { return parts_->dtype; }
Device LinearOperator::device() const { return parts_->device; }

Tensor LinearOperator::operator()(const Tensor& x) const {
  if (x.rank() < 1 || x.rank() > 2 || x.shape()[0] != shape()[1])
    fail<ShapeError>(kName, "shape ", shape(), " cannot multiply shape ", x.shape());
  if (parts_->sparse) return matmul(*parts_->sparse, x);
  if (parts_->dense) return matmul(*parts_->dense, x);
  const DType result = inexact_dtype(promote(dtype(), x.dtype()));
  if (x.rank() == 1) return astype(parts_->product(x), result);
  if (x.shape()[1] == 0) return filled(kName, {shape()[0], 0}, 0, result, device());
  return contiguous(astype(transpose(on_rows(parts_->product, transpose(x))), result));
}

namespace detail {

Tensor applied(const Linear& map, const Tensor& x) {
  const Tensor given = map.in_step(x);
  return map.in_step(applied(map, given, map.times(contiguous(untraced(given)))));
}

Tensor applied(const Linear& map, const Tensor& x, Tensor y) {
  if (!is_traced(x)) return y;
  return with_own_rule(std::move(y), {x},
                       [back = map.flipped()](const Tensor& g, const Tensor&, const Leaves&) {
                         return Leaves{applied(back, g)};
                       });
}

Tensor on_rows(const Map& map, const Tensor& rows) {
  Leaves results;
  for (Index k = 0; k < rows.shape()[0]; ++k)
    results.push_back(map(contiguous(select(rows, 0, k))));
  return stack(results, 0);
}

Operator::Operator(std::string_view call, const LinearOperator& given, Share share)
    : call_(call),
      given_(given),
      share_(std::move(share)),
      shape_(space().rows ? Shape{given.shape()[0], given.shape()[0]} : given.shape()) {
  const FloatModeScope default_mode;
  const auto& [shape, given_dtype, device, sparse, dense, product, adjoint] = *given.parts_;
  const Tensor numbers =
      sparse  ? sparse->values()
      : dense ? *dense
              : first_product(call, product, random_vector(shape[1], 0, dtype(), device));
  was_traced_ = is_traced(numbers);
  if (sparse) require_zero_fill(call, *sparse);
  if (sparse) require_finite(call, "matrix", *sparse);
  if (!sparse)
    require_finite(call, dense ? "matrix" : "operator's product with a finite vector", numbers);
  if (product &&
      any(constant_of(product)(filled(call, {shape[1]}, 0, DType::float64, device))).item<bool>())
    fail<ValueError>(call, "the operator's function is not linear, since it does not map 0 to 0");
  Tensor working = contiguous(astype(untraced(numbers), dtype()));
  const double size = std::min(length(working, space()), std::numeric_limits<double>::max());
  unit_ = size == 0 ? 1 : unit_for(size);
  if (unit_ != 1) working *= unit_;
  if (sparse) sparse_ = make_sparse(pattern_of(*sparse), working);
  if (dense) dense_ = working;
}

Tensor Operator::times(const Tensor& x) const {
  const LinearOperator::Parts& parts = *given_.parts_;
  if (sparse_) return share_.product(astype(*parts.sparse, dtype()), x);
  return dense_ ? matmul(*parts.dense, x) : parts.product(x);
}

Tensor Operator::adjoint_times(const Tensor& x) const {
  const LinearOperator::Parts& parts = *given_.parts_;
  if (sparse_) return share_.returned(adjoint_product(astype(*parts.sparse, dtype()), x));
  if (dense_) return adjoint_product(*parts.dense, x);
  return parts.adjoint ? parts.adjoint(x)
                       : pullback_of(parts.product, shape()[1], dtype(), device())(x);
}

Map Operator::constant_of(Map function) const {
  return [function = std::move(function), unit = unit_](const Tensor& x) {
    const RecordingPause pause;
    Tensor y = untraced(function(x));
    return unit == 1 ? y : std::move(y) * unit;
  };
}

Map Operator::constant() const {
  if (sparse_) {
    return [a = *sparse_, times = share_.product](const Tensor& x) { return times(a, x); };
  }
  if (dense_) return [a = *dense_](const Tensor& x) { return product(a, x); };
  return constant_of(given_.parts_->product);
}

/// Empty if the function reads its vector's numbers, or hides some of its work from a tape.
Map Operator::adjoint_by_vjp() const try {
  const RecordingPause pause;
  Map adjoint = pullback_of(given_.parts_->product, shape()[1], dtype(), device());
  const double gap = adjoint_gap({constant(), constant_of(adjoint)}, *this);
  return gap <= allowed_gap(given_dtype(), true) ? adjoint : Map();
} catch (const ValueError&) {
  return {};
}

Linear Operator::constant_pair() const {
  if (sparse_) {
    return {constant(), [a = *sparse_, give_back = share_.returned](const Tensor& x) {
              return give_back(adjoint_product(a, x));
            }};
  }
  if (dense_) return {constant(), [a = *dense_](const Tensor& x) { return adjoint_product(a, x); }};
  if (given_.parts_->adjoint) {
    Linear pair{constant(), constant_of(given_.parts_->adjoint)};
    if (!(adjoint_gap(pair, *this) <= allowed_gap(given_dtype(), true)))
      fail<ValueError>(
          call_, "the operator's second function is not the conjugate transpose of its first");
    return pair;
  }
  if (Map adjoint = adjoint_by_vjp()) return {constant(), constant_of(std::move(adjoint))};
  return {constant(), [call = call_](const Tensor&) -> Tensor {
            fail<ValueError>(
                call,
                "vjp cannot find the operator's adjoint, since its function is not linear or "
                "reads its vector's numbers; give LinearOperator the adjoint");
          }};
}

Linear Operator::lasting(bool is_hermitian) const {
  const Map adjoint = is_function() ? adjoint_by_vjp() : Map();
  if (is_hermitian) {
    const Map both = adjoint ? constant_of(adjoint) : constant();
    return {both, both};
  }
  if (!adjoint) return constant_pair();
  // Only higher derivatives go forward again, so each product may record the pullback anew.
  const auto forward = [adjoint, rows = shape()[0], working = dtype()](const Tensor& x) {
    return pullback_of(adjoint, rows, working, x.device())(x);
  };
  return {constant_of(forward), constant_of(adjoint)};
}

SparseTensor Operator::sparse_matrix() const {
  if (!sparse_) return to_sparse(dense_.value());
  if (sparse_->shape() == shape_) return *sparse_;
  return slice(*sparse_, 1, {share_.own_column, share_.own_column + shape_[1]});
}

Tensor Operator::diagonal() const {
  return sparse_ ? matrix_diagonal(*sparse_, share_.own_column) : sparsor::diagonal(dense_.value());
}

std::optional<std::string_view> Operator::nonlinearity() const {
  constexpr double kGross = 1e-3;  // past the error of finite differences, or of an inner solve
  if (!is_function()) return std::nullopt;
  const Map map = constant();
  const Tensor u = random_vector(shape()[1], 1, dtype(), device(), space());
  const Tensor v = random_vector(shape()[1], 2, dtype(), device(), space());
  const Tensor image = map(u);
  const auto misses = [&](const Tensor& x, const Tensor& expected) {
    return length(map(x) - expected, space()) > kGross * length(expected, space());
  };
  if (misses(u - v, image - map(v))) return "the operator's function is not linear";
  if (is_complex(dtype()) && misses(u * Complex(0, 1), image * Complex(0, 1)))
    return "the operator's function is linear only over the real numbers, as a Hessian is, so make "
           "it a float64 operator on the real and imaginary parts";
  return std::nullopt;
}

void Operator::require_hermitian(std::string_view who, std::string_view remedy) const {
  if (!(adjoint_gap({constant(), constant()}, *this) <= allowed_gap(given_dtype(), is_function())))
    fail<ValueError>(call_, who, "needs a Hermitian matrix, which this one of shape ",
                     space().rows ? Shape{*space().rows, *space().rows} : shape(), " is not; ",
                     nonlinearity().value_or(remedy));
}

}  // namespace detail
}  // namespace sparsor
