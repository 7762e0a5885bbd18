// The table of calls. A row is an expression that is both C++ and, in each peer's vocabulary,
// Python; and the Python that draws its operands, in the terms of inputs.py.
#include <map>

#include <sparsor/eigen.hpp>

#include "rows.hpp"

namespace bench {
namespace {

// NOLINTNEXTLINE(cppcoreguidelines-macro-usage): the same, for the gradient with respect to x
#define GRADIENT(inputs, ...)                                                  \
  add("d/dx " #__VA_ARGS__, inputs,                                            \
      [](const Tensor& at, [[maybe_unused]] const Tensor& y, const auto&...) { \
        return grad([&](const Tensor& x) { return __VA_ARGS__; })(at);         \
      })

/// A factory's size is drawn as an operand that holds no numbers.
Index len(const Tensor& x) { return x.shape()[0]; }

void add_named_ops() {
  const std::map<UnaryOp, std::string> domains{
      {UnaryOp::sqrt, "positive"},  {UnaryOp::rsqrt, "positive"},     {UnaryOp::log, "positive"},
      {UnaryOp::log1p, "positive"}, {UnaryOp::asin, "unit"},          {UnaryOp::acos, "unit"},
      {UnaryOp::atanh, "unit"},     {UnaryOp::acosh, "1 + positive"}, {UnaryOp::log2, "positive"},
      {UnaryOp::log10, "positive"}, {UnaryOp::lgamma, "5 * positive"}};
  for (int number = 0; number <= static_cast<int>(UnaryOp::lgamma); ++number) {
    const auto op = static_cast<UnaryOp>(number);
    const auto row = [op](const std::string& x) {
      add(std::string(name(op)) + "(x)", "x = " + x,
          [op](const Tensor& operand, const auto&...) { return apply(op, operand); });
    };
    const bool has_series = (op >= UnaryOp::exp && op <= UnaryOp::sigmoid) || op >= UnaryOp::log2;
    const bool takes_apart = op >= UnaryOp::conj && op <= UnaryOp::angle;
    const std::string draw = domains.contains(op) ? domains.at(op) : "real";
    if (!takes_apart) row(draw + "(L)");
    if (has_series) row("single(" + draw + "(L))");
    if ((op <= UnaryOp::sigmoid && op != UnaryOp::erf) || takes_apart) row("complex(L // 4)");
  }
  for (int number = 0; number <= static_cast<int>(BinaryOp::logical_xor); ++number) {
    const auto op = static_cast<BinaryOp>(number);
    add(std::string(name(op)) + "(x, y)", "x = positive(L); y = real(L)",
        [op](const Tensor& x, const Tensor& y, const auto&...) { return apply(op, x, y); });
  }
}

void add_elementwise() {
  family = "elementwise";
  add_named_ops();
  CALL("x = real(C); y = real(C)", x + y);
  CALL("x = real(C)", x * 2.5);
  CALL("x = real(C)", exp(x));
  CALL("x = single(real(C))", tanh(x));
  CALL("x = -positive(L // 10)", lgamma(x));
  CALL("x = real(L)", pow(x, 3));
  CALL("x = positive(L)", pow(x, 2.5));
  CALL("x = single(positive(L)); y = single(real(L))", pow(x, y));
  CALL("x = complex(L // 4); y = complex(L // 4)", pow(x, y));
  CALL("x = complex(L // 4); y = complex(L // 4)", x / y);
  CALL("x = whole(10**9, L)", mod(x, 7));
  CALL("x = whole(10**9, L); y = 1 + whole(1000, L)", floor_div(x, y));
  CALL("x = real(L // 3, 3); y = real(L // 3, 1)", x * y);
  CALL("x = real(L // 3, 3); y = real(3)", x + y);
  CALL("x = real(L // 32, 32); y = real(L // 32, 1)", x / y);
  CALL("x = real(S, 1); y = real(S)", x - y);
  CALL("x = real(S, S); y = real(S, S)", x + transpose(y));
  CALL("x = real(L) > 0; y = real(L); z = real(L)", where(x, y, z));
  CALL("x = real(L)", clip(x, -1, 1));
  CALL("x = real(L); y = real(L)", make_complex(x, y));
  CALL("x = real(L)", astype(x, DType::float32));
  CALL("x = real(L); y = x", allclose(x, y));
  CALL("x = real(L, 0)", full({len(x)}, 2.5));
  CALL("x = real(L, 0)", arange(len(x)));
  CALL("x = real(L, 0)", linspace(0, 1, len(x)));
  CALL("x = real(S, 0)", eye(len(x)));
  // Each library draws other numbers, but their moments agree.
  CALL("x = real(L, 0)", round(10 * mean(random_uniform({len(x)}, 1))));
  CALL("x = real(L, 0)", round(10 * variance(random_normal({len(x)}, 1))));
}

void add_reductions() {
  family = "reductions";
  for (const char* inputs : {"x = real(C)", "x = real(L)"}) {
    CALL(inputs, sum(x));
    CALL(inputs, max(x));
    CALL(inputs, norm(x));
    CALL(inputs, variance(x));
    CALL(inputs, logsumexp(x));
    CALL(inputs, argmax(x, 0));
  }
  CALL("x = real(S, S)", argmax(x));
  for (const char* inputs : {"x = real(S, S)", "x = real(L // 3, 3)", "x = real(L // 32, 32)"}) {
    CALL(inputs, sum(x, 0));
    CALL(inputs, sum(x, 1));
    CALL(inputs, min(x, 1));
    CALL(inputs, norm(x, 1));
    CALL(inputs, variance(x, 0));
    CALL(inputs, argmin(x, 1));
    CALL(inputs, softmax(x, 1));
  }
  CALL("x = single(real(L // 32, 32))", logsumexp(x, 1));
  CALL("x = complex(L // 2)", norm(x));
  CALL("x = real(L // 256, 16, 16)", mean(x, 1));
  CALL("x = real(L // 32, 32)", prod(x, 1));
  CALL("x = real(L) > 3", any(x));
  CALL("x = real(L) < 3", all(x));
  CALL("x = real(L)", cumsum(x, 0));
  CALL("x = real(S, S)", cumsum(x, 0));
  CALL("x = real(L // 32, 32)", cumprod(x, 1));
  CALL("x = real(L)", logcumsumexp(x, 0));
}

void add_indexing() {
  family = "indexing";
  CALL("x = real(S, S)", copy(transpose(x)));
  CALL("x = real(L // 3, 3)", copy(transpose(x)));
  CALL("x = real(L // 256, 16, 16)", copy(transpose(x, {0, 2, 1})));
  CALL("x = real(L // 256, 16, 16)", copy(transpose(x, {2, 0, 1})));
  CALL("x = real(L // 3, 3)", copy(select(x, 1, 1)));
  CALL("x = real(S, S)", copy(slice(x, 1, {1, -1, 2})));
  CALL("x = real(L // 32, 32)", reshape(transpose(x), {-1}));
  CALL("x = real(S)", copy(broadcast_to(expand_dims(x, 1), {len(x), len(x)})));
  CALL("x = real(S, S)", copy(diagonal(x)));
  CALL("x = real(L); y = whole(L, L)", take(x, y, 0));
  CALL("x = real(L // 32, 32); y = whole(L // 32, L // 32)", take(x, y, 0));
  CALL("x = real(S, S); y = whole(S, S)", take(x, y, 1));
  CALL("x = real(L); y = whole(1000, L)", segment_sum(x, y, 1000));
  const char* segments = "x = real(L // 32, 32); y = whole(20000, L // 32)";
  CALL(segments, segment_sum(x, y, 20000));
  CALL(segments, segment_prod(x, y, 20000));
  CALL(segments, segment_min(x, y, 20000));
  CALL(segments, segment_max(x, y, 20000));
  CALL("x = real(L // 2); y = real(L // 2)", concatenate({x, y}, 0));
  CALL("x = real(L // 6, 3); y = real(L // 6, 3)", concatenate({x, y}, 1));
  CALL("x = real(L // 3); y = real(L // 3); z = real(L // 3)", stack({x, y, z}, 1));
  CALL("x = real(S // 8, S // 8); y = real(8, 8)", kron(x, y));
  CALL("x = real(L) > 2", nonzero(x));
  CALL("x = real(L // 4)", argsort(x, 0));
  CALL("x = real(L // 128, 32)", argsort(x, 1));
}

void add_products() {
  family = "products";
  for (const char* inputs : {
           "x = real(C); y = real(C)",
           "x = real(L); y = real(L)",
           "x = complex(L // 2); y = complex(L // 2)",
           "x = real(S, S); y = real(S)",
           "x = real(S); y = real(S, S)",
           "x = real(L // 3, 3); y = real(3)",
           "x = real(L // 3, 3); y = real(3, 3)",
           "x = real(L // 32, 32); y = real(32, 32)",
           "x = real(S // 16, S // 16); y = x",
           "x = real(S // 2, S // 2); y = x",
           "x = real(S // 5, S // 5); y = x",
           "x = real(S, S); y = real(S, 16)",
           "x = single(real(S // 2, S // 2)); y = x",
           "x = complex(S // 4, S // 4); y = x",
           "x = real(L // 15, 3, 3); y = x",
           "x = real(L // 15, 3, 3); y = real(L // 15, 3, 1)",
           "x = real(L // 256, 16, 16); y = x",
           "x = complex(L // 64, 4, 4); y = x",
       }) {
    CALL(inputs, matmul(x, y));
  }
  CALL("x = real(L // 32, 32)", matmul(transpose(x), x));
  CALL("x = real(L // 3, 3)", matmul(transpose(x), x));
  CALL("x = real(L // 32, 32); y = x", einsum("ij,ij->i", x, y));
  CALL("x = real(L // 512, 16, 32); y = x", einsum("bij,bkj->bik", x, y));
  CALL("x = regular(L // 15, 3, 3); y = real(L // 15, 3, 1)", solve(x, y));
  CALL("x = regular(L // 1024, 16, 16); y = real(L // 1024, 16, 2)", solve(x, y));
  CALL("x = regular(S // 2, S // 2); y = real(S // 2)", solve(x, y));
}

void add_sparse_products() {
  family = "sparse products";
  for (const std::string pattern : {"stencil", "elements", "scattered", "power_law"}) {
    const std::string matrix = "s = " + pattern + "(L); ";
    CALL(matrix + "x = real(s.shape[1])", matmul(s, x));
    CALL(matrix + "x = real(s.shape[1], 8)", matmul(s, x));
  }
  CALL("s = graph(L); x = real(s.shape[1])", matmul(s, x));
  CALL("s = elements(C); x = real(s.shape[1])", matmul(s, x));
  CALL("s = elements(C); x = real(s.shape[1], 8)", matmul(s, x));
  CALL("s = stencil(L); x = real(s.shape[1], 3)", matmul(s, x));
  CALL("s = filled(real(S, 2 * S) > 1.5); x = real(s.shape[1], S)", matmul(s, x));
  CALL("s = (1 + 2j) * stencil(L // 2); x = complex(s.shape[1])", matmul(s, x));
  CALL("s = (1 + 2j) * elements(L // 2); x = complex(s.shape[1], 4)", matmul(s, x));
  CALL("s = stencil(L); x = real(s.shape[0])", matmul(x, s));
  CALL("s = stencil(L // 2); x = complex(s.shape[1])", matmul(s, x));
  CALL("s = stencil(L // 4)", matmul(s, s));
  CALL("t = scattered(L); s = few_in_a_row(t.shape[0], 6)", matmul(s, t));
  CALL("s = power_law(L); t = scattered(L); x = real(t.shape[1])", einsum("ij,jk,k->i", s, t, x));
  for (const char* graph : {"s = graph(L // 3)", "s = elements(L // 3)"}) {
    CALL(graph, sparse_einsum("ij,ik,jk->ij", s, s, s));
    CALL(graph, einsum("ij,jk,ki->", s, s, s));
  }
}

void add_sparse() {
  family = "sparse";
  CALL("s = scattered(L); t = scattered(L)", s + t);
  CALL("s = scattered(L); t = scattered(L)", s * t);
  CALL("s = scattered(L); t = s * (s > 0)", s * t);
  CALL("s = scattered(L); t = s * (s > 2.99)", s * t);
  CALL("s = scattered(L)", tanh(s));
  CALL("s = scattered(L)", to_dense(variance(s, 0)));
  CALL("s = scattered(L)", to_dense(max(s, 0)));
  // The filter makes a new pattern at each call.
  CALL("s = scattered(L); x = half_of(s.shape[1]); y = positive(len(x))",
       to_dense(variance(tanh(take(s, x, 1) * y), 0)));
  CALL("s = scattered(L)", slice(s, 0, {500, 520}));
  CALL("s = scattered(L)", slice(s, 1, {77, 78}));
  CALL("s = scattered(L // 2); t = scattered(L // 2)", concatenate({s, t}, 1));
  CALL("s = scattered(L)", to_dense(sum(s, 0)));
  CALL("s = power_law(L)", to_dense(sum(s, 1)));
  CALL("s = stencil(L)", diagonal(s));
  CALL("s = scattered(L); x = whole(s.shape[0], 1000)", take(s, x, 0));
  CALL("s = scattered(L // 2); t = scattered(L // 2)", concatenate({s, t}, 0));
  CALL("s = stencil(1700); t = s", kron(s, t));
  CALL("x = real(S, S) * (real(S, S) > 2.5)", to_sparse(x));
  CALL("s = stencil(5 * S)", to_dense(s));
  CALL("s = scattered(L)", transpose(s));
  CALL("s = scattered(L)", prune(s, 1));
  CALL("s = scattered(L)", slice(s, 1, {100, 9000}));
  CALL("s = power_law(L)", to_dense(max(s, 1)));
  CALL("s = elements(L // 10)", to_dense(argmax(s, 1)));
  CALL("s = scattered(L); x = real(s.shape[1])", s * x);
  CALL("s = scattered(L); x = whole(s.shape[0], L // 10, 2)", locate(s, x));
  CALL("s = scattered(L)", stored_softmax(s, 1));
  CALL("s = scattered(L)", from_csr(to_csr(s), s.shape()));
  CALL("x = real(L)", sparse_diag(x));
}

/// With a rate of 0, so that each call finds the same table.
Tensor minibatch_step(const Tensor& start, const Tensor& rows) {
  static Tensor table = copy(start);
  Tensor slope = grad([](const Tensor& some) { return sum(square(some)); })(take(table, rows, 0));
  table = scatter_add(std::move(table), rows, 0, 0 * slope);
  return slope;
}

SparseTensor stored_cubes(const SparseTensor& s) {
  return map_stored(s, [](double v) { return v * v * v; });
}

Tensor descended(const Tensor& w, const Tensor& slope) {
  const auto step = [](const Tensor& x, const Tensor& g) { return x - (0.1 * g); };
  return map_tensors(fuse(step), std::pair(w, w), std::pair(slope, w)).first;
}

Tensor through_eigen(const Tensor& x) { return from_eigen(as_eigen_vector<double>(x) * 2); }
Tensor saved_values() { return load_arrays(data_path("s.npz"), {"data"}).at("data"); }

void add_edits() {
  family = "edits and structure";
  const char* square = "x = real(S, S)";
  CALL(square, copy(slice(x, {{1, -1}, {1, -1}})));
  CALL("x = real(S, S); y = real(S - 2)", with_slice(x, {{1, 99}, {1, -1}}, y));
  CALL("x = real(L); y = shuffled(L); z = real(L)", put(x, y, 0, z));
  CALL("x = real(L // 32, 32); y = half_of(L // 32)", put(x, y, 0, 0));
  CALL("x = real(L); y = whole(L, L); z = real(L)", scatter_add(x, y, 0, z));
  CALL("x = real(L // 32, 32); y = whole(L // 32, 9000); z = real(9000, 32)",
       scatter_add(x, y, 0, z));
  CALL("x = real(10**6, 32); y = whole(10**6, 8192)", minibatch_step(x, y));
  CALL("x = real(L); y = real(L) > 0", compress(x, y, 0));
  CALL("x = real(L // 32, 32); y = whole(32, L // 32, 8)", take_along_axis(x, y, 1));
  CALL(square, pad(x, 1, 2, 2));
  CALL(square, roll(x, 1, 1));
  CALL(square, copy(flip(x, 1)));
  CALL(square, triu(x));
  CALL("x = real(L // 256, 16, 16)", tril(x, -1));
  CALL("x = real(L // 256, 16, 16)", copy(matrix_transpose(x)));
  CALL("x = real(L // 256, 16, 16)", copy(matrix_diagonal(x, 1)));
  CALL("x = real(L // 256, 16, 16)", trace(x));
  CALL("x = real(L)", zeros_like(x));
  CALL("x = real(L)", ones_like(x));
  CALL("x = real(C)", x * scalar(2.5));
  CALL("x = real(L // 2); y = real(L // 2)", descended(x, y));
  CALL("x = real(L)", through_eigen(x));
  CALL("x = real(L, 0)", arange(7, 3 * len(x), 3));
  CALL("x = real(L, 0)", max(random_integers({len(x)}, 0, 1000, 1)));
  CALL("x = real(L, 0)", sum(random_permutation(len(x), 1)));

  family = "sparse edits and structure";
  const char* scattered = "s = scattered(L)";
  CALL(scattered, slice(s, {{100, 90000}, {100, 90000}}));
  CALL("s = scattered(L); t = scattered(1600)", with_slice(s, {{0, 100}, {0, 100}}, t));
  CALL("s = scattered(L); x = half_of(s.shape[0])", put(s, x, 0, 0));
  CALL("s = scattered(L); x = real(s.shape[0]) > 0", compress(s, x, 0));
  CALL(scattered, where(s > 0, s, 0));
  CALL("s = scattered(L); x = real(s.shape[0], 1) > 0", where(x, s, 0));
  CALL(scattered, stored_cubes(s));
  CALL("s = few_in_a_row(L, L // 3)", nonzero(select(s, 0, 0)));
  CALL(scattered, pad(s, 1, 2, 2));
  CALL(scattered, roll(s, 0, 1000));
  CALL(scattered, flip(s, 1));
  CALL(scattered, triu(s));
  CALL("s = stencil(L)", matrix_diagonal(s, 1));
  CALL("s = stencil(L)", trace(s));
  CALL("x = real(3, L // 3)", sparse_diags(x, {-1, 0, 1}, {x.shape()[1], x.shape()[1]}));
  CALL("s = scattered(L // 3); t = scattered(L // 3)", sparse_block({{s, t}, {t, std::nullopt}}));
  CALL("x = real(L // 9, 3, 3)", sparse_block_diag(x));
  CALL("s = scattered(L // 2); t = scattered(L // 3)", sparse_block_diag({s, t}));
  CALL("s = stencil(L // 9); x = real(3, 3)", kron(s, x));
  CALL("s = scattered(L // 2); t = scattered(L // 2)", dot(s, t));
  CALL(scattered, stored_top_k(s, 5));
  CALL(scattered, saved_values());
}

void add_order() {
  family = "order and statistics";
  for (const char* inputs : {"x = real(L)", "x = real(S, S)", "x = real(L // 32, 32)"}) {
    CALL(inputs, top_k(x, 10).values);
    CALL(inputs, sort(x));
  }
  CALL("x = real(L // 32, 32)", median(x, 1));
  CALL("x = real(L // 3, 3); y = real(L // 3, 3)", cross(x, y));
  CALL("x = single(real(L))", top_k(x, 1000).values);
  CALL("x = whole(L // 10, L)", unique(x).inverse);
  CALL("x = positive(L // 10).cumsum(); y = positive(L) * L / 20", searchsorted(x, y));
  CALL("x = real(L // 3); y = x[::-1].copy()", index_of(x, y));
  CALL("x = real(L); y = real(L)", dot(x, y));
  CALL("x = complex(L // 2); y = complex(L // 2)", vdot(x, y));
  CALL("x = real(L // 32, 32)", log_softmax(x, 1));
  CALL("x = real(S, S)", stddev(x, 0));
  CALL("x = real(L)", count_nonzero(x));
  CALL("x = real(L) > 0; y = real(L) > 0", count_nonzero(x & y));
}

/// The residual of a reaction-diffusion equation on a ring.
Tensor reaction(const Tensor& u) { return roll(u, 0, 1) + roll(u, 0, -1) - u * u * u; }
Tensor diffused(Tensor u, int steps) {
  while (steps-- > 0) u += 0.01 * reaction(u);
  return u;
}
Tensor checkpointed_diffusion(const Tensor& u, int steps) { return checkpoint(diffused)(u, steps); }

void add_gradients() {
  family = "gradients";
  GRADIENT("x = real(L)", sum(tanh(x)));
  GRADIENT("x = real(L)", norm(x));
  GRADIENT("x = real(L // 32, 32)", sum(logsumexp(x, 1)));
  GRADIENT("x = real(20000, 32); y = whole(20000, L // 32)", sum(square(take(x, y, 0))));
  GRADIENT("x = real(100, 32); y = real(L // 100, 100)", sum(relu(matmul(y, x))));
  GRADIENT("x = 5 * positive(L)", sum(lgamma(x)));
  GRADIENT("x = real(L // 32, 32)", sum(top_k(x, 4).values));
  GRADIENT("x = unit(L // 10)", sum(checkpointed_diffusion(checkpointed_diffusion(x, 10), 10)));
  CALL("x = real(S // 2)", jacobian(reaction, x));
  CALL("x = real(L // 9 * 3); s = ring(L // 9 * 3)", sparse_jacobian(reaction, x, s));
}

void add_tiny() {
  family = "tiny";
  const char* vectors = "x = real(T); y = real(T)";
  CALL(vectors, x + y);
  CALL(vectors, x * 2.5);
  CALL(vectors, exp(x));
  CALL(vectors, sum(x));
  CALL(vectors, norm(x));
  CALL(vectors, matmul(x, y));
  const char* matrices = "x = regular(3, 3); y = real(3, 3)";
  CALL(matrices, matmul(x, y));
  CALL(matrices, einsum("ij,jk->ik", x, y));
  CALL(matrices, solve(x, y));
  CALL("s = stencil(5 * T); x = real(s.shape[1])", matmul(s, x));
}

}  // namespace

void add_rows() {
  add_elementwise();
  add_reductions();
  add_indexing();
  add_products();
  add_sparse_products();
  add_sparse();
  add_edits();
  add_order();
  add_gradients();
  add_linear_algebra();
  add_chains();
  add_tiny();
}

}  // namespace bench
