// How an op reports itself to the tapes that follow its inputs.
//
//   if (is_traced(x)) return record(step::Reshape{}, {x}, reshaped(untraced(x), shape));
//
// Holding x meanwhile also keeps its buffer from being overwritten.
#pragma once

#include <any>

#include "core/trace.hpp"
#include "dense/access.hpp"

namespace sparsor::detail {

SPARSOR_EXPORTED bool has_open_recorder(const Trace* trace);

/// True while a `grad` call follows x.
inline bool is_traced(const Tensor& x) {
  const Trace* trace = TensorAccess::trace(x).get();
  return trace != nullptr && has_open_recorder(trace);
}

/// True if a loop on the host may read x without recording a step.
inline bool is_host_constant(const Tensor& x) { return x.device() == Device::cpu && !is_traced(x); }

/// How many `grad` calls follow x, which bounds the order of any derivative through it.
SPARSOR_EXPORTED int tape_count(const Tensor& x);

inline Tensor untraced(Tensor x) {
  TensorAccess::set_trace(x, nullptr);
  return x;
}

/// x's own memory if nothing else uses it, and otherwise a copy. For a step whose rule saves no
/// tensor, so that even one that a tape follows may be overwritten.
inline Tensor for_overwriting(std::string_view call, Tensor& x) {
  Tensor result = is_writable(x) ? untraced(x) : converted_copy(call, x, x.dtype());
  TensorAccess::handle(result).note_edit(result.size());
  return result;
}

/// Has every tape that follows an input follow the outputs too, except integer and bool ones.
SPARSOR_EXPORTED void record_outputs(const std::any& step, std::vector<Tensor> inputs,
                                     std::span<Tensor> outputs);
inline Tensor record(const std::any& step, std::vector<Tensor> inputs, Tensor output) {
  record_outputs(step, std::move(inputs), {&output, 1});
  return output;
}

/// Adds a recorder, younger than any that x has.
void follow(Tensor& x, std::shared_ptr<Recorder> recorder, Slot slot);
/// Leaves x with only the recorders older than this one, and returns its slot there.
Slot peel(Tensor& x, const Recorder& recorder);

/// ValueError if reading x's numbers would cut a gradient.
void require_untraced(std::string_view call, const Tensor& x);

}  // namespace sparsor::detail
