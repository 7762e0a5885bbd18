#include "call_table.hpp"

#include <cfenv>
#include <cmath>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "core/float_mode.hpp"
#include "core/sanitizers.hpp"
#include "reduction_table.hpp"
#include "unary_table.hpp"

namespace sparsor::test {
namespace {

Tensor numbers_in(const Tensor& x) { return x; }
Tensor numbers_in(const SparseTensor& x) {
  return concatenate({x.values(), full({1}, x.fill(), x.dtype())}, 0);
}
Tensor numbers_in(const std::string& text) {
  return Tensor(std::vector<char>(text.begin(), text.end()));
}
Tensor numbers_in(const Scalar& number) { return full({}, number, number.dtype()); }

template <AnyTensor T>
T through_file(const char* name, const T& x) {
  const Scratch files;
  save(files.path(name), x);
  return std::get<T>(load(files.path(name)));
}

Tensor through_grid(const Tensor& x) {
  const Scratch files;
  savetxt(files.path("a.csv"), x);
  return loadtxt(files.path("a.csv"));
}

void flush_subnormals() {
#ifdef __x86_64__
  _mm_setcsr(_mm_getcsr() | 0x8040);
#elif defined(__aarch64__)
  asm volatile("msr fpcr, %0" : : "r"(std::uint64_t{1} << 24));
#endif
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is an expression
#define CALL(...) calls.push_back({label + #__VA_ARGS__, [=] { return numbers_in(__VA_ARGS__); }})
// NOLINTEND(bugprone-macro-parentheses)

void add_calls(std::vector<Call>& calls, Index n, DType dtype) {
  const double tiny = std::ldexp(1.0 / 3, format_of(dtype).min_exponent - 3);
  const Tensor x = random_normal({n, n}, 1, dtype) *
                   where(random_uniform({n, n}, 2) < 0.1, ones({}, dtype) * tiny, 1);
  const Tensor y = transpose(x);
  const Tensor v = copy(select(x, 0, 0));
  const Tensor small = full({3}, tiny, dtype);
  const SparseTensor s = to_sparse(x * (random_uniform({n, n}, 3) < 0.6));
  const SparseTensor t = random_sparse({n, n}, n * n / 2, 4, dtype);
  const SparseTensor filled = s + tiny;
  const SparseTensor few = random_sparse({n, n}, 9 * n, 5, dtype);
  const Tensor ids = astype(random_uniform({n * n}, 6) * 3, DType::int64);
  const Tensor places = stack({mod(arange(n * n), 50), ids}, 1);
  const Tensor flat = reshape(x, {-1});
  std::string label = printed(dtype) + ' ';
  CALL(small + small);
  CALL(x * 0.1 + y / v);
  CALL(pow(x, y));
  CALL(astype(x, is_complex(dtype) ? DType::complex64 : DType::float16));
  CALL(Scalar(small.at<Complex>({0})));
  CALL(Scalar(x.at<std::complex<float>>({0, 1})));
  CALL(printed(x) + printed(filled) + spy(s));
  CALL(where(x, y, tiny));
  CALL(where(x, filled, tiny));
  CALL(linspace(0, tiny * 7, n * n, dtype) + linspace(0.1, 0.7, n * n, dtype));
  CALL(random_normal({n, n}, 1, dtype) + random_uniform({n, n}, 1, dtype));
  CALL(random_sparse({n, 9 * n}, n * n, 1, dtype));
  CALL(cumsum(flat, 0));
  CALL(cumprod(x, 0));
  CALL(segment_sum(flat, ids, 3));
  CALL(take(y, arange((n / 4) - 1), 0));
  CALL(concatenate({x, y}, 1));
  CALL(cross(slice(x, 1, {0, 3}), small));
  CALL(sparse_block_diag(reshape(x, {-1, 2, 2})));
  CALL(sparse_block_diag({s, t}));
  CALL(matmul(x, v) + matmul(v, x) + matmul(x, y));
  CALL(matmul(reshape(x, {-1, 2, 2}), reshape(x, {-1, 2, 2})));
  CALL(solve(x + (n * eye(n, dtype)), v));
  CALL(SparseTensor(places, flat, {50, 3}, tiny));
  CALL(SparseTensor(places * (kHuge / 50), flat, {kHuge, kHuge}));
  CALL(to_dense(filled));
  CALL(to_sparse(y));
  CALL(prune(filled, tiny));
  CALL(Scalar(allclose(s, filled, 0, 0)));
  CALL(filled + t);
  CALL(filled * t);
  CALL(s * t + s / v);
  CALL(concatenate({filled, transpose(s)}, 1));
  CALL(take(s, arange(n), 1));
  CALL(slice(s, 1, {.step = -1}));
  CALL(locate(s, t.indices()));
  CALL(from_csr(to_csr(s), s.shape()));
  CALL(matmul(s, v) + matmul(v, s) + matmul(s, y));
  CALL(matmul(s, few));
  CALL(sparse_einsum("ij,ik,jk->ij", s, slice(x, 1, {0, 4}), slice(y, 1, {0, 4})));
  CALL(grad([=](const SparseTensor& a) { return norm(matmul(a, few)); })(s));
  CALL(
      grad([=](const Tensor& a) { return norm(matmul(s, tanh(a)) / y) + norm(cumprod(a, 1)); })(x));
  CALL(grad([=](const Tensor& a) { return norm(segment_prod(a, arange(n * n), n * n)); })(flat));
  CALL(grad([](const Tensor& a) { return norm(cumprod(a, 0)); })(reshape(x, {2, -1})));
  CALL(Scalar(gradient_error([](const Tensor& a) { return tanh(a); }, slice(v, 0, {0, 6}))));
  CALL(through_file("a.mtx", s));
  CALL(through_file("a.mtx.gz", x));
  CALL(through_file("a.npz", filled));
  if (!is_complex(dtype)) {
    CALL(clip(x, tiny, 0.1));
    CALL(argsort(flat));
    CALL(median(x, 0));
    CALL(logcumsumexp(flat, 0));
    CALL(through_grid(x));
    CALL(argsort(x) + argmax(x, 0) + to_dense(argmin(filled, 0)));
    CALL(argmax(x) + argmin(filled));
    CALL(index_of(v, x, -1));
    CALL(softmax(x, 1));
    CALL(stored_softmax(s, 0));
    CALL(through_file("a.tns", s));
  }
  for (const UnaryRow& row : unary_rows()) {
    label = printed(dtype) + ' ' + std::string(row.name) + ' ';
    if (row.accepts(dtype)) CALL(apply(row.op, filled));
  }
  for (const ReductionRow& row : reduction_rows()) {
    label = printed(dtype) + ' ' + std::string(row.name) + ' ';
    if (is_complex(dtype) && !row.takes_complex) continue;
    CALL(row.dense(x, 0, KeepDims::no));
    CALL(row.sparse(filled, 0, KeepDims::no));
  }
}

#undef CALL

}  // namespace

std::vector<Call> calls_on(Index size) {
  std::vector<Call> calls;
  for (const DType dtype : {DType::float32, DType::float64, DType::complex128}) {
    add_calls(calls, 2 * std::llround(std::sqrt(size) / 2), dtype);
  }
  return calls;
}

void check_in_every_float_mode(const std::vector<Call>& calls) {
  const std::map<std::string, std::function<void()>> modes{
      {"rounding up", [] { std::fesetround(FE_UPWARD); }},
      {"rounding to zero", [] { std::fesetround(FE_TOWARDZERO); }},
      {"flushing", flush_subnormals},
      {"trapping", [] { feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW); }}};
  for (const Call& call : calls) {
    const Tensor want = call.run();
    for (const auto& [mode, enter] : modes) {
      std::feclearexcept(FE_ALL_EXCEPT);
      enter();
      const auto entered = detail::FloatMode::current();
      const Tensor got = call.run();
      const bool is_kept = detail::FloatMode::current() == entered;
      std::fesetenv(FE_DFL_ENV);
      BOOST_TEST_INFO_SCOPE(call.name << ", " << mode);
      BOOST_TEST(is_kept);
      BOOST_TEST(same_bits(got, want));
    }
  }
}

void check_on_the_least_stack(const std::vector<Call>& calls) {
  constexpr bool kHasLargerFrames = detail::kAddressSanitizer || detail::kThreadSanitizer;
  constexpr std::size_t kKibibytes = kHasLargerFrames ? 4096 : 256;
  for (const Call& call : calls) {
    Tensor got;
    on_stack_of(kKibibytes << 10, [&] { got = call.run(); });
    const Tensor want = call.run();
    BOOST_TEST(near(got, want, epsilon_of(want.dtype()) * 64, largest(want)), call.name);
  }
}

}  // namespace sparsor::test
