#include "compiler/codegen/routines.h"

#include <cstdint>

namespace dy2st::codegen {

int64_t nonzero(const uint8_t* mask, int64_t length, int64_t* result) noexcept {
  int64_t count = 0;
  for (int64_t i = 0; i < length; ++i) {
    result[count] = i;
    count += mask[i];
  }
  return count;
}

}  // namespace dy2st::codegen
