// Whatever steps the planner takes, the values, pattern and gradients are those of the definition.
#include "einsum/estimate.hpp"
#include "einsum/sparse.hpp"
#include "support/einsum_cases.hpp"
#include "support/patterns.hpp"

namespace sparsor::test {
namespace {

using Leaves = std::vector<Tensor>;
using detail::AnyOperand;

struct Problem {
  std::string subscripts;
  std::vector<SparseTensor> operands;
  std::vector<bool> is_sparse;
};

/// Operands from nearly empty to full, so that every method gets its turn.
Problem with_operands(Rng& rng, const std::vector<std::string>& terms, const std::string& output,
                      bool may_be_dense) {
  std::array<Index, 26> extents;
  for (Index& extent : extents)
    extent = below(rng, 8) == 0 ? 1 + below(rng, 3) : 4 + below(rng, 20);
  Problem problem;
  for (const std::string& term : terms) {
    std::vector<Index> shape;
    for (const char label : term) shape.push_back(extents[label - 'a']);
    const bool is_sparse = !may_be_dense || below(rng, 3) > 0;
    problem.operands.push_back(
        scattered_numbers(rng, shape, is_sparse ? Index{2} << below(rng, 10) : kHuge));
    problem.is_sparse.push_back(is_sparse);
    problem.subscripts += (problem.operands.size() > 1 ? "," : "") + term;
  }
  problem.subscripts += "->" + output;
  return problem;
}

Problem random_problem(Rng& rng, Index count, bool may_be_dense) {
  std::string labels = "abcd";
  std::vector<std::string> terms;
  std::string output;
  for (Index k = 0; k < count; ++k) {
    std::ranges::shuffle(labels, rng);
    terms.push_back(labels.substr(0, 1 + below(rng, 2) + (below(rng, 4) / 3)));
    if (below(rng, 20) == 0) terms.back() += labels[0];
    if (below(rng, count) < 2 && output.find(labels[0]) == std::string::npos) output += labels[0];
  }
  return with_operands(rng, terms, output, may_be_dense);
}

std::vector<AnyOperand> mixed_operands(const Problem& problem, const Leaves& values) {
  std::vector<AnyOperand> operands;
  for (std::size_t k = 0; k < values.size(); ++k) {
    const SparseTensor x = problem.operands[k].with_values(values[k]);
    operands.push_back(problem.is_sparse[k] ? AnyOperand(x) : to_dense(x));
  }
  return operands;
}

Leaves values_of(const Problem& problem) {
  Leaves values;
  for (const SparseTensor& x : problem.operands) values.push_back(x.values());
  return values;
}

Tensor densely(const Problem& problem, const Leaves& values) {
  Leaves dense;
  for (std::size_t k = 0; k < values.size(); ++k)
    dense.push_back(to_dense(problem.operands[k].with_values(values[k])));
  return einsum(problem.subscripts, dense);
}

using Method = std::function<Tensor(const Leaves&)>;

void check_gradients(Rng& rng, const Problem& problem, const Method& method, const Tensor& want) {
  const Tensor weights = small_numbers(rng, want.shape());
  const auto gradient = [&](const Method& f) {
    return concatenate(
        grad([&](const Leaves& x) { return sum(f(x) * weights); })(values_of(problem)), 0);
  };
  BOOST_TEST(
      same(gradient(method), gradient([&](const Leaves& x) { return densely(problem, x); })));
}

// The numbers are positive and whole, so results are exact, and zero just where no entries meet.
void check(Rng& rng, const Problem& problem) {
  BOOST_TEST_INFO_SCOPE(problem.subscripts);
  const Method dense = [&](const Leaves& x) {
    return detail::dense_einsum(problem.subscripts, mixed_operands(problem, x));
  };
  const auto sparse = [&](const Leaves& x) {
    return detail::sparse_einsum(problem.subscripts, mixed_operands(problem, x));
  };
  const Leaves values = values_of(problem);
  const Tensor want = densely(problem, values);
  BOOST_TEST(same(dense(values), want));
  BOOST_TEST(same_bits(sparse(values), to_sparse(want)));
  check_gradients(rng, problem, dense, want);
  check_gradients(rng, problem, [&](const Leaves& x) { return to_dense(sparse(x)); }, want);
  if (std::ranges::count(problem.is_sparse, false) > 0) return;
  std::vector<SparseTensor> spread = problem.operands;
  for (SparseTensor& x : spread) x = spread_out(x);
  BOOST_TEST(same_bits(sparse_einsum(problem.subscripts, spread), spread_out(to_sparse(want))));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(planner_suite)

BOOST_AUTO_TEST_CASE(random_expressions) {
  Rng rng(1);
  for (int trial = 0; trial < 400; ++trial)
    check(rng, random_problem(rng, 1 + (trial % 5), trial % 3 > 0));
}

BOOST_AUTO_TEST_CASE(more_operands_than_the_search_takes) {
  Rng rng(2);
  for (int trial = 0; trial < 6; ++trial) check(rng, random_problem(rng, 7 + trial, true));
  const std::vector<Tensor> turns(40, Tensor{{0.0, -1.0}, {1.0, 0.0}});
  const std::string letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNO";
  std::string chain = "ab";
  for (int k = 1; k < 40; ++k) chain += ',' + letters.substr(k, 2);
  BOOST_TEST(same(einsum(chain + "->aO", turns), eye(2)));
}

// At these sizes the planner often has something cheaper, so the step is called by itself.
BOOST_AUTO_TEST_CASE(masked_steps_on_any_labels) {
  const std::vector<std::vector<std::string>> triples{
      {"ab", "ac", "bc"},   {"ab", "cb", "ca"},    {"ba", "ac", "cb"},
      {"abd", "ac", "cb"},  {"dab", "dac", "dbc"}, {"ab", "acd", "dbc"},
      {"abd", "acd", "cb"}, {"a", "ac", "ca"},     {"ab", "abc", "cb"}};
  Rng rng(3);
  for (int trial = 0; trial < 216; ++trial) {
    const std::vector<std::string>& terms = triples[trial % triples.size()];
    const std::string output = std::array<std::string, 3>{terms[0], "a", "ca"}[below(rng, 3)];
    const bool has_dense = trial >= 108 && output != "ca";
    Problem problem = with_operands(rng, terms, output, false);
    if (has_dense) problem.operands[2] = to_sparse(to_dense(problem.operands[2]) + 1);
    std::vector<Shape> shapes(3);
    for (int k = 0; k < 3; ++k) shapes[k] = problem.operands[k].shape();
    const detail::Subscripts subscripts = detail::parse_subscripts(problem.subscripts, shapes);
    const Method masked = [&](const Leaves& x) {
      const auto term = [&](int k) {
        return detail::SparseTerm{problem.operands[k].with_values(x[k]), subscripts.inputs[k]};
      };
      const detail::LabelSet needed = detail::set_of(subscripts.output);
      const detail::Summation summation{"einsum", subscripts, DType::float64};
      const auto [result, labels] =
          has_dense
              ? contract_through_dense(term(0), term(1), {to_dense(term(2).tensor), term(2).labels},
                                       needed, summation)
              : contract_masked(term(0), term(1), term(2), needed, summation);
      BOOST_TEST(result.nnz() == prune(result).nnz());
      const detail::AxisList order = detail::axes_of(subscripts.output, labels);
      return transpose(to_dense(result), std::vector<int>(order.begin(), order.end()));
    };
    BOOST_TEST_INFO_SCOPE(problem.subscripts);
    const Tensor want = densely(problem, values_of(problem));
    BOOST_TEST(same(masked(values_of(problem)), want));
    check_gradients(rng, problem, masked, want);
  }
}

BOOST_AUTO_TEST_CASE(estimates_bound_a_product_and_tell_hubs_at_different_places_apart) {
  const Index n = 3000;
  const auto with_column = [&](Index j) {
    const Tensor places = stack({arange(n), full({n}, j, DType::int64)}, 1);
    return sparse_eye(n) + SparseTensor(places, ones({n}), {n, n});
  };
  const auto bound = [](const SparseTensor& a, const SparseTensor& b) {
    const double estimate = joined(sparse_estimate({a, {0, 1}}, detail::Survey::degrees),
                                   sparse_estimate({b, {2, 1}}, detail::Survey::degrees))
                                .entries;
    const double meetings = sum(sum(a > 0, 0) * sum(b > 0, 0)).item<double>();
    BOOST_TEST(estimate > (1 - 1e-6) * meetings);  // the profiles are float32
    return estimate;
  };
  BOOST_TEST(bound(with_column(5), with_column(9)) < bound(with_column(5), with_column(5)) / 100);
}

BOOST_AUTO_TEST_CASE(terms_that_meet_on_two_labels_are_not_joined_on_one) {
  const Index side = 40;
  const Index atoms = 2 * side * side;
  const SparseTensor cells(
      concatenate({expand_dims(arange(atoms), 1), random_integers({atoms, 2}, 0, side, 1)}, 1),
      ones(atoms), {atoms, side, side});
  const SparseTensor near = sparse_diags(ones(3), {-1, 0, 1}, {side, side});
  const SparseTensor kinds = random_sparse({4, atoms}, atoms, 2);
  const auto by_hand = cost_of([&] {
    sparse_einsum("icd,jcd->ij", sparse_einsum("iab,ac,bd->icd", cells, near, near), cells);
  });
  BOOST_TEST(costs_at_most(
      2, by_hand, cost_of([&] { sparse_einsum("iab,ac,bd,jcd->ij", cells, near, near, cells); })));
  BOOST_TEST(costs_at_most(5, by_hand, cost_of([&] {
                             sparse_einsum("ti,iab,ac,bd,jcd,uj->tiju", kinds, cells, near, near,
                                           cells, kinds);
                           })));
}

BOOST_AUTO_TEST_CASE(a_fairly_full_mask_takes_a_dense_product) {
  const SparseTensor mask = random_sparse({24, 4000}, 30000, 1);
  const SparseTensor links = random_sparse({4000, 1000}, 20000, 2);
  const Tensor x = random_normal({24, 1000}, 3);
  const auto by_hand = [&] { return mask * einsum("et,st->se", links, x); };
  const auto at_once = [&] { return sparse_einsum("se,et,st->se", mask, links, x); };
  BOOST_TEST(allclose(at_once(), by_hand()));
  BOOST_TEST(at_once().nnz() == prune(by_hand()).nnz());
  BOOST_TEST(costs_at_most(2, cost_of(by_hand), cost_of(at_once)));
}

BOOST_AUTO_TEST_CASE(a_step_that_is_too_large_names_the_call) {
  const SparseTensor v = to_sparse(ones(1 << 20));
  BOOST_TEST(throws<LimitError>([&] { sparse_einsum("i,j,k->ijk", v, v, v); },
                                {"sparse_einsum", "several calls"}));
}

BOOST_AUTO_TEST_CASE(a_result_that_is_too_large_is_named_with_its_own_shape) {
  constexpr Index kLong = 1000000;
  const SparseTensor s = random_sparse({kLong, kLong, 5}, 100, 1);
  const Tensor tall = ones({kLong, 2});
  const Tensor w = ones({5, 7});
  BOOST_TEST(throws<LimitError>([&] { einsum("ijk,kr->rij", s, w); },
                                {"einsum: the result of shape (7, 1000000, 1000000)"}));
  BOOST_TEST(throws<LimitError>([&] { matmul(s, w); },
                                {"matmul: the result of shape (1000000, 1000000, 7)"}));
  BOOST_TEST(throws<LimitError>([&] { einsum("ia,jb->ijab", tall, tall); },
                                {"einsum: the result of shape (1000000, 1000000, 2, 2)"}));
  BOOST_TEST(throws<LimitError>([&] { matmul(reshape(tall, {1000, 1000, 2}), transpose(tall)); },
                                {"matmul: the result of shape (1000, 1000, 1000000)"}));
}

BOOST_AUTO_TEST_CASE(an_unstored_zero_beats_an_infinity_in_any_order) {
  const Index n = 2000;
  const SparseTensor gapped = prune(sparse_diag(1.0 * (arange(n) > 0)));
  const SparseTensor infinite = sparse_diag(where(arange(n) > 0, 1.0, kInf));
  BOOST_TEST(same(einsum("ij,jk,k->i", infinite, gapped, ones({n})), 1.0 * (arange(n) > 0)));
  const Tensor u = where(expand_dims(arange(n), 1) > 0, ones({n, 40}), kInf);
  BOOST_TEST(same(einsum("ij,ik,jl->kl", gapped, u, u), full({40, 40}, n - 1)));
  BOOST_TEST(einsum("ij,jk,ki->", infinite, gapped, infinite).item<double>() == n - 1);
  BOOST_TEST(std::isnan(einsum("ij,jk,k->", infinite, infinite, zeros({n})).item<double>()));
}

BOOST_AUTO_TEST_CASE(broadcast_operands_count_as_their_copies) {
  Rng rng(4);
  for (int trial = 0; trial < 4; ++trial) {
    for (const auto& [subscripts, shapes] : einsum_cases(rng, 4)) {
      Leaves parts;
      for (const Shape& shape : shapes) {
        std::vector<Index> extents(shape.begin(), shape.end());
        for (Index& extent : extents) extent = below(rng, 2) == 0 ? 1 : extent;
        parts.push_back(small_numbers(rng, extents));
      }
      const auto loss = [&, &text = subscripts, &whole = shapes](bool copies) {
        return [&, copies](Leaves x) {
          for (std::size_t k = 0; k < x.size(); ++k) {
            x[k] = broadcast_to(x[k], whole[k]);
            if (copies) x[k] = copy(x[k]);
          }
          return sum(square(einsum(text, x)));
        };
      };
      BOOST_TEST_INFO_SCOPE(subscripts);
      BOOST_TEST(same(loss(false)(parts), loss(true)(parts)));
      // As the arguments of grad, the views have a gradient for each of their elements.
      Leaves views = parts;
      for (std::size_t k = 0; k < views.size(); ++k) views[k] = broadcast_to(parts[k], shapes[k]);
      for (const Leaves& at : {parts, views}) {
        const Leaves got = grad(loss(false))(at);
        const Leaves want = grad(loss(true))(at);
        for (std::size_t k = 0; k < at.size(); ++k) BOOST_TEST(same(got[k], want[k]));
      }
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
