// Derivative rules: for each kind of step, how its outputs' cotangents become its inputs'.
// Each is named after its step.
//
// Rules are written in recorded ops, so an outer tape can differentiate them in turn. A rule may
// return a gradient in the broadcast shape or the promoted dtype; the tape fits it to the input.
#pragma once

#include <any>
#include <functional>
#include <typeindex>
#include <unordered_map>

#include <sparsor/autodiff.hpp>
#include <sparsor/binary.hpp>
#include <sparsor/matrices.hpp>
#include <sparsor/unary.hpp>

#include "core/dtypes.hpp"
#include "core/function_ref.hpp"
#include "core/trace.hpp"
#include "dense/place.hpp"

namespace sparsor::detail {

/// What a step read and made. A rule captures only those that it needs.
struct Context {
  std::span<const Tensor> inputs;
  std::span<const Slot> slots;
  std::span<const Tensor> outputs;

  bool follows(std::size_t input) const { return slots[input] != kConstant; }
};

/// One for each output of a step. That of an output which nothing used is zero. A rule may move
/// from them.
using Cotangents = std::span<Tensor>;
struct Backward {
  Backward() = default;
  template <std::invocable<Cotangents> F>
  Backward(F f) : gradients(std::move(f)) {}

  /// One for each input; those of constants are ignored.
  std::function<Leaves(Cotangents)> gradients;
  /// If set, the only input's gradient is zero but for this place, and just that piece is given.
  std::shared_ptr<const Place> place;
};
/// Gives the gradient of one input, for a step with one output.
using Pull = std::function<Tensor(const Tensor& cotangent)>;

/// Joins the pulls that `make` builds for the followed inputs.
Backward each_input(const Context& context, FunctionRef<Pull(std::size_t input)> make);
/// For a step with one input.
Backward only_input(Pull pull);

class Rules {
 public:
  template <class Step, class... Others>
  void add(Backward (*rule)(const Step&, const Context&), Others... others) {
    table_[typeid(Step)] = [rule](const std::any& step, const Context& context) {
      return rule(std::any_cast<const Step&>(step), context);
    };
    (add(others), ...);
  }

  Backward backward(const std::any& step, const Context& context) const {
    return table_.at(step.type())(step, context);
  }

 private:
  std::unordered_map<std::type_index, std::function<Backward(const std::any&, const Context&)>>
      table_;
};

/// x in a form that keeps no more memory than it must.
Tensor input_to_save(const Tensor& x);
/// By the step's rule, which is given its inputs so.
Backward backward_of(const std::any& step, const Context& context);
void add_elementwise_rules(Rules& rules);
void add_weighted_rules(Rules& rules);
void add_structure_rules(Rules& rules);
void add_reduction_rules(Rules& rules);
void add_product_rules(Rules& rules);

/// Records a step that brings its own rule, as those of the layers below this one do.
using OwnRule = std::function<Leaves(Cotangents, const Leaves& outputs, const Leaves& inputs)>;
Leaves with_own_rule(Leaves outputs, const Leaves& inputs, OwnRule rule);
using RuleOfOne =
    std::function<Leaves(const Tensor& cotangent, const Tensor& output, const Leaves& inputs)>;
SPARSOR_EXPORTED Tensor with_own_rule(Tensor output, const Leaves& inputs, RuleOfOne rule);

/// `conj`, which leaves a real view as it is.
inline Tensor conjugate(Tensor x) {
  return is_complex(x.dtype()) ? conj(std::move(x)) : std::move(x);
}
inline Tensor adjoint(const Tensor& x) { return matrix_transpose(conjugate(x)); }

}  // namespace sparsor::detail
