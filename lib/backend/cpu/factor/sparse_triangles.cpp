// Substitution and incomplete LU on compressed rows. Each row needs those before it, so both run on
// one thread.
#include "backend/cpu/factor/numbers.hpp"
#include "backend/factor.hpp"

namespace sparsor::detail {
namespace {

template <class Value, class Start, class Column>
struct Rows {
  Interval of(Index row) const { return {starts[row], starts[row + 1]}; }

  const Start* starts;
  const Column* columns;
  Value* values;
  Index count;
};

template <class Value, class F>
void with_rows(const CompressedRows& rows, const Strided& values, const F& f) {
  rows.starts.visit([&](const auto* starts) {
    rows.columns.visit([&](const auto* columns) {
      f(Rows{starts, columns, values.as<Value>(), run_count(rows.starts)});
    });
  });
}

/// `Step` is 1 for a lower triangle. Each row is read from its far end towards the diagonal, so
/// that the unknown that was found last is needed last.
template <Index Step, class T>
void substitute_rows(const auto& a, bool has_unit_diagonal, T* x, auto width) {
  for (Index done = 0; done < a.count; ++done) {
    const Index i = Step > 0 ? done : a.count - 1 - done;
    const auto [begin, end] = a.of(i);
    for (Index j = 0; j < width; ++j) {
      T rest = x[(i * width) + j];
      Index e = Step > 0 ? begin : end - 1;
      for (; e != (Step > 0 ? end : begin - 1) && Step * a.columns[e] < Step * i; e += Step)
        rest -= times(a.values[e], x[(a.columns[e] * width) + j]);
      x[(i * width) + j] = has_unit_diagonal ? rest : rest / a.values[e];
    }
  }
}

/// The rows are the adjoint's columns, so each unknown is taken out of those that follow.
template <class T>
void substitute_columns(const auto& a, bool is_lower, bool has_unit_diagonal, T* x, Index width) {
  for (Index done = 0; done < a.count; ++done) {
    const Index i = is_lower ? a.count - 1 - done : done;
    const auto [begin, end] = a.of(i);
    const Index diagonal = first_where(begin, end, [&](Index e) { return a.columns[e] >= i; });
    const Interval others = is_lower ? Interval{begin, diagonal} : Interval{diagonal, end};
    for (Index j = 0; j < width; ++j) {
      T& known = x[(i * width) + j];
      if (!has_unit_diagonal) known /= conjugated(a.values[diagonal]);
      for (Index e = others.begin; e < others.end; ++e) {
        if (a.columns[e] != i)
          x[(a.columns[e] * width) + j] -= times(conjugated(a.values[e]), known);
      }
    }
  }
}

/// Subtracts a multiple of some entries from others, where their columns meet. It goes through the
/// shorter list and searches the longer, so that a dense row costs nothing to those that meet it.
template <class T>
void eliminate(const auto& a, T factor, Interval source, Interval target) {
  const bool follows_source = source.end - source.begin <= target.end - target.begin;
  const Interval shorter = follows_source ? source : target;
  Interval longer = follows_source ? target : source;
  for (Index e = shorter.begin; e < shorter.end; ++e) {
    longer.begin =
        first_near(longer.begin, longer.end, [&](Index f) { return a.columns[f] >= a.columns[e]; });
    if (longer.begin == longer.end) return;
    if (a.columns[longer.begin] != a.columns[e]) continue;
    a.values[follows_source ? longer.begin : e] -=
        times(factor, a.values[follows_source ? e : longer.begin]);
  }
  Meter::add_steps(shorter.end - shorter.begin);
}

template <class T>
bool factor_rows(const auto& a, bool is_definite) {
  constexpr double kVanishing = 0x1p-40;
  const Array<Index> diagonals(a.count);
  for (Index i = 0; i < a.count; ++i) {
    const auto [begin, end] = a.of(i);
    const Index own = diagonals[i] =
        first_where(begin, end, [&](Index e) { return a.columns[e] >= i; });
    const double row_size = 1 / unit_scale(a.values + begin, end - begin);
    const double given = largest_part(a.values[own]);
    for (Index e = begin; e < own; ++e) {
      const Index pivot = diagonals[a.columns[e]];
      a.values[e] /= a.values[pivot];
      eliminate(a, a.values[e], {pivot + 1, a.of(a.columns[e]).end}, {e + 1, end});
    }
    T& pivot = a.values[own];
    if (is_definite && !(std::real(pivot) > kVanishing * given)) return false;
    if (largest_part(pivot) <= kVanishing * given) pivot = row_size;
  }
  return true;
}

}  // namespace

void backend::substitute(const SparseTriangle& a, bool is_adjoint, const Strided& x) {
  const Index width = x.size / run_count(a.rows.starts);
  const FloatModeScope default_mode;
  Meter::add_steps(a.values.size * width);
  with_double_type(a.values.dtype, [&]<class T>(T) {
    // Real values treat the parts of a complex x as two columns.
    const Index columns = x.dtype == a.values.dtype ? width : 2 * width;
    with_rows<T>(a.rows, a.values, [&](const auto& rows) {
      if (is_adjoint)
        return substitute_columns(rows, a.is_lower, a.has_unit_diagonal, x.as<T>(), columns);
      const auto run = [&](auto count) {
        a.is_lower ? substitute_rows<1>(rows, a.has_unit_diagonal, x.as<T>(), count)
                   : substitute_rows<-1>(rows, a.has_unit_diagonal, x.as<T>(), count);
      };
      columns == 1 ? run(std::integral_constant<Index, 1>()) : run(columns);
    });
  });
}

bool backend::incomplete_lu(const CompressedRows& rows, const Strided& values, bool is_definite) {
  const FloatModeScope default_mode;
  bool has_worked = false;
  with_double_type(values.dtype, [&]<class T>(T) {
    with_rows<T>(rows, values, [&](const auto& a) { has_worked = factor_rows<T>(a, is_definite); });
  });
  return has_worked;
}

}  // namespace sparsor::detail
