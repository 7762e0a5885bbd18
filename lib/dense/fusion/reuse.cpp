#include "dense/fusion/reuse.hpp"

#include <algorithm>

namespace sparsor::detail {
namespace {

/// Whether each step runs for the last time: it is written, or only such steps refer to it.
std::vector<bool> last_runs(const Program& program, std::span<const StepNode> nodes) {
  std::vector<bool> is_last(nodes.size());
  std::vector<int> last_reads(nodes.size());
  for (std::size_t k = nodes.size(); k-- > 0;) {
    is_last[k] = nodes[k].is_written || nodes[k].node->all_links() == last_reads[k];
    for (const Program::Operand& x : program.steps[k].operands) {
      if (x.step && is_last[k]) ++last_reads[*x.step];
    }
  }
  return is_last;
}

/// Whether each step makes element i straight from element i of its operands in memory. Those read
/// an element before any later step writes it.
std::vector<bool> leading_steps(const Program& program) {
  std::vector<bool> leads;
  leads.reserve(program.steps.size());
  for (const Program::Step& step : program.steps) {
    const auto is_at_hand = [&](const Program::Operand& x) {
      return !x.step || (x.is_aligned && leads[*x.step]);
    };
    leads.push_back(is_elementwise(*step.work) && std::ranges::all_of(step.operands, is_at_hand));
  }
  return leads;
}

/// An array in memory, and how many references to it may still be read.
struct Input {
  const Buffer* buffer;
  /// The node that made it, if it is read through one.
  const Node* source;
  DType dtype;
  Index size;
  Index references;
};

Input input_of(const Node::Operand& x) {
  const Node* source = x.source.node().get();
  const Buffer& buffer = source != nullptr ? source->value : TensorAccess::handle(x.view);
  // The links come first: a holder that goes may leave a copy of the value.
  const Index more_links = source != nullptr ? source->all_links() - 1 : 0;
  return {&buffer, source, x.view.dtype(), x.view.size(),
          more_links + static_cast<Index>(buffer.users())};
}

void count_last_read(const Node::Operand& x, const Strided& elements, std::vector<Input>& inputs) {
  const Input input = input_of(x);
  if (!x.view.is_contiguous() || input.buffer->is_borrowed() ||
      elements.data != input.buffer->data())
    return;
  const auto known = std::ranges::find_if(inputs, [&](const Input& other) {
    return other.buffer->data() == elements.data && other.source == input.source &&
           other.dtype == input.dtype && other.size == input.size;
  });
  --(known != inputs.end() ? *known : inputs.emplace_back(input)).references;
}

}  // namespace

std::vector<Buffer> reusable_inputs(const Program& program, std::span<const StepNode> nodes) {
  std::vector<Buffer> reused(nodes.size());
  if (program.steps[0].result.device != Device::cpu) return reused;
  const std::vector<bool> is_last = last_runs(program, nodes);
  const std::vector<bool> leads = leading_steps(program);
  std::vector<Input> inputs;
  for (std::size_t k = 0; k < nodes.size(); ++k) {
    const Program::Step& step = program.steps[k];
    for (std::size_t n = 0; is_last[k] && leads[k] && n < step.operands.size(); ++n) {
      const Program::Operand& x = step.operands[n];
      if (!x.step && x.elements.size == step.result.size)
        count_last_read(nodes[k].node->operands[n], x.elements, inputs);
    }
    if (!nodes[k].is_written || !std::holds_alternative<work::Apply>(*step.work)) continue;
    const auto spare = std::ranges::find_if(inputs, [&](const Input& input) {
      return input.references == 0 && input.dtype == step.result.dtype &&
             input.size == step.result.size;
    });
    if (spare == inputs.end()) continue;
    reused[k] = *spare->buffer;
    reused[k].forget_plans();
    inputs.erase(spare);
  }
  return reused;
}

}  // namespace sparsor::detail
