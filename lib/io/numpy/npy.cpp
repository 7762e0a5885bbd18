// The data of a .npy file: byte order, widening and axis order.
#include <algorithm>
#include <cstring>

#include "dense/access.hpp"
#include "io/input_file.hpp"
#include "io/numpy/npy_header.hpp"

namespace sparsor::detail {
namespace {

constexpr Index kItemsAtOnce = Index{1} << 18;

using Widen = void (*)(void* out, const std::byte* in, Index count, const std::string& name);

template <class From, class To>
void widen(void* out, const std::byte* in, Index count, const std::string& name) {
  for (Index i = 0; i < count; ++i) {
    From value;
    std::memcpy(&value, in + (i * sizeof value), sizeof value);
    if constexpr (std::same_as<From, std::uint64_t>) {
      if (value > INT64_MAX) fail<IoError>(name, "the value ", value, " does not fit in int64");
    }
    static_cast<To*>(out)[i] = static_cast<To>(+value);
  }
}

struct Storage {
  char kind;
  Index item_bytes;
  DType dtype;
  Widen widen = nullptr;  ///< null if the bytes are the dtype's own
};

Storage storage_of(const NpyHeader& header, const std::string& name) {
  using enum DType;
  constexpr std::array<Storage, 14> kKnown{{
      {'b', 1, boolean, widen<std::uint8_t, bool>},
      {'i', 1, int32, widen<std::int8_t, std::int32_t>},
      {'i', 2, int32, widen<std::int16_t, std::int32_t>},
      {'i', 4, int32},
      {'i', 8, int64},
      {'u', 1, int32, widen<std::uint8_t, std::int32_t>},
      {'u', 2, int32, widen<std::uint16_t, std::int32_t>},
      {'u', 4, int64, widen<std::uint32_t, std::int64_t>},
      {'u', 8, int64, widen<std::uint64_t, std::int64_t>},
      {'f', 2, float16},
      {'f', 4, float32},
      {'f', 8, float64},
      {'c', 8, complex64},
      {'c', 16, complex128},
  }};
  for (const Storage& storage : kKnown) {
    if (storage.kind == header.kind && storage.item_bytes == header.item_bytes) return storage;
  }
  fail<IoError>(name, "no dtype can hold NumPy's ", excerpt(header.descr),
                "; convert the array with astype before saving it");
}

void read_data(const ByteSource& source, std::byte* out, Index bytes) {
  if (source.read(out, bytes) < bytes) fail<IoError>(source.name, "the data is cut short");
}

/// Reading to the end is also what makes zlib and libzip verify their checksums.
void require_end(const ByteSource& source) {
  std::byte extra{};
  if (source.read(&extra, 1) > 0) {
    fail<IoError>(source.name, "more data follows than the header's shape holds");
  }
}

}  // namespace

Tensor read_npy(const ByteSource& source) {
  const NpyHeader header = read_npy_header(source);
  const Storage storage = storage_of(header, source.name);
  const std::optional<Index> size = try_element_count(header.shape);
  if (!size ||
      static_cast<double>(*size) * static_cast<double>(storage.item_bytes) > source.most_bytes) {
    fail<IoError>(source.name,
                  "the data is cut short: there is no room in it for the header's shape ",
                  header.shape);
  }
  const int rank = rank_of(header.shape);
  const AxisList order = header.fortran_order ? reversed_axes(rank) : axis_range(0, rank);
  const Tensor x = allocate(source.name, extents_of(header.shape, order), storage.dtype);
  const Array<std::byte> narrow(
      storage.widen != nullptr ? std::min(*size, kItemsAtOnce) * storage.item_bytes : 0);
  const Index word = storage.item_bytes / (is_complex(storage.dtype) ? 2 : 1);
  for (Index first = 0; first < *size; first += kItemsAtOnce) {
    const Index count = std::min(kItemsAtOnce, *size - first);
    std::byte* out = bytes(x) + (first * item_bytes(x.dtype()));
    std::byte* raw = storage.widen != nullptr ? narrow.data() : out;
    read_data(source, raw, count * storage.item_bytes);
    for (Index at = 0; header.needs_swap && at < count * storage.item_bytes; at += word) {
      std::reverse(raw + at, raw + at + word);
    }
    if (storage.widen != nullptr) storage.widen(out, raw, count, source.name);
  }
  require_end(source);
  return permuted_view(x, order);
}

std::string read_npy_word(const ByteSource& source) {
  constexpr Index kLongestWord = 64;
  const NpyHeader header = read_npy_header(source);
  if ((header.kind != 'S' && header.kind != 'U') || header.item_bytes < 0 ||
      header.item_bytes > kLongestWord || try_element_count(header.shape) != 1) {
    fail<IoError>(source.name, "expected one short string");
  }
  std::string word(header.item_bytes * (header.kind == 'U' ? 4 : 1), '\0');
  read_data(source, reinterpret_cast<std::byte*>(word.data()), std::ssize(word));
  require_end(source);
  std::erase(word, '\0');
  return word;
}

}  // namespace sparsor::detail
