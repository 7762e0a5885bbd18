// Lanczos's method with thick restarts.
//
// A new vector is made orthogonal to the whole basis only when it needs that, which its overlap
// with one random mixture of the basis shows. One start vector finds one vector of each eigenspace,
// so a cheap run from another start then looks for a repeat that was missed.
//
// Values that dwarf all the rest, as shift-invert makes them, are set aside, and the rest are
// sought again at their own scale.
#include "linalg/krylov/lanczos.hpp"

#include <sparsor/choose.hpp>
#include <sparsor/map.hpp>
#include <sparsor/order.hpp>

#include "autodiff/rules/rules.hpp"
#include "core/fail.hpp"
#include "linalg/linear_system.hpp"

namespace sparsor::detail {
namespace {

Index basis_size(Index k) { return std::max<Index>((2 * k) + 12, 32); }

/// The three-term recurrence. After a step, `next` is beta times the next vector.
struct Recurrence {
  /// Returns the overlap of `next` with a mixture, if there is one.
  double step(const Map& a, const std::optional<Tensor>& mixture = {}) {
    next = a(current);
    alpha = real_inner(current, next);
    Tensor overlap = zeros({});
    beta = length_after([&] {
      next = std::move(next) - (alpha * current);
      if (beta != 0) next = std::move(next) - (beta * previous);
      if (mixture) overlap = vdot(*mixture, next);
      return next;
    });
    return std::abs(overlap.item<Complex>());
  }
  /// Makes `next` orthogonal to these rows if its overlap is too great. The vector after it would
  /// inherit as much from `current`, so that one is mended too.
  void mend(double overlap, double allowed, const Tensor& rows) {
    if (steps_to_mend == 0 && !(overlap <= allowed * beta)) steps_to_mend = 2;
    if (steps_to_mend == 0) return;
    --steps_to_mend;
    beta = orthogonalise(rows, next).length;
  }
  void advance() { previous = std::exchange(current, std::move(next) * (1 / beta)); }

  Tensor current, previous{}, next{};
  double alpha = 0, beta = 0;
  int steps_to_mend = 0;
};

/// The map's projection onto the basis: a diagonal of Ritz values, and from there on tridiagonal.
class Projection {
 public:
  explicit Projection(Index capacity) : capacity_(capacity), lower_(capacity * capacity) {}

  Index size() const { return size_; }
  void append(double alpha, double beta) {
    std::ranges::copy(couplings_, &lower_[size_ * capacity_]);
    lower_[size_++ * (capacity_ + 1)] = alpha;
    couplings_.assign(size_, 0);
    couplings_.back() = beta;
  }
  void restart(std::span<const double> values, std::span<const double> couplings) {
    std::ranges::fill(lower_, 0);
    size_ = std::ssize(values);
    for (Index i = 0; i < size_; ++i) lower_[i * (capacity_ + 1)] = values[i];
    couplings_.assign(couplings.begin(), couplings.end());
  }
  Eigenpairs pairs() const {
    const Tensor lower = Tensor::borrow(lower_.data(), {size_, size_}, {capacity_, 1});
    return eigh(where(eye(size_, DType::boolean), lower, lower + transpose(lower)));
  }

 private:
  Index capacity_, size_ = 0;
  std::vector<double> lower_, couplings_;
};

class Search {
 public:
  Search(const EigenProblem& problem, Index k) : problem_(problem), k_(k), set_aside_(none()) {}

  EigenRows run() {
    if (needs_whole_matrix(problem_.order, k_)) {
      const Tensor whole = transpose(on_rows(a_, eye(problem_.order, problem_.dtype)));
      const auto [values, vectors] = eigh((whole + conj(transpose(whole))) / 2);
      size_ = max(abs(values)).item<double>();
      return best_of(values, transpose(vectors), k_);
    }
    for (;;) {
      EigenRows found = at_one_scale();
      const Index dominant = count_dominant(found);
      const auto with_dominant = [&](const Tensor& before, const Tensor& now) {
        return concatenate({before, slice(now, 0, {0, dominant})}, 0);
      };
      const double size = std::max(size_, set_aside_.size);
      if (dominant == k_ && set_aside_.values.size() == 0) return found;
      set_aside_ = {with_dominant(set_aside_.values, found.values),
                    with_dominant(set_aside_.vectors, found.vectors), size};
      k_ -= dominant;
      if (k_ == 0) return set_aside_;
      size_ = 0;
    }
  }

