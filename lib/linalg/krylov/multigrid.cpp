// Smoothed aggregation, after Vanek, Mandel and Brezina. Nodes with strong links form aggregates,
// each of which is one unknown of the next level. A vector of low energy, cut into those pieces and
// smoothed once, gives the prolongation P, and the next matrix is P^H A P.
#include <numbers>

#include <sparsor/choose.hpp>
#include <sparsor/decompositions.hpp>
#include <sparsor/matrices.hpp>

#include "autodiff/rules/rules.hpp"
#include "backend/factor.hpp"
#include "core/fail.hpp"
#include "dense/indexing.hpp"
#include "dense/reduce/folds.hpp"
#include "linalg/krylov/lanczos.hpp"
#include "linalg/krylov/preconditioners.hpp"
#include "sparse/access.hpp"
#include "sparse/slicing.hpp"

namespace sparsor::detail {
namespace {

constexpr Index kMostDirect = 200;

struct Level {
  SparseTensor a;
  /// What two Jacobi steps multiply the residual by. Together they are a Chebyshev polynomial.
  std::array<Tensor, 2> dampings;
  SparseTensor prolongation{}, restriction{};
};

/// A number for each node, at both ends of each entry.
std::array<Tensor, 2> at_ends(const SparseTensor& a, const Tensor& x) {
  const Pattern& pattern = *pattern_of(a);
  return {gather(x, pattern.axes[0], Repeats::maybe), gather(x, pattern.axes[1], Repeats::maybe)};
}

/// How hard each node pulls its neighbours its own way. Among complex numbers that way has a phase.
SparseTensor pulls_in(const SparseTensor& a) {
  const Pattern& pattern = *pattern_of(a);
  return a.with_values(fusing([&] {
    return where(equal(as_tensor(pattern.axes[0]), as_tensor(pattern.axes[1])), 0,
                 is_complex(a.dtype()) ? abs(a.values()) : -a.values());
  }));
}

/// The entries that are a fair share of the strongest at both their ends.
IndexArray strong_entries(const SparseTensor& pulls, const Tensor& pivots) {
  constexpr double kShare = 0.3;  // above the quarter that a stretched bilinear element has across
  const Tensor strengths = fusing([&] {
    const auto [row, column] = at_ends(pulls, rsqrt(pivots));
    return pulls.values() * row * column;
  });
  const Tensor strongest = fold_segments(Fold::max, strengths, pattern_of(pulls)->row_starts());
  return nonzero_positions(fusing([&] {
    const auto [row, column] = at_ends(pulls, sqrt(strongest * kShare));
    return strengths > maximum(row * column, 1e-6);
  }));
}

/// All ones, unless the matrix has been scaled so that the diagonal's inverse root has less energy.
Tensor smoothest_guess(const SparseTensor& pulls, const Tensor& pivots) {
  const auto smoothness = [&](const Tensor& x) {
    return (dot(x, matmul(pulls, x)) / dot(x, x * pivots)).item<double>();
  };
  const Tensor level = ones_like(pivots);
  const Tensor unscaled = rsqrt(pivots);
  return smoothness(unscaled) > smoothness(level) ? unscaled : level;
}

/// The phases that carry each root's value along the links at no cost in energy.
Tensor phases_along(const SparseTensor& strong, const IndexArray& links) {
  const Tensor turns = -sign(gather(strong.values(), links, Repeats::no, -1));
  const IndexArray parents = mapped(
      links, links.size(),
      [&, columns = pattern_of(strong)->axes[1]](Index e) { return e < 0 ? -1 : columns[e]; });
  return turns * gather(turns, parents, Repeats::maybe, 1);
}

/// True if a p would have far more entries than a, and so the next matrix too. That happens around
/// hubs and in graphs that are no meshes, where a mesh's product has at most about as many.
bool would_fill(const SparseTensor& a, const SparseTensor& p) {
  constexpr Index kMostTerms = 16;
  constexpr Index kMostEntries = 2;
  constexpr Index kRowsToASample = 61;
  const IndexArray starts = pattern_of(p)->row_starts();
  const Tensor lengths =
      as_tensor(starts.part(1, p.shape()[0])) - as_tensor(starts.first(p.shape()[0]));
  if (sum(gather(lengths, pattern_of(a)->axes[1], Repeats::maybe)) > kMostTerms * a.nnz())
    return true;
  const SparseTensor sample = slice(a, 0, {.start = kRowsToASample / 2, .step = kRowsToASample});
  return matmul(sample, p).nnz() > kMostEntries * sample.nnz();
}

/// The aggregates, as a prolongation that cuts b into pieces of length 1. It puts their lengths
/// before that in `lengths`.
SparseTensor tentative_for(const SparseTensor& strong, const Tensor& strengths, const Tensor& b,
                           std::optional<Tensor>& lengths) {
  const auto [count, ids, links] = backend::aggregate(
      {pattern_of(strong)->row_starts(), pattern_of(strong)->axes[1]}, raw(strengths));
  if (count == 0) return {};
  const IndexArray members = positions_in(ids, [](Index id) { return id >= 0; });
  lengths = sqrt(fold_by_ids(Fold::sum, square(b), ids, count));
  Tensor pieces = b / gather(*lengths, ids, Repeats::maybe, 1);
  if (is_complex(strong.dtype())) pieces = pieces * phases_along(strong, links);
  return make_sparse(
      make_pattern({{b.size(), count}, members.size(), {members, pick(ids, members, count)}}),
      gather(pieces, members, Repeats::no));
}

/// It replaces `smooth`, a positive vector of low energy, with that of the next level. Each array
/// as large as the matrix goes as soon as it has served.
SparseTensor prolongation_for(const SparseTensor& a, const Tensor& pivots, double radius,
                              std::optional<Tensor>& smooth) {
  SparseTensor pulls = pulls_in(a);
  const Tensor b = smooth ? *smooth : smoothest_guess(pulls, pivots);
  const Tensor unpulled = maximum(pivots - (matmul(pulls, b) / b), 0);
  SparseTensor strong = with_entries(a, strong_entries(std::exchange(pulls, {}), pivots));
  pulls = abs(strong);
  SparseTensor tentative = tentative_for(strong, pulls.values(), b, smooth);
  if (tentative.nnz() == 0) return {};

  // The weak links move onto the diagonal, so that the product with b stays as it was.
  const Tensor filtered = (matmul(std::exchange(pulls, {}), b) / b) + unpulled;
  const double damping = 4 / (3 * std::clamp(radius, 1.4, 2.0));
  SparseTensor smoothed = matmul(std::exchange(strong, {}), tentative);
  smoothed = std::move(smoothed) * expand_dims(damping / where(filtered, filtered, 1), 1);
  smoothed = ((1 - damping) * tentative) - smoothed;
  return would_fill(a, smoothed) ? tentative : smoothed;
}

/// A bound on the eigenvalues of diag(pivots)^-1 a: Gershgorin's, or an estimate if that is less.
double spectral_bound(const SparseTensor& a, const Tensor& pivots) {
  const Tensor scales = rsqrt(pivots);
  const auto bound = std::min(max(matmul(abs(a), scales) * scales).item<double>(),
                              max(matmul(abs(a), ones_like(pivots)) / pivots).item<double>());
  if (bound <= 2 + 1e-9) return bound;
  const auto scaled = [&](const Tensor& x) { return matmul(a, x * scales) * scales; };
  return std::min(bound, 1.1 * ritz_range(scaled, a.shape()[0], a.dtype(), 12).greatest);
}

/// The polynomial is least on the upper part of the spectrum, which the next level cannot see.
std::array<Tensor, 2> dampings_for(const Tensor& pivots, double radius) {
  constexpr double kLowest = 0.15;
  const double middle = radius * (1 + kLowest) / 2;
  const double to_root = radius * (1 - kLowest) / (2 * std::numbers::sqrt2);
  return {(1 / (middle + to_root)) / pivots, (1 / (middle - to_root)) / pivots};
}

/// Directions of no energy are left out, so that a graph's Laplacian or a Neumann problem works.
Tensor pseudo_inverse(std::string_view call, const SparseTensor& a, const Tensor& sizes) {
  constexpr double kNoEnergy = 1e-13;
  const Tensor scales = rsqrt(sizes);
  const Tensor scaled = to_dense(a) * scales * expand_dims(scales, 1);
  const auto [values, vectors] = eigh((scaled + conj(transpose(scaled))) / 2);
  if (min(values).item<double>() < -1e-6)
    fail<ValueError>(call, "multigrid needs a positive definite matrix, which this one is not");
  const Tensor left = vectors * expand_dims(scales, 1);
  return matmul(left * where(values > kNoEnergy, 1 / values, 0), conj(transpose(left)));
}

class Hierarchy {
 public:
  Hierarchy(std::string_view call, SparseTensor a) {
    std::optional<Tensor> smooth;
    // What the diagonal would be if nothing cancelled, beside which rounding is judged.
    Tensor sizes = real(diagonal(a));
    while (a.shape()[0] > kMostDirect) {
      const Tensor own = real(diagonal(a));
      const Tensor pivots = where(own > 1e-12 * sizes, own, sizes);
      const double radius = spectral_bound(a, pivots);
      Level& level = levels_.emplace_back(
          Level{a, dampings_for(pivots, radius), prolongation_for(a, pivots, radius, smooth)});
      if (level.prolongation.nnz() == 0) return;  // with no strong link, smoothing is enough
      level.restriction = conj(transpose(level.prolongation));
      a = matmul(level.restriction, matmul(a, level.prolongation));
      sizes = matmul(square(abs(level.restriction)), sizes);
    }
    direct_ = pseudo_inverse(call, a, sizes);
  }

