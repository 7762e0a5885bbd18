#include "io/text/shape_text.hpp"

#include "core/fail.hpp"
#include "core/shapes.hpp"
#include "io/text/fields.hpp"

namespace sparsor::detail {

void require_readable_rank(Index rank) {
  if (rank > kMaxRank) throw BadLine(text("rank ", rank, " is past the limit of ", kMaxRank));
}

Shape parse_shape(std::span<const std::string_view> extents, const ReadOptions& options) {
  require_readable_rank(std::ssize(extents));
  Dims dims;
  for (const std::string_view field : extents) {
    dims.push_back(parse_integer(field));
    if (dims.back() < 0 || dims.back() >= kExtentLimit) {
      throw BadLine(text("the extent ", dims.back(), " is outside the range 0 to 2^62"));
    }
  }
  Shape shape(dims);
  if (options.shape && *options.shape != shape) {
    throw BadLine(
        text("the file has shape ", shape, ", but the shape option says ", *options.shape));
  }
  return shape;
}

std::string spell_shape(const Shape& shape) {
  std::string spelled;
  for (const Index extent : shape) spelled += text(spelled.empty() ? "" : " ", extent);
  return spelled;
}

std::string spell_note(char comment_mark, std::string_view key, std::string_view value) {
  return text(comment_mark, " sparsor ", key, ": ", value, '\n');
}

std::optional<std::string> note_in(std::string_view line, std::string_view key) {
  const std::string lower = lower_case(trimmed(line));
  if (lower.empty()) return std::nullopt;
  std::string_view rest = std::string_view(lower).substr(1);
  for (const std::string_view word : {std::string_view("sparsor"), key, std::string_view(":")}) {
    rest = trimmed(rest);
    if (!rest.starts_with(word)) return std::nullopt;
    rest.remove_prefix(word.size());
  }
  return std::string(rest);
}

Index parse_count(const std::vector<std::string_view>& words) {
  const Index count = words.empty() ? -1 : parse_integer(words.back());
  if (words.size() != 1 || count < 0) throw BadLine("this header line must be one count");
  return count;
}

}  // namespace sparsor::detail
