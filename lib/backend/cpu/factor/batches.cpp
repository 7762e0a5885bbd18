// Factorisations of a batch: small matrices are shared between threads, and large ones go to LAPACK
// in turn.
#include <atomic>
#include <numbers>

#include "backend/cpu/factor/large.hpp"
#include "backend/cpu/factor/small.hpp"
#include "backend/factor.hpp"

namespace sparsor::detail {
namespace {

/// The orders up to which Sparsor's own loops are faster, by elimination and by rotations.
constexpr Index kMostEliminated = 32;
constexpr Index kMostRotated = Small<double, 0>::kMostRotated;

/// The least of the numbers that any thread notes, or -1.
class FirstFailure {
 public:
  void note(Index k) {
    for (Index seen = first_; k < seen && !first_.compare_exchange_weak(seen, k);) {
    }
  }
  Index get() const { return first_ == INT64_MAX ? -1 : first_.load(); }

 private:
  std::atomic<Index> first_ = INT64_MAX;
};

/// One matrix's part of an array in which each has `size` numbers.
template <class T>
struct PartOf {
  T* operator()(const Strided& x, Index size) const { return x.as<T>() + (matrix * size); }
  double* reals(const Strided& x, Index size) const { return x.as<double>() + (matrix * size); }

  Index matrix;
};

/// Calls f(method, part) for each matrix, until it returns false.
template <class F>
Index for_each_matrix(std::string_view call, const Strided& a, Index most_small, const F& f) {
  const Index m = a.shape.end()[-2];
  const Index n = a.shape.back();
  const Index count = a.size / (m * n);
  FirstFailure failure;
  const auto run = [&]<class Method>(Method method, Index begin, Index end) {
    for (Index k = begin; k < end; ++k) {
      if (!f(method, PartOf<typename Method::Number>{k})) return failure.note(k);
    }
  };
  const FloatModeScope default_mode;
  with_double_type(a.dtype, [&]<class T>(T) {
    if (std::min(m, n) > most_small || m * n > 4 * most_small * most_small)
      return run(Large<T>(call, m, n), 0, count);
    parallel_for(count, grain_for(m * n * std::min(m, n)), [&](Index begin, Index end) {
      if constexpr (std::same_as<T, double>) {
        if (m == 2 && n == 2) return run(Small<T, 2>(m, n), begin, end);
        if (m == 3 && n == 3) return run(Small<T, 3>(m, n), begin, end);
      }
      run(Small<T, 0>(m, n), begin, end);
    });
  });
  return failure.get();
}

/// A product that cannot overflow.
template <class T>
struct WideProduct {
  void multiply(T factor) { mantissa = moderated(times(mantissa, moderated(factor))); }

  T moderated(T x) {
    const double size = largest_part(x);
    if (size == 0 || !std::isfinite(size) || (size > 0x1p-400 && size < 0x1p400)) return x;
    exponent += std::ilogb(size);
    return shifted(x, -std::ilogb(size));
  }

  static T shifted(T x, int by) {
    if constexpr (ComplexNumber<T>) {
      return {std::ldexp(x.real(), by), std::ldexp(x.imag(), by)};
    } else {
      return std::ldexp(x, by);
    }
  }