  Tensor cycle(const Tensor& b, std::size_t depth = 0) const {
    if (depth == levels_.size()) return matmul(direct_, b);
    const Level& level = levels_[depth];
    const auto relax = [&](Tensor& x, const Tensor& damping) {
      const Tensor image = matmul(level.a, x);
      x = fusing([&] { return std::move(x) + (damping * (b - image)); });
    };
    Tensor x = level.dampings[0] * b;
    relax(x, level.dampings[1]);
    if (level.prolongation.nnz() > 0)
      x += matmul(level.prolongation,
                  correction(matmul(level.restriction, b - matmul(level.a, x)), depth + 1));
    for (const Tensor& damping : level.dampings) relax(x, damping);
    return x;
  }

 private:
  /// A level that costs little gets a second cycle, so that errors do not add up with the depth.
  Tensor correction(const Tensor& b, std::size_t depth) const {
    Tensor x = cycle(b, depth);
    if (depth < levels_.size() && levels_[depth].a.nnz() * 10 < 3 * levels_[depth - 1].a.nnz())
      x += cycle(b - matmul(levels_[depth].a, x), depth);
    return x;
  }

  std::vector<Level> levels_;
  Tensor direct_;
};

}  // namespace

Map multigrid(std::string_view call, const SparseTensor& a) {
  return [hierarchy = std::make_shared<const Hierarchy>(call, a)](const Tensor& b) {
    return hierarchy->cycle(b);
  };
}

}  // namespace sparsor::detail
