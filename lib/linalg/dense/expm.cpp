// The matrix exponential by scaling and squaring, on Pade's approximant of degree 13. It is made of
// recorded ops, so it needs no rule.
#include <sparsor/choose.hpp>
#include <sparsor/detail/fusion_scope.hpp>

#include "core/float_mode.hpp"
#include "linalg/dense/matrices.hpp"

namespace sparsor {

using namespace detail;

namespace {

/// Higham's bound on the norm, within which the approximant's backward error is below 2^-53.
constexpr double kReach = 5.371920351148152;

/// How often to halve each matrix. The roots of the norms of |a|^5 and |a|^6 bound those of all the
/// powers in the error, and can be far below a's norm, which would scale too much.
Tensor halvings(const Tensor& a) {
  const Tensor norms = one_norms(a);
  if (all(norms <= kReach).item<bool>()) return zeros({});
  const Tensor largest = maximum(max(abs(a), {-2, -1}), 1);
  const Tensor sizes = abs(a) / for_each_matrix(largest);
  Tensor sums = sum(sizes, -2, KeepDims::yes);
  Tensor log_root = full({}, -2000);
  for (int power = 2; power <= 6; ++power) {
    sums = matmul(sums, sizes);
    if (power >= 5) log_root = maximum(log_root, log2(max(sums, {-2, -1}) + 0x1p-1000) / power);
  }
  return maximum(ceil(log_root + log2(largest / kReach)), 0);
}

Tensor pade(const Tensor& a) {
  std::array<double, 14> c{1};
  for (int j = 1; j < std::ssize(c); ++j) c[j] = c[j - 1] * (14 - j) / (j * (27 - j));
  const Tensor second = matmul(a, a);
  const Tensor fourth = matmul(second, second);
  const Tensor sixth = matmul(fourth, second);
  const Tensor identity = eye(a.shape()[-1]);
  const auto every_other_term = [&](int j) {
    const Tensor high = matmul(
        sixth,
        fusing([&] { return (c[j + 12] * sixth) + (c[j + 10] * fourth) + (c[j + 8] * second); }));
    return fusing([&] {
      return high + (c[j + 6] * sixth) + (c[j + 4] * fourth) + (c[j + 2] * second) +
             (c[j] * identity);
    });
  };
  const Tensor even = every_other_term(0);
  const Tensor odd = matmul(a, every_other_term(1));
  return solved("expm", even - odd, even + odd);
}

}  // namespace

Tensor expm(const Tensor& a) {
  const Tensor working = checked_matrices("expm", a, Needs::square);
  if (a.size() == 0) return in_precision_of(a.dtype(), working);
  const FloatModeScope default_mode;
  const Tensor counts = for_each_matrix(halvings(untraced(working)));
  const auto least = min(counts).item<int>();
  const auto most = max(counts).item<int>();
  Tensor result = pade(most == 0 ? working : working * pow(0.5, counts));
  for (int done = 0; done < most; ++done) {
    // Squaring one that is finished could overflow, and spoil its gradient.
    const Tensor root = done < least ? result : where(counts > done, result, 0);
    result = done < least ? matmul(root, root) : where(counts > done, matmul(root, root), result);
  }
  return in_precision_of(a.dtype(), std::move(result));
}

}  // namespace sparsor
