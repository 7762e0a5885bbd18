#include "backend/cpu/block_reader.hpp"

#include <algorithm>
#include <numeric>

#include "backend/cpu/copy_items.hpp"
#include "core/parallel/parallel.hpp"

namespace sparsor::detail {
namespace {

/// Rows shorter than this are cheaper to copy into a block than to visit one by one.
constexpr Index kLongRow = 128;

std::byte* room_for(Array<std::byte>& scratch, Index bytes) {
  if (scratch.size() < bytes) scratch = Array<std::byte>(bytes);
  return scratch.data();
}

struct Division {
  Index quotient, remainder;
};

/// Of numbers that are not negative. On some Intel processors a few 64-bit divisions take as long
/// as adding two blocks, so this avoids them where it can.
Division divide(Index a, Index b) {
  if (a < b) return {0, a};
  if (b == 1) return {a, 0};
  if (a > UINT32_MAX) return {a / b, a % b};
  const Index quotient = static_cast<std::uint32_t>(a) / static_cast<std::uint32_t>(b);
  return {quotient, a - (quotient * b)};
}

struct Tile {
  Index rows, row_stride, columns, column_stride;
};

/// Calls `f` with the count, as a constant if it is so small that a loop would cost more than it.
template <class F>
void with_count(Index count, F f) {
  switch (count) {
    case 1: return f(std::integral_constant<Index, 1>());
    case 2: return f(std::integral_constant<Index, 2>());
    case 3: return f(std::integral_constant<Index, 3>());
    case 4: return f(std::integral_constant<Index, 4>());
    default: return f(count);
  }
}

/// Goes down the source's columns, so that each of its cache lines is fetched once.
template <class Item>
void transpose_tile(Item* __restrict out, Index out_stride, const Item* __restrict in, Tile tile) {
  const auto copy_band = [&](auto rows, Index top) {
    for (Index c = 0; c < tile.columns; ++c) {
      const Item* column = in + (c * tile.column_stride) + top;
      for (Index r = 0; r < rows; ++r) out[((top + r) * out_stride) + c] = column[r];
    }
  };
  constexpr Index kBand = 8;
  Index top = 0;
  for (; top + kBand <= tile.rows; top += kBand)
    copy_band(std::integral_constant<Index, kBand>(), top);
  if (top < tile.rows) with_count(tile.rows - top, [&](auto rows) { copy_band(rows, top); });
}

/// Fills `count` items with copies of the first few, from a source that stays in cache.
template <class Item>
void repeat_first(Item* items, Index first, Index count) {
  for (Index done = first, step = first; done < count; done += step) {
    step = step < kBlock ? done : step;
    std::copy_n(items, std::min(step, count - done), items + done);
  }
}

/// Rows that each repeat one item. Whole steps may run into the next rows, which are written later.
template <class Item>
void fill_rows(Item* __restrict out, const Item* __restrict in, Tile tile) {
  const Item* const end = out + (tile.rows * tile.columns);
  for (; out < end; out += tile.columns, in += tile.row_stride) {
    fill_items(out, *in, std::min(tile.columns, 2 * kBlock), end - out);
    repeat_first(out, 2 * kBlock, tile.columns);
  }
}

/// A block's run is too short for the processor to start fetching ahead by itself.
template <class Item>
[[gnu::always_inline]] inline void copy_spaced(Item* __restrict out, Index out_step,
                                               const Item* __restrict in, Index in_step,
                                               Index count) {
  constexpr Index kAtOnce = 4;
  constexpr Index kAhead = 256;
  for (; count >= 2 * kAtOnce;
       count -= kAtOnce, out += kAtOnce * out_step, in += kAtOnce * in_step) {
    __builtin_prefetch(in + (kAhead * in_step));
    __builtin_prefetch(out + (kAhead * out_step));
    for (Index k = 0; k < kAtOnce; ++k) out[k * out_step] = in[k * in_step];
  }
  for (Index k = 0; k < count; ++k) out[k * out_step] = in[k * in_step];
}

template <class Item>
void copy_tile(Item* __restrict out, const Item* __restrict in, Tile tile) {
  if (tile.row_stride == 1 && tile.rows > 1 && tile.column_stride != 0)
    return transpose_tile(out, tile.columns, in, tile);
  if (tile.column_stride == 0 && tile.columns > 4) return fill_rows(out, in, tile);
  if (tile.row_stride == 0 && tile.rows > 4) {
    copy_tile(out, in, {1, 0, tile.columns, tile.column_stride});
    repeat_first(out, tile.columns, tile.rows * tile.columns);
    return;
  }
  with_count(tile.columns, [=](auto columns) mutable {
    for (Index r = 0; r < tile.rows; ++r, out += columns, in += tile.row_stride) {
      if (tile.column_stride == 0) {
        const Item item = *in;
        for (Index c = 0; c < columns; ++c) out[c] = item;
      } else if (tile.column_stride == 1 && columns >= 16) {
        copy_items(in, Index{columns}, out);
      } else if (tile.column_stride == -1) {
        for (Index c = 0; c < columns; ++c) out[c] = in[-c];
      } else {
        copy_spaced(out, 1, in, tile.column_stride, columns);
      }
    }
  });
}

template <class Item>
void paste_tile(Item* __restrict out, const Item* __restrict in, Tile tile) {
  with_count(tile.columns, [=](auto columns) mutable {
    for (Index r = 0; r < tile.rows; ++r, in += columns, out += tile.row_stride) {
      if (tile.column_stride == 1 && columns >= 16) {
        copy_items(in, Index{columns}, out);
      } else {
        copy_spaced(out, tile.column_stride, in, 1, columns);
      }
    }
  });
}

}  // namespace

BlockReader::BlockReader(const Strided& x, const Strided& model, DType dtype)
    : data_(x.as<std::byte>()),
      stored_(x.dtype),
      wanted_(dtype),
      cast_(dtype == stored_ ? nullptr : cast_loop(stored_, dtype)) {
  const auto add_axis = [this](Index extent, Index stride) {
    if (extent == 1) return;
    if (!extents_.empty() && stride == strides_.back() * extents_.back()) {
      extents_.back() *= extent;
    } else {
      extents_.push_back(extent);
      strides_.push_back(stride);
    }
    size_ *= extent;
    if (stride != 0) period_ = size_;
  };
  if (x.shape.empty() || x.size == 0) add_axis(std::max<Index>(model.size, 1), x.size > 1 ? 1 : 0);
  for (Index back = 1; size_ < model.size; ++back) {
    const bool repeats = back > std::ssize(x.shape) || x.shape.end()[-back] == 1;
    add_axis(model.shape.end()[-back], repeats ? 0 : x.strides.end()[-back]);
  }
  while (extents_.size() < 2) {
    strides_.push_back(extents_.empty() ? 1 : 0);
    extents_.push_back(1);
  }
}

Index BlockReader::rest_of_row(Index position) const {
  return extents_[0] - divide(position, extents_[0]).remainder;
}

Index BlockReader::offset_of(Index position) const {
  Index offset = 0;
  for (std::size_t axis = 0; position > 0; ++axis) {
    const auto [outer, inner] = divide(position, extents_[axis]);
    offset += inner * strides_[axis];
    position = outer;
  }
  return offset;
}

const std::byte* BlockReader::address_of(Index position) const {
  return data_ + (offset_of(position) * item_bytes(stored_));
}

bool BlockReader::has_long_rows() const { return strides_[0] == 1 && extents_[0] >= kLongRow; }

bool BlockReader::has_constant_rows() const {
  return strides_[0] == 0 && extents_[0] >= kLongRow && cast_ == nullptr;
}

const std::byte* BlockReader::in_place(Index begin, Index count) const {
  if (data_ == nullptr || strides_[0] != 1 || count > rest_of_row(begin)) return nullptr;
  return address_of(begin);
}

/// Cuts a run into pieces of the two innermost axes, and calls f(done, offset, tile) on each.
template <class F>
void BlockReader::for_each_tile(Index begin, Index count, const F& f) const {
  const Index width = extents_[0];
  for (Index done = 0; done < count;) {
    const Index position = begin + done;
    const auto [row, column] = divide(position, width);
    const Index columns = std::min(width - column, count - done);
    const Index rows = columns < width ? 1
                                       : std::min(extents_[1] - divide(row, extents_[1]).remainder,
                                                  divide(count - done, width).quotient);
    f(done, offset_of(position), Tile{rows, strides_[1], columns, strides_[0]});
    done += rows * columns;
  }
}

void BlockReader::gather(Index begin, Index count, std::byte* out) const {
  auto* positions = reinterpret_cast<Index*>(out);
  if (data_ == nullptr) return std::iota(positions, positions + count, begin);
  with_item(stored_, [&]<class Item>(Item) {
    for_each_tile(begin, count, [&](Index done, Index offset, Tile tile) {
      copy_tile(reinterpret_cast<Item*>(out) + done, reinterpret_cast<const Item*>(data_) + offset,
                tile);
    });
  });
}

bool BlockReader::try_copy_transposed(void* out) const {
  const Index along = std::find(strides_.begin(), strides_.end(), 1) - strides_.begin();
  if (cast_ != nullptr || along == std::ssize(strides_) || std::abs(strides_[0]) <= 1) return false;
  const Index rows = extents_[along];
  const Index columns = extents_[0];
  const Index height = std::min<Index>(rows, 64);
  const Index width = std::min(columns, kGrain / 4 / height);
  // A run already spans several short rows that are neighbours.
  if (along == 1 ? columns < kGrain / 8 : height * width < 64) return false;
  const Index between =
      std::reduce(extents_.begin() + 1, extents_.begin() + along, Index{1}, std::multiplies());
  const Index across = ceil_div(columns, width);
  const Index down = ceil_div(rows, height);
  const Index tasks = size_ / rows / columns * down * across;
  with_item(stored_, [&]<class Item>(Item) {
    parallel_for(tasks, grain_for(height * width), [&](Index begin, Index end) {
      for (Index task = begin; task < end; ++task) {
        const auto [strip, column] = divide(task, across);
        const auto [band, middle] = divide(strip, between);
        const auto [outer, row] = divide(band, down);
        const Index top = row * height;
        const Index left = column * width;
        const Index first = (((((outer * rows) + top) * between) + middle) * columns) + left;
        transpose_tile(
            static_cast<Item*>(out) + first, between * columns,
            reinterpret_cast<const Item*>(data_) + offset_of(first),
            {std::min(height, rows - top), 1, std::min(width, columns - left), strides_[0]});
      }
    });
  });
  return true;
}

void BlockReader::write(Index begin, Index count, const void* in) const {
  with_item(stored_, [&]<class Item>(Item) {
    for_each_tile(begin, count, [&](Index done, Index offset, Tile tile) {
      paste_tile(reinterpret_cast<Item*>(data_) + offset, static_cast<const Item*>(in) + done,
                 tile);
    });
  });
}

void BlockReader::copy(Index begin, Index count, void* out) {
  if (cast_ == nullptr) {
    gather(begin, count, static_cast<std::byte*>(out));
    return;
  }
  const void* source = in_place(begin, count);
  if (source == nullptr) {
    source = room_for(gathered_, count * item_bytes(stored_));
    gather(begin, count, gathered_.data());
  }
  cast_(out, &source, count);
}

const void* BlockReader::read(Index begin, Index count) {
  if (const std::byte* source = cast_ == nullptr ? in_place(begin, count) : nullptr) return source;
  Index phase = divide(begin, period_).remainder;
  if (strides_[0] == 0 && count <= rest_of_row(begin)) {
    phase -= divide(phase, extents_[0]).remainder;  // the row's first block serves for all of it
  }
  if (phase < block_begin_ || phase + count > block_begin_ + block_count_) {
    block_begin_ = phase;
    block_count_ = count;
    if (period_ <= count) {
      // One period more serves every later read, wherever in the period it starts.
      block_begin_ = 0;
      block_count_ = std::min(size_, count + period_);
    } else if (strides_[1] == 1 && std::abs(strides_[0]) > 1 && extents_[0] <= kGrain) {
      // A transposed source is read a band of whole rows ahead.
      const Index band = extents_[0] * std::min<Index>(16, kGrain / extents_[0]);
      block_count_ = std::min(size_ - phase, std::max(count, band - (phase % extents_[0])));
    }
    copy(block_begin_, block_count_, room_for(block_, block_count_ * item_bytes(wanted_)));
  }
  return block_.data() + ((phase - block_begin_) * item_bytes(wanted_));
}

Index BlockReader::best_count(Index begin) const {
  if (extents_[0] < kLongRow) return kBlock;
  const Index rest = rest_of_row(begin);
  return strides_[0] == 1 && cast_ == nullptr ? rest : std::min(rest, kBlock);
}

}  // namespace sparsor::detail
