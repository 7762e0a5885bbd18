// LU with partial pivoting for many small systems, on which LAPACK spends its time in overhead.
//
// Rows and then columns are scaled by powers of two. The factors bound the norm of the inverse from
// above, which proves most matrices regular for the cost of one more right-hand side.
#include <algorithm>
#include <bit>

#include "backend/products.hpp"
#include "ops/arithmetic.hpp"

namespace sparsor::detail {
namespace {

/// Within a factor of sqrt(2) above the modulus.
double size_of(double x) { return std::abs(x); }
double size_of(std::complex<double> z) { return std::abs(z.real()) + std::abs(z.imag()); }

/// The power of two that brings a size into [1, 2); NaN at the ends of the range.
double scale_of(double size) {
  const auto exponent = std::bit_cast<std::uint64_t>(size) >> 52;
  return exponent - 1 < 2045 ? std::bit_cast<double>((2046 - exponent) << 52) : std::nan("");
}

/// `Order` is 0 where the order is known only at run time.
template <class T, Index Order>
class SmallLu {
 public:
  SmallLu(const T* a, Index order) : order_(order) {
    std::fill_n(column_scales_.begin(), n(), 0);
    for (Index i = 0; i < n(); ++i, a += n()) {
      double largest = 0;
      for (Index j = 0; j < n(); ++j) largest = std::max(largest, size_of(a[j]));
      rows_[i] = i;
      row_scales_[i] = scale_of(largest);
      for (Index j = 0; j < n(); ++j) {
        at(i, j) = a[j] * row_scales_[i];
        column_scales_[j] = std::max(column_scales_[j], size_of(at(i, j)));
      }
    }
    for (Index j = 0; j < n(); ++j) column_scales_[j] = scale_of(column_scales_[j]);
    for (Index i = 0; i < n(); ++i) {
      for (Index j = 0; j < n(); ++j) at(i, j) *= column_scales_[j];
    }
    for (Index k = 0; k < n(); ++k) eliminate(k);
  }

  /// Solves for ones with the sizes of the factors' entries, so that nothing cancels.
  bool is_surely_regular() const {
    constexpr double kMostGrowth = 0x1p36;  // far enough below 1 / epsilon for any norm and order
    std::array<double, kRoom> bounds;
    for (Index i = 0; i < n(); ++i) {
      bounds[i] = 1;
      for (Index j = 0; j < i; ++j) bounds[i] += size_of(at(i, j)) * bounds[j];
    }
    for (Index i = n() - 1; i >= 0; --i) {
      for (Index j = i + 1; j < n(); ++j) bounds[i] += size_of(at(i, j)) * bounds[j];
      bounds[i] *= 2 / size_of(at(i, i));
      if (!(bounds[i] < kMostGrowth)) return false;
    }
    return true;
  }

  /// For one column, whose elements are `step` apart. Returns the size of the scaled solution.
  double solve(const T* b, T* x, Index step) const {
    std::array<T, kRoom> y;
    double size = 0;
    for (Index i = 0; i < n(); ++i) {
      y[i] = b[rows_[i] * step] * row_scales_[rows_[i]];
      for (Index j = 0; j < i; ++j) y[i] -= times(at(i, j), y[j]);
    }
    for (Index i = n() - 1; i >= 0; --i) {
      for (Index j = n() - 1; j > i; --j) y[i] -= times(at(i, j), y[j]);
      y[i] /= at(i, i);
      x[i * step] = y[i] * column_scales_[i];
      size += size_of(y[i]);
    }
    return size;
  }

 private:
  static constexpr Index kRoom = Order > 0 ? Order : kMostSmallOrder;

  Index n() const { return Order > 0 ? Order : order_; }
  T& at(Index i, Index j) { return factors_[(i * n()) + j]; }
  const T& at(Index i, Index j) const { return factors_[(i * n()) + j]; }

  void eliminate(Index k) {
    Index pivot = k;
    for (Index i = k + 1; i < n(); ++i)
      pivot = size_of(at(i, k)) > size_of(at(pivot, k)) ? i : pivot;
    std::swap(rows_[k], rows_[pivot]);
    for (Index j = 0; j < n(); ++j) std::swap(at(k, j), at(pivot, j));
    const T inverse = T{1} / at(k, k);
    for (Index i = k + 1; i < n(); ++i) {
      const T factor = at(i, k) = times(at(i, k), inverse);
      for (Index j = k + 1; j < n(); ++j) at(i, j) -= times(factor, at(k, j));
    }
  }

  Index order_;
  std::array<T, kRoom * kRoom> factors_;
  std::array<Index, kRoom> rows_;
  std::array<double, kRoom> row_scales_, column_scales_;
};

template <class T, Index Order>
void solve_each(const Strided& a, const Strided& b, const Strided& out,
                const Array<bool>& is_left) {
  const Index n = a.shape.back();
  const Index columns = b.shape.back();
  parallel_for(is_left.size(), grain_for(n * n * (n + columns)), [&](Index begin, Index end) {
    for (Index k = begin; k < end; ++k) {
      const SmallLu<T, Order> lu(a.as<T>() + (k * n * n), n);
      double size = 0;
      for (Index first = k * n * columns, j = first; j < first + columns; ++j) {
        size += lu.solve(b.as<T>() + j, out.as<T>() + j, columns);
      }
      is_left[k] = !lu.is_surely_regular() || !std::isfinite(size);
    }
  });
}

}  // namespace

IndexArray backend::solve_small(const Strided& a, const Strided& b, const Strided& out) {
  const Index n = a.shape.back();
  const Array<bool> is_left(a.size / (n * n));
  const std::array real{solve_each<double, 0>, solve_each<double, 2>, solve_each<double, 3>,
                        solve_each<double, 4>};
  const auto solve =
      is_complex(a.dtype) ? solve_each<std::complex<double>, 0> : real[n <= 4 ? n - 1 : 0];
  solve(a, b, out, is_left);
  if (std::ranges::count(is_left, true) == 0) return {};
  return nonzero({is_left.data(), DType::boolean, is_left.size()});
}

}  // namespace sparsor::detail