 private:
  EigenRows none() const { return {zeros({0}), zeros({0, problem_.order}, problem_.dtype), 0}; }

  /// If cheap orthogonality proves too little, it starts again with full orthogonality.
  EigenRows at_one_scale() {
    for (const double share : {1.0 / 300, 0.0}) {
      allowed_overlap_ = std::min(share * problem_.options.tolerance, 1e-11);
      EigenRows found = converge(none());
      while (count_dominant(found) == k_ && has_missed_repeat(found)) {
        const EigenRows more = converge(found);
        found = best_of(concatenate({found.values, more.values}, 0),
                        concatenate({found.vectors, more.vectors}, 0), k_);
      }
      if (polish(found)) return found;
    }
    give_up("rounding, or an inexact operator, keeps the residuals from falling further");
  }

  /// How many leading values dwarf the rest of the spectrum; all, if that is not so or is mere
  /// noise.
  Index count_dominant(const EigenRows& found) const {
    constexpr double kDwarfed = 1e-3;
    if (problem_.is_gram) return k_;
    const std::vector<double> values = found.values.to_vector<double>();
    Index count = k_;
    double rest = unwanted_size_;
    while (count > 1 && std::max(rest, std::abs(values[count - 1])) < kDwarfed * size_)
      rest = std::max(rest, std::abs(values[--count]));
    return rest > noise() ? count : k_;
  }

  double noise() const { return 16 * kEpsilon * std::max(size_, set_aside_.size); }

  /// The vectors that a search must keep clear of.
  Tensor excluded(const EigenRows& known) const {
    return set_aside_.values.size() == 0 ? known.vectors
                                         : concatenate({set_aside_.vectors, known.vectors}, 0);
  }

  [[noreturn]] void give_up(std::string_view why) const {
    fail<ConvergenceError>(problem_.call, "did not converge: after ", products_,
                           " products the relative residual is ", worst_, " for a tolerance of ",
                           problem_.options.tolerance, "; ", why);
  }

  Tensor counted_product(const Tensor& x) {
    if (products_ >= problem_.budget()) give_up("raise max_products, or use shift-invert");
    ++products_;
    return problem_.a(x);
  }

  /// The greater, the more a value is wanted.
  double merit(double value) const {
    const Which which = problem_.options.which;
    return which == Which::largest ? value : which == Which::smallest ? -value : std::abs(value);
  }

  /// What a true residual must meet.
  double allowed_residual(double value) const {
    const double tolerance = problem_.options.tolerance;
    if (!problem_.is_gram) return tolerance * std::max(size_, set_aside_.size);
    return std::max(tolerance * std::sqrt(size_ * std::abs(value)), 16 * noise());
  }

  /// What its estimate must meet. A value that is small beside the norm gets up to three more
  /// digits.
  double wanted_residual(double value) const {
    constexpr double kMore = 1e-3;
    if (problem_.is_gram) return allowed_residual(value) / 2;
    const double usual = problem_.options.tolerance * size_ / 2;
    return std::min(usual, std::max({kMore * std::abs(value), kMore * usual, kEpsilon * size_}));
  }

  EigenRows best_of(const Tensor& values, const Tensor& rows, Index count) const {
    const Tensor order =
        top_k(map<double>(values, [this](double value) { return merit(value); }), count).positions;
    return {take(values, order, 0), take(rows, order, 0), size_};
  }

  Tensor fresh_vector(const Tensor& others) {
    Tensor v =
        random_normal({problem_.order}, (problem_.options.seed << 20) + draws_++, problem_.dtype);
    const double size = orthogonalise(others, v).length;
    return std::move(v) / size;
  }

