#include "compiler/codegen/run.h"

#include <algorithm>
#include <cstring>
#include <new>
#include <span>
#include <utility>

#include "absl/container/fixed_array.h"
#include "absl/strings/str_cat.h"
#include "dy2st/error.h"
#include "runtime/op.h"

namespace dy2st::codegen {
namespace {

using runtime::Array;
using runtime::ArrayPtr;

/// Precedes the elements of each of a Run's buffers.
struct alignas(runtime::Buffer::kAlignment) Header {
  size_t capacity;
  size_t position;
};

const Header& header_of(const std::byte* elements) {
  return *reinterpret_cast<const Header*>(elements - sizeof(Header));
}

}  // namespace

template <class Work>
bool Run::attempt(Work work) noexcept {
  try {
    work();
    return true;
  } catch (...) {
    error_ = std::current_exception();
    return false;
  }
}

std::byte* Run::reserve(Run* run, std::byte* old, int64_t dtype, const int64_t* extents,
                        int64_t rank, const std::byte* source, int64_t kept) noexcept {
  const size_t element = runtime::size_of(static_cast<DType>(dtype));
  size_t bytes = element;
  bool is_valid = true;
  for (const int64_t extent : std::span(extents, rank)) {
    is_valid &= extent >= 0 && !__builtin_mul_overflow(bytes, extent, &bytes);
  }
  if (is_valid && old != nullptr && header_of(old).capacity >= bytes) {
    if (kept > 0 && source != old) std::memmove(old, source, kept * element);
    return old;
  }
  std::byte* buffer = nullptr;
  run->attempt([&] {
    const runtime::Type type = Operand{nullptr, extents, rank, dtype}.type();
    if (!is_valid || !runtime::is_addressable(type)) {
      throw Error(absl::StrCat("cannot allocate ", runtime::to_string(type),
                               ": an extent is negative or too large"));
    }
    buffer = run->replace(old, bytes, source, kept * element);
  });
  return buffer;
}

std::byte* Run::replace(std::byte* old, size_t bytes, const std::byte* source, size_t kept) {
  size_t position = buffers_.size();
  if (old == nullptr) {
    buffers_.emplace_back();
  } else {
    position = header_of(old).position;
    // A tensor that grows on every trip is then reallocated only a logarithmic number of times.
    bytes = std::max(bytes, header_of(old).capacity / 2 * 3);
  }
  if (kept == 0) buffers_[position] = runtime::Buffer();
  runtime::Buffer buffer(sizeof(Header) + bytes);
  new (buffer.data()) Header{buffer.capacity() - sizeof(Header), position};
  std::byte* elements = buffer.data() + sizeof(Header);
  std::copy_n(source, kept, elements);
  buffers_[position] = std::move(buffer);
  return elements;
}

ArrayPtr Run::array_for(const Operand& operand) const {
  runtime::Type type = operand.type();
  for (const ArrayPtr* input : inputs_) {
    const Array& array = **input;
    if (array.data() == operand.data && array.is_contiguous() && array.type() == type)
      return *input;
  }
  return Array::borrow(std::move(type), operand.data);
}

bool Run::fill(Run* run, int64_t op, const int64_t* attributes, int64_t attribute_count,
               const Operand* operands, int64_t count) noexcept {
  return run->attempt([&] {
    absl::FixedArray<ArrayPtr> arrays(count);
    absl::FixedArray<const ArrayPtr*> inputs(count - 1);
    for (int64_t i = 0; i < count; ++i) arrays[i] = run->array_for(operands[i]);
    for (int64_t i = 0; i < count - 1; ++i) inputs[i] = &arrays[i];
    runtime::info(static_cast<runtime::Op>(op))
        .fill(*arrays.back(), inputs, {attributes, attributes + attribute_count});
  });
}

bool Run::call(Run* run, int64_t id, Operand* operands, int64_t count) noexcept {
  return run->attempt([&] {
    ArrayPtr answer = (*run->host_)(id, {operands, static_cast<size_t>(count)});
    if (!answer) return;
    operands[count].data = const_cast<std::byte*>(answer->contiguous_data());
    operands[count].extents = answer->type().extents.data();
    if (std::ssize(run->answers_) <= id) run->answers_.resize(id + 1);
    run->answers_[id] = std::move(answer);
  });
}

void Run::rethrow() const {
  if (error_) std::rethrow_exception(error_);
  throw Error("matmul: out of memory");
}

ArrayPtr Run::release(const void* data, const runtime::Type& type) {
  for (const ArrayPtr& answer : answers_) {
    if (answer && answer->data() == data && answer->is_contiguous() && answer->type() == type)
      return answer;
  }
  const size_t bytes = type.numel() * runtime::size_of(type.dtype);
  if (bytes <= Array::kTinyBytes) return nullptr;
  for (runtime::Buffer& buffer : buffers_) {
    if (buffer.capacity() == 0 || buffer.capacity() / 2 > bytes) continue;
    std::byte* elements = buffer.data() + sizeof(Header);
    if (elements == data) return Array::adopt(type, std::exchange(buffer, {}), elements);
  }
  return nullptr;
}

}  // namespace dy2st::codegen
