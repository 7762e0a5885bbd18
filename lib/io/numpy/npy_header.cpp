#include "io/numpy/npy_header.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "core/dtypes.hpp"
#include "io/input_file.hpp"
#include "io/text/fields.hpp"
#include "io/text/shape_text.hpp"

namespace sparsor::detail {
namespace {

constexpr Index kMostDictionaryBytes = Index{1} << 20;
constexpr char kNativeOrder = std::endian::native == std::endian::little ? '<' : '>';

class Dictionary {
 public:
  explicit Dictionary(std::string_view text) : rest_(text) {}

  NpyHeader parse() {
    std::set<std::string_view> keys;
    expect("{");
    while (!take("}")) {
      const std::string_view key = string();
      expect(":");
      parse_value(key);
      keys.insert(key);
      if (!take(",") && !rest_.starts_with('}')) expect(",");
    }
    if (keys.size() != 3) throw BadLine("it lacks one of descr, fortran_order and shape");
    return header_;
  }

 private:
  bool take(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) throw BadLine(text("expected ", token, " at ", excerpt(rest_)));
  }

  std::string_view up_to(char end) {
    const std::string_view before = rest_.substr(0, rest_.find(end));
    rest_.remove_prefix(before.size());
    expect({&end, 1});
    return before;
  }

  std::string_view string() {
    take("u");  // Python 2's mark of Unicode
    if (take("\"")) return up_to('"');
    expect("'");
    return up_to('\'');
  }

  void parse_value(std::string_view key) {
    if (key == "descr") {
      if (take("[")) throw BadLine("the array has named fields; save each as an array of its own");
      parse_descr(string());
    } else if (key == "fortran_order") {
      header_.fortran_order = take("True");
      if (!header_.fortran_order) expect("False");
    } else if (key == "shape") {
      expect("(");
      std::vector<std::string_view> extents = Fields(up_to(')'), ',').words();
      for (std::string_view& extent : extents) {
        if (extent.ends_with('L')) extent.remove_suffix(1);  // Python 2's mark of a long integer
      }
      header_.shape = parse_shape(extents, {});
    } else {
      throw BadLine(text("the key ", excerpt(key), " is unknown"));
    }
  }

  void parse_descr(std::string_view descr) {
    header_.descr = descr;
    const bool has_order = descr.find_first_of("<>|=") == 0;
    header_.needs_swap = descr.find_first_of("<>") == 0 && descr[0] != kNativeOrder;
    descr.remove_prefix(has_order ? 1 : 0);
    if (descr.starts_with('O')) {
      throw BadLine("the array holds pickled Python objects, which are never read");
    }
    header_.kind = descr.empty() ? '\0' : descr[0];
    header_.item_bytes = 0;
    if (!descr.empty()) {
      std::from_chars(descr.data() + 1, descr.data() + descr.size(), header_.item_bytes);
    }
  }

  std::string_view rest_;
  NpyHeader header_;
};

std::string read_exactly(const ByteSource& source, Index count) {
  std::string bytes(count, '\0');
  if (source.read(bytes.data(), count) < count) throw BadLine("it is cut short");
  return bytes;
}

}  // namespace

NpyHeader read_npy_header(const ByteSource& source) {
  try {
    if (read_exactly(source, kNpyMagic.size()) != kNpyMagic) {
      throw BadLine("the .npy signature is missing");
    }
    const int version = static_cast<unsigned char>(read_exactly(source, 2)[0]);
    if (version < 1 || version > 3) throw BadLine(text("version ", version, " is unknown"));
    Index length = 0;
    int shift = 0;
    for (const char byte : read_exactly(source, version == 1 ? 2 : 4)) {
      length |= Index{static_cast<unsigned char>(byte)} << std::exchange(shift, shift + 8);
    }
    if (length > kMostDictionaryBytes) throw BadLine("it is past the limit of 1 MiB");
    return Dictionary(read_exactly(source, length)).parse();
  } catch (const BadLine& problem) {
    fail<IoError>(source.name + ", header", problem.what());
  }
}

std::string npy_header(std::string_view descr, const Shape& shape) {
  constexpr std::size_t kAlignment = 64;
  std::string dictionary = text("{'descr': '", descr, "', 'fortran_order': False, 'shape': (");
  for (const Index extent : shape) dictionary += text(extent, ", ");
  dictionary += ")}";
  const std::size_t unpadded = kNpyMagic.size() + 4 + dictionary.size() + 1;
  dictionary += std::string(-unpadded % kAlignment, ' ') + '\n';
  const std::string version_and_length{1, 0, static_cast<char>(dictionary.size() % 256),
                                       static_cast<char>(dictionary.size() / 256)};
  return text(kNpyMagic, version_and_length, dictionary);
}

std::string npy_header(const Tensor& x) {
  const char letter = std::string_view("bifc")[static_cast<std::size_t>(kind(x.dtype()))];
  return npy_header(
      text(x.dtype() == DType::boolean ? '|' : kNativeOrder, letter, item_bytes(x.dtype())),
      x.shape());
}

}  // namespace sparsor::detail
