#include "dense/elementwise.hpp"

#include <algorithm>
#include <optional>

#include "dense/access.hpp"
#include "backend/cpu/block_reader.hpp"
#include "backend/cpu/streaming.hpp"

namespace sparsor::detail {
namespace {

constexpr std::size_t kMostOperands = 3;
using Pointers = std::array<const void*, kMostOperands>;

void run_directly(const Tensor& out, std::initializer_list<Operand> operands, LoopRef loop) {
  parallel_for(out.size(), kGrain, [&](Index begin, Index end) {
    Pointers in{};
    std::ranges::transform(operands, in.begin(), [&](const Operand& operand) {
      return bytes(operand.tensor) + (begin * item_bytes(operand.read_as));
    });
    loop(bytes(out) + (begin * item_bytes(out.dtype())), in.data(), end - begin);
  });
}

bool starts_cache_line(const void* place) {
  return reinterpret_cast<std::uintptr_t>(place) % kCacheLine == 0;
}

/// Runs the loop on short blocks, and sends each one's results past the cache.
void run_streaming(std::byte* out, Index out_item, Pointers in,
                   std::initializer_list<Operand> operands, Index count, LoopRef loop,
                   const Outlet& outlet) {
  alignas(kCacheLine) std::array<std::byte, Outlet::kBlockBytes> block;
  for (const Index most = Outlet::kBlockBytes / out_item; count > 0; count -= most) {
    const Index some = std::min(most, count);
    const Pointers present = in;
    std::ranges::transform(operands, in, in.begin(), [&](const Operand& operand, const void* at) {
      const Index size = some * item_bytes(operand.read_as);
      fetch_ahead(at, size);
      return static_cast<const std::byte*>(at) + size;
    });
    loop(block.data(), present.data(), some);
    outlet.write(std::exchange(out, out + (some * out_item)), block.data(), some * out_item);
  }
}

void run_in_blocks(const Tensor& out, std::initializer_list<Operand> operands, LoopRef loop,
                   DType loop_output, Loop streaming_loop, bool streams) {
  const Index item = item_bytes(out.dtype());
  const Loop narrow = loop_output == out.dtype() ? nullptr : cast_loop(loop_output, out.dtype());
  parallel_for(out.size(), kGrain, [&](Index begin, Index end) {
    std::vector<Reader> readers;
    readers.reserve(operands.size());
    for (const Operand& operand : operands) {
      readers.emplace_back(operand.tensor, out.shape(), operand.read_as);
    }
    const Outlet outlet(streams ? out.size() * item : 0);
    alignas(kCacheLine) std::array<std::byte, kBlock * kLargestItemBytes> wide;
    const void* const wide_results = wide.data();
    for (Index count = 0; begin < end; begin += count) {
      count = narrow != nullptr ? std::min(end - begin, kBlock) : end - begin;
      for (const Reader& reader : readers) count = std::min(count, reader.best_count(begin));
      Pointers in{};
      for (std::size_t k = 0; k < readers.size(); ++k) in[k] = readers[k].read(begin, count);
      std::byte* destination = bytes(out) + (begin * item);
      if (narrow != nullptr) {
        loop(wide.data(), in.data(), count);
        narrow(destination, &wide_results, count);
      } else if (!streams) {
        loop(destination, in.data(), count);
      } else if (streaming_loop != nullptr && starts_cache_line(destination)) {
        streaming_loop(destination, in.data(), count);
      } else {
        run_streaming(destination, item, in, operands, count, loop, outlet);
      }
    }
  });
}

}  // namespace

void run_elementwise(const Tensor& out, std::initializer_list<Operand> operands, LoopRef loop,
                     DType loop_output, Loop streaming_loop) {
  const auto is_ready = [&](const Operand& operand) {
    const Tensor& x = operand.tensor;
    return x.is_contiguous() && x.size() == out.size() && x.dtype() == operand.read_as;
  };
  // A result that overwrites an operand finds its lines in cache already.
  const auto is_apart = [&](const Operand& operand) { return bytes(operand.tensor) != bytes(out); };
  const bool streams = Outlet::streams(out.size() * item_bytes(out.dtype())) &&
                       std::ranges::all_of(operands, is_apart);
  if (!streams && loop_output == out.dtype() && std::ranges::all_of(operands, is_ready)) {
    run_directly(out, operands, loop);
  } else {
    run_in_blocks(out, operands, loop, loop_output, streaming_loop, streams);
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
