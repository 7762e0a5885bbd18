// The dense tensor.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include <sparsor/detail/buffer.hpp>
#include <sparsor/detail/room.hpp>
#include <sparsor/detail/spelled_out.hpp>
#include <sparsor/device.hpp>
#include <sparsor/errors.hpp>
#include <sparsor/scalar.hpp>
#include <sparsor/shape.hpp>

/// Marks a write to a temporary, which compiles for the sake of released programs but does nothing.
#define SPARSOR_CHANGES_NOTHING                                                          \
  [[deprecated(                                                                          \
      "this writes to a temporary, so no tensor changes: tensors are values, and views " \
      "are not references. Build the new tensor with with_slice, put or with_values")]]

#pragma GCC visibility push(default)
namespace sparsor {

class SparseTensor;

namespace detail {

struct TensorAccess;
struct Trace;

/// An integer type that is no Element, and the Element that holds it.
template <class T>
concept OtherInteger = std::integral<T> && (!Element<T>);
template <OtherInteger T>
using HeldAs = std::conditional_t<(sizeof(T) < sizeof(std::int32_t)), std::int32_t, std::int64_t>;

}  // namespace detail

/// A dense array of any rank. It is a value: a copy is cheap, and no write shows through another.
class Tensor {
 public:
  /// No elements: float64, of shape (0). A tensor that was moved from is left like this.
  Tensor() = default;
  /// A vector: `Tensor{1.0, 2.0}`.
  template <Element T>
  Tensor(std::initializer_list<T> values) : Tensor(values, Shape{values.size()}) {}
  /// Row-major values in the given shape.
  template <Element T>
  Tensor(std::initializer_list<T> values, const Shape& shape)
      : Tensor(std::vector<T>(values), shape) {}
  /// A matrix, row by row: `Tensor{{1.0, 2.0}, {3.0, 4.0}}`.
  template <Element T>
  Tensor(std::initializer_list<std::initializer_list<T>> rows) {
    const std::size_t width = rows.size() == 0 ? 0 : rows.begin()->size();
    std::vector<T> values;
    for (const auto& row : rows) {
      require_row_width(row.size(), width);
      for (const T& value : row) values.push_back(value);
    }
    *this = Tensor(std::move(values), Shape{rows.size(), width});
  }
  /// A vector. An rvalue is not copied; other integer types convert, checked.
  template <class T>
    requires Element<T> || std::integral<T>
  explicit Tensor(std::vector<T> values) {
    const Shape shape{values.size()};
    *this = Tensor(std::move(values), shape);
  }
  /// Row-major values in the given shape. An rvalue is not copied.
  template <class T>
    requires Element<T> || std::integral<T>
  Tensor(std::vector<T> values, const Shape& shape) {  // NOLINT(performance-*): moved if it can be
    if constexpr (detail::OtherInteger<T>) {
      fill_from<detail::HeldAs<T>>(values, shape);
    } else if constexpr (std::same_as<T, bool>) {
      fill_from<bool>(values, shape);
    } else {
      const auto owner = std::make_shared<std::vector<T>>(std::move(values));
      adopt(detail::Buffer::adopt(owner->data(), owner), owner->size(), dtype_of<T>, shape);
    }
  }

  /// These two are deleted, to name the remedy.
  template <class First, class... Rest>
    requires std::is_arithmetic_v<First> && (std::is_arithmetic_v<Rest> && ...) &&
                 (std::floating_point<First> || (std::floating_point<Rest> || ...)) &&
                 (!std::same_as<First, Rest> || ...)
  Tensor(First, Rest...) = delete;  // give the numbers one type, as in Tensor{1.0, 0.5}
  template <std::same_as<SparseTensor> Sparse>
  Tensor(const Sparse&) = delete;  // use to_dense or to_sparse; to solve, use <sparsor/solve.hpp>

  /// A read-only view of the caller's memory. Strides count elements and default to row-major;
  /// `owner` is kept alive. The memory must not change while a tensor made from it lives.
  template <Element T>
  static Tensor borrow(const T* data, const Shape& shape, const std::vector<Index>& strides = {},
                       std::shared_ptr<const void> owner = {}) {
    return borrowed(detail::Buffer::borrow(data, std::move(owner)), dtype_of<T>, shape, strides);
  }

  Tensor(const Tensor&) = default;
  Tensor& operator=(const Tensor&) & = default;
  Tensor(Tensor&& other) noexcept;
  Tensor& operator=(Tensor&& other) & noexcept;
  SPARSOR_CHANGES_NOTHING Tensor& operator=(Tensor other) && { return *this = std::move(other); }
  ~Tensor() = default;

