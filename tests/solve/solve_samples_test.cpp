// Solves on public sample matrices. Skipped without the files.
#include <set>

#include <sparsor/solve.hpp>

#include "support/support.hpp"

namespace sparsor::test {

BOOST_AUTO_TEST_SUITE(solve_samples_suite)

BOOST_AUTO_TEST_CASE(square_matrices_are_solved_or_singular) {
  const std::set<std::string> singular{"GD98_a", "bcspwr10", "Ragusa16",
                                       "karate", "plsk1919", "zenios"};
  for (const std::filesystem::path& path : sample_files("matrices")) {
    const SparseTensor a = load_sparse(path);
    if (a.shape()[0] != a.shape()[1]) continue;
    BOOST_TEST_INFO_SCOPE(path);
    const Tensor b = random_normal({a.shape()[0]}, 1);
    if (singular.contains(path.stem())) {
      BOOST_TEST(throws<SingularError>([&] { solve(a, b); }));
      continue;
    }
    const Tensor x = solve(a, b);
    const Tensor scale = (max(sum(abs(a), 1)) * max(abs(x))) + max(abs(b));
    BOOST_TEST((max(abs(matmul(a, x) - b)) / scale).item<double>() < 1e-12);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
