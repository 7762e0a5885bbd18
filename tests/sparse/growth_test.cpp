// Sparse ops cost what they touch. Bytes and steps are counted at n and 10 n; nothing is timed.
#include "support/patterns.hpp"
#include "support/reduction_table.hpp"
#include "support/unary_table.hpp"

namespace sparsor::test {
namespace {

constexpr Index kSmall = 600;
/// Methods change with size, so linear is not quite 10. A power of 1.5 would be 32.
constexpr double kLinear = 18;
constexpr double kConstant = 2;

struct Operands {
  SparseTensor a, b;
  /// Sparse vectors with an entry for every other row, and with a few entries.
  SparseTensor half, few;
  /// Dense, unless the extents are huge.
  Tensor v, u;
  /// Coordinates that occur: those of a few light rows, and of every other row.
  Tensor some, many;
  Index at, n;
};

enum class Family { hub, arrow, hypersparse };
constexpr std::array kFamilies{Family::hub, Family::arrow, Family::hypersparse};

Operands operands_of(Family family, Index n) {
  Rng rng(1);
  const Index gap = family == Family::hypersparse ? 1000003 : 1;
  const auto placed = [&](const SparseTensor& x) { return gap > 1 ? spread_out(x) : x; };
  // The first rows are the same at any n, so a call that reads only them has the same result.
  const auto matrix = [&] {
    const SparseTensor body = family == Family::hub ? with_hub(rng, n) : arrow(rng, n);
    const SparseTensor corner = to_sparse(ones({12, 12}));
    return placed(concatenate({concatenate({corner, sparse_zeros({12, n})}, 1),
                               concatenate({sparse_zeros({n, 12}), body}, 1)},
                              0));
  };
  const auto vector_at = [&](const Tensor& places) {
    return placed({expand_dims(places, 1), small_numbers(rng, places.shape()), {n + 12}});
  };
  const Tensor some = 2 * arange(6);
  const Tensor many = 2 * arange(n / 2);
  Operands x{matrix(), matrix(),   vector_at(many), vector_at(some), {},
             {},       some * gap, many * gap,      3 * gap,         0};
  x.n = x.a.shape()[0];
  if (gap == 1) x.v = small_numbers(rng, {x.n});
  if (gap == 1) x.u = small_numbers(rng, {x.n, 4});
  return x;
}

using Op = std::function<Tensor(const Operands&)>;
struct Row {
  std::string name;
  Op op;
  bool needs_short_axes;
};

Tensor numbers_in(const Tensor& x) { return x; }
Tensor numbers_in(const SparseTensor& x) { return x.values(); }

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is an expression
#define ROW(needs_short_axes, ...)                                                     \
  Row {                                                                                \
    #__VA_ARGS__,                                                                      \
        [](const Operands& x) {                                                        \
          [[maybe_unused]] const auto& [a, b, half, few, v, u, some, many, at, n] = x; \
          return numbers_in(__VA_ARGS__);                                              \
        },                                                                             \
        needs_short_axes                                                               \
  }
#define ANY(...) ROW(false, __VA_ARGS__)
#define SHORT(...) ROW(true, __VA_ARGS__)

std::vector<Row> whole_rows() {
  std::vector<Row> rows{
      ANY(SparseTensor(a.indices(), a.values(), a.shape())),
      ANY(astype(a, DType::float32)),
      ANY(clip(a, 0, 2)),
      ANY(make_complex(a, b)),
      ANY(prune(a, 1)),
      ANY(a * half),
      ANY(few * a),
      ANY(a * expand_dims(half, 1)),
      ANY(a / sum(a, 0, KeepDims::yes)),
      ANY(argmax(a, 0)),
      ANY(argmin(a, 1)),
      ANY(stored_softmax(a, 0)),
      ANY(stored_softmax(a, 1)),
      ANY(locate(a, b.indices())),
      ANY(transpose(a)),
      ANY(squeeze(expand_dims(a, 1), 1)),
      ANY(broadcast_to(a, {3, n, n})),
      ANY(slice(a, 0, {at, n})),
      ANY(slice(a, 1, {at, n, 2})),
      ANY(slice(a, 1, {n, at, -1})),
      ANY(take(a, many, 0)),
      ANY(take(a, many, 1)),
      ANY(take(a, concatenate({many, many}, 0), 1)),
      ANY(sparse_einsum("ii->i", a)),
      ANY(concatenate({a, b}, 0)),
      ANY(concatenate({a, b}, 1)),
      ANY(stack({a, b}, 2)),
      ANY(kron(a, sparse_eye(3))),
      ANY(kron(half, to_sparse(ones({3})))),
      ANY(matmul(a, half)),
      ANY(matmul(half, a)),
      ANY(sparse_einsum("ij,jk,ki->", a, b, a)),
      ANY(sparse_einsum("ij,ik,kj->ij", a, a, b)),
      ANY(sparse_einsum("ij,jk,ki->ijk", a, a, b)),
      ANY(sparse_einsum("ij,jk,k->i", a, b, half)),
      ANY(slice(a, {{at, n}, {0, n, 2}})),
      ANY(with_slice(a, {{at, n}}, 0)),
      ANY(with_slice(a, {{at, n}, {at, n}}, slice(b, {{at, n}, {at, n}}))),
      ANY(put(a, many, 1, take(b, many, 1))),
      ANY(compress(a, half > 0, 1)),
      ANY(where(a > 1, a, b)),
      ANY(where(half > 1, a, 0)),
      ANY(pad(a, 1, at, n)),
      ANY(roll(a, 1, at)),
      ANY(flip(a, 0)),
      ANY(triu(a, 1)),
      ANY(trace(a)),
      ANY(sparse_block({{a, b}, {std::nullopt, a}})),
      ANY(kron(a, eye(2))),
      ANY(stored_top_k(a, 2, 0)),
      ANY(vdot(a, b)),
      SHORT(matrix_diagonal(a, -1)),
      SHORT(sparse_diags({v, v}, {0, 2}, {n, n})),
      SHORT(a * v),
      SHORT(a / expand_dims(v, 1)),
      SHORT(a * broadcast_to(v, {n, n})),
      SHORT(a * transpose(broadcast_to(v, {n, n}))),
      SHORT(einsum("ij,ij->i", a, broadcast_to(v, {n, n}))),
      SHORT(reshape(a, {n * n})),
      SHORT(diagonal(a)),
      SHORT(to_dense(half)),
      SHORT(from_csr(to_csr(a), a.shape())),
      SHORT(sparse_diag(v)),
      SHORT(matmul(a, sparse_diag(v))),
      SHORT(matmul(a, v)),
      SHORT(matmul(v, a)),
      SHORT(matmul(a, u)),
      SHORT(matmul(transpose(u), a)),
      SHORT(einsum("ij,jk,k->i", a, b, v)),
      SHORT(einsum("ij,i,j,kl,k,l->", a, v, v, b, v, v)),
      SHORT(einsum("ij,kl,jr,kr->r", a, b, u, u)),
      SHORT(sparse_einsum("ij,ik,jk->ij", a, u, u)),
      SHORT(sparse_einsum("ij,jk,kr->ir", a, b, u)),
      SHORT(einsum("ijk,ir,jr->kr", stack({a, b}, 2), u, u)),
  };
  for (const UnaryRow& row : unary_rows()) {
    if (!row.accepts(DType::float64)) continue;
    rows.push_back({std::string(row.name),
                    [op = row.op](const Operands& x) { return apply(op, x.a).values(); }, false});
  }
  for (int number = 0; number <= static_cast<int>(BinaryOp::logical_xor); ++number) {
    const auto op = static_cast<BinaryOp>(number);
    rows.push_back({std::string(name(op)),
                    [op](const Operands& x) { return apply(op, x.a, x.b).values(); }, false});
  }
  for (const ReductionRow& row : reduction_rows()) {
    for (const Axes& axes : {Axes{0}, Axes{1}, Axes{0, 1}}) {
      rows.push_back(
          {std::string(row.name),
           [=](const Operands& x) { return row.sparse(x.a, axes, KeepDims::no).values(); }, false});
    }
  }
  return rows;
}

/// These read and give the same entries at any n.
std::vector<Row> piece_rows() {
  return {
      ANY(select(a, 0, at)),
      ANY(select(a, 1, at)),
      ANY(slice(a, 0, {at, 3 * at})),
      ANY(slice(a, 1, {at, 2 * at})),
      ANY(slice(a, 1, {3 * at, 0, -at})),
      ANY(take(a, some, 0)),
      ANY(take(a, some, 1)),
      ANY(matmul(few, a)),
      ANY(matmul(a, few)),
      ANY(matmul(expand_dims(few, 0), a)),
      ANY(matmul(stack({few, few}, 0), a)),
      ANY(matmul(a, stack({few, few}, 1))),
      ANY(matmul(astype(few, DType::complex128), a)),
      ANY(a * few),
      ANY(expand_dims(few, 1) * a),
      ANY(a * (expand_dims(few, 1) * few)),
      ANY(sparse_einsum("i,ij->", few, a)),
      ANY(sparse_einsum("ij,jk,i->k", a, b, few)),
      ANY(sparse_einsum("ij,ik,kj->ij", expand_dims(few, 1) * few, a, b)),
      SHORT(matmul(select(a, 0, at), v)),
      SHORT(matmul(take(a, some, 0), u)),
      SHORT(matmul(astype(take(a, some, 0), DType::complex128), u)),
      SHORT(sparse_einsum("ij,jr->ir", astype(take(a, some, 0), DType::complex128), u)),
      SHORT(einsum("ij,ij->", stack({few, few, few, few}, 0), transpose(u))),
      SHORT(select(a, 1, at) * v),
      SHORT(select(u, 0, at)),
      SHORT(select(transpose(u), 1, at)),
      SHORT(slice(slice(u, 1, {1, 3}), 0, {at, at + 2})),
      SHORT(take(u, some, 0)),
      SHORT(take(transpose(u), some, 1)),
      SHORT(take(reshape(u, {-1}), some, 0)),
  };
}

#undef SHORT
#undef ANY
#undef ROW

using Leaves = std::vector<Tensor>;
using Loss = std::function<Tensor(const Leaves&)>;

Leaves leaves_of(const Operands& x) {
  return {x.a.values(), x.b.values(), x.half.values(), x.few.values(), x.v, x.u};
}

/// The sum of a smooth function of the op's result, taken so many times.
Loss loss_of(const Op& op, const Operands& x, int times = 1) {
  return [=](const Leaves& leaves) {
    Operands y = x;
    for (int k = 0; SparseTensor * s : {&y.a, &y.b, &y.half, &y.few})
      *s = s->with_values(leaves[k++]);
    y.v = leaves[4];
    y.u = leaves[5];
    Tensor total = zeros({});
    for (int k = 0; k < times; ++k) total += sum(square(real(1.0 * op(y))));
    return total;
  };
}

/// A function whose gradient needs the second derivatives of the loss.
Loss curvature_of(const Loss& loss) {
  return [=](const Leaves& leaves) {
    Tensor total = zeros({});
    for (const Tensor& gradient : grad(loss)(leaves)) total += sum(square(gradient));
    return total;
  };
}

using Sizes = std::array<Operands, 2>;
Sizes sizes_from(Family family, Index n) {
  return {operands_of(family, n), operands_of(family, 10 * n)};
}

void check_linear(const Row& row, Family family, const Sizes& sizes) {
  if (row.needs_short_axes && family == Family::hypersparse) return;
  BOOST_TEST_INFO_SCOPE(row.name << " in family " << static_cast<int>(family));
  const auto costs = [&](const Operands& x) {
    release_cached_memory();  // so that building the plans counts
    const Cost forward = cost_of([&] { row.op(x); });
    return std::pair(forward, cost_of([&] { grad(loss_of(row.op, x))(leaves_of(x)); }));
  };
  const auto small = costs(sizes[0]);
  const auto large = costs(sizes[1]);
  BOOST_TEST(costs_at_most(kLinear, small.first, large.first));
  BOOST_TEST(costs_at_most(kLinear, small.second, large.second));
}

/// Subscripts whose labels form a tree of edges and triangles, with vectors hung on it. Each has a
/// way to its result that is linear in the entries.
Row random_einsum(Rng& rng, bool may_be_dense) {
  std::vector<std::string> terms{"ab"};
  const auto any_edge = [&] {
    std::string edge;
    while (edge.size() != 2 || edge[1] == 'z') edge = terms[below(rng, std::ssize(terms))];
    if (below(rng, 2) == 0) std::ranges::reverse(edge);
    return edge;
  };
  bool has_columns = false;
  const auto count = static_cast<std::size_t>(3 + below(rng, 4));
  for (char fresh = 'c'; terms.size() < count; ++fresh) {
    const std::string edge = any_edge();
    switch (below(rng, 6)) {
      case 0: terms.push_back(edge); break;
      case 1: terms.push_back({edge[0]}); break;
      case 2: terms.push_back({fresh, edge[1]}); [[fallthrough]];
      case 3:
      case 4: terms.push_back({edge[0], fresh}); break;
      default:
        if (may_be_dense) terms.push_back({edge[0], 'z'});
        has_columns = may_be_dense;
    }
  }
  const std::string output = any_edge().substr(0, below(rng, 3)) + (has_columns ? "z" : "");
  std::ranges::shuffle(terms, rng);
  std::string subscripts;
  for (const std::string& term : terms) subscripts += (subscripts.empty() ? "" : ",") + term;
  subscripts += "->" + output;
  const bool is_dense = may_be_dense && output.size() < (has_columns ? 3 : 2) && below(rng, 2) == 0;
  const auto op = [=, choices = rng()](const Operands& x) {
    std::vector<detail::AnyOperand> operands;
    for (const std::string& term : terms) {
      const bool first = ((choices >> operands.size()) & 1) != 0;
      if (term.back() == 'z' || (term.size() == 1 && first && may_be_dense)) {
        operands.emplace_back(term.size() == 1 ? x.v : x.u);
      } else {
        operands.emplace_back(term.size() == 1 ? x.half : first ? x.a : x.b);
      }
    }
    return is_dense ? detail::dense_einsum(subscripts, operands)
                    : detail::sparse_einsum(subscripts, operands).values();
  };
  return {subscripts, op, may_be_dense};
}

}  // namespace

BOOST_AUTO_TEST_SUITE(growth_suite)

BOOST_AUTO_TEST_CASE(the_meter_sees_a_quadratic_product) {
  const auto cost = [](Index n) {
    const Operands x = operands_of(Family::arrow, n);
    return cost_of([&] { matmul(x.a, x.b); });
  };
  const Cost small = cost(100);
  const Cost large = cost(1000);
  BOOST_TEST(large.bytes > 2 * kLinear * small.bytes);
  BOOST_TEST(large.steps > 2 * kLinear * small.steps);
}

BOOST_AUTO_TEST_CASE(every_op_and_its_gradient_follow_the_entries) {
  for (const Family family : kFamilies) {
    const Sizes sizes = sizes_from(family, kSmall);
    for (const Row& row : whole_rows()) check_linear(row, family, sizes);
  }
}

BOOST_AUTO_TEST_CASE(random_einsums_and_their_gradients_follow_the_entries) {
  Rng rng(2);
  for (const Family family : kFamilies) {
    const Sizes sizes = sizes_from(family, kSmall);
    for (int trial = 0; trial < 20; ++trial)
      check_linear(random_einsum(rng, family != Family::hypersparse), family, sizes);
  }
}

// A gradient is as large as its input, so what counts is the cost of taking a piece once more.
BOOST_AUTO_TEST_CASE(pieces_and_their_derivatives_cost_the_piece) {
  for (const Family family : kFamilies) {
    const Sizes sizes = sizes_from(family, 5 * kSmall);
    for (const Row& row : piece_rows()) {
      if (row.needs_short_axes && family == Family::hypersparse) continue;
      BOOST_TEST_INFO_SCOPE(row.name << " in family " << static_cast<int>(family));
      const auto costs = [&](const Operands& x) {
        const auto once_more = [&](const std::function<Loss(const Loss&)>& of) {
          const auto cost = [&](int times) {
            return cost_of([&] { grad(of(loss_of(row.op, x, times)))(leaves_of(x)); });
          };
          cost(2);  // builds the indices
          const Cost fewer = cost(2);
          const Cost more = cost(3);
          return Cost{more.bytes - fewer.bytes, more.steps - fewer.steps};
        };
        const Cost first = once_more(std::identity());
        const Cost second = once_more(curvature_of);
        row.op(x);
        return std::array{cost_of([&] { row.op(x); }), first, second};
      };
      const auto small = costs(sizes[0]);
      const auto large = costs(sizes[1]);
      for (int order = 0; order < 3; ++order) {
        BOOST_TEST_INFO("derivative " << order);
        BOOST_TEST(costs_at_most(kConstant, small[order], large[order]));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(derivatives_by_a_few_entries_cost_nothing_for_constant_operands) {
  const Sizes sizes = sizes_from(Family::hub, 5 * kSmall);
  for (const Row& row : piece_rows()) {
    BOOST_TEST_INFO_SCOPE(row.name);
    const auto cost = [&](const Operands& x) {
      const Loss loss = [&](const Leaves& few) {
        Leaves all = leaves_of(x);
        all[3] = few[0];
        return loss_of(row.op, x)(all);
      };
      const auto call = [&] { grad(curvature_of(loss))(Leaves{x.few.values()}); };
      call();
      call();
      return cost_of(call);
    };
    BOOST_TEST(costs_at_most(kConstant, cost(sizes[0]), cost(sizes[1])));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
