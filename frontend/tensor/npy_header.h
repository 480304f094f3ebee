// The Python dictionary at the start of a .npy file.
#pragma once

#include <string>
#include <string_view>

#include "frontend/tensor/call.h"
#include "runtime/type.h"

namespace dy2st::ops {

struct NpyHeader {
  Type type;
  bool fortran_order = false;
  bool foreign_byte_order = false;
};

/// Fails, through `call`, on anything but a valid shape and one of our dtypes.
NpyHeader parse_npy_header(const Call& call, std::string_view text);
/// For row-major elements in this machine's byte order.
std::string format_npy_header(const Type& type);

}  // namespace dy2st::ops