  T mantissa = 1;
  int exponent = 0;
};

/// The largest element in some rows of a matrix's lower triangle, and the largest gap to a mirror.
template <class T>
std::pair<double, double> size_and_gap(const T* a, Index n, Interval rows) {
  double size = 0;
  double gap = 0;
  for (Index j = 0; j < rows.end; ++j) {
    for (Index i = std::max(j, rows.begin); i < rows.end; ++i) {
      size = std::max(size, largest_part(a[(i * n) + j]));
      gap = std::max(gap, largest_part(a[(i * n) + j] - conjugated(a[(j * n) + i])));
    }
  }
  return {size, gap};
}

}  // namespace

Index backend::check_hermitian(const Strided& a, double tolerance) {
  constexpr Index kBand = 32;
  const Index n = a.shape.back();
  const Index bands = ceil_div(n, kBand);
  FirstFailure failure;
  with_double_type(a.dtype, [&]<class T>(T) {
    parallel_for(a.size / (n * n), grain_for(n * n), [&](Index begin, Index end) {
      std::vector<std::pair<double, double>> found(bands);
      for (Index k = begin; k < end; ++k) {
        const auto measure = [&](Index first, Index last) {
          for (Index b = first; b < last; ++b)
            found[b] =
                size_and_gap(a.as<T>() + (k * n * n), n, {b * kBand, std::min(n, (b + 1) * kBand)});
        };
        bands == 1 ? measure(0, 1) : parallel_for(bands, grain_for(kBand * n), measure);
        const double gap = std::ranges::max(found, {}, &std::pair<double, double>::second).second;
        if (gap > tolerance * std::ranges::max(found).first) return failure.note(k);
      }
    });
  });
  return failure.get();
}

Index backend::cholesky(const Strided& a, const Strided& out) {
  const Index size = a.shape.back() * a.shape.back();
  return for_each_matrix("cholesky", a, kMostEliminated, [&](auto& method, const auto& of) {
    return method.cholesky(of(a, size), of(out, size));
  });
}

Index backend::eigh(const Strided& a, const Strided& values, const Strided& vectors) {
  const Index n = a.shape.back();
  return for_each_matrix("eigh", a, kMostRotated, [&](auto& method, const auto& of) {
    return method.eigh(of(a, n * n), of.reals(values, n), of(vectors, n * n));
  });
}

Index backend::svd(const Strided& a, const Strided& u, const Strided& s, const Strided& vh) {
  const Index m = a.shape.end()[-2];
  const Index n = a.shape.back();
  const Index k = std::min(m, n);
  return for_each_matrix("svd", a, kMostRotated, [&](auto& method, const auto& of) {
    return method.svd(of(a, m * n), of(u, m * k), of.reals(s, k), of(vh, k * n));
  });
}

void backend::qr(const Strided& a, const Strided* q, const Strided& r) {
  const Index m = a.shape.end()[-2];
  const Index n = a.shape.back();
  const Index k = std::min(m, n);
  for_each_matrix("qr", a, kMostEliminated, [&](auto& method, const auto& of) {
    method.qr(of(a, m * n), q != nullptr ? of(*q, m * k) : nullptr, of(r, k * n));
    return true;
  });
}

void backend::determinants(const Strided& a, const Strided& out, const Strided* log_abs) {
  const Index n = a.shape.back();
  for_each_matrix("det", a, kMostEliminated, [&]<class Method>(Method& method, const auto& of) {
    using T = typename Method::Number;
    WideProduct<T> product;
    for (const T pivot : std::span(method.pivots(of(a, n * n)), n)) product.multiply(pivot);
    if (log_abs == nullptr) {
      *of(out, 1) = product.exponent == 0 ? product.mantissa + 0.0
                                          : product.shifted(product.mantissa, product.exponent);
      return true;
    }
    const double size =
        ComplexNumber<T> ? std::sqrt(squared(product.mantissa)) : largest_part(product.mantissa);
    *of(out, 1) = size == 0 ? T{} : product.mantissa / size;
    *of.reals(*log_abs, 1) = std::log(size) + (product.exponent * std::numbers::ln2);
    return true;
  });
}

void backend::solve_triangular(const Strided& a, bool is_lower, const Strided& x) {
  const Index n = a.shape.back();
  const Index width = x.shape.back();
  const Index most_small = width > 4 * kMostEliminated ? 4 : kMostEliminated;
  for_each_matrix("solve_triangular", a, most_small, [&](auto& method, const auto& of) {
    method.solve_triangular(of(a, n * n), is_lower, of(x, n * width), width);
    return true;
  });
}

}  // namespace sparsor::detail
