#include "dense/elementwise.hpp"

#include <algorithm>
#include <optional>

#include "dense/access.hpp"
#include "dense/reader.hpp"

namespace sparsor::detail {
namespace {

constexpr std::size_t kMostOperands = 3;
using Pointers = std::array<const void*, kMostOperands>;

void run_in_place(const Tensor& out, std::initializer_list<Operand> operands, LoopRef loop) {
  parallel_for(out.size(), kGrain, [&](Index begin, Index end) {
    Pointers in{};
    std::ranges::transform(operands, in.begin(), [&](const Operand& operand) {
      return bytes(operand.tensor) + (begin * item_bytes(operand.read_as));
    });
    loop(bytes(out) + (begin * item_bytes(out.dtype())), in.data(), end - begin);
  });
}

void run_in_blocks(const Tensor& out, std::initializer_list<Operand> operands, LoopRef loop,
                   DType loop_output) {
  const Loop narrow = loop_output == out.dtype() ? nullptr : cast_loop(loop_output, out.dtype());
  parallel_for(out.size(), kGrain, [&](Index begin, Index end) {
    std::vector<Reader> readers;
    readers.reserve(operands.size());
    for (const Operand& operand : operands) {
      readers.emplace_back(operand.tensor, out.shape(), operand.read_as);
    }
    alignas(64) std::array<std::byte, kBlock * kLargestItemBytes> wide;
    const void* const wide_results = wide.data();
    for (Index count = 0; begin < end; begin += count) {
      count = narrow != nullptr ? std::min(end - begin, kBlock) : end - begin;
      for (const Reader& reader : readers) count = std::min(count, reader.best_count(begin));
      Pointers in{};
      for (std::size_t k = 0; k < readers.size(); ++k) in[k] = readers[k].read(begin, count);
      std::byte* destination = bytes(out) + (begin * item_bytes(out.dtype()));
      loop(narrow != nullptr ? wide.data() : destination, in.data(), count);
      if (narrow != nullptr) narrow(destination, &wide_results, count);
    }
  });
}

}  // namespace

void run_elementwise(const Tensor& out, std::initializer_list<Operand> operands, LoopRef loop,
                     DType loop_output) {
  const auto is_ready = [&](const Operand& operand) {
    const Tensor& x = operand.tensor;
    return x.is_contiguous() && x.size() == out.size() && x.dtype() == operand.read_as;
  };
  if (loop_output == out.dtype() && std::ranges::all_of(operands, is_ready)) {
    run_in_place(out, operands, loop);
  } else {
    run_in_blocks(out, operands, loop, loop_output);
  }
}

Tensor write_result(std::string_view call, const Shape& shape, DType dtype,
                    std::initializer_list<Tensor*> expiring,
                    FunctionRef<void(const Tensor&)> write) {
  const auto* reused = std::ranges::find_if(expiring, [&](const Tensor* x) {
    return x != nullptr && x->dtype() == dtype && is_writable(*x) && x->shape() == shape;
  });
  const auto write_fresh = [&] {
    Tensor result = allocate(call, shape, dtype);
    write(result);
    return result;
  };
  if (reused == expiring.end()) return write_fresh();
  write(**reused);
  TensorAccess::set_trace(**reused, nullptr);
  return std::move(**reused);
}

void copy_elements(const Tensor& x, DType dtype, void* out) {
  parallel_for(x.size(), kGrain, [&](Index begin, Index end) {
    Reader(x, dtype).copy(begin, end - begin,
                          static_cast<std::byte*>(out) + (begin * item_bytes(dtype)));
  });
}

Tensor converted_copy(std::string_view call, const Tensor& x, DType dtype) {
  Tensor result = allocate(call, x.shape(), dtype);
  copy_elements(x, dtype, bytes(result));
  return result;
}

}  // namespace sparsor::detail
