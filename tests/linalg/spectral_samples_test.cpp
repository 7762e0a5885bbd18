// Spectra and iterative solves of public sample matrices. Skipped without the files.
#include "support/support.hpp"

namespace sparsor::test {
namespace {

/// From SciPy 1.18, to 12 digits.
struct Spectrum {
  std::string name;
  double first_singular_value, fifth_singular_value;
  /// The least and the greatest, if it is Hermitian.
  std::optional<std::array<double, 2>> eigenvalues{};
};

const std::vector<Spectrum> kSpectra{
    {"1138_bus", 30148.794422, 21051.0511475, {{0.00351686000738, 30148.794422}}},
    {"GD98_a", 3.94016976926, 1.41748848579},
    {"LFAT5", 21452186.6551, 15082.2153397, {{0.149918934813, 21452186.6551}}},
    {"Pd", 65893.0000304, 1756.32150514},
    {"Ragusa16", 10.7195143542, 2.4223487957},
    {"ash219", 3.48457174034, 3.26425110291},
    {"bcspwr10", 6.81535609627, 5.76890079218, {{-3.08680333548, 6.81535609627}}},
    {"bcsstk13", 3.11481196917e+12, 2.04266595248e+12, {{284.332812633, 3.11481196917e+12}}},
    {"karate", 6.72569772763, 3.11069091665, {{-4.48722919416, 6.72569772763}}},
    {"lp_e226", 1985.28958899, 294.068909671},
    {"mhd1280b", 70.3220324235, 12.7384442354, {{1.48061114868e-11, 70.3220324235}}},
    {"plsk1919", 1.70927976354, 1.55706313874},
    {"west0067", 4.0607113089, 2.8307817413},
    {"young1c", 470.196054809, 459.318359218},
    {"zenios", 3.33794816041, 1.79480675438, {{-1.4055985944, 3.33794816041}}}};

SparseTensor sample(const std::string& name) {
  return load_sparse(sample_path("matrices/" + name + ".mtx"));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(spectral_samples_suite)

BOOST_AUTO_TEST_CASE(spectra_agree_with_scipy) {
  for (const auto& [name, first, fifth, ends] : kSpectra) {
    BOOST_TEST_INFO_SCOPE(name);
    const SparseTensor a = sample(name);
    const bool is_small = a.shape()[0] < 1000;
    BOOST_TEST(near(take(svds(a, 5).s, {0, 4}, 0), Tensor{first, fifth}, 1e-10, first));
    if (is_small)
      BOOST_TEST(near(take(svd(to_dense(a)).s, {0, 4}, 0), Tensor{first, fifth}, 1e-10, first));
    if (!ends) continue;
    const auto [least, greatest] = *ends;
    BOOST_TEST(near(eigsh(a, 1, {Which::largest}).values, Tensor{greatest}, 1e-10));
    if (is_small)
      BOOST_TEST(near(take(eigh(to_dense(a)).values, {0, -1}, 0), Tensor{least, greatest}, 1e-10,
                      greatest / 1e4));
    // The others' least values lie in clusters, for which the manual advises shift-invert.
    if (least < 0) BOOST_TEST(near(eigsh(a, 1, {Which::smallest}).values, Tensor{least}, 1e-10));
  }
}

BOOST_AUTO_TEST_CASE(definite_matrices_are_solved_with_each_preconditioner) {
  for (const char* name : {"1138_bus", "LFAT5", "bcsstk13", "mhd1280b"}) {
    const SparseTensor a = sample(name);
    const Tensor b = matmul(a, random_normal(a.shape()[0], 1));
    for (const auto kind :
         {Preconditioner::diagonal, Preconditioner::incomplete, Preconditioner::multigrid}) {
      BOOST_TEST_INFO_SCOPE(name << ' ' << static_cast<int>(kind));
      const Tensor x = solve_iterative(a, b, {Iteration::cg, kind, 1e-8});
      BOOST_TEST((norm(matmul(a, x) - b) / norm(b)).item<double>() <= 1e-8);
      BOOST_TEST(IterativeSolver(a, {.preconditioner = kind}).solve(b).converged);
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
