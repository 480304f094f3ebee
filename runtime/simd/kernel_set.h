// The innermost loops, compiled once for each instruction set. They see plain memory: shapes,
// blocks and threads are the business of runtime/kernels/.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "dy2st/dtype.h"
#include "runtime/cpu.h"
#include "runtime/op.h"
#include "runtime/simd/winograd.h"

namespace dy2st::runtime::simd {

inline constexpr size_t kMostOperands = 3;

/// `count` adjacent results of an elementwise op. `out` may be one of the inputs.
struct Run {
  void* out = nullptr;
  std::array<const void*, kMostOperands> in{};
  /// Whether an input is one element that stands everywhere. At least one input is not.
  std::array<bool, kMostOperands> repeats{};
  int64_t count = 0;
  int64_t attribute = 0;
};

/// Going down columns, a position must fit a lane as narrow as a bool.
inline constexpr int64_t kMostRowsSearched = 128;

/// One block of terms for each of `results` adjacent results.
struct Reduction {
  void* out = nullptr;
  int64_t* positions = nullptr;  // For kArgMax and kArgMin, which put the winning values in `out`.
  const void* in = nullptr;
  int64_t results = 0;
  int64_t terms = 0;
  int64_t stride = 0;  // Along whichever of the two is not adjacent in memory.
};

/// Windows of one size, side by side. Each gives `width` adjacent results.
struct Windows {
  struct Axis {
    int64_t count = 1;
    int64_t stride = 0;
  };

  void* out = nullptr;
  const void* in = nullptr;
  int64_t width = 0;
  Axis windows;
  std::array<Axis, 3> taps;
};

/// One block of terms of c[m,n] = a[m,k] b[k,n]. The columns of b and of c are adjacent.
struct Product {
  void* c = nullptr;
  const void* a = nullptr;
  const void* b = nullptr;
  int64_t m = 0;
  int64_t k = 0;
  int64_t n = 0;
  int64_t c_row_stride = 0;
  int64_t a_row_stride = 0;
  int64_t a_column_stride = 0;
  int64_t b_row_stride = 0;
};

using RunKernel = void (*)(const Run&);

struct ReductionKernels {
  void (*along_rows)(const Reduction&);    // Terms are adjacent, and are summed in lanes.
  void (*down_columns)(const Reduction&);  // Results are adjacent, and terms are summed in order.
  void (*over_windows)(const Windows&) = nullptr;  // For kSum and kMax.
};

struct ProductKernels {
  void (*in_lanes)(const Product&);  // n is 1, and the terms of both operands are adjacent.
  void (*in_order)(const Product&);
};

struct KernelSet {
  /// `operand` is the last operand's dtype. Null for the ops that no vector instruction serves.
  RunKernel (*elementwise)(Op op, DType operand, DType result);
  ReductionKernels (*reduction)(Op op, DType dtype);
  ProductKernels (*product)(DType dtype);
  winograd::Kernels (*winograd)();
};

KernelSet baseline_kernels();
#ifdef __x86_64__
KernelSet avx2_kernels();
KernelSet avx512_kernels();
#endif

/// The kernels that eager ops use.
const KernelSet& kernel_set();

/// Makes eager ops use nothing beyond `isa`, so that one machine can test every set. No op may be
/// running meanwhile.
void limit_isa(Isa isa);

}  // namespace dy2st::runtime::simd
