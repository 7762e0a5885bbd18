// Each method starts from x = 0, for an r of length 1. One that breaks down just stops.
#include "linalg/krylov/methods.hpp"

#include "core/fail.hpp"
#include "linalg/linear_system.hpp"
#include "linalg/scaling.hpp"

namespace sparsor::detail {
namespace {

/// A run's best iterate so far, by the method's own measure of the residual.
struct Progress {
  /// Counts an iteration, and says whether to go on.
  bool count(double residual) {
    constexpr double kHopeless = 1e10;  // rounding at that size would swamp the best so far
    least = std::min(least, residual);
    return ++iterations < most && least > target && residual < kHopeless * least;
  }
  /// The same, and keeps x if it is the best.
  bool note(const Tensor& x, double residual) {
    if (residual < least) best = x;
    return count(residual);
  }

  double target;
  Index most;
  Index iterations = 0;
  std::optional<Tensor> best{};
  double least = 1;
  bool found_singular = false;
};

bool is_usable(Complex factor) { return std::isfinite(std::abs(factor)) && factor != 0.0; }

// An elementwise preconditioner joins the passes before and after it, and so is never stored. x
// moves in the pass that turns the direction, which reads that anyway.
void cg(const Preconditioned& system, Tensor r, Progress& progress) {
  Tensor x = zeros_like(r);
  Tensor direction = system.inverse(r);
  double energy = real_inner(r, direction, system.space);
  for (bool goes_on = true; goes_on;) {
    const Tensor image = system.a(direction);
    const double step = energy / real_inner(direction, image, system.space);
    if (!is_usable(step)) return;
    Tensor own_energy;
    const double residual = length_after(
        [&] {
          r = std::move(r) - (step * image);
          if (system.is_elementwise) own_energy = sum(real_products(r, system.inverse(r)));
          return r;
        },
        system.space);
    const bool is_best = residual < progress.least;
    if (is_best) progress.best.reset();  // which lets x move in place
    goes_on = progress.count(residual);
    const auto move_x = [&] { x = std::move(x) + (step * direction); };
    if (goes_on) {
      const auto z = system.is_elementwise ? std::nullopt : std::optional(system.inverse(r));
      const double before =
          std::exchange(energy, z ? real_inner(r, *z, system.space)
                                  : system.space.total(own_energy).item<double>());
      fusing([&] {
        move_x();
        direction = (z ? *z : system.inverse(r)) + ((energy / before) * std::move(direction));
      });
    } else {
      move_x();
    }
    if (is_best) progress.best = x;
  }
}

/// The multiple of t that is nearest to s. Where they are almost at right angles it is made longer,
/// as Sleijpen and van der Vorst advise, since later steps divide by it.
Complex stabilising_step(const Tensor& t, const Tensor& s, double s_length, const Space& space) {
  constexpr double kLeastCosine = 0.7;
  constexpr double kAlmostSquare = 1e-8;
  const double t_length = length(t, space);
  Complex cosine = inner(t, s, space) / t_length / s_length;
  if (std::abs(cosine) < kAlmostSquare)
    cosine = kLeastCosine * (cosine == 0.0 ? 1 : cosine / std::abs(cosine));
  return cosine * (s_length / t_length);
}

void bicgstab(const Preconditioned& system, Tensor r, const Tensor& shadow, Progress& progress) {
  Tensor x = zeros_like(r);
  Tensor direction = r;
  for (Complex rho = inner(shadow, r, system.space);;) {
    const Tensor y = system.inverse(direction);
    const Tensor v = system.a(y);
    const Complex alpha = rho / inner(shadow, v, system.space);
    if (!is_usable(alpha)) return;
    const double halfway =
        length_after([&] { return r = std::move(r) - multiple(alpha, v); }, system.space);
    if (halfway <= progress.target) {
      progress.note(x + multiple(alpha, y), halfway);
      return;
    }
    const Tensor z = system.inverse(r);
    const Tensor t = system.a(z);
    const Complex omega = stabilising_step(t, r, halfway, system.space);
    if (!is_usable(omega)) return;
    const double residual = length_after(
        [&] {
          x = std::move(x) + multiple(alpha, y) + multiple(omega, z);
          return r = std::move(r) - multiple(omega, t);
        },
        system.space);
    if (!progress.note(x, residual)) return;
    const Complex before = std::exchange(rho, inner(shadow, r, system.space));
    if (std::abs(rho) < kEpsilon * kEpsilon * residual) return;
    direction = fusing([&] {
      return r + multiple(rho / before * (alpha / omega), direction - multiple(omega, v));
    });
  }
}

/// Paige and Saunders's method, which also carries the residual itself along, for its 2-norm.
void minres(const Preconditioned& system, Tensor r, Progress& progress) {
  Tensor x = zeros_like(r);
  std::array<Tensor, 2> lanczos{x, r};  // the older first, and not yet divided by their betas
  std::array<Tensor, 2> directions{x, x};
  Tensor z = system.inverse(r);
  std::array<double, 2> betas{1, std::sqrt(real_inner(r, z, system.space))};
  double cosine = -1;
  double sine = 0;
  double rest = betas[1];
  for (double next_delta = 0, far = 0; is_usable(betas[1]);) {
    const Tensor v = z / betas[1];
    Tensor w = system.a(v);
    const double alpha = real_inner(v, w, system.space);
    w = fusing([&] {
      return std::move(w) - ((alpha / betas[1]) * lanczos[1]) -
             ((betas[1] / betas[0]) * lanczos[0]);
    });
    z = system.inverse(w);
    betas = {betas[1], std::sqrt(real_inner(w, z, system.space))};
    lanczos = {std::move(lanczos[1]), w};
    const double delta = (cosine * next_delta) + (sine * alpha);
    const double pivot = (sine * next_delta) - (cosine * alpha);
    const double epsilon = std::exchange(far, sine * betas[1]);
    next_delta = -cosine * betas[1];
    const double gamma = std::hypot(pivot, betas[1]);
    if (!is_usable(gamma)) return;
    cosine = pivot / gamma;
    sine = betas[1] / gamma;
    const double step = cosine * std::exchange(rest, sine * rest);
    const double residual = length_after(
        [&] {
          directions = {directions[1],
                        (v - (epsilon * directions[0]) - (delta * directions[1])) * (1 / gamma)};
          x = std::move(x) + (step * directions[1]);
          return r = ((sine * sine) * std::move(r)) - ((step / gamma) * w);
        },
        system.space);
    constexpr Index kBetweenChecks = 16;
    progress.found_singular = system.least_eigenvalue > 0 &&
                              progress.iterations % kBetweenChecks == 0 &&
                              length(x, system.space) * system.least_eigenvalue > 1;
    if (progress.found_singular || !progress.note(x, residual)) return;
  }
}

/// min |e1 - H y| for a Hessenberg matrix that grows by columns, kept triangular by rotations.
class HessenbergFit {
 public:
  /// Returns the new residual, or NaN if the column adds no rank, and is left out.
  double append(std::vector<Complex> column, double below) {
    for (std::size_t i = 0; const auto& [c, s] : rotations_) {
      std::tie(column[i], column[i + 1]) = std::pair(
          (std::conj(c) * column[i]) + (s * column[i + 1]), (c * column[i + 1]) - (s * column[i]));
      ++i;
    }
    const double pivot = std::hypot(std::abs(column.back()), below);
    if (!is_usable(pivot)) return std::nan("");
    const auto [c, s] =
        rotations_.emplace_back(std::exchange(column.back(), pivot) / pivot, below / pivot);
    columns_.push_back(std::move(column));
    side_.push_back(-s * side_.back());
    side_.end()[-2] *= std::conj(c);
    return std::abs(side_.back());
  }

