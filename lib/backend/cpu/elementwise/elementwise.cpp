// Runs a loop over whole arrays. Operands come through readers, and results leave through a block
// where they are narrowed or written past the cache.
#include "backend/elementwise.hpp"

#include "backend/cpu/block_reader.hpp"
#include "backend/cpu/streaming.hpp"
#include "core/parallel/parallel.hpp"

namespace sparsor::detail {
namespace {

using Operands = std::span<const Strided>;
using Pointers = std::array<const void*, kMostOperands>;

template <class L>
void run_through_block(const Signature& op, const L& loop, Pointers in, const Strided& out,
                       const StreamingWriter& writer) {
  alignas(kCacheLine) std::array<std::byte, StreamingWriter::kBlockBytes> block;
  const void* const results = block.data();
  const Loop narrow = op.output == out.dtype ? nullptr : cast_loop(op.output, out.dtype);
  const Index most = std::ssize(block) / item_bytes(op.output);
  for (Index done = 0; done < out.size; done += most) {
    const Index count = std::min(most, out.size - done);
    const Pointers present = in;
    for (std::size_t k = 0; k < op.arity; ++k) {
      fetch_ahead(in[k], count * item_bytes(op.inputs[k]));
      in[k] = static_cast<const std::byte*>(in[k]) + (count * item_bytes(op.inputs[k]));
    }
    loop(block.data(), present.data(), count);
    if (narrow != nullptr) {
      narrow(out.at(done), &results, count);
    } else {
      writer.write(out.at(done), results, count * item_bytes(out.dtype));
    }
  }
}

/// An op with a vector body costs several cheap steps, so threads can share a shorter array.
Index grain_of(Loop streamed, Index size) {
  return streamed != nullptr && size > kGrain / 2 && size < 4 * kGrain ? kGrain / 4 : kGrain;
}

std::vector<BlockReader> readers_for(const Signature& op, Operands operands, const Strided& out) {
  std::vector<BlockReader> readers;
  readers.reserve(op.arity);
  for (std::size_t k = 0; k < op.arity; ++k) readers.emplace_back(operands[k], out, op.inputs[k]);
  return readers;
}

template <class L>
[[gnu::noinline]] void run(const Signature& op, const L& loop, Loop streamed, Operands operands,
                           const Strided& out) {
  // The lines of a result that replaces an operand are in cache already.
  const bool replaces = std::ranges::count(operands, out.data, &Strided::data) > 0;
  const Index streamed_bytes = replaces ? 0 : out.size * item_bytes(out.dtype);
  const bool uses_block = op.output != out.dtype || StreamingWriter::streams(streamed_bytes);
  parallel_for(out.size, grain_of(streamed, out.size), [&](Index begin, Index end) {
    Pointers in{};
    std::vector<BlockReader> readers = readers_for(op, operands, out);
    const StreamingWriter writer(streamed_bytes);
    for (Index count = 0; begin < end; begin += count) {
      count = end - begin;
      for (const BlockReader& reader : readers) count = std::min(count, reader.best_count(begin));
      for (std::size_t k = 0; k < op.arity; ++k) in[k] = readers[k].read(begin, count);
      if (!uses_block) {
        loop(out.at(begin), in.data(), count);
      } else if (streamed != nullptr &&
                 reinterpret_cast<std::uintptr_t>(out.at(begin)) % kCacheLine == 0) {
        streamed(out.at(begin), in.data(), count);
      } else {
        run_through_block(op, loop, in, out.part(begin, count), writer);
      }
    }
  });
}

/// The result is a view with gaps. Its rows are written in place where a reader would read them so.
void run_into_view(const Signature& op, Loop loop, Operands operands, const Strided& out) {
  parallel_for(out.size, kGrain, [&](Index begin, Index end) {
    Pointers in{};
    std::vector<BlockReader> readers = readers_for(op, operands, out);
    const BlockReader target(out, out.dtype);
    const Array<std::byte> block(std::min(kBlock, end - begin) * item_bytes(out.dtype));
    for (Index count = 0; begin < end; begin += count) {
      count = std::min({end - begin, target.best_count(begin), kBlock});
      for (std::size_t k = 0; k < op.arity; ++k) in[k] = readers[k].read(begin, count);
      auto* const place = const_cast<std::byte*>(target.in_place(begin, count));
      loop(place != nullptr ? place : block.data(), in.data(), count);
      if (place == nullptr) target.write(begin, count, block.data());
    }
  });
}

/// A number beside a small operand is written out on the stack.
constexpr Index kRepeatedBytes = 2048;

void repeat(const Strided& number, Index count, void* out) {
  with_item(number.dtype, [&]<class T>(T) {
    fill_items(static_cast<T*>(out), *number.as<T>(), count, kRepeatedBytes / sizeof(T));
  });
}

}  // namespace

void backend::elementwise(const Signature& op, Operands operands, const Strided& out) {
  const OpLoops& loops = loops_of(op);
  if (!out.is_contiguous) return run_into_view(op, loops.cached, operands, out);
  // Special case: a small op on operands that need no reader is twice as fast without them.
  bool is_ready = out.size <= grain_of(loops.streamed, out.size) && op.output == out.dtype;
  Pointers in;
  alignas(kCacheLine) std::array<std::array<std::byte, kRepeatedBytes>, kMostOperands> repeated;
  for (std::size_t k = 0; k < operands.size(); ++k) {
    const Strided& x = operands[k];
    is_ready = is_ready && x.is_contiguous && x.dtype == op.inputs[k];
    in[k] = x.data;
    if (!is_ready || x.size == out.size) continue;
    is_ready = x.size == 1 && out.size * item_bytes(x.dtype) <= kRepeatedBytes;
    in[k] = repeated[k].data();
    if (is_ready) repeat(x, out.size, repeated[k].data());
  }
  if (!is_ready)
    return run(op, loops.cached, op.output == out.dtype ? loops.streamed : nullptr, operands, out);
  const FloatModeScope default_mode;
  Meter::add_steps(out.size);
  loops.cached(out.data, in.data(), out.size);
}

void backend::map(LoopRef loop, DType input, const Strided& x, const Strided& out) {
  run({.name = "map", .arity = 1, .inputs = {input}, .output = out.dtype}, loop, nullptr, {&x, 1},
      out);
}

}  // namespace sparsor::detail
