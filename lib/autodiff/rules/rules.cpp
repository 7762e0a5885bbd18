// The table of rules, and the rule of a step that brings its own.
#include "autodiff/rules/rules.hpp"

#include <algorithm>

#include "core/callback.hpp"
#include "core/fail.hpp"
#include "dense/fusion/defer.hpp"
#include "dense/record.hpp"

namespace sparsor::detail {
namespace {

Backward own_rule(const OwnRule& step, const Context& context) {
  return [step, outputs = Leaves(context.outputs.begin(), context.outputs.end()),
          inputs = Leaves(context.inputs.begin(), context.inputs.end())](Cotangents g) {
    return step(g, outputs, inputs);
  };
}

const Rules& all_rules() {
  // Never destroyed, since the destructor of a global object may still differentiate.
  static const Rules& rules = *new Rules([] {
    Rules all;
    add_elementwise_rules(all);
    add_weighted_rules(all);
    add_structure_rules(all);
    add_reduction_rules(all);
    add_product_rules(all);
    all.add(own_rule);
    return all;
  }());
  return rules;
}

Leaves all_for_tape(std::span<const Tensor> tensors) {
  Leaves saved(tensors.size());
  std::ranges::transform(tensors, saved.begin(), for_tape);
  return saved;
}

}  // namespace

Backward each_input(const Context& context, FunctionRef<Pull(std::size_t)> make) {
  std::vector<Pull> pulls(context.inputs.size());
  for (std::size_t k = 0; k < pulls.size(); ++k) {
    if (context.follows(k)) pulls[k] = make(k);
  }
  return [pulls = std::move(pulls)](Cotangents g) {
    Leaves gradients(pulls.size());
    for (std::size_t k = 0; k < pulls.size(); ++k) {
      if (pulls[k]) gradients[k] = pulls[k](g[0]);
    }
    return gradients;
  };
}

Backward only_input(Pull pull) {
  return [pull = std::move(pull)](Cotangents g) {
    Leaves gradients;
    gradients.push_back(pull(g[0]));
    return gradients;
  };
}

Backward backward_of(const std::any& step, const Context& context) {
  const auto& [inputs, slots, outputs] = context;
  if (std::ranges::none_of(inputs, is_deferred) && std::ranges::none_of(outputs, is_deferred))
    return all_rules().backward(step, context);
  return all_rules().backward(step, {all_for_tape(inputs), slots, all_for_tape(outputs)});
}

Leaves with_own_rule(Leaves outputs, const Leaves& inputs, OwnRule rule) {
  record_outputs(std::move(rule), inputs, outputs);
  return outputs;
}

Tensor with_own_rule(Tensor output, const Leaves& inputs, RuleOfOne rule) {
  const auto of_first = [rule = std::move(rule)](Cotangents g, const Leaves& y, const Leaves& x) {
    return rule(g[0], y[0], x);
  };
  return record(OwnRule(of_first), inputs, std::move(output));
}

Leaves with_rule(Leaves outputs, const Leaves& inputs, LeafRule rule) {
  if (std::ranges::any_of(outputs, is_traced)) {
    fail<ValueError>("custom_vjp",
                     "the forward function captured a tensor under differentiation, whose gradient "
                     "would be lost; pass it as an argument");
  }
  return with_own_rule(std::move(outputs), inputs,
                       [rule = std::move(rule)](Cotangents g, const Leaves& y, const Leaves& x) {
                         const FusionScope as_written(FusionScope::Mode::eager);
                         return Callback().run([&] { return rule({g.begin(), g.end()}, y, x); });
                       });
}

}  // namespace sparsor::detail
