#include "compiler/codegen/routines.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <new>
#include <numeric>
#include <utility>

#include "absl/strings/str_cat.h"
#include "dy2st/dtype.h"
#include "dy2st/error.h"
#include "runtime/buffer.h"
#include "runtime/type.h"

namespace dy2st::codegen {
namespace {

/// Precedes the elements of each of a Heap's buffers.
struct alignas(runtime::Buffer::kAlignment) Header {
  size_t capacity;
  size_t position;
};

const Header& header_of(const std::byte* elements) {
  return *reinterpret_cast<const Header*>(elements - sizeof(Header));
}

template <class T>
void argsort_rows(const void* data, int64_t outer, int64_t length, int64_t inner, int64_t* order,
                  int64_t* result) {
  for (int64_t row = 0; row < outer * inner; ++row) {
    const int64_t first = (row / inner * length * inner) + (row % inner);
    const T* keys = static_cast<const T*>(data) + first;
    const auto below = [&](int64_t i, int64_t j) {
      const T a = keys[i * inner];
      const T b = keys[j * inner];
      return a < b || (std::isnan(b) && !std::isnan(a));
    };
    std::iota(order, order + length, 0);
    // Not std::stable_sort, which allocates.
    std::sort(order, order + length,
              [&](int64_t i, int64_t j) { return i < j ? !below(j, i) : below(i, j); });
    for (int64_t i = 0; i < length; ++i) result[first + (i * inner)] = order[i];
  }
}

}  // namespace

std::byte* Heap::reserve(Heap* heap, std::byte* old, int64_t dtype, const int64_t* extents,
                         int64_t rank) noexcept {
  try {
    const runtime::Type type{static_cast<DType>(dtype), runtime::Extents(extents, extents + rank)};
    if (!type.is_static() || !runtime::is_addressable(type)) {
      throw Error(absl::StrCat("cannot allocate ", runtime::to_string(type),
                               ": an extent is negative or too large"));
    }
    const size_t bytes = static_cast<size_t>(type.numel()) * runtime::size_of(type.dtype);
    return old != nullptr && header_of(old).capacity >= bytes ? old : heap->replace(old, bytes);
  } catch (...) {
    heap->error_ = std::current_exception();
    return nullptr;
  }
}

std::byte* Heap::replace(std::byte* old, size_t bytes) {
  size_t position = buffers_.size();
  if (old == nullptr) {
    buffers_.emplace_back();
  } else {
    position = header_of(old).position;
    // A tensor that grows on every trip is then reallocated only a logarithmic number of times.
    bytes = std::max(bytes, header_of(old).capacity / 2 * 3);
  }
  runtime::Buffer& buffer = buffers_[position];
  buffer = runtime::Buffer();
  buffer = runtime::Buffer(sizeof(Header) + bytes);
  new (buffer.data()) Header{buffer.capacity() - sizeof(Header), position};
  return buffer.data() + sizeof(Header);
}

void Heap::rethrow() const {
  if (error_) std::rethrow_exception(error_);
  throw Error("matmul: out of memory");
}

void argsort(int64_t dtype, const void* data, int64_t outer, int64_t length, int64_t inner,
             int64_t* scratch, int64_t* result) noexcept {
  switch (static_cast<DType>(dtype)) {
    case bool_:
      return argsort_rows<uint8_t>(data, outer, length, inner, scratch, result);
    case int32:
      return argsort_rows<int32_t>(data, outer, length, inner, scratch, result);
    case int64:
      return argsort_rows<int64_t>(data, outer, length, inner, scratch, result);
    case float32:
      return argsort_rows<float>(data, outer, length, inner, scratch, result);
    case float64:
      return argsort_rows<double>(data, outer, length, inner, scratch, result);
  }
}

int64_t nonzero(const uint8_t* mask, int64_t length, int64_t* result) noexcept {
  int64_t count = 0;
  for (int64_t i = 0; i < length; ++i) {
    result[count] = i;
    count += mask[i];
  }
  return count;
}

}  // namespace dy2st::codegen
