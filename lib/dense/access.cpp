#include "dense/access.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/scalar.hpp"
#include "dense/device.hpp"

namespace sparsor::detail {

Tensor TensorAccess::view(const Tensor& x, const Shape& shape, const Dims& strides, Index offset) {
  const Index size = element_count("view", shape);
  if (size == 0) return {is_deferred(x) ? Buffer() : x.buffer_, x.dtype_, shape, 0, x.device_};
  // A deferred tensor has no address to hold an offset.
  Tensor result(offset == 0 ? x.buffer_ : buffer(x), x.dtype_, shape, size, x.device_);
  result.data_ = offset == 0 ? x.data_ : data(x) + (offset * item_bytes(x.dtype_));
  for (int axis = 0; axis < result.rank(); ++axis) {
    if (shape[axis] == 1 || strides[axis] == result.strides_[axis]) continue;
    result.strides_[axis] = strides[axis];
    result.contiguous_ = false;
  }
  return result;
}

Tensor TensorAccess::on(const Tensor& x, Buffer buffer) {
  Tensor result(std::move(buffer), x.dtype_, x.shape_, x.size_, x.device_);
  result.strides_ = x.strides_;
  result.contiguous_ = x.contiguous_;
  return result;
}

Tensor TensorAccess::plain(const Tensor& x) {
  Tensor result = on(x, buffer(x));
  result.data_ = data(x);
  return result;
}

Tensor TensorAccess::parts(const Tensor& x) {
  Tensor as_real = plain(x);
  as_real.dtype_ = real_dtype(x.dtype_);
  Dims extents = dims_of(x.shape_);
  Dims strides = x.strides_;
  for (Index& stride : strides) stride *= 2;
  extents.push_back(2);
  strides.push_back(1);
  return view(as_real, extents, strides, 0);
}

Tensor allocate(std::string_view call, const Shape& shape, DType dtype, Device device) {
  const Index size = element_count(call, shape);
  return TensorAccess::over(allocate_items(call, shape, size, dtype, device), dtype, shape, size,
                            device);
}

Dims broadcast_strides(const Shape& from, std::span<const Index> strides, const Shape& to) {
  Dims result(to.size() - from.size(), 0);
  for (int axis = 0; axis < rank_of(from); ++axis) {
    result.push_back(from[axis] == 1 ? 0 : strides[axis]);
  }
  return result;
}

Dims permuted_strides(std::span<const Index> strides, const AxisList& axes) {
  Dims result;
  for (const int axis : axes) result.push_back(strides[axis]);
  return result;
}

Tensor broadcast_view(const Tensor& x, const Shape& shape) {
  return view(x, shape, broadcast_strides(x.shape(), x.strides(), shape));
}

Tensor permuted_view(const Tensor& x, const AxisList& axes) {
  return view(x, extents_of(x.shape(), axes), permuted_strides(x.strides(), axes));
}

Tensor constant(std::string_view call, const Scalar& number, DType dtype) {
  const Item item = to_item(call, number, dtype);
  Tensor result = allocate(call, {}, dtype);
  std::copy_n(item.bytes.begin(), item_bytes(dtype), bytes(result));
  return result;
}

Scalar first_element(const Tensor& x) {
  if (x.device() != Device::cpu) return first_element(on_host("item", view(x, {}, {})));
  return load_scalar(bytes(x), x.dtype());
}

Tensor converted_copy(std::string_view call, const Tensor& x, DType dtype) {
  Tensor result = allocate(call, x.shape(), dtype, x.device());
  on(x.device()).copy(placed(x), placed(result));
  return result;
}

void require_integers(std::string_view call, std::string_view role, const Tensor& x) {
  if (!is_integer(x.dtype())) {
    fail<DTypeError>(call, role, " must be int32 or int64, not ", x.dtype(),
                     x.dtype() == DType::boolean ? "; for a mask, use compress, where or nonzero"
                                                 : "; convert them with astype");
  }
}

}  // namespace sparsor::detail
