// The sparse tensor, in coordinate (COO) form.
#pragma once

#include <utility>

#include <sparsor/tensor.hpp>

#pragma GCC visibility push(default)
namespace sparsor {
namespace detail {

class Pattern;
struct SparseAccess;

}  // namespace detail

/// A tensor that stores some elements; every other one equals its fill. It is a value, as Tensor
/// is, and its entries are always sorted and distinct.
class SparseTensor {
 public:
  /// No elements: float64, of shape (0). A tensor that was moved from is left like this.
  SparseTensor() = default;
  /// `indices` is [nnz, rank], int32 or int64, in any order; duplicates are summed.
  SparseTensor(const Tensor& indices, const Tensor& values, const Shape& shape, Scalar fill = 0);

  SparseTensor(const SparseTensor&) = default;
  SparseTensor& operator=(const SparseTensor&) & = default;
  SparseTensor(SparseTensor&&) noexcept = default;
  SparseTensor& operator=(SparseTensor&&) & noexcept = default;
  SPARSOR_CHANGES_NOTHING SparseTensor& operator=(SparseTensor other) && {
    return *this = std::move(other);
  }
  ~SparseTensor() = default;

  /// The same, written out: `SparseTensor::from_entries<double>({{{0, 1}, 2.5}}, {3, 4})`.
  template <Element T>
  static SparseTensor from_entries(const std::vector<std::pair<std::vector<Index>, T>>& entries,
                                   const Shape& shape) {
    std::vector<Index> indices;
    std::vector<T> values;
    for (const auto& [coordinates, value] : entries) {
      require_rank(coordinates, shape);
      for (const Index coordinate : coordinates) indices.push_back(coordinate);
      values.push_back(value);
    }
    return {Tensor(std::move(indices), Shape{entries.size(), shape.size()}),
            Tensor(std::move(values)), shape};
  }

  /// The extent of each axis.
  const Shape& shape() const;
  /// The type of the elements.
  DType dtype() const { return values_.dtype(); }
  /// Where the values are. The indices are always on the host.
  Device device() const { return values_.device(); }
  /// The number of axes.
  int rank() const { return static_cast<int>(shape().size()); }
  /// The number of stored entries, zeros among them included.
  Index nnz() const { return values_.size(); }
  /// The coordinates of the entries: [nnz, rank], int64, in row-major order.
  Tensor indices() const;
  /// The values of the entries: [nnz], contiguous, in the order of `indices`.
  const Tensor& values() const { return values_; }
  /// The value of every element that is not stored.
  Scalar fill() const { return pattern_ ? fill_ : Scalar(0.0); }
  /// The same pattern and fill with other values, of any dtype that can hold the fill.
  SparseTensor with_values(Tensor values) const;

  /// One element, stored or not, converted to T. A negative coordinate counts from the end.
  template <Element T>
  T at(std::span<const Index> coordinates) const {
    return element(coordinates).template at<T>({});
  }
  template <Element T>
  T at(std::initializer_list<detail::AnyInteger> coordinates) const {
    return at<T>(detail::Dims(coordinates.begin(), coordinates.end()));
  }
  /// Deleted, to name the remedy.
  template <class Position>
  void operator[](const Position&) const = delete;  // use at<T>({i}), select, take, compress or put

 private:
  friend struct detail::SparseAccess;

  static void require_rank(const std::vector<Index>& coordinates, const Shape& shape);
  Tensor element(std::span<const Index> coordinates) const;

  std::shared_ptr<const detail::Pattern> pattern_;
  Tensor values_;
  Scalar fill_ = 0.0;
};

/// Tensor or SparseTensor.
template <class T>
concept AnyTensor = std::same_as<T, Tensor> ||  // a sharded tensor needs mpi::gather first
                    std::same_as<T, SparseTensor>;

namespace detail {

/// <sparsor/mpi.hpp> sets this for its tensors, and has the overloads that the ops then reach.
template <class T>
inline constexpr bool kIsSharded = false;
template <class T>
concept WholeOrSharded = AnyTensor<T> || kIsSharded<T>;

}  // namespace detail

/// True if both have the very same index storage, as a tensor and its `tanh` do.
bool shares_pattern(const SparseTensor& a, const SparseTensor& b);

/// Writes the dtype, shape, fill and entries, abbreviating a long list.
std::ostream& operator<<(std::ostream& out, const SparseTensor& x);

}  // namespace sparsor
#pragma GCC visibility pop
