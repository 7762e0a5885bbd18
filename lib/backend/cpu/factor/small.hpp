// Factorisations of one small matrix, on which LAPACK would spend its time in overhead. They do
// what those of `Large` do, and any thread may run one.
#pragma once

#include <array>
#include <span>
#include <utility>

#include "backend/cpu/factor/numbers.hpp"

namespace sparsor::detail {

/// `Order` is that of a square matrix, or 0 where the shape is known only at run time.
template <class T, Index Order>
class Small {
 public:
  using Number = T;

  Small(Index rows, Index columns)
      : rows_(rows),
        columns_(columns),
        room_((rows * columns) + (std::min(rows, columns) * (std::min(rows, columns) + 1))) {}

  bool cholesky(const T* a, T* out) const {
    for (Index i = 0; i < n(); ++i) {
      T* row = out + (i * n());
      for (Index j = 0; j <= i; ++j) {
        const T* earlier = out + (j * n());
        T rest = a[(i * n()) + j];
        for (Index k = 0; k < j; ++k) rest -= times(row[k], conjugated(earlier[k]));
        if (j == i && !(std::real(rest) > 0)) return false;
        row[j] = j < i ? rest / std::real(earlier[j]) : std::sqrt(std::real(rest));
      }
      for (Index j = i + 1; j < n(); ++j) row[j] = 0;
    }
    return true;
  }

  /// Numbers whose product is the determinant.
  const T* pivots(const T* a) const {
    T* const w = room_.data();
    T* const found = w + (n() * n());
    for (Index i = 0; i < n() * n(); ++i) w[i] = a[i];
    for (Index k = 0; k < n(); ++k) {
      Index best = k;
      for (Index i = k + 1; i < n(); ++i)
        best = largest_part(w[(i * n()) + k]) > largest_part(w[(best * n()) + k]) ? i : best;
      T* const top = w + (k * n());
      for (Index j = k; j < n(); ++j) std::swap(top[j], w[(best * n()) + j]);
      found[k] = best == k ? top[k] : -top[k];
      for (Index i = k + 1; i < n() && top[k] != T{}; ++i) {
        const T factor = w[(i * n()) + k] / top[k];
        for (Index j = k + 1; j < n(); ++j) w[(i * n()) + j] -= times(factor, top[j]);
      }
    }
    return found;
  }

  void solve_triangular(const T* a, bool is_lower, T* x, Index width) const {
    for (Index step = 0; step < n(); ++step) {
      const Index i = is_lower ? step : n() - 1 - step;
      T* const row = x + (i * width);
      for (Index k = is_lower ? 0 : i + 1; k < (is_lower ? i : n()); ++k) {
        for (Index j = 0; j < width; ++j) row[j] -= times(a[(i * n()) + k], x[(k * width) + j]);
      }
      for (Index j = 0; j < width; ++j) row[j] /= a[(i * n()) + i];
    }
  }

  /// By Householder reflections, with LAPACK's signs.
  void qr(const T* a, T* q, T* r) const {
    T* const w = room_.data();
    T* const weights = w + (m() * n());
    for (Index i = 0; i < m(); ++i) {
      for (Index j = 0; j < n(); ++j) w[(j * m()) + i] = a[(i * n()) + j];
    }
    for (Index k = 0; k < least(); ++k) {
      T* const v = w + (k * m()) + k;
      weights[k] = make_reflector(v, m() - k);
      for (Index j = k + 1; j < n(); ++j)
        reflect(v, conjugated(weights[k]), m() - k, w + (j * m()) + k, 1);
      for (Index j = 0; j < n(); ++j) r[(k * n()) + j] = j < k ? T{} : w[(j * m()) + k];
    }
    if (q == nullptr) return;
    set_identity(q, m(), least());
    for (Index k = least() - 1; k >= 0; --k) {
      for (Index j = k; j < least(); ++j)
        reflect(w + (k * m()) + k, weights[k], m() - k, q + (k * least()) + j, least());
    }
  }

