// Random graphs of ops, fused and not.
#include "dense/fusion/defer.hpp"
#include "support/patterns.hpp"

namespace sparsor::test {
namespace {

constexpr int kSeeds = 60;

template <class T>
T& any_of(Rng& rng, std::vector<T>& pool) {
  // The newest are the likeliest, which makes chains.
  return pool[pool.size() - 1 - std::min(below(rng, pool.size()), below(rng, pool.size()))];
}

/// Large enough to be deferred, with lines from one element to several tiles.
Shape large_shape(Rng& rng) {
  std::vector<Index> extents;
  Index rest = detail::kLeastDeferred + below(rng, detail::kLeastDeferred / 2);
  for (Index axis = below(rng, 3); axis > 0; --axis) {
    extents.push_back(1 + below(rng, std::array{3, 12, 90}[below(rng, 3)]));
    rest = (rest / extents.back()) + 1;
  }
  extents.insert(extents.begin() + below(rng, std::ssize(extents) + 1), rest);
  return Shape(extents);
}

std::vector<Tensor> random_inputs(Rng& rng, const std::function<DType()>& dtype) {
  const Shape shape = large_shape(rng);
  std::vector<Tensor> inputs;
  for (int k = 0; k < 4; ++k) {
    const Tensor numbers = there(random_uniform(k == 1 ? partner_of(rng, shape) : shape, rng()));
    const DType wanted = dtype();
    Tensor x = astype((numbers - 0.4) * (is_whole(wanted) ? 9 : 3), wanted);
    if (is_complex(wanted)) x *= Complex(0.6, 0.8);
    inputs.push_back(below(rng, 3) == 0 ? scrambled(rng, x) : x);
  }
  return inputs;
}

UnaryOp random_unary(Rng& rng) {
  return static_cast<UnaryOp>(below(rng, static_cast<Index>(UnaryOp::lgamma) + 1));
}
/// Half are plain arithmetic.
BinaryOp random_binary(Rng& rng) {
  const BinaryOp last = below(rng, 2) == 0 ? BinaryOp::div : BinaryOp::logical_xor;
  return static_cast<BinaryOp>(below(rng, static_cast<Index>(last) + 1));
}

/// f of a random view of x, seen in x's way again.
Tensor through_view(Rng& rng, const Tensor& x, const std::function<Tensor(const Tensor&)>& f) {
  const auto reversed = [](const Tensor& v) { return slice(v, 0, {.step = -1}); };
  if (x.rank() == 0) return f(x);
  switch (below(rng, 4)) {
    case 0: return transpose(f(transpose(x)));
    case 1: return reshape(f(reshape(x, {-1})), x.shape());
    case 2: return reversed(f(reversed(x)));
    default: return f(slice(x, -1, {0, 1}));
  }
}

/// So that one NaN does not make a whole result trivial.
template <AnyTensor T>
T finite(const T& x) {
  if (is_whole(x.dtype()) || is_complex(x.dtype())) return x;
  if constexpr (std::same_as<T, Tensor>) {
    return where(isfinite(x), x, 1);
  } else {
    return x.with_values(finite(x.values()));
  }
}

Tensor any_step(Rng& rng, std::vector<Tensor>& pool) {
  Tensor& x = any_of(rng, pool);
  const Tensor& y = any_of(rng, pool);
  const Tensor& z = any_of(rng, pool);
  const UnaryOp unary = random_unary(rng);
  const BinaryOp binary = random_binary(rng);
  const auto reduction = static_cast<detail::Reduction>(below(rng, 12));
  const int axis = static_cast<int>(below(rng, std::max(x.rank(), 1)));
  switch (below(rng, 28)) {
    case 0: return where(x > 0, y, z);
    case 1: return clip(x, -1, 1);
    case 2: return astype(x, random_dtype(rng));
    case 3: return make_complex(x, y);
    case 4: return apply(binary, x, 2);
    case 5: return apply(binary, 0.75, x);
    case 6: return through_view(rng, x, [&](const Tensor& v) { return apply(unary, v); });
    case 7: return detail::reduce(reduction, finite(x));
    case 8: return detail::reduce(reduction, finite(x), random_axes(rng, x.rank()), KeepDims::yes);
    case 9: return x - sum(finite(x), -1, KeepDims::yes);
    case 10: return softmax(finite(x), axis);
    case 11: return cumsum(finite(x), axis, {.reverse = below(rng, 2) == 0});
    case 12: return x += y;
    case 13: return y + reshape(x, {-1}).at<Complex>({0}).real();
    case 14: return fuse([&] { return apply(unary, x) * y; })();
    case 15: return take(x, mod(7 * arange(x.shape()[axis]), x.shape()[axis]), axis);
    case 16: return apply(unary, apply(binary, x, y));
    case 17: return x = with_slice(std::move(x), {{.step = 2}}, max(y));
    case 18: return scatter_add(apply(unary, x), {0, 0}, axis, true);
    case 19:
    case 20: return apply(unary, x);
    default: return apply(binary, x, y);
  }
}

SparseTensor any_step(Rng& rng, std::vector<SparseTensor>& pool) {
  const SparseTensor& x = any_of(rng, pool);
  const SparseTensor& y = any_of(rng, pool);
  const UnaryOp unary = random_unary(rng);
  const BinaryOp binary = random_binary(rng);
  switch (below(rng, 10)) {
    case 0: return clip(x, -1, 1);
    case 1: return astype(x, random_dtype(rng));
    case 2: return make_complex(x, y);
    case 3: return apply(binary, x, 2);
    case 4: return y * sum(finite(x));
    case 5:
    case 6: return apply(unary, x);
    default: return apply(binary, x, y);
  }
}

/// Makes the same choices on every run. Some values are dropped on the way, and the rest returned.
template <AnyTensor T>
std::vector<T> run_graph(std::uint64_t seed, std::vector<T> pool) {
  Rng rng(seed);
  const Index inputs = std::ssize(pool);
  const auto drop_one = [&] {
    pool.erase(pool.begin() + inputs + below(rng, std::ssize(pool) - inputs - 1));
  };
  for (Index steps = 2 + below(rng, 24); steps > 0; --steps) {
    try {
      pool.push_back(any_step(rng, pool));
    } catch (const Error& refusal) {
      BOOST_TEST_MESSAGE(refusal.what());
    }
    if (std::ssize(pool) > inputs + 1 && below(rng, 2) == 0) drop_one();
  }
  while (std::ssize(pool) > inputs + 3) drop_one();
  return pool;
}

template <AnyTensor T>
void check_graph(std::uint64_t seed, const std::vector<T>& inputs, Index& bytes_saved) {
  std::vector<T> want;
  std::vector<T> got;
  bytes_saved += cost_of([&] { want = run_graph(seed, inputs); }).bytes;
  with_threads(static_cast<int>(1 + (seed % 3)), [&] {
    bytes_saved -= cost_of([&] { got = fuse(run_graph<T>)(seed, inputs); }).bytes;
  });
  BOOST_TEST_REQUIRE(got.size() == want.size());
  for (std::size_t k = 0; k < got.size(); ++k) {
    BOOST_TEST_INFO("seed " << seed << ", result " << k);
    BOOST_TEST(same_bits(got[k], want[k]));
  }
}

/// Smooth, and of a size near 1 if its operands are.
Tensor smooth_step(Rng& rng, std::vector<Tensor>& pool) {
  const Tensor& x = any_of(rng, pool);
  const Tensor& y = any_of(rng, pool);
  if (x.rank() == 0) return x * y;
  switch (below(rng, 11)) {
    case 0: return sin(real(x)) * y;
    case 1: return x / (1 + real(y * conj(y)));
    case 2: return where(stop_gradient(real(pool[0])) > 0, x, 0.5 * y);
    case 3: return make_complex(tanh(real(x)), cos(imag(y)));
    case 4: return x - mean(x, random_axes(rng, x.rank()), KeepDims::yes);
    case 5: return y * variance(x, -1, KeepDims::yes);
    case 6: return y * softmax(real(x), -1);
    case 7: return through_view(rng, x, [](const Tensor& v) { return exp(-square(real(v))); });
    case 8: return log1p(square(real(x))) - y;
    default: return 0.5 * (x + y);
  }
}

Tensor smooth_loss(std::uint64_t seed, std::vector<Tensor> pool) {
  Rng rng(seed);
  for (Index steps = 2 + below(rng, 8); steps > 0; --steps) pool.push_back(smooth_step(rng, pool));
  return mean(real(pool.back() * pool[2]));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(fused_graphs_suite)

BOOST_AUTO_TEST_CASE(dense_graphs_give_the_eager_bits) {
  Index bytes_saved = 0;
  for (int seed = 0; seed < 3 * kSeeds; ++seed) {
    Rng rng(seed);
    const DType usual = random_dtype(rng);
    const auto dtype = [&] { return below(rng, 3) == 0 ? random_dtype(rng) : usual; };
    check_graph(seed, random_inputs(rng, dtype), bytes_saved);
  }
  BOOST_TEST(bytes_saved > 0);
}

BOOST_AUTO_TEST_CASE(graphs_that_use_up_their_inputs_give_the_eager_bits) {
  for (int seed = 0; seed < 2 * kSeeds; ++seed) {
    Rng rng(seed);
    const DType dtype = seed % 2 == 0 ? DType::float64 : random_dtype(rng);
    const std::vector<Tensor> inputs = random_inputs(rng, [&] { return dtype; });
    const auto on_copies = [&] {
      std::vector<Tensor> pool(inputs.size());
      std::ranges::transform(inputs, pool.begin(), [](const Tensor& x) { return copy(x); });
      pool = run_graph(seed, std::move(pool));
      return std::vector(pool.begin() + std::ssize(inputs), pool.end());
    };
    std::vector<Tensor> got;
    with_threads(1 + (seed % 3), [&] { got = fuse(on_copies)(); });
    BOOST_TEST_INFO("seed " << seed);
    BOOST_TEST(std::ranges::equal(got, on_copies(), [](const Tensor& a, const Tensor& b) {
      return static_cast<bool>(same_bits(a, b));
    }));
  }
}

BOOST_AUTO_TEST_CASE(sparse_graphs_give_the_eager_bits) {
  Index bytes_saved = 0;
  for (int seed = 0; seed < kSeeds; ++seed) {
    Rng rng(seed);
    const auto draw = [&] {
      return random_sparse({300, 400}, detail::kLeastDeferred + below(rng, 9000), rng());
    };
    const SparseTensor x = draw();
    const SparseTensor y = seed % 4 == 0 ? draw() : x.with_values(random_normal({x.nnz()}, rng()));
    check_graph<SparseTensor>(seed, {astype(there(x), random_dtype(rng)), there(y) + (seed % 2)},
                              bytes_saved);
  }
  BOOST_TEST(bytes_saved > 0);
}

BOOST_AUTO_TEST_CASE(gradients_are_the_eager_ones_and_agree_with_differences) {
  for (int seed = 0; seed < kSeeds / 2; ++seed) {
    BOOST_TEST_CONTEXT("seed " << seed) {
      Rng rng(seed);
      const auto dtype = [&] { return below(rng, 4) == 0 ? DType::complex128 : DType::float64; };
      const std::vector<Tensor> x = random_inputs(rng, dtype);
      const auto loss = [&](const std::vector<Tensor>& at) { return smooth_loss(seed, at); };
      const std::vector<Tensor> want = grad(loss)(x);
      std::vector<Tensor> got;
      with_threads(1 + (seed % 3),
                   [&] { got = seed % 2 == 0 ? grad(fuse(loss))(x) : fuse(grad(loss))(x); });
      for (std::size_t k = 0; k < x.size(); ++k)
        BOOST_TEST(allclose(got[k], want[k], 0, 1e-14 * max(abs(want[k])).item<double>()));
      // The first input is left still, as conditions depend on it.
      const auto moved = [&](double by) {
        return loss({x[0], x[1] * (1 + by), x[2] * (1 + by), x[3] * (1 + by)}).item<double>();
      };
      double slope = 0;
      for (std::size_t k = 1; k < x.size(); ++k)
        slope += sum(real(conj(got[k]) * x[k])).item<double>();
      BOOST_TEST(std::abs(((moved(1e-6) - moved(-1e-6)) / 2e-6) - slope) <
                 1e-7 * (1 + std::abs(slope)));
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
