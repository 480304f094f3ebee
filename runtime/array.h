#pragma once

#include <cstddef>
#include <memory>

#include "runtime/type.h"

namespace dy2st::runtime {

class Array;
using ArrayPtr = std::shared_ptr<Array>;

/// Elements in memory: a buffer of its own, a strided view of another array's, or the caller's
/// memory. A bool is one byte, 0 or 1.
class Array {
 public:
  /// Row-major and uninitialised; 64-byte aligned unless tiny. Throws Error if it cannot be had.
  static ArrayPtr allocate(Type type);
  /// Row-major over the caller's memory, which is never written and never viewed: a result must
  /// not change when the caller's memory does.
  static ArrayPtr borrow(Type type, const void* data);

  const Type& type() const;
  /// In elements; 0 along a broadcast axis.
  const Extents& strides() const;
  std::byte* data() const;
  bool is_contiguous() const;
  bool is_borrowed() const;

  /// The elements in row-major order, valid while this array lives. A view copies them on first
  /// use; threads may share it.
  const std::byte* contiguous_data() const;
};

/// A row-major copy in a buffer of its own.
ArrayPtr copy(const Array& array);

}  // namespace dy2st::runtime
