#include "autodiff/segment.hpp"

#include <algorithm>

#include <sparsor/checkpoint.hpp>

#include "dense/fusion/defer.hpp"
#include "dense/record.hpp"

namespace sparsor::detail {
namespace {

thread_local const CheckpointScope* innermost = nullptr;
std::atomic<std::uint64_t> scopes = 1;

bool share_memory(const Tensor& a, const Tensor& b) {
  return !is_deferred(a) && TensorAccess::handle(a).data() == TensorAccess::handle(b).data();
}

}  // namespace

CheckpointScope::CheckpointScope() noexcept
    : outer_(std::exchange(innermost, this)), number_(scopes++) {}
CheckpointScope::~CheckpointScope() { innermost = outer_; }

std::uint64_t CheckpointScope::next_number() { return scopes; }

std::uint64_t CheckpointScope::outermost_from(std::uint64_t first) {
  std::uint64_t found = 0;
  for (const auto* scope = innermost; scope != nullptr && scope->number_ >= first;
       scope = scope->outer_)
    found = scope->number_;
  return found;
}

void Segment::add(const std::any& step, const Context& context, Slot first_output) {
  const Tensor& output = context.outputs[0];
  Step& added = steps_.emplace_back(Step{step,
                                         {context.slots.begin(), context.slots.end()},
                                         first_output,
                                         {},
                                         recompute_for(step),
                                         output.shape(),
                                         output.dtype()});
  for (std::size_t k = 0; k < context.inputs.size(); ++k) {
    if (const auto made = last_reader_.find(context.slots[k]); made != last_reader_.end()) {
      made->second = first_output;
      continue;
    }
    added.held.push_back(input_to_save(context.inputs[k]));
    // A view of what is held costs nothing, and an edit in place has left no input to start from.
    if (share_memory(output, added.held.back())) added.recompute = nullptr;
  }
  for (Slot slot = first_output; const Tensor& made : context.outputs) {
    if (added.recompute == nullptr) added.held.push_back(for_tape(made));
    last_reader_.emplace_hint(last_reader_.end(), slot++, kConstant);
  }
}

bool Segment::is_followed() const {
  return std::ranges::any_of(
      steps_, [](const Step& step) { return std::ranges::any_of(step.held, is_traced); });
}

std::map<Slot, Backward> Segment::replay(Slot last) const {
  std::map<Slot, Backward> backwards;
  std::map<Slot, Tensor> values;
  for (const auto& [what, sources, first_output, held, recompute, shape, dtype] : steps_) {
    if (first_output > last) break;
    auto next_held = held.begin();
    Leaves inputs;
    for (const Slot slot : sources)
      inputs.push_back(values.contains(slot) ? values[slot] : *next_held++);
    for (const Slot slot : sources) {
      if (values.contains(slot) && last_reader_.at(slot) == first_output) values.erase(slot);
    }
    Leaves outputs(next_held, held.end());
    if (recompute != nullptr && std::ranges::none_of(inputs, is_traced)) {
      outputs.push_back(recompute(what, inputs, shape, dtype));
    } else if (recompute != nullptr) {  // outer tapes follow it
      Leaves constants(inputs.size());
      std::ranges::transform(inputs, constants.begin(), untraced);
      outputs.push_back(record(what, inputs, recompute(what, constants, shape, dtype)));
    }
    backwards[first_output] =
        backward_of(what, {inputs, {sources.begin(), sources.size()}, outputs});
    for (Slot slot = first_output; Tensor & output : outputs) {
      if (last_reader_.at(slot) != kConstant) values[slot] = std::move(output);
      ++slot;
    }
  }
  return backwards;
}

}  // namespace sparsor::detail
