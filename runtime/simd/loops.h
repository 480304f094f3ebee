// Every loop, as templates over a target: see runtime/simd/prelude.h.
#pragma once

#include "runtime/simd/elementwise_loops.h"
#include "runtime/simd/formula_loops.h"
#include "runtime/simd/narrow_loops.h"
#include "runtime/simd/prelude.h"
#include "runtime/simd/product_loops.h"
#include "runtime/simd/reduction_loops.h"
#include "runtime/simd/winograd_loops.h"

namespace dy2st::runtime::simd {

template <class Target>
KernelSet make_kernel_set() {
  return {
      .elementwise =
          [](Op op, DType operand, DType result) {
            if (is_narrow(operand) || is_narrow(result))
              return find_narrow_loop<Target>(op, operand, result);
            if (op == Op::kFormula)
              return operand == float32 ? &FormulaLoops<Target, float>::run
                                        : &FormulaLoops<Target, double>::run;
            return visit_dtype(
                operand, [=]<class T>(T) { return ElementwiseLoops<Target, T>::find(op, result); });
          },
      .reduction =
          [](Op op, DType dtype) {
            return visit_dtype(dtype, [=]<class T>(T) { return find_reduction<Target, T>(op); });
          },
      .product =
          [](DType dtype) {
            return visit_dtype(dtype, []<class T>(T) { return find_product<Target, T>(); });
          },
      .winograd = winograd::kernels<Target>,
  };
}

}  // namespace dy2st::runtime::simd
