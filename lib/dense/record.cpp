#include "dense/record.hpp"

#include <algorithm>

#include "core/fail.hpp"

namespace sparsor::detail {
namespace {

/// The youngest open recorder on any input, if there is one.
std::shared_ptr<Recorder> youngest_recorder(const std::vector<Tensor>& inputs) {
  const Trace* youngest = nullptr;
  for (const Tensor& input : inputs) {
    const Trace* trace = TensorAccess::trace(input).get();
    while (trace != nullptr && !trace->recorder->is_open()) trace = trace->older.get();
    if (trace == nullptr) continue;
    if (youngest == nullptr || trace->recorder->is_younger_than(*youngest->recorder)) {
      youngest = trace;
    }
  }
  return youngest != nullptr ? youngest->recorder : nullptr;
}

}  // namespace

Slot peel(Tensor& x, const Recorder& recorder) {
  Slot slot = kConstant;
  std::shared_ptr<const Trace> trace = TensorAccess::trace(x);
  for (; trace != nullptr && !recorder.is_younger_than(*trace->recorder); trace = trace->older) {
    if (trace->recorder.get() == &recorder) slot = trace->slot;
  }
  TensorAccess::set_trace(x, std::move(trace));
  return slot;
}

void follow(Tensor& x, std::shared_ptr<Recorder> recorder, Slot slot) {
  TensorAccess::set_trace(
      x, std::make_shared<Trace>(
             Trace{std::move(recorder), slot, is_traced(x) ? TensorAccess::trace(x) : nullptr}));
}

bool has_open_recorder(const Trace* trace) {
  for (; trace != nullptr; trace = trace->older.get()) {
    if (trace->recorder->is_open()) return true;
  }
  return false;
}

int tape_count(const Tensor& x) {
  int count = 0;
  for (const Trace* trace = TensorAccess::trace(x).get(); trace != nullptr;
       trace = trace->older.get())
    count += trace->recorder->is_open() ? 1 : 0;
  return count;
}

// Outer tapes record first, so that what an inner tape saves is followed by them. Its backward pass
// is then recorded like any other code, which is all that higher derivatives need.
void record_outputs(const std::any& step, std::vector<Tensor> inputs, std::span<Tensor> outputs) {
  const std::shared_ptr<Recorder> recorder = youngest_recorder(inputs);
  if (recorder == nullptr || std::ranges::none_of(outputs, is_inexact, &Tensor::dtype)) {
    for (Tensor& output : outputs) TensorAccess::set_trace(output, nullptr);
    return;
  }
  std::vector<Slot> slots;
  slots.reserve(inputs.size());
  for (Tensor& input : inputs) slots.push_back(peel(input, *recorder));
  record_outputs(step, inputs, outputs);
  const Slot first = recorder->record(step, inputs, slots, outputs);
  for (Index k = 0; k < std::ssize(outputs); ++k) {
    if (is_inexact(outputs[k].dtype())) follow(outputs[k], recorder, first + k);
  }
}

void require_untraced(std::string_view call, const Tensor& x) {
  if (is_traced(x)) {
    fail<ValueError>(call,
                     "reading the numbers of a tensor under differentiation would cut its "
                     "gradient; use select to keep the gradient, or stop_gradient to drop it");
  }
}

}  // namespace sparsor::detail
