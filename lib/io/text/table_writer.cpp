// Chunks of lines are formatted in parallel, a bounded batch at a time, and written in order.
#include <charconv>
#include <cmath>

#include "backend/elementwise.hpp"
#include "dense/access.hpp"
#include "io/text/table.hpp"

namespace sparsor::detail {
namespace {

constexpr Index kLinesInChunk = 4096;
constexpr Index kChunksInBatch = 64;
constexpr Index kMostNumberBytes = 26;

char* spell(char* out, Index number) {
  return std::to_chars(out, out + kMostNumberBytes, number).ptr;
}

/// A whole number may be an id or a count, which other programs do not expect as 1e+05.
char* spell(char* out, double number) {
  if (number != 0 && std::abs(number) <= 0x1p53 && number == std::trunc(number))
    return spell(out, static_cast<Index>(number));
  return std::to_chars(out, out + kMostNumberBytes, number).ptr;
}

/// Writes the number and a space.
template <class T>
char* put(char* out, T number) {
  if constexpr (ComplexNumber<T>) {
    return put(put(out, number.real()), number.imag());
  } else {
    out = spell(out, number);
    *out = ' ';
    return out + 1;
  }
}

template <class T>
void format_lines(std::string& lines, const std::vector<IndexArray>& axes, const Tensor& values,
                  Index width, char separator, Index begin, Index end) {
  const Array<T> numbers(end - begin);
  backend::copy(raw(values), {numbers.data(), dtype_of<T>, numbers.size()}, begin);
  const Index most = (end - begin) * (std::ssize(axes) + 2) * kMostNumberBytes;
  making_room("save: out of memory", [&] { lines.resize(most); });
  char* out = lines.data();
  for (Index entry = begin; entry < end; ++entry) {
    for (const IndexArray& axis : axes) {
      out = put(out, axis[entry] + 1);
      out[-1] = separator;
    }
    out = put(out, numbers[entry - begin]);
    out[-1] = width == 1 || (entry + 1) % width == 0 ? '\n' : separator;
  }
  lines.resize(out - lines.data());
}

}  // namespace

void write_table(OutputFile& file, const std::vector<IndexArray>& axes, const Tensor& values,
                 Index width, char separator) {
  std::vector<std::string> chunks(kChunksInBatch);
  for (Index first = 0; first < values.size(); first += kLinesInChunk * kChunksInBatch) {
    const Index count = std::min(kLinesInChunk * kChunksInBatch, values.size() - first);
    parallel_for(count, kLinesInChunk, [&](Index begin, Index end) {
      with_widest_type(values.dtype(), [&]<class T>(T) {
        format_lines<T>(chunks[begin / kLinesInChunk], axes, values, width, separator,
                        first + begin, first + end);
      });
    });
    for (Index c = 0; c < ceil_div(count, kLinesInChunk); ++c) file.write(chunks[c]);
  }
}

}  // namespace sparsor::detail
