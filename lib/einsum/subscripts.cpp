#include "einsum/subscripts.hpp"

#include <algorithm>
#include <optional>

#include "core/fail.hpp"

namespace sparsor::detail {
namespace {

constexpr std::string_view kLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
constexpr std::string_view kEllipsis = "...";

/// The letters of one operand or of the output, and where its ellipsis stands among them.
struct Term {
  Labels letters;
  std::optional<std::ptrdiff_t> ellipsis;

  /// Axes under an ellipsis are numbered back from the last, since they broadcast from the right.
  Labels with_ellipsis_as(int axes) const {
    Labels labels = letters;
    const Labels hidden = axis_range(kLabelCount - axes, kLabelCount);
    labels.insert(labels.begin() + ellipsis.value_or(0), hidden.begin(), hidden.end());
    return labels;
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
      add_input(parse_term(inputs.substr(0, comma)), shape);
      inputs.remove_prefix(std::min(comma + 1, inputs.size()));
    }
    set_output(arrow == std::string_view::npos ? implicit_output()
                                               : parse_term(text_.substr(arrow + 2)));
    return result_;
  }

 private:
  template <class E, class... Parts>
  [[noreturn]] void refuse(const Parts&... parts) const {
    fail<E>("einsum", "in the subscripts '", text_, "', ", parts...);
  }

  Term parse_term(std::string_view rest) const {
    Term term;
    while (!rest.empty()) {
      const bool is_ellipsis = rest.starts_with(kEllipsis) && !term.ellipsis;
      const std::size_t letter = kLetters.find(rest[0]);
      if (is_ellipsis) {
        term.ellipsis = std::ssize(term.letters);
      } else if (letter != std::string_view::npos) {
        term.letters.push_back(static_cast<int>(letter));
      } else if (rest[0] != ' ') {
        refuse<ValueError>("'", rest[0], "' is not a letter, nor part of a term's one ellipsis");
      }
      rest.remove_prefix(is_ellipsis ? kEllipsis.size() : 1);
    }
    return term;
  }

  void add_input(const Term& term, const Shape& shape) {
    const auto hidden = std::ssize(shape) - std::ssize(term.letters);
    if (hidden < 0 || (hidden > 0 && !term.ellipsis)) {
      refuse<ShapeError>("operand ", result_.inputs.size(), " has ", term.letters.size(),
                         " labels but shape ", shape);
    }
    hidden_axes_ = std::max(hidden_axes_, static_cast<int>(hidden));
    const Labels labels = term.with_ellipsis_as(static_cast<int>(hidden));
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
  Term implicit_output() const {
    Term term{{}, 0};
    for (int label = 0; label < std::ssize(kLetters); ++label) {
      if (uses_[label] == 1) term.letters.push_back(label);
    }
    return term;
  }

  void set_output(const Term& term) {
    for (const int label : term.letters) {
      if (uses_[label] == 0) {
        refuse<ValueError>("no operand has the output's '", kLetters[label], "'");
      }
      if (std::ranges::count(term.letters, label) > 1) {
        refuse<ValueError>("the output has '", kLetters[label], "' twice");
      }
    }
    if (hidden_axes_ > 0 && !term.ellipsis) refuse<ValueError>("the output needs the ellipsis too");
    result_.output = term.with_ellipsis_as(hidden_axes_);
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
  for (int label = 0; label < kLabelCount; ++label) {
    if (labels[label]) size *= static_cast<double>(extents[label]);
  }
  return size;
}

Subscripts parse_subscripts(std::string_view text, const std::vector<Shape>& shapes) {
  return Parser(text, shapes).parse();
}

Subscripts matmul_subscripts(const Shape& a, const Shape& b) {
  const bool has_rows = a.size() > 1;
  const bool has_columns = b.size() > 1;
  return parse_subscripts(text(has_rows ? "...ik," : "k,", has_columns ? "...kj" : "k", "->...",
                               has_rows ? "i" : "", has_columns ? "j" : ""),
                          {a, b});
}

LabelSet set_of(const Labels& labels) {
  LabelSet set;
  for (const int label : labels) set.set(label);
  return set;
}

Labels among(const Labels& labels, const LabelSet& set) {
  Labels kept = labels;
  std::erase_if(kept, [&](int label) { return !set[label]; });
  return kept;
}

}  // namespace sparsor::detail
