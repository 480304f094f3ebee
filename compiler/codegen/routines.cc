#include "compiler/codegen/routines.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <new>
#include <numeric>
#include <span>
#include <type_traits>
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

struct Keyed {
  uint64_t key;
  int64_t position;
  auto operator<=>(const Keyed&) const = default;
};
static_assert(2 * sizeof(Keyed) == kArgSortScratch * sizeof(int64_t));

/// Orders as the values do, with the zeros together and NaN last.
template <class T>
uint64_t sort_key(T value) {
  constexpr uint64_t kSign = uint64_t{1} << 63U;
  if constexpr (std::is_integral_v<T>) {
    return static_cast<uint64_t>(int64_t{value}) ^ kSign;
  } else {
    if (std::isnan(value)) return ~uint64_t{0};
    const auto size = std::bit_cast<uint64_t>(std::abs(double{value}));
    return value < 0 ? kSign - size : kSign + size;
  }
}

/// A byte at a time, skipping those in which all keys agree. Returns the span that has the result.
std::span<Keyed> radix_sort(std::span<Keyed> items, std::span<Keyed> spare) {
  uint64_t differing = 0;
  for (const Keyed& item : items) differing |= item.key ^ items[0].key;
  for (unsigned shift = 0; shift < 64; shift += 8) {
    const auto digit = [&](uint64_t key) { return static_cast<uint8_t>(key >> shift); };
    if (digit(differing) == 0) continue;
    std::array<size_t, 256> starts{};
    for (const Keyed& item : items) ++starts[digit(item.key)];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), size_t{0});
    for (const Keyed& item : items) spare[starts[digit(item.key)]++] = item;
    std::swap(items, spare);
  }
  return items;
}

template <class T>
void argsort_rows(const void* data, int64_t outer, int64_t length, int64_t inner, void* scratch,
                  int64_t* result) {
  constexpr int64_t kShortestRadixSort = 100;
  const std::span both(static_cast<Keyed*>(scratch), 2 * length);
  for (int64_t row = 0; row < outer * inner; ++row) {
    const int64_t first = (row / inner * length * inner) + (row % inner);
    std::span items = both.first(length);
    for (int64_t i = 0; i < length; ++i) {
      items[i] = {sort_key(static_cast<const T*>(data)[first + (i * inner)]), i};
    }
    if (length < kShortestRadixSort) {
      std::ranges::sort(items);
    } else {
      items = radix_sort(items, both.last(length));
    }
    for (int64_t i = 0; i < length; ++i) result[first + (i * inner)] = items[i].position;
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
             void* scratch, int64_t* result) noexcept {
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