  /// By Jacobi's rotations.
  bool eigh(const T* a, double* values, T* vectors) const {
    T* const w = room_.data();
    T* const v = w + (n() * n());  // a vector to a row
    const double scale = unit_scale(a, n() * n());
    Sizes diagonal;
    for (Index i = 0; i < n(); ++i) {
      diagonal[i] = std::real(a[(i * n()) + i]) * scale;
      for (Index j = 0; j < i; ++j)
        w[(j * n()) + i] = conjugated(w[(i * n()) + j] = a[(i * n()) + j] * scale);
    }
    set_identity(v, n(), n());
    const bool has_converged = sweep([&](Index p, Index q) {
      T& across = w[(p * n()) + q];
      if (is_negligible(across, std::max(std::abs(diagonal[p] * diagonal[q]), kTiny))) return false;
      const Rotation turn(diagonal[p], diagonal[q], std::exchange(across, T{}));
      w[(q * n()) + p] = 0;
      diagonal[p] -= turn.shift;
      diagonal[q] += turn.shift;
      for (Index k = 0; k < n(); ++k) {
        turn(v[(p * n()) + k], v[(q * n()) + k]);
        if (k == p || k == q) continue;
        turn(w[(k * n()) + p], w[(k * n()) + q]);
        w[(p * n()) + k] = conjugated(w[(k * n()) + p]);
        w[(q * n()) + k] = conjugated(w[(k * n()) + q]);
      }
      return true;
    });
    const auto order = ascending(diagonal);
    for (Index j = 0; j < n(); ++j) {
      values[j] = diagonal[order[j]] / scale;
      for (Index i = 0; i < n(); ++i) vectors[(i * n()) + j] = v[(order[j] * n()) + i];
    }
    return has_converged;
  }

  /// Rotates the columns of a, or of its transpose if that is taller, until they are orthogonal.
  bool svd(const T* a, T* u, double* s, T* vh) const {
    const Index k = least();
    const Index height = std::max(m(), n());
    const bool is_tall = m() >= n();
    T* const w = room_.data();  // both hold a column to a row
    T* const v = w + (k * height);
    const double scale = unit_scale(a, k * height);
    for (Index j = 0; j < k; ++j) {
      for (Index i = 0; i < height; ++i)
        w[(j * height) + i] = a[is_tall ? (i * k) + j : (j * height) + i] * scale;
    }
    set_identity(v, k, k);
    const bool has_converged = sweep([&](Index p, Index q) {
      T* const x = w + (p * height);
      T* const y = w + (q * height);
      const double xx = std::real(inner(x, x, height));
      const double yy = std::real(inner(y, y, height));
      const T across = inner(x, y, height);
      if (std::min(xx, yy) < kTiny ||
          is_negligible(across, 4 * static_cast<double>(height) * xx * yy))
        return false;
      const Rotation turn(xx, yy, across);
      for (Index i = 0; i < height; ++i) turn(x[i], y[i]);
      for (Index i = 0; i < k; ++i) turn(v[(p * k) + i], v[(q * k) + i]);
      return true;
    });
    Sizes negated;
    for (Index j = 0; j < k; ++j) negated[j] = -length_of(w + (j * height), height);
    const auto order = ascending(negated);
    for (Index j = 0; j < k; ++j) {
      T* const column = w + (order[j] * height);
      const double length = -negated[order[j]];
      s[j] = length / scale;
      if (length * length < 2 * kTiny) {
        complete(column, height, std::span(order).first(j));
      } else {
        for (Index i = 0; i < height; ++i) column[i] /= length;
      }
      for (Index i = 0; i < height; ++i)
        (is_tall ? u[(i * k) + j] : vh[(j * height) + i]) = column[i];
      for (Index i = 0; i < k; ++i)
        (is_tall ? vh[(j * k) + i] : u[(i * k) + j]) = conjugated(v[(order[j] * k) + i]);
    }
    return has_converged;
  }

  /// The shorter side, for which `eigh` and `svd` have room.
  static constexpr Index kMostRotated = 12;

 private:
  using Sizes = std::array<double, (Order > 0 ? Order : kMostRotated)>;
  /// Beside 1, a square that is too small to matter.
  static constexpr double kTiny = 0x1p-200;

