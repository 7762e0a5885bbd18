#include "einsum/costs.hpp"

#include <algorithm>
#include <cmath>

namespace sparsor::detail {
namespace {

constexpr double kCall = 500;
constexpr double kElement = 0.5;        // to read or write one of a dense term
constexpr double kTiledProduct = 0.05;  // in a product of matrices
constexpr double kEntry = 8;            // to find its place in a sparse result, and write it there
constexpr double kLookup = 2;

double price_dense(std::span<const Estimate* const> terms, const Estimate& result,
                   const Subscripts& subscripts) {
  const Estimate& a = *terms.front();
  const Estimate& b = *terms.back();
  const double read = terms.size() == 1 ? a.entries : a.entries + b.entries;
  return (kTiledProduct * subscripts.size_of(a.labels | b.labels)) +
         (kElement * (read + (2 * result.entries)));
}

PricedStep price_pass(const Estimate& sparse, std::span<const Estimate* const> dense,
                      const LabelSet& needed, bool gives_sparse, const Subscripts& subscripts) {
  LabelSet free;
  for (const Estimate* factor : dense) free |= factor->labels & ~sparse.labels;
  const double width = subscripts.size_of(free);
  double cost = sparse.entries;
  for (const Estimate* factor : dense) {
    const LabelSet own = factor->labels & free;
    cost += sparse.entries * (own.any() ? 1 + (kElement * width / 2) : kLookup);
    if (own.any() && own != free) cost += 2 * kElement * subscripts.size_of(factor->labels | free);
  }
  // Once a free label is kept, the others are summed only afterwards.
  const double row_length = (free & needed).any() ? width : 1;
  const Estimate rows = projected(sparse, needed, sparse.entries);
  if (!gives_sparse) {
    return {cost + (2 * kElement * subscripts.size_of(rows.labels) * row_length),
            dense_estimate((sparse.labels | free) & needed, subscripts)};
  }
  const Estimate result =
      (free & needed).any() ? joined(rows, full_estimate(free & needed, subscripts)) : rows;
  const double written = result.labels == sparse.labels ? 2 * kElement : kEntry;
  return {cost + (kElement * rows.entries * row_length) + (written * result.entries), result};
}

/// A far larger term is searched rather than read.
double price_reading(const Estimate& term, const Estimate& other) {
  return kLookup * std::min(term.entries, 16 * other.entries);
}

PricedStep price_pair(const Estimate& a, const Estimate& b, const LabelSet& needed) {
  const Estimate both = joined(a, b);
  const Estimate result = projected(both, needed, both.entries);
  return {
      price_reading(a, b) + price_reading(b, a) + (kEntry / 2 * (both.entries + result.entries)),
      result};
}

// Each entry of the mask costs the shorter of two rows. Those add up to no more than either kind
// of row does, nor than the root of the product of the three terms' sizes.
std::optional<PricedStep> price_masked(const Estimate& mask, const Estimate& a, const Estimate& b,
                                       const LabelSet& needed) {
  const LabelSet inner = a.labels & ~mask.labels;
  if (inner.none() || inner != (b.labels & ~mask.labels) || inner == a.labels || inner == b.labels)
    return std::nullopt;
  const Estimate with_a = joined(mask, a);
  double work = std::min(with_a.entries, joined(mask, b).entries);
  const bool spans_mask = (mask.labels & ~a.labels & ~b.labels).none();
  if (spans_mask) work = std::min(work, std::sqrt(mask.entries * a.entries * b.entries));
  const Estimate result = projected(joined(with_a, b), needed, work);
  const double each = (inner & needed).any() ? 2 * kEntry : kLookup;
  return PricedStep{
      (kEntry * mask.entries) + price_reading(a, mask) + price_reading(b, mask) + (each * work),
      result};
}

std::optional<PricedStep> price_through_dense(const Estimate& mask, const Estimate& sparse,
                                              const Estimate* dense, const LabelSet& needed,
                                              const Subscripts& subscripts) {
  const LabelSet own = sparse.labels & ~mask.labels;
  if (own.none() || own == sparse.labels || (own & needed).any()) return std::nullopt;
  const PricedStep product =
      price_pass(sparse, {&dense, 1}, needed | mask.labels, false, subscripts);
  PricedStep step = price_pass(mask, std::array{&product.result}, needed, true, subscripts);
  step.cost += product.cost + kCall + (kLookup * sparse.entries) + (kEntry * mask.entries);
  return step;
}

}  // namespace

std::optional<PricedStep> price_step(std::span<const Estimate* const> terms, const LabelSet& needed,
                                     bool gives_sparse, const Subscripts& subscripts) {
  const auto sparse = std::ranges::count_if(terms, &Estimate::is_sparse);
  const auto count = std::ssize(terms);
  std::optional<PricedStep> step;
  if (sparse == 0 && count <= 2 && !gives_sparse) {
    const Estimate result =
        dense_estimate((terms.front()->labels | terms.back()->labels) & needed, subscripts);
    step = {price_dense(terms, result, subscripts), result};
  } else if (sparse == 1) {
    step = price_pass(*terms[0], terms.subspan(1), needed, gives_sparse, subscripts);
  } else if (sparse == 2 && count == 2 && gives_sparse) {
    step = price_pair(*terms[0], *terms[1], needed);
  } else if (sparse == 2 && count == 3 && gives_sparse) {
    step = price_through_dense(*terms[0], *terms[1], terms[2], needed, subscripts);
  } else if (sparse == 3 && count == 3 && gives_sparse) {
    step = price_masked(*terms[0], *terms[1], *terms[2], needed);
  }
  if (step) step->cost += kCall;
  return step;
}

}  // namespace sparsor::detail
