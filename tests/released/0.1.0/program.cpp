// Makes every call of release 0.1.0, as a program written for that release would. It is frozen: if
// it fails to compile or to pass, mend the library. It writes its files to the working folder.
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <source_location>
#include <sstream>

#include <sparsor/autodiff.hpp>
#include <sparsor/binary.hpp>
#include <sparsor/contractions.hpp>
#include <sparsor/convert.hpp>
#include <sparsor/dtype.hpp>
#include <sparsor/eigen.hpp>
#include <sparsor/errors.hpp>
#include <sparsor/factories.hpp>
#include <sparsor/io.hpp>
#include <sparsor/op_names.hpp>
#include <sparsor/reductions.hpp>
#include <sparsor/runtime.hpp>
#include <sparsor/scalar.hpp>
#include <sparsor/shape.hpp>
#include <sparsor/solve.hpp>
#include <sparsor/sparse_tensor.hpp>
#include <sparsor/sparsor.hpp>
#include <sparsor/structure.hpp>
#include <sparsor/tensor.hpp>
#include <sparsor/unary.hpp>

using namespace sparsor;

namespace {

using Z = std::complex<double>;
using Line = std::source_location;

int failures = 0;

void expect(bool holds, Line place = Line::current()) {
  if (holds) return;
  std::cerr << place.file_name() << ':' << place.line() << ": a released call has changed\n";
  ++failures;
}

void expect_values(const Tensor& got, const Tensor& want, Line place = Line::current()) {
  expect(got.shape() == want.shape() && allclose(got, want, 1e-9, 1e-12), place);
}

void expect_values(const SparseTensor& got, const Tensor& want, Line place = Line::current()) {
  expect_values(to_dense(got), want, place);
}

template <class E, class F>
void expect_error(const F& f, Line place = Line::current()) {
  static_assert(std::derived_from<E, Error> && std::derived_from<Error, std::runtime_error>);
  bool thrown = false;
  try {
    f();
  } catch (const E&) {
    thrown = true;
  }
  expect(thrown, place);
}

template <class T>
std::string as_text(const T& value) {
  std::ostringstream out;
  out << value;
  return out.str();
}

Tensor one_number(Scalar value) { return full({}, value); }

template <AnyTensor T>
T of_kind(const Tensor& x) {
  if constexpr (std::same_as<T, Tensor>) {
    return x;
  } else {
    return to_sparse(x);
  }
}

void dtypes_numbers_and_shapes() {
  static_assert(std::same_as<Index, std::int64_t> && Element<float16> && !Element<char>);
  static_assert(dtype_of<bool> == DType::boolean && dtype_of<std::int32_t> == DType::int32 &&
                dtype_of<std::int64_t> == DType::int64 && dtype_of<float16> == DType::float16 &&
                dtype_of<float> == DType::float32 && dtype_of<double> == DType::float64 &&
                dtype_of<std::complex<float>> == DType::complex64 &&
                dtype_of<Z> == DType::complex128);
  static_assert(static_cast<int>(DType::complex128) == 7 &&
                static_cast<int>(UnaryOp::logical_not) == 37 &&
                static_cast<int>(BinaryOp::logical_or) == 17);
  expect(name(DType::boolean) == "bool" && as_text(DType::float32) == "float32");
  expect(float16(1.5F).bits == 0x3e00 && float16(1.5F) + 1 == 2.5F);

  Scalar number = 2U;
  expect(number.dtype() == DType::int64 && number.as<double>() == 2);
  number = Z(1, 2);
  expect(as_text(number) == "1+2i" && Scalar(true).dtype() == DType::boolean);

  const Shape shape{std::size_t{2}, 3};
  expect(shape == Shape(std::vector<Index>{2, 3}) && shape == Shape{Index{2}, Index{3}});
  expect(shape.size() == 2 && shape[-1] == 3 && shape.end() - shape.begin() == 2);
  expect(Shape().size() == 0 && as_text(shape) == "(2, 3)");
  const Axes axes{0, -1};
  expect(axes.size() == 2 && *axes.begin() == 0 && axes.end()[-1] == -1);
  expect(Axes(1).size() == 1 && Axes(std::vector<int>{}).size() == 0);
}

void dense_members() {
  const Tensor matrix{{1.0, 2.0}, {3.0, 4.0}};
  expect_values(Tensor({1.0, 2.0, 3.0, 4.0}, {2, 2}), matrix);
  expect_values(Tensor(std::vector<double>{1, 2, 3, 4}, {2, 2}), matrix);
  expect_values(Tensor(std::vector<std::uint8_t>{1, 2}), Tensor{1, 2});
  expect(Tensor().shape() == Shape{0} && Tensor(std::vector<bool>{true}).item<bool>());
  expect(matrix.dtype() == DType::float64 && matrix.rank() == 2 && matrix.size() == 4);
  expect(matrix.strides()[0] == 2 && matrix.is_contiguous());

  const auto memory = std::make_shared<std::vector<double>>(std::vector<double>{1, 3, 2, 4});
  expect_values(Tensor::borrow(memory->data(), {2, 2}, {1, 2}, memory), matrix);
  expect_values(Tensor::borrow(memory->data(), {2}), Tensor{1.0, 3.0});

  const std::vector<Index> corner{-1, 0};
  expect(matrix.at<int>({0, 1}) == 2 && matrix.at<double>(corner) == 3);
  expect(matrix.to_vector<int>() == std::vector{1, 2, 3, 4} && matrix.data<double>()[3] == 4);
  std::vector<float> out(4);
  matrix.copy_to(std::span(out));
  expect(out[2] == 3 && as_text(matrix).find('4') != std::string::npos);

  Tensor own = matrix;
  own.mutable_data<double>()[0] = 9;
  expect(own.at<double>({0, 0}) == 9 && matrix.at<double>({0, 0}) == 1);
  own = {5.0, 6.0};
  select(own, 0, 0) = one_number(7);
  select(own, 0, 1).mutable_data<double>()[0] = 7;
  expect_values(own, Tensor{5.0, 6.0});
  Tensor moved = std::move(own);
  own = moved;
  moved = Tensor();
  expect(own.size() == 2 && moved.size() == 0);
}

void sparse_members() {
  const Tensor indices({1, 0, 0, 1, 1, 0}, {3, 2});
  SparseTensor s(indices, Tensor{1.0, 2.0, 4.0}, {2, 2});
  expect_values(s, Tensor{{0.0, 2.0}, {5.0, 0.0}});
  expect(allclose(s, SparseTensor::from_entries<double>({{{0, 1}, 2}, {{1, 0}, 5}}, {2, 2})));
  expect(s.shape() == Shape({2, 2}) && s.dtype() == DType::float64 && s.rank() == 2);
  expect(s.nnz() == 2 && SparseTensor().nnz() == 0 && s.fill().as<double>() == 0);
  expect_values(s.indices(), Tensor{{0, 1}, {1, 0}});
  expect_values(s.values(), Tensor{2.0, 5.0});
  const std::vector<Index> corner{-1, 0};
  expect(s.at<double>(corner) == 5 && s.at<int>({0, 0}) == 0);
  expect(SparseTensor(indices, ones({3}), {2, 2}, 7).at<double>({0, 0}) == 7);
  expect(shares_pattern(s, s.with_values(Tensor{1, 2})));
  expect(as_text(s).find('5') != std::string::npos);
  transpose(s) = sparse_eye(2);
  s.fill() = 3;
  expect_values(s, Tensor{{0.0, 2.0}, {5.0, 0.0}});
  s = sparse_eye(3);
  expect(s.nnz() == 3);
}

void factories_and_conversions() {
  expect_values(zeros({2}) + ones({2}) + full({2}, 2), Tensor{3.0, 3.0});
  expect_values(arange(3), linspace(0, 2, 3));
  expect_values(sparse_eye(2), eye(2));
  expect_values(sparse_zeros({2}), zeros({2}));
  const DType single = DType::float32;
  for (const Tensor& x : {zeros({1}, single), ones({1}, single), full({1}, 2, single),
                          linspace(0, 1, 2, single), eye(1, single), random_uniform({1}, 1, single),
                          random_normal({1}, 1, single), astype(arange(1), single)}) {
    expect(x.dtype() == single);
  }
  for (const SparseTensor& s : {sparse_zeros({1}, single), sparse_eye(1, single),
                                random_sparse({4}, 2, 1, single), astype(sparse_eye(1), single)}) {
    expect(s.dtype() == single);
  }
  expect(std::abs(mean(random_uniform({10000}, 1)).item<double>() - 0.5) < 0.05);
  expect(std::abs(variance(random_normal({10000}, 1)).item<double>() - 1) < 0.1);
  expect(random_sparse({9, 9}, 7, 1).nnz() == 7);

  const Tensor matrix{{0.0, 2.0}, {0.5, 0.0}};
  const SparseTensor s = to_sparse(matrix);
  expect(s.nnz() == 2 && prune(0 * s).nnz() == 0 && prune(s, 1).nnz() == 1);
  expect(contiguous(transpose(matrix)).is_contiguous());
  const Tensor twin = copy(matrix);
  expect(allclose(twin, matrix) && twin.data<double>().data() != matrix.data<double>().data());
  const auto [row_starts, columns, values] = to_csr(s);
  expect_values(row_starts, Tensor{0, 1, 2});
  expect_values(from_csr({.row_starts = row_starts, .columns = columns, .values = values}, {2, 2}),
                matrix);
  const Csr narrow = to_csr(s, DType::int32);
  expect(narrow.columns.dtype() == DType::int32);
  expect(!allclose(matrix, matrix + 1) && allclose(matrix, matrix + 1, 0, 1));
  expect(!allclose(s, 2 * s) && allclose(s, 2 * s, 0.5) && allclose(s, s + 1, 0, 1));
}

template <AnyTensor T>
void unary_ops() {
  const auto check = [](T (*f)(T), UnaryOp op, std::string_view op_name, double x, double want,
                        Line place = Line::current()) {
    const T input = of_kind<T>(Tensor{x});
    expect_values(astype(f(input), DType::float64), Tensor{want}, place);
    expect_values(astype(apply(op, input), DType::float64), Tensor{want}, place);
    expect(name(op) == op_name && unary_op(op_name) == op, place);
  };
  // NOLINTNEXTLINE(bugprone-macro-parentheses): op is a template's name
#define UNARY(op, x, want) check(&sparsor::op<T>, UnaryOp::op, #op, x, want)
#define AS_IN_STD(op, x) UNARY(op, x, std::op(x))
  UNARY(neg, 2, -2);
  UNARY(abs, -2, 2);
  UNARY(sign, -2, -1);
  UNARY(square, 3, 9);
  AS_IN_STD(sqrt, 2.0);
  UNARY(rsqrt, 4, 0.5);
  UNARY(reciprocal, 4, 0.25);
  AS_IN_STD(exp, 0.5);
  AS_IN_STD(expm1, 0.5);
  AS_IN_STD(log, 0.5);
  AS_IN_STD(log1p, 0.5);
  AS_IN_STD(sin, 0.5);
  AS_IN_STD(cos, 0.5);
  AS_IN_STD(tan, 0.5);
  AS_IN_STD(asin, 0.5);
  AS_IN_STD(acos, 0.5);
  AS_IN_STD(atan, 0.5);
  AS_IN_STD(sinh, 0.5);
  AS_IN_STD(cosh, 0.5);
  AS_IN_STD(tanh, 0.5);
  AS_IN_STD(asinh, 0.5);
  AS_IN_STD(acosh, 1.5);
  AS_IN_STD(atanh, 0.5);
  AS_IN_STD(erf, 0.5);
  UNARY(sigmoid, std::log(3.0), 0.75);
  UNARY(relu, -2, 0);
  AS_IN_STD(floor, -1.5);
  AS_IN_STD(ceil, -1.5);
  UNARY(round, 2.5, 2);
  AS_IN_STD(trunc, -1.5);
  UNARY(conj, 2, 2);
  UNARY(real, 2, 2);
  UNARY(imag, 2, 0);
  UNARY(angle, -2, std::acos(-1.0));
  UNARY(isnan, NAN, 1);
  UNARY(isinf, INFINITY, 1);
  UNARY(isfinite, 2, 1);
  UNARY(logical_not, 2, 0);
#undef AS_IN_STD
#undef UNARY
  const T x = of_kind<T>(Tensor{0.0, 2.0});
  expect_values(-tanh(x), Tensor{0.0, -std::tanh(2.0)});
  expect_values(map<double>(x, [](double v) { return v + 1; }), Tensor{1.0, 3.0});
}

template <AnyTensor A, AnyTensor B>
void binary_ops() {
  const A a = of_kind<A>(Tensor{7.0});
  const B b = of_kind<B>(Tensor{2.0});
  const auto check = [](const auto& got, double want, Line place = Line::current()) {
    expect_values(astype(got, DType::float64), Tensor{want}, place);
  };
  // NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and operators
#define BINARY(op, want)                      \
  check(op(a, b), want);                      \
  check(op(a, 2), want);                      \
  check(op(7.0, b), want);                    \
  check(apply(BinaryOp::op, a, a - 5), want); \
  expect(name(BinaryOp::op) == #op && binary_op(#op) == BinaryOp::op)
#define OPERATOR(op, want) \
  check(a op b, want);     \
  check(a op 2, want);     \
  check(7 op b, want)
  // NOLINTEND(bugprone-macro-parentheses)
  BINARY(add, 9);
  BINARY(sub, 5);
  BINARY(mul, 14);
  BINARY(div, 3.5);
  BINARY(pow, 49);
  BINARY(floor_div, 3);
  BINARY(mod, 1);
  BINARY(maximum, 7);
  BINARY(minimum, 2);
  BINARY(atan2, std::atan2(7, 2));
  BINARY(equal, 0);
  BINARY(not_equal, 1);
  BINARY(less, 0);
  BINARY(less_equal, 0);
  BINARY(greater, 1);
  BINARY(greater_equal, 1);
  BINARY(logical_and, 1);
  BINARY(logical_or, 1);
  OPERATOR(+, 9);
  OPERATOR(-, 5);
  OPERATOR(*, 14);
  OPERATOR(/, 3.5);
  OPERATOR(<, 0);
  OPERATOR(<=, 0);
  OPERATOR(>, 1);
  OPERATOR(>=, 1);
#undef OPERATOR
#undef BINARY
  constexpr bool kLeftIsSparse = std::same_as<A, SparseTensor>;
  constexpr bool kRightIsSparse = std::same_as<B, SparseTensor>;
  static_assert(std::same_as<decltype(a + b), SparseTensor> == (kLeftIsSparse && kRightIsSparse));
  static_assert(std::same_as<decltype(a * b), SparseTensor> == (kLeftIsSparse || kRightIsSparse));
  static_assert(std::same_as<decltype(a / b), A>);

  A c = a;
  check(c *= b, 14);
  check(c /= b, 7);
  check(((c += 3) -= 1) *= 2, 18);
  check(c /= 6, 3);
  if constexpr (!kLeftIsSparse || kRightIsSparse) check(((c += b) += b) -= b, 5);
  check(clip(a, 0, 3), 3);
  expect_values(make_complex(a, a - 5), Tensor{Z(7, 2)});
}

template <AnyTensor T>
void reductions() {
  const T x = of_kind<T>(Tensor{{0.0, 3.0}, {4.0, 1.0}});
  // NOLINTBEGIN(bugprone-macro-parentheses): op is a function's name
#define REDUCTION(op, all, first, second)                              \
  expect_values(op(x), one_number(all));                               \
  expect_values(op(x, {0, 1}, KeepDims::no), one_number(all));         \
  expect_values(op(x, 1), Tensor(std::vector<double>{first, second})); \
  expect(op(x, -1, KeepDims::yes).shape() == Shape({2, 1}))
  // NOLINTEND(bugprone-macro-parentheses)
  REDUCTION(sum, 8, 3, 5);
  REDUCTION(prod, 0, 0, 4);
  REDUCTION(mean, 2, 1.5, 2.5);
  REDUCTION(min, 0, 0, 1);
  REDUCTION(max, 4, 3, 4);
  REDUCTION(any, 1, 1, 1);
  REDUCTION(all, 0, 0, 1);
  REDUCTION(norm, std::sqrt(26), 3, std::sqrt(17));
  REDUCTION(variance, 2.5, 2.25, 2.25);
  const double low = 1 + std::exp(3);
  const double high = std::exp(4) + std::exp(1);
  REDUCTION(logsumexp, std::log(low + high), std::log(low), std::log(high));
#undef REDUCTION
  expect_values(argmin(x, 0), Tensor{0, 1});
  expect_values(argmax(x, 0), Tensor{1, 0});
}

void calls_of_one_kind() {
  const Tensor v{3.0, 1.0, 2.0};
  expect_values(argsort(v), Tensor{1, 2, 0});
  expect_values(argsort(v, 0), Tensor{1, 2, 0});
  expect_values(nonzero(v > 1), Tensor{0, 2});
  expect_values(cumsum(v, 0), Tensor{3, 4, 6});
  expect_values(cumsum(v, 0, ScanOptions{true, false}), Tensor{0, 3, 4});
  expect_values(cumprod(v, 0), Tensor{3, 3, 6});
  expect_values(cumprod(v, 0, {.exclusive = true, .reverse = true}), Tensor{2, 2, 1});
  expect_values(softmax(log(v), 0), v / 6);
  expect_values(stored_softmax(to_sparse(Tensor{0.0, 2.0, 2.0}), 0), Tensor{0.0, 0.5, 0.5});
  const Tensor ids{1, 0, 1};
  expect_values(segment_sum(v, ids, 2), Tensor{1, 5});
  expect_values(segment_prod(v, ids, 2), Tensor{1, 6});
  expect_values(segment_min(v, ids, 2), Tensor{1, 2});
  expect_values(segment_max(v, ids, 2), Tensor{1, 3});
  expect_values(where(ids, v, -v), Tensor{3, -1, 2});
  expect_values(where(ids, v, 0), Tensor{3, 0, 2});
  expect_values(where(ids, 0, v), Tensor{0, 1, 0});
  expect_values(where(ids, 5, 6), Tensor{5, 6, 5});
  expect_values(sparse_diag(v), eye(3) * v);
  expect_values(locate(sparse_diag(v), Tensor{{2, 2}, {0, 1}}), Tensor{2, -1});
}

template <AnyTensor T>
void structure() {
  const T x = of_kind<T>(Tensor{{1.0, 0.0}, {3.0, 4.0}});
  expect_values(slice(x, 0, {1, 2}), Tensor({3, 4}, {1, 2}));
  expect_values(slice(x, 1, Slice{.start = std::nullopt, .stop = {}, .step = -1}),
                Tensor{{0, 1}, {4, 3}});
  expect_values(reshape(x, {-1}), Tensor{1, 0, 3, 4});
  expect_values(transpose(x), Tensor{{1, 3}, {0, 4}});
  expect_values(transpose(x, {1, 0}), Tensor{{1, 3}, {0, 4}});
  expect_values(broadcast_to(select(x, 0, 1), {2, 2}), Tensor{{3, 4}, {3, 4}});
  expect(expand_dims(x, 1).shape() == Shape({2, 1, 2}));
  expect(squeeze(expand_dims(x, 1), 1).shape() == x.shape());
  expect_values(take(x, Tensor{1, 1}, 1), Tensor{{0, 0}, {4, 4}});
  expect_values(diagonal(x), Tensor{1, 4});
  const T row = select(x, 0, 1);
  expect_values(kron(row, row), Tensor{9, 12, 12, 16});
  expect_values(concatenate({row, row}, 0), Tensor{3, 4, 3, 4});
  expect_values(concatenate(std::vector<T>{row, row}, 0), Tensor{3, 4, 3, 4});
  expect_values(stack({row, row}, 1), Tensor{{3, 3}, {4, 4}});
  expect_values(stack(std::vector<T>{row, row}, 1), Tensor{{3, 3}, {4, 4}});
}

void products_and_solves() {
  const Tensor d{{4.0, 1.0}, {1.0, 3.0}};
  const SparseTensor s = to_sparse(d);
  const Tensor squared{{17, 7}, {7, 10}};
  expect_values(matmul(d, d), squared);
  expect_values(matmul(s, d), squared);
  expect_values(matmul(d, s), squared);
  expect(matmul(s, s).nnz() == 4);
  expect_values(einsum("ij,jk->ik", s, d), squared);
  expect_values(einsum("ij,jk", std::vector{d, d}), squared);
  expect_values(sparse_einsum("ij,jk->ik", s, d), squared);
  expect(sparse_einsum("ij,jk", std::vector{s, s}).nnz() == 4);

  const Tensor b{5.0, 4.0};
  const Tensor x = ones({2});
  expect_values(solve(d, b), x);
  expect_values(solve(s, b), x);
  expect_values(lstsq(s, b), x);
  for (const Method method : {Method::automatic, Method::cholesky, Method::lu, Method::qr}) {
    expect_values(solve(s, b, method), x);
    expect_values(Factorization(s, method).solve(b), x);
  }
  Factorization factors(s);
  Factorization kept = factors;
  factors.refactor(2 * s);
  expect(factors.method() == Method::cholesky);
  expect_values(kept.solve(b), x);
  kept = factors;
  expect_values(kept.solve(b), x / 2);

  expect_values(solve_iterative(s, b), x);
  for (const Iteration method : {Iteration::cg, Iteration::bicgstab}) {
    for (const Preconditioner preconditioner :
         {Preconditioner::none, Preconditioner::diagonal, Preconditioner::incomplete}) {
      expect_values(solve_iterative(s, b, IterativeOptions{method, preconditioner, 1e-12, 50}), x);
    }
  }
  expect_error<ConvergenceError>([&] {
    solve_iterative(s, b,
                    {.method = Iteration::cg,
                     .preconditioner = Preconditioner::none,
                     .tolerance = 1e-12,
                     .max_iterations = 0});
  });
}

void derivatives() {
  const Tensor x{1.0, 2.0};
  const SparseTensor a = sparse_eye(2);
  const auto cubes = [](const Tensor& v) { return sum(v * v * v); };
  const auto product = [](const SparseTensor& m, const Tensor& v) { return sum(matmul(m, v)); };
  const Gradient<std::remove_const_t<decltype(cubes)>> slope = grad(cubes);
  expect_values(slope(x), Tensor{3, 12});
  const auto [da, dx] = grad(product)(a, x);
  expect(shares_pattern(da, a) && allclose(da.values(), x) && allclose(dx, ones({2})));
  const ValueAndGradient<std::remove_const_t<decltype(cubes)>> both = value_and_grad(cubes);
  const auto [value, gradient] = both(x);
  expect(value.item<double>() == 9 && allclose(gradient, Tensor{3, 12}));
  const auto of_list = [](const std::vector<Tensor>& v) { return sum(v[0] * v[1]); };
  expect_values(grad(of_list)(std::vector{x, 2 * x})[0], 2 * x);
  const auto of_sparse_list = [](const std::vector<SparseTensor>& v) { return sum(v[0]); };
  expect_values(grad(of_sparse_list)(std::vector{a})[0], eye(2));

  const auto [y, pullback] = vjp([](const Tensor& v) { return v * v; }, x);
  expect_values(pullback(y), Tensor{2, 16});
  const auto [first, second] = jvp(slope, x, Tensor{1.0, 0.0});
  expect(allclose(first, Tensor{3, 12}) && allclose(second, Tensor{6, 0}));
  expect(gradient_error(product, a, x) < 1e-8);
  expect_values(grad([](const Tensor& v) { return sum(v * stop_gradient(v)); })(x), x);
  expect_values(grad([](const SparseTensor& m) { return sum(m * stop_gradient(m)); })(a), eye(2));
  const auto tripled_slope =
      custom_vjp([](const Tensor& v) { return v; },
                 [](const Tensor& g, const Tensor& /*y*/, const Tensor& /*v*/) { return 3 * g; });
  expect_values(grad([&](const Tensor& v) { return sum(tripled_slope(v)); })(x), Tensor{3, 3});
}

void files() {
  const Tensor d{{0.0, 2.0}, {3.0, 0.0}};
  for (const char* path : {"released.mtx", "released.mm", "released.ttx.gz", "released.tns",
                           "released.npy", "released.npz"}) {
    save(path, d);
    expect_values(load_dense(path), d);
    save(path, to_sparse(d));
    expect_values(load_sparse(path), d);
    const std::variant<Tensor, SparseTensor> either = load(path);
    expect(std::holds_alternative<Tensor>(either) == std::string_view(path).ends_with("npy"));
    expect(!is_bundle(path));
  }
  double share = 0;
  const ReadOptions options{DType::int32, Shape{2, 2}, 1, true, [&](double f) { share = f; }};
  expect(load_sparse("released.tns", options).dtype() == DType::int32 && share == 1);
  expect(load_dense("released.tns", options).dtype() == DType::int32);
  expect(load("released.tns",
              {.dtype = {}, .shape = {}, .index_base = {}, .has_values = true, .progress = {}})
             .index() == 1);
  save_arrays("released.npz", {{"a", d}, {"b", -d}});
  expect(is_bundle("released.npz"));
  expect_values(load_arrays("released.npz").at("b"), -d);
  expect(spy(sparse_eye(2)).starts_with("<svg"));
  expect(spy(sparse_eye(2), "A title").find("A title") != std::string::npos);
  save_spy("released.svg", sparse_eye(2));
  save_spy("released.svg", sparse_eye(2), "A title");
  expect(std::filesystem::file_size("released.svg") > 100);
}

void with_eigen() {
  const Eigen::Matrix2d m{{1, 0}, {3, 4}};
  const Tensor d{{1.0, 0.0}, {3.0, 4.0}};
  const SparseTensor s = to_sparse(d);
  expect_values(borrow_eigen(m), d);
  expect_values(from_eigen(2 * m), 2 * d);
  expect_values(from_eigen(Eigen::SparseMatrix<double>(m.sparseView())), d);
  using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const Eigen::Map<const RowMajor, 0, Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>> in_place =
      as_eigen<double>(d);
  expect(in_place == m && in_place.data() == d.data<double>().data());
  const Tensor sevens = broadcast_to(one_number(7), {5});
  expect(as_eigen<double>(sevens).sum() == 35);
  expect(as_eigen<double>(s).coeff(1, 0) == 3 && as_eigen<double, std::int64_t>(s).nonZeros() == 3);
  expect(to_eigen<Eigen::Matrix2d>(d) == m && to_eigen<Eigen::MatrixXd>(s) == m);
  expect(to_eigen<Eigen::SparseMatrix<float>>(d).nonZeros() == 3);
  expect(to_eigen<Eigen::SparseMatrix<double>>(s).coeff(1, 1) == 4);
}

void errors_and_controls() {
  expect_error<ShapeError>([] { return zeros({2}) + zeros({3}); });
  expect_error<DTypeError>([] { return max(Tensor{Z()}); });
  expect_error<IndexError>([] { return select(zeros({2}), 0, 2); });
  expect_error<ValueError>([] { return mod(arange(2), 0); });
  expect_error<LimitError>([] { return zeros({Index{1} << 60}); });
  expect_error<IoError>([] { return load("no such file.mtx"); });
  expect_error<SingularError>([] { return solve(ones({2, 2}), ones({2})); });
  const ThreadLimit limit(1);
  release_cached_memory();
  expect(!simd_target().empty() && sum(ones({100000})).item<double>() == 100000);
}

template <AnyTensor T>
void calls_of_both_kinds() {
  unary_ops<T>();
  binary_ops<T, Tensor>();
  binary_ops<T, SparseTensor>();
  reductions<T>();
  structure<T>();
}

}  // namespace

int main() try {
  dtypes_numbers_and_shapes();
  dense_members();
  sparse_members();
  factories_and_conversions();
  calls_of_both_kinds<Tensor>();
  calls_of_both_kinds<SparseTensor>();
  calls_of_one_kind();
  products_and_solves();
  derivatives();
  files();
  with_eigen();
  errors_and_controls();
  return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::cerr << "a released call threw: " << error.what() << '\n';
  return EXIT_FAILURE;
}
