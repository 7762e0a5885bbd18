// Derivatives of the steps that only move elements: each moves the cotangent back.
#include "autodiff/rules/rules.hpp"
#include "dense/indexing.hpp"
#include "dense/reduce/segments.hpp"
#include "dense/steps.hpp"
#include "dense/views.hpp"

namespace sparsor::detail {
namespace {

/// Fitting the cotangent to the input, which the tape does, is the whole rule.
template <class Step>
Backward fitted(const Step& /*step*/, const Context& /*context*/) {
  return only_input([](const Tensor& g) { return g; });
}

Backward reshape_back(const step::Reshape& /*step*/, const Context& context) {
  return only_input(
      [shape = context.inputs[0].shape()](const Tensor& g) { return reshaped(g, shape); });
}

Backward permute_back(const step::Permute& step, const Context& /*context*/) {
  return only_input([axes = step.axes](const Tensor& g) {
    return permuted(g, axes_of(axis_range(0, g.rank()), axes));
  });
}

Backward embed_back(const step::ThroughWindow& step, const Context& context) {
  return only_input([step, shape = context.inputs[0].shape()](const Tensor& g) {
    return embedded(g, step.window, shape);
  });
}

Backward look_back(const step::Embed& step, const Context& /*context*/) {
  return only_input([step](const Tensor& g) { return through_window(g, step.window); });
}

Backward split(const step::Join& step, const Context& context) {
  std::vector<Range> ranges;
  Index start = 0;
  for (const Tensor& part : context.inputs) {
    ranges.push_back({start, part.shape()[step.axis], 1});
    start += ranges.back().count;
  }
  return each_input(context, [&](std::size_t k) -> Pull {
    return [step, range = ranges[k]](const Tensor& g) { return sliced(g, step.axis, range); };
  });
}

Backward scatter_back(const step::Gather& step, const Context& context) {
  return only_input([step, rows = context.inputs[0].shape()[0]](const Tensor& g) {
    return step.distinct ? scatter(g, step.positions, rows)
                         : fold_by_ids(Fold::sum, g, step.positions, rows);
  });
}

Backward gather_back(const step::Scatter& step, const Context& /*context*/) {
  return only_input([step](const Tensor& g) { return gather(g, step.positions, Repeats::no); });
}

}  // namespace

void add_structure_rules(Rules& rules) {
  rules.add(fitted<step::Convert>);
  rules.add(fitted<step::Broadcast>);
  rules.add(reshape_back);
  rules.add(permute_back);
  rules.add(embed_back);
  rules.add(look_back);
  rules.add(split);
  rules.add(scatter_back);
  rules.add(gather_back);
}

}  // namespace sparsor::detail
