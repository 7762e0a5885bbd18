#include "einsum/estimate.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sparse/access.hpp"
#include "sparse/pattern/lines.hpp"

namespace sparsor::detail {
namespace {

Degrees even_degrees(double entries, double extent) {
  const double coordinates = std::max(std::min(entries, extent), 1.0);
  Degrees degrees{coordinates, entries / coordinates, entries / std::sqrt(coordinates), {}};
  degrees.profile.fill(1 / std::sqrt(float{Degrees::kBuckets}));
  return degrees;
}

struct Surveyed {
  Degrees degrees;
  static std::vector<IndexArray> arrays() { return {}; }
};

/// With several axes, a coordinate is one on each.
Surveyed survey_axes(const Pattern& pattern, const AxisList& axes) {
  const Lines lines(pattern, axes);
  const IndexArray starts = lines.starts();
  const IndexArray& coordinates = lines.pattern()->axes[0];
  std::array<double, Degrees::kBuckets> squares{};
  Degrees degrees{static_cast<double>(coordinates.size()), 0, 0, {}};
  for (Index line = 0; line < coordinates.size(); ++line) {
    const auto degree = static_cast<double>(starts[line + 1] - starts[line]);
    degrees.greatest = std::max(degrees.greatest, degree);
    squares[coordinates[line] % Degrees::kBuckets] += degree * degree;
  }
  degrees.norm = std::sqrt(std::accumulate(squares.begin(), squares.end(), 0.0));
  std::ranges::transform(squares, degrees.profile.begin(), [&](double square) {
    return static_cast<float>(std::sqrt(square) / degrees.norm);
  });
  return {degrees};
}

const Degrees& degrees_on(const Estimate& term, int label) {
  return term.degrees[(term.labels << (kLabelCount - label)).count()];
}

/// How many different coordinates the term can have on these of its labels.
double combinations(const Estimate& term, const LabelSet& labels) {
  double count = 1;
  for (const int label : listed(labels)) count *= degrees_on(term, label).coordinates;
  return std::min(count, term.entries);
}

/// The most entries that agree on these labels.
double fan_out(const Estimate& term, const LabelSet& labels) {
  double most = combinations(term, term.labels & ~labels);
  for (const int label : listed(labels)) most = std::min(most, degrees_on(term, label).greatest);
  for (const JointDegree& joint : term.joint_degrees) {
    if ((joint.labels & ~labels).none()) most = std::min(most, joint.greatest);
  }
  return most;
}

void tighten(Estimate& term) {
  for (std::size_t k = 0; const int label : listed(term.labels)) {
    Degrees& degrees = term.degrees[k++];
    degrees.coordinates = std::min(degrees.coordinates, term.entries);
    degrees.greatest = fan_out(term, LabelSet().set(label));
    degrees.norm = std::min(degrees.norm, std::sqrt(term.entries * degrees.greatest));
  }
}

}  // namespace

Estimate dense_estimate(const LabelSet& labels, const Subscripts& subscripts) {
  return {labels, subscripts.size_of(labels)};
}

Estimate sparse_estimate(const SparseTerm& term, Survey survey,
                         const std::vector<LabelSet>& neighbours) {
  const Pattern& pattern = *pattern_of(term.tensor);
  const bool counts = survey == Survey::degrees && pattern.count > 0;
  const auto degrees_of = [&](const AxisList& axes) {
    return pattern.cached<Surveyed>(axes, [&] { return survey_axes(pattern, axes); }).degrees;
  };
  Estimate estimate{set_of(term.labels), std::max(static_cast<double>(pattern.count), 1.0), true};
  for (const int axis : axes_of(listed(estimate.labels), term.labels)) {
    estimate.degrees.push_back(
        counts ? degrees_of({axis})
               : even_degrees(estimate.entries, static_cast<double>(pattern.shape[axis])));
  }
  for (const LabelSet& neighbour : neighbours) {
    const LabelSet met = estimate.labels & neighbour;
    if (!counts || met.count() < 2 || met == estimate.labels) continue;
    estimate.joint_degrees.push_back(
        {met, degrees_of(axes_of(among(term.labels, met), term.labels)).greatest});
  }
  return estimate;
}

Estimate full_estimate(const LabelSet& labels, const Subscripts& subscripts) {
  Estimate estimate{labels, subscripts.size_of(labels), true};
  for (const int label : listed(labels)) {
    estimate.degrees.push_back(
        even_degrees(estimate.entries, static_cast<double>(subscripts.extents[label])));
  }
  return estimate;
}

// On a shared label the meetings are a dot product of degrees, which Cauchy-Schwarz bounds in each
// class of coordinates.
Estimate joined(const Estimate& a, const Estimate& b) {
  const LabelSet shared = a.labels & b.labels;
  const double a_fan = fan_out(a, shared);
  const double b_fan = fan_out(b, shared);
  Estimate both{a.labels | b.labels, std::min(a.entries * b_fan, b.entries * a_fan), true};
  both.degrees.reserve(both.labels.count());
  const auto times = [](Degrees degrees, double fan) {
    degrees.greatest *= fan;
    degrees.norm *= fan;
    return degrees;
  };
  for (const int label : listed(both.labels)) {
    if (!shared[label]) {
      both.degrees.push_back(a.labels[label] ? times(degrees_on(a, label), b_fan)
                                             : times(degrees_on(b, label), a_fan));
      continue;
    }
    const Degrees& left = degrees_on(a, label);
    const Degrees& right = degrees_on(b, label);
    const double overlap =
        std::inner_product(left.profile.begin(), left.profile.end(), right.profile.begin(), 0.0);
    both.entries = std::min(both.entries, std::max(left.norm * right.norm * overlap, 1.0));
    Degrees& degrees = both.degrees.emplace_back(
        left.norm * b_fan <= right.norm * a_fan ? times(left, b_fan) : times(right, a_fan));
    degrees.coordinates = std::min(left.coordinates, right.coordinates);
  }
  tighten(both);
  return both;
}

Estimate projected(const Estimate& term, const LabelSet& needed, double most_entries) {
  const LabelSet kept = term.labels & needed;
  Estimate result{kept, std::min(combinations(term, kept), most_entries), true};
  for (const int label : listed(kept)) result.degrees.push_back(degrees_on(term, label));
  result.joint_degrees = term.joint_degrees;
  tighten(result);
  return result;
}

}  // namespace sparsor::detail
