#include "compiler/codegen/routines.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <new>

#include "absl/strings/str_cat.h"
#include "dy2st/dtype.h"
#include "dy2st/error.h"
#include "runtime/buffer.h"
#include "runtime/sort.h"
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
             void* scratch, int64_t* result) noexcept {
  if (length == 0) return;
  for (int64_t line = 0; line < outer * inner; ++line) {
    const int64_t first = (line / inner * length * inner) + (line % inner);
    runtime::argsort_line(static_cast<DType>(dtype), length, data, first, inner, result + first,
                          inner, scratch);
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
