// The library's own access to a tensor's memory and trace. None of it records a step.
#pragma once

#include <sparsor/tensor.hpp>

#include "backend/strided.hpp"
#include "core/memory/limit.hpp"
#include "core/shapes.hpp"

namespace sparsor::detail {

Buffer allocate_on(Device device, std::string_view call, Index count, DType dtype);
/// LimitError unless a dense tensor of this shape, which has `count` elements, fits the host.
inline void require_room(std::string_view call, const Shape& shape, Index count, DType dtype) {
  require_memory(call, static_cast<double>(count) * static_cast<double>(item_bytes(dtype)), &shape);
}
inline Buffer allocate_items(std::string_view call, const Shape& shape, Index count, DType dtype,
                             Device device) {
  if (device != Device::cpu) return allocate_on(device, call, count, dtype);
  require_room(call, shape, count, dtype);
  return Buffer::allocate(count, item_bytes(dtype));
}

[[noreturn]] SPARSOR_EXPORTED void refuse_device(std::string_view call, Device device);

/// The memory that a deferred buffer stands for, which is computed first if need be.
SPARSOR_EXPORTED const Buffer& computed(const Buffer& deferred);

struct TensorAccess {
  static Tensor over(Buffer buffer, DType dtype, const Shape& shape, Index size,
                     Device device = Device::cpu) {
    return {std::move(buffer), dtype, shape, size, device};
  }
  /// An uninitialised tensor in the shape of a contiguous one.
  static Tensor like(std::string_view call, const Tensor& model, DType dtype, Device device) {
    Tensor result;
    result.buffer_ = allocate_items(call, model.shape_, model.size_, dtype, device);
    result.device_ = device;
    result.data_ = result.buffer_.data();
    result.shape_ = model.shape_;
    result.strides_ = model.strides_;
    result.size_ = model.size_;
    result.dtype_ = dtype;
    return result;
  }
  SPARSOR_EXPORTED static Tensor view(const Tensor& x, const Shape& shape, const Dims& strides,
                                      Index offset);
  /// A complex x as real numbers, with a last axis of extent 2.
  static Tensor parts(const Tensor& x);
  /// For a contiguous x, and a shape of its size.
  static void set_shape(Tensor& x, const Shape& shape) {
    x.shape_ = shape;
    x.strides_ = row_major_strides(shape);
  }
  /// x's layout and dtype, from the start of another buffer.
  static Tensor on(const Tensor& x, Buffer buffer);
  /// x, neither deferred nor traced.
  static Tensor plain(const Tensor& x);

  static bool is_deferred(const Tensor& x) {
    return x.data_ == nullptr && x.buffer_.maker() != nullptr;
  }
  /// These two compute a deferred tensor.
  static std::byte* data(const Tensor& x) {
    return is_deferred(x) ? computed(x.buffer_).data() : x.data_;
  }
  static const Buffer& buffer(const Tensor& x) {
    return is_deferred(x) ? computed(x.buffer_) : x.buffer_;
  }
  /// The buffer as it is, deferred or not.
  static const Buffer& handle(const Tensor& x) { return x.buffer_; }
  /// Leaves x with the memory itself.
  static void undefer(Tensor& x) {
    x.buffer_ = buffer(x);
    x.data_ = x.buffer_.data();
  }
  static const std::shared_ptr<const Trace>& trace(const Tensor& x) { return x.trace_; }
  static SpelledOut& spelled_out(const Tensor& x) { return x.spelled_out_; }
  static void set_trace(Tensor& x, std::shared_ptr<const Trace> trace) {
    x.trace_ = std::move(trace);
  }
};

/// True if x's elements are reached through the op that makes them, which may not have run yet.
inline bool is_deferred(const Tensor& x) { return TensorAccess::is_deferred(x); }
inline bool is_borrowed(const Tensor& x) { return TensorAccess::handle(x).is_borrowed(); }

/// A contiguous tensor whose elements the caller has yet to write.
SPARSOR_EXPORTED Tensor allocate(std::string_view call, const Shape& shape, DType dtype,
                                 Device device = Device::cpu);

/// x's memory under another shape and strides, starting `offset` elements on.
inline Tensor view(const Tensor& x, const Shape& shape, const Dims& strides, Index offset = 0) {
  return TensorAccess::view(x, shape, strides, offset);
}
/// x repeated up to a shape that it is known to broadcast to.
Tensor broadcast_view(const Tensor& x, const Shape& shape);
/// x with these axes, in this order. Any that are left out must have extent 1.
Tensor permuted_view(const Tensor& x, const AxisList& axes);
/// The strides of those two views.
Dims broadcast_strides(const Shape& from, std::span<const Index> strides, const Shape& to);
Dims permuted_strides(std::span<const Index> strides, const AxisList& axes);

/// The first element, on whatever device. Write through it only to a tensor that was just
/// allocated.
inline std::byte* address(const Tensor& x) { return TensorAccess::data(x); }
/// The same on the host. A call that a device lacks has refused by its own name before this does.
inline std::byte* bytes(const Tensor& x) {
  if (x.device() != Device::cpu) refuse_device("sparsor", x.device());
  return address(x);
}
template <class T>
T* elements(const Tensor& x) {
  return reinterpret_cast<T*>(bytes(x));
}
inline Dims strides_of(const Tensor& x) { return {x.strides().begin(), x.strides().end()}; }

/// x as the host's primitives take it. It lasts while this very object does.
inline Strided raw(const Tensor& x) {
  return {bytes(x), x.dtype(), x.size(), x.is_contiguous(), x.shape(), x.strides()};
}
/// The same for those of any device.
inline Strided placed(const Tensor& x) {
  return {address(x), x.dtype(), x.size(), x.is_contiguous(), x.shape(), x.strides(), x.device()};
}

/// The number as a tensor of rank 0; a typed error that names `call` if it does not fit the dtype.
Tensor constant(std::string_view call, const Scalar& number, DType dtype);
/// The first element, exactly, whether or not the tensor is traced.
Scalar first_element(const Tensor& x);
/// A fresh contiguous copy in this dtype, with no check and no trace.
Tensor converted_copy(std::string_view call, const Tensor& x, DType dtype);

/// True if x can be overwritten: contiguous, and the only user of memory that it owns. What was
/// planned from its numbers is then forgotten.
inline bool is_writable(Tensor& x) {
  if (is_deferred(x)) TensorAccess::undefer(x);
  if (!x.is_contiguous() || !TensorAccess::handle(x).is_exclusive()) return false;
  TensorAccess::handle(x).forget_plans();
  return true;
}

/// What a back end has made, as a vector, without a copy.
inline Tensor as_tensor(Buffer buffer, DType dtype, Index size) {
  return TensorAccess::over(std::move(buffer), dtype, {size}, size);
}
inline Tensor as_tensor(const IndexArray& array) {
  const Index skipped = (array.as<std::byte>() - array.buffer().data()) / item_bytes(array.dtype());
  return view(as_tensor(array.buffer(), array.dtype(), array.size()), {array.size()}, {1}, skipped);
}

/// DTypeError unless x holds int32 or int64. `role` says what x is for.
void require_integers(std::string_view call, std::string_view role, const Tensor& x);

}  // namespace sparsor::detail