  std::vector<Complex> solution() const {
    std::vector<Complex> y(side_.begin(), side_.end() - 1);
    for (std::size_t j = y.size(); j-- > 0;) {
      y[j] /= columns_[j][j];
      for (std::size_t i = 0; i < j; ++i) y[i] -= columns_[j][i] * y[j];
    }
    return y;
  }

 private:
  std::vector<std::vector<Complex>> columns_;
  std::vector<std::pair<Complex, double>> rotations_;
  std::vector<Complex> side_{1};
};

/// One cycle, preconditioned on the right.
void gmres(const Preconditioned& system, Tensor v, Index restart, Progress& progress) {
  const Index most = std::min({restart, progress.most, system.space.whole_length(v)});
  Basis basis("gmres", most, v.size(), v.dtype(), v.device());
  HessenbergFit fit;
  for (double residual = 1; basis.size() < most && residual > progress.target;
       ++progress.iterations) {
    basis.append(v);
    v = system.a(system.inverse(v));
    const auto [overlaps, rest] = orthogonalise(basis.rows(), v, system.space);
    residual = fit.append(overlaps.to_vector<Complex>(), rest);
    v /= rest;
  }
  const std::vector<Complex> y = fit.solution();
  basis.shrink_to(std::ssize(y));
  progress.best = system.inverse(
      matmul(to_device(tensor_of(y, {y.size()}, v.dtype()), v.device()), basis.rows()));
}

Index iteration_limit(const IterativeOptions& options, Index order) {
  return options.max_iterations.value_or(std::max<Index>(2 * order, 100) *
                                         (options.method == Iteration::gmres ? 30 : 1));
}

}  // namespace

IterativeResult iterate(const Preconditioned& system, const Tensor& b,
                        const std::optional<Tensor>& guess, const IterativeOptions& options) {
  constexpr int kMostStalls = 6;
  const IterationScope scope;
  if (!all(system.space.each(scalar(is_finite(b)))).item<bool>())
    return {b + std::nan(""), 0, 0, true};
  const auto largest =
      max(system.space.each(b.size() == 0 ? scalar(0.0) : max(abs(b)))).item<double>();
  if (largest == 0) return {zeros_like(b), 0, 0, true};
  const double scale = scale_for(largest);
  const Tensor wanted = b * scale;
  const double size = length(wanted, system.space);
  const Index limit = iteration_limit(options, system.space.whole_length(b));
  IterativeResult best{guess ? *guess * scale : zeros_like(b), 0, 1, false};
  Tensor rest = guess ? wanted - system.a(best.x) : wanted;
  best.residual = length(rest, system.space) / size;
  if (!std::isfinite(best.residual)) return iterate(system, b, {}, options);
  for (int run = 0, stalls = 0;
       best.residual > options.tolerance && best.iterations < limit && stalls < kMostStalls;
       ++run) {
    Progress progress{std::min(options.tolerance / best.residual, 0.5), limit - best.iterations};
    const double rest_size = best.residual * size;
    const Tensor r = rest / rest_size;
    const Iteration other =
        options.method == Iteration::gmres ? Iteration::bicgstab : Iteration::gmres;
    switch (stalls % 2 == 0 ? options.method : other) {
      case Iteration::cg: cg(system, r, progress); break;
      case Iteration::minres: minres(system, r, progress); break;
      case Iteration::gmres: gmres(system, r, options.restart, progress); break;
      case Iteration::bicgstab:
        bicgstab(system, r,
                 run == 0 ? r : random_vector(r.size(), run, r.dtype(), r.device(), system.space),
                 progress);
    }
    best.iterations += progress.iterations;
    if (progress.found_singular) return {zeros_like(b), best.iterations, 1, false};
    ++stalls;
    if (!progress.best) continue;
    Tensor x = best.x + (*std::move(progress.best) * rest_size);
    Tensor new_rest = wanted - system.a(x);
    const double residual = length(new_rest, system.space) / size;
    if (residual < 0.9999 * best.residual) stalls = 0;
    if (residual < best.residual)
      std::tie(best.x, rest, best.residual) =
          std::tuple(std::move(x), std::move(new_rest), residual);
  }
  best.x /= scale;
  best.converged = best.residual <= options.tolerance;
  return best;
}

std::string shortfall(const IterativeResult& result, double tolerance) {
  return text("after ", result.iterations, " iterations the relative residual is ", result.residual,
              ", above the tolerance of ", tolerance);
}

std::string_view advice(const IterativeResult& result, Index order,
                        const IterativeOptions& options) {
  if (result.iterations < iteration_limit(options, order))
    return "it had stopped gaining, so rounding allows no less or the matrix is singular";
  return options.method == Iteration::gmres
             ? "unless the matrix is singular, raise max_iterations or restart, or try a "
               "stronger preconditioner"
             : "unless the matrix is singular, raise max_iterations, or try a stronger "
               "preconditioner or Iteration::gmres";
}

}  // namespace sparsor::detail