  /// How many of these Ritz pairs are wanted, and whether they are ready. Beside pairs that were
  /// found before, those are wanted that would replace one, and at least the best.
  std::pair<Index, bool> judge(const std::vector<double>& values,
                               const std::vector<double>& couplings, const Tensor& known) {
    Index wanted = k_;
    if (known.size() > 0) {
      const auto replaces = [&](Index i) {
        return merit(values[i]) > merit(known.at<double>({k_ - 1 - i}));
      };
      wanted = std::max<Index>(
          first_where(0, std::min(k_, std::ssize(values)), std::not_fn(replaces)), 1);
    }
    const auto [least, most] = std::ranges::minmax(values);
    size_ = std::max({size_, -least, most});
    bool is_ready = wanted <= std::ssize(values);
    worst_ = 0;
    unwanted_size_ = 0;
    for (Index i = wanted; i < std::ssize(values); ++i)
      unwanted_size_ = std::max(unwanted_size_, std::abs(values[i]));
    for (Index i = 0; i < std::ssize(values) && wanted <= std::ssize(values); ++i) {
      const double residual = std::abs(couplings[i]);
      // The other end of the spectrum may yet turn out greater in magnitude.
      const bool may_overtake = problem_.options.which == Which::largest_magnitude &&
                                (values[i] == least || values[i] == most) &&
                                merit(values[i]) + residual > merit(values[wanted - 1]) &&
                                values[i] * values[wanted - 1] < 0;
      if (i >= wanted && !may_overtake) continue;
      is_ready = is_ready && residual <= wanted_residual(values[i]);
      worst_ = std::max(worst_, residual / size_);
    }
    return {wanted, is_ready};
  }

  /// The best pairs that are orthogonal to the known ones.
  EigenRows converge(const EigenRows& known) {
    constexpr Index kRestartsToGrow = 8;  // a slow problem takes fewer products with a larger basis
    const Index n = problem_.order;
    const Tensor others = excluded(known);
    const Index locked = others.shape()[0];
    const Index most = std::min(2 * basis_size(k_), n - locked - 1);
    const std::vector<double> weights = random_normal({locked + most}, 0).to_vector<double>();
    const auto weights_from = [&](Index first, Index count) {
      return Tensor::borrow(weights.data() + first, {count});
    };
    Basis basis(problem_.call, locked + most, n, problem_.dtype);
    basis.append(others);
    Tensor mixture = matmul(weights_from(0, locked), others);
    Projection projection(most);
    Recurrence line{fresh_vector(others)};
    for (Index unchecked = 1, restarts = 0;; ++unchecked) {
      mixture = fusing([&] { return std::move(mixture) + (weights[basis.size()] * line.current); });
      extend(basis, line, mixture, projection);
      const Index steps = projection.size();
      const bool is_full = steps == (restarts < kRestartsToGrow ? basis_size(k_) : most);
      if (!is_full && (steps < k_ || unchecked * n < 4 * steps * steps * steps)) continue;
      unchecked = 0;
      const Eigenpairs small = projection.pairs();
      const EigenRows ritz = best_of(small.values, transpose(small.vectors), steps);
      const std::vector<double> values = ritz.values.to_vector<double>();
      const Tensor couplings = select(ritz.vectors, 1, -1) * line.beta;
      const auto [wanted, is_ready] = judge(values, couplings.to_vector<double>(), known.values);
      if (!is_ready && !is_full) continue;
      const Index kept = is_ready ? wanted : wanted + ((steps - wanted) / 3);
      const auto leading = [kept](const Tensor& x) { return slice(x, 0, {0, kept}); };
      if (is_ready)
        return {leading(ritz.values), matmul(leading(ritz.vectors), basis.rows(locked)), size_};
      // The same pass makes the new mixture, and the sum that stands in for the previous vector.
      const Tensor sums =
          matmul(stack({weights_from(locked, kept), leading(couplings)}, 0), leading(ritz.vectors));
      const Tensor vectors =
          matmul(concatenate({leading(ritz.vectors), sums}, 0), basis.rows(locked));
      mixture = select(vectors, 0, kept) + matmul(weights_from(0, locked), others);
      line.previous = select(vectors, 0, kept + 1);
      line.beta = 1;
      basis.shrink_to(locked);
      basis.append(leading(vectors));
      projection.restart(std::span(values).first(kept), leading(couplings).to_vector<double>());
      ++restarts;
    }
  }

  /// Where the basis spans an invariant subspace, it goes on from a new vector.
  void extend(Basis& basis, Recurrence& line, const Tensor& mixture, Projection& projection) {
    basis.append(line.current);
    const double overlap = line.step(a_, mixture);
    if (!std::isfinite(line.beta))
      fail<ValueError>(problem_.call, "a product with the operator has a NaN or an infinity");
    line.mend(overlap, allowed_overlap_, basis.rows());
    size_ = std::max(size_, std::hypot(line.alpha, line.beta));
    const bool has_ended = line.beta <= 16 * kEpsilon * size_;
    projection.append(line.alpha, has_ended ? 0 : line.beta);
    if (!has_ended) return line.advance();
    line = {fresh_vector(basis.rows())};
  }

