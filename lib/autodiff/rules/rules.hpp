// Derivative rules: for each kind of step, how a cotangent of its output becomes its inputs'.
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
#include <sparsor/unary.hpp>

#include "core/dtypes.hpp"
#include "core/function_ref.hpp"
#include "core/trace.hpp"

namespace sparsor::detail {

/// What a step read and made. A rule captures only those that it needs.
struct Context {
  std::span<const Tensor> inputs;
  std::span<const Slot> slots;
  const Tensor& output;

  bool follows(std::size_t input) const { return slots[input] != kConstant; }
};

/// Gives one gradient for each input; those of constants are ignored.
using Backward = std::function<Leaves(const Tensor& cotangent)>;
/// Gives the gradient of one input.
using Pull = std::function<Tensor(const Tensor& cotangent)>;

/// Joins the pulls that `make` builds for the followed inputs.
Backward each_input(const Context& context, FunctionRef<Pull(std::size_t input)> make);
/// For a step with one input.
Backward only_input(Pull pull);

class Rules {
 public:
  template <class Step>
  void add(Backward (*rule)(const Step&, const Context&)) {
    table_[typeid(Step)] = [rule](const std::any& step, const Context& context) {
      return rule(std::any_cast<const Step&>(step), context);
    };
  }

  Backward backward(const std::any& step, const Context& context) const {
    return table_.at(step.type())(step, context);
  }

 private:
  std::unordered_map<std::type_index, std::function<Backward(const std::any&, const Context&)>>
      table_;
};

const Rules& all_rules();
void add_elementwise_rules(Rules& rules);
void add_weighted_rules(Rules& rules);
void add_structure_rules(Rules& rules);
void add_reduction_rules(Rules& rules);
void add_product_rules(Rules& rules);

/// `with_rule`, for a rule that is the library's and not a user's.
Tensor with_own_rule(Tensor output, const Leaves& inputs, LeafRule rule);

/// `conj`, which leaves a real view as it is.
inline Tensor conjugate(Tensor x) {
  return is_complex(x.dtype()) ? conj(std::move(x)) : std::move(x);
}

}  // namespace sparsor::detail
