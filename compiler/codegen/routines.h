// The routines that generated code calls for what is not worth generating. None throws.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <vector>

#include "runtime/buffer.h"

namespace dy2st::codegen {

/// The buffers of one call whose sizes are known only at run time. It owns them all, so code that
/// leaves early has nothing to free.
class Heap {
 public:
  /// A buffer for a tensor of a DType and extents: `old`, which may be null, if that is large
  /// enough, and otherwise one to replace it. Contents are not kept. Null if it cannot be had.
  static std::byte* reserve(Heap* heap, std::byte* old, int64_t dtype, const int64_t* extents,
                            int64_t rank) noexcept;

  /// Throws the Error for which the code gave up.
  [[noreturn]] void rethrow() const;

 private:
  std::byte* replace(std::byte* old, size_t bytes);

  std::vector<runtime::Buffer> buffers_;
  std::exception_ptr error_;
};

/// kArgSort of an [outer, length, inner] array of a DType. `scratch` is for runtime::argsort_line.
void argsort(int64_t dtype, const void* data, int64_t outer, int64_t length, int64_t inner,
             void* scratch, int64_t* result) noexcept;

/// kNonzero. `result` has room for `length` indices; returns how many there are.
int64_t nonzero(const uint8_t* mask, int64_t length, int64_t* result) noexcept;

}  // namespace dy2st::codegen
