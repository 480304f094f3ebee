#include "compiler/codegen/routines.h"

#include <cstdint>

#include "dy2st/dtype.h"
#include "runtime/sort.h"

namespace dy2st::codegen {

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
