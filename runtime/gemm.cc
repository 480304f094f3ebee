// This uses the matmul primitive. It is as fast as dnnl_sgemm, or faster on a transposed b, and its
// first call takes about 2 ms against 30.
#include "runtime/gemm.h"

#include <cstddef>
#include <cstdint>
#include <exception>
#include <oneapi/dnnl/dnnl.hpp>

#include "runtime/buffer.h"
#include "runtime/kernels/copy.h"
#include "runtime/onednn.h"
#include "runtime/type.h"

namespace dy2st::runtime {
namespace {

/// A matrix in a layout that oneDNN reads well: row-major or transposed.
struct Operand {
  Operand(int64_t rows, int64_t columns, const float* elements, int64_t down, int64_t across)
      : data(elements), row_stride(down), column_stride(across) {
    if ((across == 1 && down >= columns) || (down == 1 && across >= rows)) return;
    packed = Buffer(static_cast<size_t>(rows * columns) * sizeof(float));
    kernels::copy_strided({float32, {rows, columns}}, packed.data(), {columns, 1},
                          reinterpret_cast<const std::byte*>(elements), {down, across});
    data = reinterpret_cast<const float*>(packed.data());
    row_stride = columns;
    column_stride = 1;
  }

  const float* data;
  int64_t row_stride;
  int64_t column_stride;
  Buffer packed;
};

/// A primitive, and the memory objects through which each call hands it its operands.
struct Plan {
  dnnl::memory a;
  dnnl::memory b;
  dnnl::memory c;
  dnnl::matmul primitive;
};

using Layout = dnnl::memory::desc;

Layout describe(int64_t rows, int64_t columns, int64_t down, int64_t across) {
  return {{rows, columns}, dnnl::memory::data_type::f32, dnnl::memory::dims{down, across}};
}

Plan make_plan(const Layout& a, const Layout& b, const Layout& c) {
  const dnnl::engine& engine = onednn_engine();
#if DNNL_VERSION_MAJOR >= 3
  const dnnl::matmul::primitive_desc description(engine, a, b, c);
#else
  const dnnl::matmul::primitive_desc description(dnnl::matmul::desc(a, b, c), engine);
#endif
  return {.a = {a, engine, DNNL_MEMORY_NONE},
          .b = {b, engine, DNNL_MEMORY_NONE},
          .c = {c, engine, DNNL_MEMORY_NONE},
          .primitive = dnnl::matmul(description)};
}

void multiply(int64_t m, int64_t k, int64_t n, const Operand& a, const Operand& b, float* c,
              int64_t c_row_stride) {
  thread_local PlanCache<Plan> plans;
  plans.run(
      {m, k, n, a.row_stride, a.column_stride, b.row_stride, b.column_stride, c_row_stride},
      m * k * n,
      [&] {
        return make_plan(describe(m, k, a.row_stride, a.column_stride),
                         describe(k, n, b.row_stride, b.column_stride),
                         describe(m, n, c_row_stride, 1));
      },
      [&](Plan& plan, const dnnl::stream& stream) {
        plan.a.set_data_handle(const_cast<float*>(a.data));
        plan.b.set_data_handle(const_cast<float*>(b.data));
        plan.c.set_data_handle(c);
        plan.primitive.execute(
            stream, {{DNNL_ARG_SRC, plan.a}, {DNNL_ARG_WEIGHTS, plan.b}, {DNNL_ARG_DST, plan.c}});
      });
}

}  // namespace

bool gemm(int64_t m, int64_t k, int64_t n,                                //
          const float* a, int64_t a_row_stride, int64_t a_column_stride,  //
          const float* b, int64_t b_row_stride, int64_t b_column_stride,  //
          float* c, int64_t c_row_stride) noexcept {
  try {
    multiply(m, k, n, Operand(m, k, a, a_row_stride, a_column_stride),
             Operand(k, n, b, b_row_stride, b_column_stride), c, c_row_stride);
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

}  // namespace dy2st::runtime
