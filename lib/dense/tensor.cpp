// Tensor's own members: construction and access to elements.
#include <sparsor/convert.hpp>
#include <sparsor/masks.hpp>

#include "backend/elementwise.hpp"
#include "core/fail.hpp"
#include "dense/device.hpp"
#include "dense/fusion/defer.hpp"
#include "dense/record.hpp"

namespace sparsor {

using namespace detail;

namespace {

void require_exact_dtype(std::string_view call, const Tensor& x, DType asked) {
  require_untraced(call, x);
  require_host(call, x.device());
  if (asked != x.dtype()) {
    fail<DTypeError>(call, "asked for ", asked, " but the tensor holds ", x.dtype(),
                     "; to_vector and astype convert");
  }
}

}  // namespace

Tensor::Tensor(Buffer buffer, DType dtype, const Shape& shape, Index size, Device device)
    : buffer_(std::move(buffer)),
      data_(buffer_.data()),
      shape_(shape),
      strides_(row_major_strides(shape)),
      size_(size),
      dtype_(dtype),
      device_(device) {}

Tensor::Tensor(Tensor&& other) noexcept
    : buffer_(std::move(other.buffer_)),
      data_(other.data_),
      shape_(std::move(other.shape_)),
      strides_(std::move(other.strides_)),
      size_(other.size_),
      dtype_(other.dtype_),
      contiguous_(other.contiguous_),
      device_(other.device_),
      trace_(std::move(other.trace_)),
      spelled_out_(std::move(other.spelled_out_)) {
  other.become_empty();
}

Tensor& Tensor::operator=(Tensor&& other) & noexcept {
  if (this != &other) {
    std::destroy_at(this);
    std::construct_at(this, std::move(other));
  }
  return *this;
}

void Tensor::become_empty() noexcept {
  data_ = nullptr;
  // Made in place: assigning from a temporary stalls on the stores that have just filled it.
  std::destroy_at(&shape_);
  new (&shape_) Shape{0};
  strides_.push_back(1);
  size_ = 0;
  dtype_ = DType::float64;
  contiguous_ = true;
  device_ = Device::cpu;
}

void Tensor::require_row_width(std::size_t width, std::size_t first_width) {
  if (width != first_width) {
    fail<ShapeError>("Tensor", "a row has ", width, " values but the first has ", first_width);
  }
}

void Tensor::adopt(Buffer buffer, std::size_t count, DType dtype, const Shape& shape) {
  const Index size = element_count("Tensor", shape);
  if (size != static_cast<Index>(count)) {
    fail<ShapeError>("Tensor", count, " values do not fill shape ", shape);
  }
  *this = Tensor(std::move(buffer), dtype, shape, size);
}

Tensor Tensor::borrowed(Buffer buffer, DType dtype, const Shape& shape,
                        const std::vector<Index>& strides) {
  Tensor whole(std::move(buffer), dtype, shape, element_count("borrow", shape));
  if (whole.data_ == nullptr && whole.size_ > 0) {
    fail<ValueError>("borrow", "a null pointer cannot hold shape ", shape);
  }
  note_exposed(whole.buffer_);
  if (strides.empty()) return whole;
  if (strides.size() != shape.size()) {
    fail<ShapeError>("borrow", "strides ", Shape(strides), " do not match shape ", shape);
  }
  return view(whole, shape, Dims(strides.begin(), strides.end()));
}

Tensor Tensor::converted(std::string_view call, DType dtype) const {
  require_untraced(call, *this);
  require_convertible(call, dtype_, dtype);
  if (device_ != Device::cpu) return on_host(call, *this).converted(call, dtype);
  return contiguous_ && dtype == dtype_ ? *this : converted_copy(call, *this, dtype);
}

void Tensor::read_all(std::string_view call, DType dtype, void* out, std::size_t count) const {
  require_untraced(call, *this);
  require_convertible(call, dtype_, dtype);
  if (static_cast<Index>(count) != size_) {
    fail<ShapeError>(call, "shape ", shape_, " has ", size_, " elements, not ", count);
  }
  if (device_ != Device::cpu) return on_host(call, *this).read_all(call, dtype, out, count);
  backend::copy(raw(*this), {out, dtype, size_});
}

Tensor::operator bool() const {
  require_mask("bool", dtype_);
  if (size_ != 1)
    fail<ShapeError>("bool", "needs one element, not shape ", shape_,
                     "; use any or all, and join masks with & or |, not && or ||");
  return item<bool>();
}

void Tensor::read_one(std::span<const Index> coordinates, DType dtype, void* out) const {
  require_untraced("at", *this);
  require_convertible("at", dtype_, dtype);
  const Dims resolved = resolve_coordinates("at", coordinates, shape_);
  Index offset = 0;
  for (int axis = 0; axis < rank(); ++axis) offset += resolved[axis] * strides_[axis];
  if (device_ != Device::cpu) return view(*this, {}, {}, offset).read_all("at", dtype, out, 1);
  backend::copy({bytes(*this) + (offset * item_bytes(dtype_)), dtype_, 1}, {out, dtype, 1});
}

const void* Tensor::readable(DType dtype) const {
  require_exact_dtype("data", *this, dtype);
  if (!contiguous_) {
    fail<ValueError>("data", "this view of shape ", shape_,
                     " has gaps or another order; call contiguous first");
  }
  return bytes(*this);
}

void* Tensor::writable(DType dtype) {
  require_exact_dtype("mutable_data", *this, dtype);
  if (!is_writable(*this)) *this = copy(*this);
  note_exposed(buffer_);
  return data_;
}

}  // namespace sparsor
