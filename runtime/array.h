#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "runtime/buffer.h"
#include "runtime/type.h"

namespace dy2st::runtime {

class Array;
using ArrayPtr = std::shared_ptr<Array>;

/// What a kernel has worked out from an array's elements, and keeps for its next call.
struct Attachment {
  virtual ~Attachment() = default;
};

/// Elements in memory: a buffer of its own, a strided view of another array's, or the caller's
/// memory. A bool is one byte, 0 or 1.
class Array {
  struct Key {};  // Keeps the constructor private, yet within allocate_shared's reach.

 public:
  /// Up to this many bytes are tiny, and are held in the Array itself.
  static constexpr size_t kTinyBytes = 128;

  /// Row-major and uninitialised; 64-byte aligned unless tiny. Throws Error if it cannot be had.
  static ArrayPtr allocate(Type type);
  /// Row-major over the caller's memory, which is never written and never viewed: a result must
  /// not change when the caller's memory does.
  static ArrayPtr borrow(Type type, const void* data);
  /// Elements of `source`, starting `offset` elements from its data. A copy if it is borrowed.
  static ArrayPtr view(const ArrayPtr& source, Extents extents, Extents strides, int64_t offset);

  /// Row-major, over `data`, which is in `buffer`.
  static ArrayPtr adopt(Type type, Buffer buffer, std::byte* data);
  /// An array of `type` that starts with the elements of `first`, and is uninitialised after them.
  /// Growing the result in turn takes amortised constant time an element, since they then share a
  /// buffer with room to spare.
  static ArrayPtr grow(const ArrayPtr& first, Type type);

  /// Whether writing to `array` changes nothing that another handle or view can see. If so, it
  /// loses its attachment.
  static bool is_writable(const ArrayPtr& array);

  Array(Key key, Type&& type);
  Array(const Array&) = delete;
  Array(Array&&) = delete;
  Array& operator=(const Array&) = delete;
  Array& operator=(Array&&) = delete;
  ~Array();

  const Type& type() const { return type_; }
  int64_t numel() const { return numel_; }
  /// In elements; 0 along a broadcast axis.
  const Extents& strides() const { return strides_; }
  std::byte* data() const { return data_; }
  bool is_contiguous() const { return contiguous_; }
  bool is_borrowed() const { return borrowed_; }

  /// The elements in row-major order, valid while this array lives. A view copies them on first
  /// use; threads may share it.
  const std::byte* contiguous_data() const { return contiguous_ ? data_ : packed_data(); }

  /// Made on first use; threads may share it. Not for a borrowed array, which may change unseen.
  template <class T>
  T& attachment() const {
    Attachment* found = attachment_.load(std::memory_order_acquire);
    if (found == nullptr) {
      auto fresh = std::make_unique<T>();
      if (attachment_.compare_exchange_strong(found, fresh.get())) found = fresh.release();
    }
    return dynamic_cast<T&>(*found);
  }

 private:
  const std::byte* packed_data() const;
  void detach();

  Type type_;
  Extents strides_;
  int64_t numel_ = 1;
  std::byte* data_ = nullptr;
  bool contiguous_ = true;
  bool borrowed_ = false;
  ArrayPtr owner_;  // Of a view's memory; never a view itself.
  Buffer buffer_;
  mutable std::atomic<Buffer*> packed_ = nullptr;
  mutable std::atomic<Attachment*> attachment_ = nullptr;
  std::atomic<std::byte*> used_until_ = nullptr;  // In a buffer that `grow` has made.
  alignas(16) std::array<std::byte, kTinyBytes> tiny_;
};

/// The strides of a row-major array.
Extents row_major_strides(const Extents& extents);

/// Whether it is a view that lies in memory as a row-major array with its second axis last would,
/// as a convolution's result does.
bool is_channels_last(const Array& array);

/// A row-major copy in a buffer of its own.
ArrayPtr copy(const Array& array);

}  // namespace dy2st::runtime
