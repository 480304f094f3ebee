// Whatever the loops in this folder use and share with other files. A target's source includes this
// before it switches instruction set: an inline function compiled for AVX-512 could be the copy
// that the linker keeps for everyone. After the switch come only templates over the target, a class
// private to that source, which provides:
//
//   kVectorBytes, kTileVectors        the vector's size, and how many span a product's tile
//   fma, sqrt, floor                  on vectors of float and of double
//   load_partial, store_partial       the first bytes of a vector; a load gives 0 for the others
//   from_float16, to_float16, has_nan only where the processor has an instruction
//
// Compilers do not carry the switch into lambdas, so no lambda there may touch a vector.
#pragma once

// IWYU pragma: begin_exports
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <numbers>
#include <tuple>
#include <type_traits>
#include <utility>

#include "dy2st/dtype.h"
#include "runtime/element.h"
#include "runtime/math/sleef.h"
#include "runtime/op.h"
#include "runtime/simd/kernel_set.h"
#include "runtime/simd/plain_ops.h"
#include "runtime/sum_order.h"
// IWYU pragma: end_exports

// Only a macro can hold a pragma.
#define DY2ST_PRAGMA(text) _Pragma(#text)
#ifdef __clang__
#define DY2ST_BEGIN_TARGET(features) \
  DY2ST_PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define DY2ST_END_TARGET DY2ST_PRAGMA(clang attribute pop)
// Not every target has an instruction for every loop that is marked simd.
#pragma clang diagnostic ignored "-Wpass-failed"
#else
#define DY2ST_BEGIN_TARGET(features) \
  DY2ST_PRAGMA(GCC push_options) DY2ST_PRAGMA(GCC target(features))
#define DY2ST_END_TARGET DY2ST_PRAGMA(GCC pop_options)
#endif
