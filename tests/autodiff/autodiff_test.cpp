// The derivative transforms: nesting, arguments, lifetimes and misuse.
#include <sparsor/eigen.hpp>

#include "support/support.hpp"

namespace sparsor::test {
namespace {

Tensor sum_of_cubes(const Tensor& x) { return sum(x * x * x); }

}  // namespace

BOOST_AUTO_TEST_SUITE(autodiff_suite)

BOOST_AUTO_TEST_CASE(loops_and_branches_are_differentiated_as_written) {
  const auto doubled_past_ten = [](Tensor x) {
    while ((x < 10).item<bool>()) x *= 2;
    return x;
  };
  const auto [value, slope] = value_and_grad(doubled_past_ten)(full({}, 3));
  BOOST_TEST(value.item<double>() == 12);
  BOOST_TEST(slope.item<double>() == 4);
}

BOOST_AUTO_TEST_CASE(arguments_of_each_kind_and_one_that_is_ignored) {
  const auto f = [](const std::vector<Tensor>& pair, const SparseTensor& s, const Tensor&) {
    return sum(pair[0] * pair[1]) + sum(square(s));
  };
  const auto [pair, ds, ignored] =
      grad(f)(std::vector{Tensor{2.0}, Tensor{5.0F}}, sparse_eye(2), ones({3}, DType::complex64));
  BOOST_TEST(same(pair[0], {5.0}));
  BOOST_TEST(same(pair[1], {2.0F}));
  BOOST_TEST(same_bits(ds, 2 * sparse_eye(2)));
  BOOST_TEST(same(ignored, zeros({3}, DType::complex64)));
}

BOOST_AUTO_TEST_CASE(nested_calls_keep_their_variables_apart) {
  const auto outer = [](const Tensor& x) {
    return x * grad([&](const Tensor& y) { return x + y; })(x);
  };
  BOOST_TEST(grad(outer)(ones({})).item<double>() == 1);
  BOOST_TEST(grad(grad(grad(sum_of_cubes)))(full({}, 2)).item<double>() == 6);
  const auto [slope, hessian_times_v] =
      jvp(grad(sum_of_cubes), Tensor{1.0, 2.0}, Tensor{1.0, 10.0});
  BOOST_TEST(same(slope, {3.0, 12.0}));
  BOOST_TEST(same(hessian_times_v, {6.0, 120.0}));
  BOOST_TEST(
      same(grad([](const Tensor& x) { return sum(x * stop_gradient(x)); })(Tensor{3.0}), {3.0}));
}

BOOST_AUTO_TEST_CASE(jvp_of_complex_and_sparse_functions) {
  const auto f = [](const Tensor& z) { return square(z) + conj(z); };
  BOOST_TEST(same(jvp(f, Tensor{Complex(1, 2)}, Tensor{Complex(0, 1)}).second, {Complex(-4, 1)}));
  const auto exponential = [](const SparseTensor& x) { return exp(x); };
  const auto [y, change] = jvp(exponential, 0 * sparse_eye(2), sparse_eye(2));
  BOOST_TEST(y.fill().as<double>() == 1);
  BOOST_TEST(same_bits(change, sparse_eye(2)));
  BOOST_TEST(throws<ValueError>([&] { jvp(exponential, sparse_eye(2), to_sparse(ones({2, 2}))); },
                                {"store zeros"}));
}

BOOST_AUTO_TEST_CASE(a_pullback_can_be_called_again_and_samples_a_sparse_cotangent) {
  const auto [y, pullback] = vjp([](const SparseTensor& s, const Tensor& x) { return s * x; },
                                 sparse_eye(2), Tensor{2.0, 3.0});
  for (int call = 0; call < 2; ++call) {
    const auto [ds, dx] = pullback(to_sparse(Tensor{{5.0, 7.0}, {0.0, 0.0}}));
    BOOST_TEST(same(ds.values(), {10.0, 0.0}));
    BOOST_TEST(same(dx, {5.0, 0.0}));
  }
  BOOST_TEST(throws<ShapeError>([pull = pullback] { pull(sparse_eye(3)); }, {"(2, 2)", "(3, 3)"}));
}

BOOST_AUTO_TEST_CASE(a_custom_rule_may_take_several_arguments_of_either_kind) {
  const auto scale =
      custom_vjp([](const SparseTensor& s, const Tensor& by) { return s * by.item<double>(); },
                 [](const SparseTensor& g, const SparseTensor&, const SparseTensor& s,
                    const Tensor& by) { return std::tuple(g * by, sum(g * s)); });
  BOOST_TEST(gradient_error(scale, random_sparse({3, 3}, 4, 1), full({}, 2)) < 1e-9);
}

BOOST_AUTO_TEST_CASE(a_million_steps_need_no_stack) {
  const auto f = [](Tensor x) {
    for (int step = 0; step < 1000000; ++step) x = x + 1;
    return x;
  };
  BOOST_TEST(grad(f)(zeros({})).item<double>() == 1);
}

BOOST_AUTO_TEST_CASE(saved_values_are_freed_as_the_backward_pass_goes) {
  std::weak_ptr<double> watcher;
  bool freed_before_the_end = false;
  const auto last_to_run = custom_vjp([](const Tensor& x) { return x; },
                                      [&](const Tensor& g, const Tensor&, const Tensor&) {
                                        freed_before_the_end = watcher.expired();
                                        return g;
                                      });
  grad([&](const Tensor& x) {
    const auto memory = std::make_shared<double>(2);
    watcher = memory;
    return last_to_run(x) * Tensor::borrow(memory.get(), {}, {}, memory);
  })(ones({}));
  BOOST_TEST(freed_before_the_end);
}

BOOST_AUTO_TEST_CASE(an_exception_leaves_nothing_behind) {
  Tensor leaked;
  std::weak_ptr<double> watcher;
  const auto f = [&](const Tensor& x) -> Tensor {
    const auto memory = std::make_shared<double>(2);
    watcher = memory;
    leaked = x * Tensor::borrow(memory.get(), {}, {}, memory);
    throw std::domain_error("stop");
  };
  BOOST_TEST(throws<std::domain_error>([&] { grad(f)(ones({})); }));
  BOOST_TEST(watcher.expired());
  BOOST_TEST(leaked.item<double>() == 2);
  BOOST_TEST(grad([&](const Tensor& x) { return x * leaked; })(leaked).item<double>() == 2);
}

BOOST_AUTO_TEST_CASE(misuse_throws_and_says_what_to_do) {
  const auto same_value = [](const Tensor& x) { return x; };
  BOOST_TEST(throws<ShapeError>([&] { grad(same_value)(ones({2})); }, {"(2)", "vjp"}));
  BOOST_TEST(
      throws<DTypeError>([&] { grad(same_value)(ones({}, DType::complex64)); }, {"real part"}));
  BOOST_TEST(throws<DTypeError>([&] { grad(same_value)(arange(1)); }, {"int64", "astype"}));

  const std::vector<std::function<void(Tensor)>> readers{
      [](const Tensor& x) { x.item<double>(); },
      [](const Tensor& x) { x.at<double>({0, 0}); },
      [](const Tensor& x) { x.data<double>(); },
      [](Tensor x) { x.mutable_data<double>(); },
      [](const Tensor& x) { x.to_vector<double>(); },
      [](const Tensor& x) { map<double>(x, [](double v) { return v; }); },
      [](const Tensor& x) { as_eigen<double>(x); },
      [](const Tensor& x) { to_sparse(x).at<double>({0, 0}); }};
  grad([&](const Tensor& x) {
    for (const auto& read : readers) {
      BOOST_TEST(throws<ValueError>([&] { read(x); }, {"stop_gradient", "select"}));
    }
    BOOST_TEST(printed(x) == printed(stop_gradient(x)));
    const auto captures =
        custom_vjp([&](const Tensor& v) { return v * x; },
                   [](const Tensor& g, const Tensor&, const Tensor&) { return g; });
    BOOST_TEST(throws<ValueError>([&] { captures(x); }, {"as an argument"}));
    return x;
  })(ones({1, 1}));
}

BOOST_AUTO_TEST_CASE(gradient_error_at_small_numbers) {
  for (const double small : {1e-2, 1e-4, 1e-6, 1e-20}) {
    BOOST_TEST_INFO_SCOPE(small);
    const Tensor at{small, 0.5};
    BOOST_TEST(gradient_error([](const Tensor& x) { return sum(log(x)); }, at) < 1e-8 / small);
    BOOST_TEST(gradient_error([](const Tensor& x) { return exp(x) - 1; }, at) < 1e-9);
    const auto cut = [](const Tensor& x) {
      return 0 * x + exp(stop_gradient(slice(x, 0, {0, 1})));
    };
    BOOST_TEST(gradient_error(cut, at) > 0.99);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
