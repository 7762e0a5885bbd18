#include "einsum/subscripts.hpp"

#include <algorithm>
#include <bit>
#include <optional>

#include "core/fail.hpp"
#include "dense/matmul.hpp"

namespace sparsor::detail {
namespace {

constexpr std::string_view kLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
constexpr std::string_view kEllipsis = "...";

/// The letters of one operand or of the output, and where its ellipsis stands among them.
struct Spelling {
  Labels letters;
  std::optional<std::ptrdiff_t> ellipsis;

  /// Axes under an ellipsis are numbered back from the last, since they broadcast from the right.
  Labels with_ellipsis_as(int axes) const {
    const int* place = letters.begin() + ellipsis.value_or(0);
    return concatenated({Labels(letters.begin(), place),
                         axis_range(kLabelCount - axes, kLabelCount),
                         Labels(place, letters.end())});
  }
};

class Parser {
 public:
  Parser(std::string_view text, const std::vector<Shape>& shapes) : text_(text), shapes_(shapes) {}

  Subscripts parse() {
    const std::size_t arrow = text_.find("->");
    std::string_view inputs = text_.substr(0, arrow);
    const std::size_t terms = std::ranges::count(inputs, ',') + 1;
    if (terms != shapes_.size()) {
      refuse<ValueError>("they name ", terms, " operands, but ", shapes_.size(), " were given");
    }
    for (const Shape& shape : shapes_) {
      const std::size_t comma = std::min(inputs.find(','), inputs.size());
      add_input(parse_spelling(inputs.substr(0, comma)), shape);
      inputs.remove_prefix(std::min(comma + 1, inputs.size()));
    }
    set_output(arrow == std::string_view::npos ? implicit_output()
                                               : parse_spelling(text_.substr(arrow + 2)));
    return result_;
  }

 private:
  template <class E, class... Parts>
  [[noreturn]] void refuse(const Parts&... parts) const {
    fail<E>("einsum", "in the subscripts '", text_, "', ", parts...);
  }

  Spelling parse_spelling(std::string_view rest) const {
    Spelling spelling;
    while (!rest.empty()) {
      const bool is_ellipsis = rest.starts_with(kEllipsis) && !spelling.ellipsis;
      const std::size_t letter = kLetters.find(rest[0]);
      if (is_ellipsis) {
        spelling.ellipsis = std::ssize(spelling.letters);
      } else if (letter != std::string_view::npos) {
        spelling.letters.push_back(static_cast<int>(letter));
      } else if (rest[0] != ' ') {
        refuse<ValueError>("'", rest[0], "' is not a letter, nor part of a term's one ellipsis");
      }
      rest.remove_prefix(is_ellipsis ? kEllipsis.size() : 1);
    }
    return spelling;
  }

  void add_input(const Spelling& spelling, const Shape& shape) {
    const auto hidden = std::ssize(shape) - std::ssize(spelling.letters);
    if (hidden < 0 || (hidden > 0 && !spelling.ellipsis)) {
      refuse<ShapeError>("operand ", result_.inputs.size(), " has ", spelling.letters.size(),
                         " labels but shape ", shape);
    }
    hidden_axes_ = std::max(hidden_axes_, static_cast<int>(hidden));
    const Labels labels = spelling.with_ellipsis_as(static_cast<int>(hidden));
    for (int axis = 0; axis < rank_of(shape); ++axis) {
      const int label = labels[axis];
      Index& extent = result_.extents[label];
      const bool repeats_unequally = shape[axes_of({label}, labels)[0]] != shape[axis];
      if (repeats_unequally || (extent != 1 && shape[axis] != 1 && shape[axis] != extent)) {
        refuse<ShapeError>("shapes ", shapes_[owner_[label].value_or(result_.inputs.size())],
                           " and ", shape, " disagree on '",
                           label < std::ssize(kLetters) ? kLetters.substr(label, 1) : kEllipsis,
                           "'");
      }
      if (shape[axis] != 1) {
        extent = shape[axis];
        owner_[label] = result_.inputs.size();
      }
      ++uses_[label];
    }
    result_.inputs.push_back(labels);
  }

  /// The ellipsis, and then the letters that appear once, in alphabetical order.
  Spelling implicit_output() const {
    Spelling spelling{{}, 0};
    for (int label = 0; label < std::ssize(kLetters); ++label) {
      if (uses_[label] == 1) spelling.letters.push_back(label);
    }
    return spelling;
  }

  void set_output(const Spelling& spelling) {
    for (const int label : spelling.letters) {
      if (uses_[label] == 0) {
        refuse<ValueError>("no operand has the output's '", kLetters[label], "'");
      }
      if (std::ranges::count(spelling.letters, label) > 1) {
        refuse<ValueError>("the output has '", kLetters[label], "' twice");
      }
    }
    if (hidden_axes_ > 0 && !spelling.ellipsis)
      refuse<ValueError>("the output needs the ellipsis too");
    result_.output = spelling.with_ellipsis_as(hidden_axes_);
    require_valid("einsum", result_.shape_of(result_.output));
  }

  std::string_view text_;
  const std::vector<Shape>& shapes_;
  Subscripts result_;
  int hidden_axes_ = 0;
  std::array<int, kLabelCount> uses_{};
  std::array<std::optional<std::size_t>, kLabelCount> owner_{};  // the operand that gave the extent
};

}  // namespace

Shape Subscripts::shape_of(const Labels& labels) const {
  Dims shape;
  for (const int label : labels) shape.push_back(extents[label]);
  return shape;
}

double Subscripts::size_of(const LabelSet& labels) const {
  double size = 1;
  for (const int label : listed(labels)) size *= static_cast<double>(extents[label]);
  return size;
}

Subscripts parse_subscripts(std::string_view text, const std::vector<Shape>& shapes) {
  return Parser(text, shapes).parse();
}

Subscripts matmul_subscripts(const Shape& a, const Shape& b) {
  constexpr int kRow = 0, kInner = 1, kColumn = 2;
  const MatmulShapes shapes = matmul_shapes(a, b);
  const auto batch_labels = [](std::size_t axes) {
    return axis_range(kLabelCount - static_cast<int>(axes), kLabelCount);
  };
  const Labels rows = a.size() > 1 ? Labels{kRow} : Labels{};
  const Labels columns = b.size() > 1 ? Labels{kColumn} : Labels{};
  Subscripts result{{concatenated({batch_labels(shapes.a.size() - 2), rows, {kInner}}),
                     concatenated({batch_labels(shapes.b.size() - 2), {kInner}, columns})},
                    concatenated({batch_labels(shapes.batch.size()), rows, columns})};
  result.extents[kInner] = a[-1];
  for (int axis = 0; const int label : result.output) result.extents[label] = shapes.result[axis++];
  return result;
}

LabelSet set_of(const Labels& labels) {
  LabelSet set;
  for (const int label : labels) set.set(label);
  return set;
}

Labels listed(const LabelSet& set) {
  Labels labels;
  for (int first = 0; first < kLabelCount; first += 64) {
    for (auto word = ((set >> first) & LabelSet(UINT64_MAX)).to_ullong(); word != 0;
         word &= word - 1) {
      labels.push_back(first + std::countr_zero(word));
    }
  }
  return labels;
}

Labels among(const Labels& labels, const LabelSet& set) {
  return axes_where(labels, [&](int label) { return set[label]; });
}

}  // namespace sparsor::detail
