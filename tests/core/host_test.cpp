// The library as a guest: in the host's float mode, on its threads and around its functions.
#include <cfenv>

#include "support/call_table.hpp"

namespace sparsor::test {
namespace {

constexpr Index kLarge = 80000;

struct NoRoom : std::bad_alloc {
  const char* what() const noexcept override { return "the user's own"; }
};

/// Calls that each run `f` as the user's function.
std::vector<std::function<void()>> calling_back(const std::function<void()>& f) {
  const auto through = [f](auto x) {
    f();
    return x;
  };
  const auto pulled = [=](const Tensor& x) {
    const auto backward = [=](const Tensor& g, const Tensor&, const Tensor&) { return through(g); };
    return custom_vjp(std::identity(), backward)(x);
  };
  const auto loading = [=](const char* name) {
    const Scratch files;
    save(files.path(name), ones({99999}));
    load(files.path(name), {.progress = [&](double share) { share > 0.5 && through(true); }});
  };
  return {[=] { map<double>(ones({1}), through); },
          [=] { map<double>(ones({kLarge}), through); },
          [=] { map<double>(sparse_eye(2), through); },
          [=] { grad([&](const Tensor& x) { return through(x); })(ones({})); },
          [=] { grad(pulled)(ones({})); },
          [=] { jvp(pulled, ones({}), ones({})); },
          [=] { loading("a.mtx"); },
          [=] { loading("a.npz"); }};
}

}  // namespace

BOOST_AUTO_TEST_SUITE(host_suite)

BOOST_AUTO_TEST_CASE(the_float_mode_changes_no_result) {
  check_in_every_float_mode(calls_on(100));
  BOOST_TEST(splits_between_threads(3, [] { check_in_every_float_mode(calls_on(kLarge)); }));
}

BOOST_AUTO_TEST_CASE(float16_rounds_to_nearest_in_any_mode) {
  std::fesetround(FE_UPWARD);
  const std::array got{float16(0x1.1p-24F).bits, float16(0x1.001p0F).bits, float16(1e-30F).bits};
  std::fesetround(FE_TONEAREST);
  BOOST_TEST((got == std::array<std::uint16_t, 3>{1, 0x3c00, 0}));
}

BOOST_AUTO_TEST_CASE(the_users_functions_run_in_the_users_float_mode) {
  std::atomic<Index> in_other_mode = 0;
  std::atomic<Index> calls = 0;
  for (const auto& call : calling_back([&] {
         ++calls;
         if (std::fegetround() != FE_DOWNWARD) ++in_other_mode;
       })) {
    std::fesetround(FE_DOWNWARD);
    call();
    std::fesetround(FE_TONEAREST);
    BOOST_TEST(calls.exchange(0) > 0);
    BOOST_TEST(in_other_mode == 0);
  }
}

BOOST_AUTO_TEST_CASE(the_users_own_bad_alloc_passes_through) {
  for (const auto& call : calling_back([] { throw NoRoom(); })) {
    BOOST_TEST(throws<std::bad_alloc>(call, {"the user's own"}));
  }
}

BOOST_AUTO_TEST_CASE(the_least_stack_is_enough) { check_on_the_least_stack(calls_on(kLarge)); }

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
