// The float functions that are SLEEF's. All are its deterministic variants, within 1 ULP, whose
// result in a lane depends neither on the other lanes nor on the width, so eager and generated code
// may each take any width on offer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "dy2st/dtype.h"

namespace dy2st::runtime::math {

/// A C function of one vector or two that returns one; one lane is a plain scalar. It has
/// no side effects. Vectors go in registers, so an LLVM caller needs the matching target features
/// and a "min-legal-vector-width" of at least the vector's.
struct SleefFunction {
  std::string_view symbol;
  void (*address)();
};

/// The widest vector, in bytes, that this build's C++ can pass to one. Clang puts wider ones on the
/// stack unless the whole file is compiled for AVX, whatever the function's own target.
#ifdef __clang__
inline constexpr size_t kWidestNativeCall = 16;
#else
inline constexpr size_t kWidestNativeCall = 64;
#endif

/// A function's number, by SLEEF's name for it. Throws Error if it is not in the table.
int64_t sleef_index(std::string_view name);
std::string_view sleef_name(int64_t index);
/// 0 if there is no such function.
int sleef_arity(int64_t index);
/// Null if this processor has no such width. It has one lane and 16 bytes always, 32 bytes with
/// AVX2 and FMA, and 64 bytes with AVX-512.
std::optional<SleefFunction> sleef_function(int64_t index, DType dtype, int lanes);
/// All that `sleef_function` can give, on any processor.
std::vector<SleefFunction> sleef_functions();

}  // namespace dy2st::runtime::math