  /// The extent of each axis.
  const Shape& shape() const { return shape_; }
  /// The type of the elements.
  DType dtype() const { return dtype_; }
  /// Where the elements are.
  Device device() const { return device_; }
  /// The number of axes.
  int rank() const { return static_cast<int>(shape_.size()); }
  /// The number of elements.
  Index size() const { return size_; }
  /// How many elements lie between neighbours along each axis.
  std::span<const Index> strides() const { return {strides_.begin(), strides_.size()}; }
  /// True if the elements lie in row-major order with no gaps.
  bool is_contiguous() const { return contiguous_; }

  /// The only element, converted to T.
  template <Element T>
  T item() const {
    T value;
    read_all("item", dtype_of<T>, &value, 1);
    return value;
  }
  /// The only element of a bool tensor, so that `if (norm(r) < 1e-8)` works.
  explicit operator bool() const;
  /// One element, converted to T. A negative coordinate counts from the end.
  template <Element T>
  T at(std::span<const Index> coordinates) const {
    T value;
    read_one(coordinates, dtype_of<T>, &value);
    return value;
  }
  template <Element T>
  T at(std::initializer_list<detail::AnyInteger> coordinates) const {
    return at<T>(detail::Dims(coordinates.begin(), coordinates.end()));
  }
  /// Deleted, to name the remedy.
  template <class Position>
  void operator[](const Position&) const = delete;  // use at<T>({i}), select, take, compress or put
  /// Every element in row-major order, converted to T.
  template <Element T>
  std::vector<T> to_vector() const {
    const Tensor values = converted("to_vector", dtype_of<T>);
    const std::span<const T> items = values.data<T>();
    return detail::making_room("to_vector: out of memory",
                               [&] { return std::vector<T>(items.begin(), items.end()); });
  }
  /// Writes every element to `out`, which must be exactly as long, converting to T.
  template <Element T>
  void copy_to(std::span<T> out) const {
    read_all("copy_to", dtype_of<T>, out.data(), out.size());
  }
  /// The elements in place, until this tensor is next assigned or written. T must be the exact
  /// dtype, and the tensor contiguous and on the host.
  template <Element T>
  std::span<const T> data() const& {
    return {static_cast<const T*>(readable(dtype_of<T>)), static_cast<std::size_t>(size_)};
  }
  /// Deleted, since the span would outlive the temporary.
  template <Element T>
  void data() const&& = delete;  // name the tensor first, or use to_vector
  /// The elements for writing, until this tensor is next copied, assigned or written. It first
  /// makes the buffer contiguous and this tensor's own.
  template <Element T>
  std::span<T> mutable_data() & {
    return {static_cast<T*>(writable(dtype_of<T>)), static_cast<std::size_t>(size_)};
  }
  template <Element T>
  SPARSOR_CHANGES_NOTHING std::span<T> mutable_data() && {
    return mutable_data<T>();
  }

 private:
  friend struct detail::TensorAccess;

  template <class Held, class T>
  void fill_from(const std::vector<T>& values, const Shape& shape) {
    adopt(detail::Buffer::allocate(values.size(), sizeof(Held)), values.size(), dtype_of<Held>,
          shape);
    auto* out = reinterpret_cast<Held*>(data_);
    for (const T value : values) *out++ = static_cast<Held>(detail::checked_index(value));
  }

  Tensor(detail::Buffer buffer, DType dtype, const Shape& shape, Index size,
         Device device = Device::cpu);
  static void require_row_width(std::size_t width, std::size_t first_width);
  static Tensor borrowed(detail::Buffer buffer, DType dtype, const Shape& shape,
                         const std::vector<Index>& strides);
  void adopt(detail::Buffer buffer, std::size_t count, DType dtype, const Shape& shape);
  void become_empty() noexcept;
  Tensor converted(std::string_view call, DType dtype) const;
  void read_all(std::string_view call, DType dtype, void* out, std::size_t count) const;
  void read_one(std::span<const Index> coordinates, DType dtype, void* out) const;
  const void* readable(DType dtype) const;
  void* writable(DType dtype);

  detail::Buffer buffer_;
  std::byte* data_ = nullptr;
  Shape shape_{0};
  detail::Dims strides_{1};
  Index size_ = 0;
  DType dtype_ = DType::float64;
  bool contiguous_ = true;
  Device device_ = Device::cpu;
  std::shared_ptr<const detail::Trace> trace_;
  mutable detail::SpelledOut spelled_out_;
};

/// Writes the dtype, the shape and the values, abbreviating a large tensor.
std::ostream& operator<<(std::ostream& out, const Tensor& x);

}  // namespace sparsor
#pragma GCC visibility pop