  /// True if the rest of the spectrum reaches one of the found values that beat the last.
  ///
  /// A run's polynomials, at a point past its Ritz values, bound how much of the start vector lies
  /// beyond that point: at most 1 over the sum of their squares. A change of sign shows a Ritz
  /// value beyond it. So this needs no basis, and no convergence.
  bool has_missed_repeat(const EigenRows& found) {
    constexpr double kUnlikely = 1e-5;  // that a random vector has so little along an eigenvector
    constexpr double kHarmlessOverlap = 1e-8;
    const std::vector<double> values = found.values.to_vector<double>();
    const double last = merit(values.back());
    const auto better = std::ranges::find_if(values.rbegin(), values.rend(), [&](double value) {
      return merit(value) > last + std::max(4 * wanted_residual(value), noise());
    });
    if (better == values.rend()) return false;
    const double point = std::lerp(merit(*better), last, 0.05);
    struct End {
      double sign, previous = 0, current = 1;
    };
    std::vector<End> ends;
    if (problem_.options.which != Which::smallest) ends.push_back({1});
    if (problem_.options.which != Which::largest) ends.push_back({-1});
    const double enough = std::sqrt(static_cast<double>(problem_.order)) / kUnlikely;
    const Tensor others = excluded(found);
    const Tensor mixture = matmul(random_normal({others.shape()[0]}, 0), others);
    for (Recurrence line{fresh_vector(others)};; line.advance()) {
      const double beta = line.beta;
      line.mend(line.step(a_, mixture), kHarmlessOverlap, others);
      for (auto& [sign, previous, current] : ends) {
        const double scaled = ((point - (sign * line.alpha)) * current) - (beta * previous);
        if (scaled <= 0) return true;
        previous = std::exchange(current, scaled / line.beta);
      }
      std::erase_if(ends, [&](const End& end) { return !(end.current < enough); });
      if (ends.empty()) return false;
    }
  }

  /// Makes the vectors orthonormal to rounding, and says whether the true residuals are small.
  bool polish(EigenRows& found) {
    const Tensor gram = matmul(found.vectors, transpose(conjugate(found.vectors)));
    const Tensor vectors = matmul((1.5 * eye(k_)) - (0.5 * gram), found.vectors);
    found.vectors = Tensor();
    std::vector<double> values;
    bool holds = true;
    worst_ = 0;
    for (Index i = 0; i < k_; ++i) {
      const Tensor v = select(vectors, 0, i);
      const Tensor image = a_(v);
      values.push_back(real_inner(v, image));
      const double residual = length(image - (values.back() * v));
      holds = holds && residual <= allowed_residual(values.back());
      worst_ = std::max(worst_, residual / size_);
    }
    found = {Tensor(values), vectors, size_};
    return holds;
  }

  const EigenProblem& problem_;
  /// How many pairs are still sought, beside those that were set aside.
  Index k_;
  EigenRows set_aside_;
  Map a_ = [this](const Tensor& x) { return counted_product(x); };
  Index products_ = 0;
  std::uint64_t draws_ = 0;
  double size_ = 0, unwanted_size_ = 0, worst_ = 1, allowed_overlap_ = 0;
};

}  // namespace

bool needs_whole_matrix(Index order, Index k) { return order <= basis_size(k) + k + 1; }

EigenRows find_eigenpairs(const EigenProblem& problem, Index k) {
  const IterationScope scope;
  return Search(problem, k).run();
}

RitzRange ritz_range(const Map& a, Index order, DType dtype, Index steps) {
  const Tensor start = random_normal({order}, 0, dtype);
  Projection projection(steps);
  for (Recurrence line{start / length(start)}; projection.size() < steps; line.advance()) {
    line.step(a);
    projection.append(line.alpha, line.beta);
    if (line.beta <= 16 * kEpsilon * std::abs(line.alpha)) break;
  }
  const Tensor values = projection.pairs().values;
  return {values.at<double>({0}), values.at<double>({-1})};
}

}  // namespace sparsor::detail
