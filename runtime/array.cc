#include "runtime/array.h"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "dy2st/error.h"
#include "runtime/buffer.h"
#include "runtime/kernels/copy.h"
#include "runtime/recycling_allocator.h"
#include "runtime/type.h"

namespace dy2st::runtime {
namespace {

void require_addressable(const Type& type) {
  if (!type.is_static() || !is_addressable(type)) {
    throw Error(absl::StrCat("cannot allocate ", to_string(type),
                             ": an extent is negative, unknown or too large"));
  }
}

size_t size_in_bytes(const Array& array) {
  return static_cast<size_t>(array.numel()) * size_of(array.type().dtype);
}

/// An axis of extent 1 is never stepped along, so its stride does not matter.
bool same_layout(const Extents& extents, const Extents& a, const Extents& b) {
  for (size_t axis = 0; axis < extents.size(); ++axis) {
    if (extents[axis] != 1 && a[axis] != b[axis]) return false;
  }
  return true;
}

void pack(const Array& array, std::byte* out) {
  const Type& type = array.type();
  kernels::copy_strided(type, out, row_major_strides(type.extents), array.data(), array.strides());
}

}  // namespace

// The elements start uninitialised.
Array::Array(Key /*key*/, Type&& type) : type_(std::move(type)), strides_(type_.extents.size()) {
  int64_t* strides = strides_.data();
  const int64_t* extents = type_.extents.data();
  for (size_t axis = strides_.size(); axis-- > 0; numel_ *= extents[axis]) strides[axis] = numel_;
}

Array::~Array() {
  const std::unique_ptr<Buffer> packed(packed_.load(std::memory_order_relaxed));
  detach();
}

void Array::detach() {
  const std::unique_ptr<Attachment> attached(attachment_.load(std::memory_order_relaxed));
  attachment_.store(nullptr, std::memory_order_relaxed);
}

[[gnu::flatten]] ArrayPtr Array::allocate(Type type) {
  require_addressable(type);
  auto array = std::allocate_shared<Array>(RecyclingAllocator<Array>(), Key{}, std::move(type));
  if (const size_t bytes = size_in_bytes(*array); bytes <= kTinyBytes) {
    array->data_ = array->tiny_.data();
  } else {
    array->buffer_ = Buffer(bytes);
    array->data_ = array->buffer_.data();
  }
  return array;
}

ArrayPtr Array::borrow(Type type, const void* data) {
  require_addressable(type);
  auto array = std::allocate_shared<Array>(RecyclingAllocator<Array>(), Key{}, std::move(type));
  // is_writable keeps every writer away.
  array->data_ = static_cast<std::byte*>(const_cast<void*>(data));
  array->borrowed_ = true;
  return array;
}

ArrayPtr Array::view(const ArrayPtr& source, Extents extents, Extents strides, int64_t offset) {
  const DType dtype = source->type_.dtype;
  auto array = std::allocate_shared<Array>(RecyclingAllocator<Array>(), Key{},
                                           Type{.dtype = dtype, .extents = std::move(extents)});
  if (array->numel_ == 0) return allocate(array->type_);
  array->data_ = source->data_ + (offset * static_cast<int64_t>(size_of(dtype)));
  array->contiguous_ = same_layout(array->type_.extents, strides, array->strides_);
  if (!array->contiguous_) array->strides_ = std::move(strides);
  if (source->borrowed_) return copy(*array);
  array->owner_ = source->owner_ ? source->owner_ : source;
  return array;
}

ArrayPtr Array::adopt(Type type, Buffer buffer, std::byte* data) {
  auto array = std::allocate_shared<Array>(RecyclingAllocator<Array>(), Key{}, std::move(type));
  array->buffer_ = std::move(buffer);
  array->data_ = data;
  return array;
}

ArrayPtr Array::grow(const ArrayPtr& first, Type type) {
  require_addressable(type);
  const size_t bytes = static_cast<size_t>(type.numel()) * size_of(type.dtype);
  Array& owner = first->owner_ ? *first->owner_ : *first;
  const bool has_grown = owner.used_until_ != nullptr && first->contiguous_;
  if (has_grown && bytes <= owner.buffer_.capacity() - (first->data_ - owner.buffer_.data())) {
    // Only one array can take the room after the last element.
    std::byte* end = first->data_ + size_in_bytes(*first);
    if (owner.used_until_.compare_exchange_strong(end, first->data_ + bytes)) {
      Extents strides = row_major_strides(type.extents);
      return view(first, std::move(type.extents), std::move(strides), 0);
    }
  }
  Buffer buffer(has_grown ? bytes + (bytes / 2) : bytes);
  std::byte* data = buffer.data();
  ArrayPtr array = adopt(std::move(type), std::move(buffer), data);
  array->used_until_ = data + bytes;
  pack(*first, data);
  return array;
}

bool Array::is_writable(const ArrayPtr& array) {
  if (array.use_count() != 1 || array->owner_.use_count() > 1) return false;
  // Those counts were read relaxed. Dropping a reference acquires, which orders the coming writes
  // after the reads of a thread that has just let go; ThreadSanitizer would not see a fence.
  ArrayPtr(array).reset();
  ArrayPtr(array->owner_).reset();
  if (!array->contiguous_ || array->borrowed_) return false;
  array->detach();
  return true;
}

const std::byte* Array::packed_data() const {
  Buffer* packed = packed_.load(std::memory_order_acquire);
  if (packed != nullptr) return packed->data();
  auto fresh = std::make_unique<Buffer>(size_in_bytes(*this));
  pack(*this, fresh->data());
  if (packed_.compare_exchange_strong(packed, fresh.get())) packed = fresh.release();
  return packed->data();
}

Extents row_major_strides(const Extents& extents) {
  Extents strides = extents;
  int64_t stride = 1;
  for (size_t axis = strides.size(); axis-- > 0;) stride *= std::exchange(strides[axis], stride);
  return strides;
}

bool is_channels_last(const Array& array) {
  Extents extents = array.type().extents;
  if (array.is_contiguous() || extents.size() < 4) return false;
  Extents strides = array.strides();
  std::rotate(extents.begin() + 1, extents.begin() + 2, extents.end());
  std::rotate(strides.begin() + 1, strides.begin() + 2, strides.end());
  return same_layout(extents, strides, row_major_strides(extents));
}

ArrayPtr copy(const Array& array) {
  ArrayPtr result = Array::allocate(array.type());
  pack(array, result->data());
  return result;
}

}  // namespace dy2st::runtime