  /// It diagonalises the Hermitian [[first, across], [., second]], and acts on pairs of columns.
  struct Rotation {
    Rotation(double first, double second, T across) {
      const double half = (second - first) / 2;
      const double root = std::sqrt(squared(half) + squared(across));
      const double inverse = 1 / (half + std::copysign(root, half));
      shift = squared(across) * inverse;
      cosine = 1 / std::sqrt(1 + (shift * inverse));
      sine = across * (inverse * cosine);
    }
    void operator()(T& x, T& y) const {
      const T old = x;
      x = (old * cosine) - times(conjugated(sine), y);
      y = (y * cosine) + times(sine, old);
    }

    double shift, cosine;
    T sine;
  };

  Index m() const { return Order > 0 ? Order : rows_; }
  Index n() const { return Order > 0 ? Order : columns_; }
  Index least() const { return std::min(m(), n()); }

  static bool is_negligible(T x, double squared_size) {
    return squared(x) <= 0x1p-106 * squared_size;
  }

  static T inner(const T* x, const T* y, Index count) {
    T total{};
    for (Index i = 0; i < count; ++i) total += times(conjugated(x[i]), y[i]);
    return total;
  }

  static void set_identity(T* x, Index rows, Index columns) {
    for (Index i = 0; i < rows; ++i) {
      for (Index j = 0; j < columns; ++j) x[(i * columns) + j] = i == j ? 1 : 0;
    }
  }

  /// Goes through the pairs until `rotates` changes none. False if that takes too long.
  template <class F>
  bool sweep(const F& rotates) const {
    constexpr int kMostSweeps = 60;
    for (int round = 0; round < kMostSweeps; ++round) {
      bool has_changed = false;
      for (Index p = 0; p < least(); ++p) {
        for (Index q = p + 1; q < least(); ++q) has_changed |= rotates(p, q);
      }
      if (!has_changed) return true;
    }
    return false;
  }

  auto ascending(const Sizes& sizes) const {
    std::array<Index, std::tuple_size_v<Sizes>> order{};
    for (Index i = 0; i < least(); ++i) {
      Index place = 0;
      for (Index j = 0; j < least(); ++j)
        place += (j < i ? sizes[j] <= sizes[i] : sizes[j] < sizes[i]) ? 1 : 0;
      order[place] = i;
    }
    return order;
  }

  /// Makes a unit vector that is orthogonal to these columns, from the axis that they cover least.
  void complete(T* column, Index height, std::span<const Index> others) const {
    for (Index i = 0; i < height; ++i) {
      column[i] = 0;
      for (const Index other : others) column[i] += squared(room_[(other * height) + i]);
    }
    T* const axis =
        std::ranges::min_element(column, column + height, {}, [](T x) { return std::real(x); });
    std::fill_n(column, height, T{});
    *axis = 1;
    for (const Index other : others) {
      const T* earlier = &room_[other * height];
      const T overlap = inner(earlier, column, height);
      for (Index i = 0; i < height; ++i) column[i] -= times(overlap, earlier[i]);
    }
    const double length = length_of(column, height);
    for (Index i = 0; i < height; ++i) column[i] /= length;
  }

  /// Leaves the new diagonal element in x[0], and after it the rest of a v that starts with 1.
  /// Returns the weight of v v^H.
  static T make_reflector(T* x, Index count) {
    if (std::imag(x[0]) == 0 && std::all_of(x + 1, x + count, [](T item) { return item == T{}; }))
      return 0;
    const T first = x[0];
    const double diagonal = -std::copysign(length_of(x, count), std::real(first));
    for (Index i = 1; i < count; ++i) x[i] /= first - diagonal;
    x[0] = diagonal;
    return (diagonal - first) / diagonal;
  }

  static void reflect(const T* v, T weight, Index count, T* x, Index step) {
    T overlap = x[0];
    for (Index i = 1; i < count; ++i) overlap += times(conjugated(v[i]), x[i * step]);
    overlap = times(overlap, weight);
    x[0] -= overlap;
    for (Index i = 1; i < count; ++i) x[i * step] -= times(overlap, v[i]);
  }

  Index rows_, columns_;
  Array<T> room_;
};

}  // namespace sparsor::detail
