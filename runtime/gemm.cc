// This uses the matmul primitive. It is as fast as dnnl_sgemm, or faster on a transposed b, and its
// first call takes about 2 ms against 30.
#include "runtime/gemm.h"

#include <omp.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <oneapi/dnnl/dnnl.hpp>

#include "absl/container/flat_hash_map.h"
#include "runtime/buffer.h"
#include "runtime/kernels/copy.h"
#include "runtime/threads.h"
#include "runtime/type.h"

namespace dy2st::runtime {
namespace {

using Clock = StallGuard::Clock;

constexpr size_t kMostPrimitives = 256;

/// oneDNN takes its thread count from the caller's OpenMP setting, and leaves part of the product
/// undone if its team then turns out smaller.
class ThreadCountScope {
 public:
  explicit ThreadCountScope(int count) {
    omp_set_num_threads(std::min(count, omp_get_thread_limit()));
    omp_set_dynamic(0);
  }
  ThreadCountScope(const ThreadCountScope&) = delete;
  ThreadCountScope& operator=(const ThreadCountScope&) = delete;
  ~ThreadCountScope() {
    omp_set_num_threads(saved_count_);
    omp_set_dynamic(saved_dynamic_);
  }

 private:
  int saved_count_ = omp_get_max_threads();
  int saved_dynamic_ = omp_get_dynamic();
};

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
  Clock::duration fastest = Clock::duration::max();
};

/// One for each thread, since a primitive's scratch memory belongs to the thread that made it.
class Planner {
 public:
  void multiply(int64_t m, int64_t k, int64_t n, const Operand& a, const Operand& b, float* c,
                int64_t c_row_stride) {
    StallGuard& guard = StallGuard::current();
    const int threads =
        omp_in_parallel() == 0 && guard.allows_fork(Clock::now()) ? thread_count() : 1;
    const ThreadCountScope scope(threads);
    const Key key = {
        m,      k, n, a.row_stride, a.column_stride, b.row_stride, b.column_stride, c_row_stride,
        threads};
    auto found = plans_.find(key);
    if (found == plans_.end()) {
      if (plans_.size() == kMostPrimitives) plans_.clear();
      const Plan plan =
          make_plan(describe(m, k, a.row_stride, a.column_stride),
                    describe(k, n, b.row_stride, b.column_stride), describe(m, n, c_row_stride, 1));
      found = plans_.emplace(key, plan).first;
    }
    Plan& plan = found->second;
    plan.a.set_data_handle(const_cast<float*>(a.data));
    plan.b.set_data_handle(const_cast<float*>(b.data));
    plan.c.set_data_handle(c);
    const Clock::time_point start = Clock::now();
    plan.primitive.execute(
        stream_, {{DNNL_ARG_SRC, plan.a}, {DNNL_ARG_WEIGHTS, plan.b}, {DNNL_ARG_DST, plan.c}});
    stream_.wait();
    const Clock::time_point end = Clock::now();
    plan.fastest = std::min(plan.fastest, end - start);
    if (threads == 1) return;
    // oneDNN does not say how long it waited. Any team should do as well as two threads.
    const Clock::duration worked = time_on_one_thread(key) / 2;
    guard.record(end, worked, end - start - worked);
  }

 private:
  /// m, k and n, five strides, and the number of threads.
  using Key = std::array<int64_t, 9>;
  using Layout = dnnl::memory::desc;

  static Layout describe(int64_t rows, int64_t columns, int64_t down, int64_t across) {
    return {{rows, columns}, dnnl::memory::data_type::f32, dnnl::memory::dims{down, across}};
  }

  /// A guess until the product has run on one thread. If the guess is low enough to cause a pause,
  /// that pause corrects it.
  Clock::duration time_on_one_thread(Key key) const {
    constexpr int64_t kTermsPerNanosecond = 16;
    key.back() = 1;
    const auto found = plans_.find(key);
    if (found != plans_.end()) return found->second.fastest;
    return std::chrono::nanoseconds(key[0] * key[1] * key[2] / kTermsPerNanosecond);
  }

  Plan make_plan(const Layout& a, const Layout& b, const Layout& c) const {
#if DNNL_VERSION_MAJOR >= 3
    const dnnl::matmul::primitive_desc description(engine_, a, b, c);
#else
    const dnnl::matmul::primitive_desc description(dnnl::matmul::desc(a, b, c), engine_);
#endif
    return {.a = {a, engine_, DNNL_MEMORY_NONE},
            .b = {b, engine_, DNNL_MEMORY_NONE},
            .c = {c, engine_, DNNL_MEMORY_NONE},
            .primitive = dnnl::matmul(description)};
  }

  dnnl::engine engine_{dnnl::engine::kind::cpu, 0};
  dnnl::stream stream_{engine_};
  absl::flat_hash_map<Key, Plan> plans_;
};

}  // namespace

bool gemm(int64_t m, int64_t k, int64_t n,                                //
          const float* a, int64_t a_row_stride, int64_t a_column_stride,  //
          const float* b, int64_t b_row_stride, int64_t b_column_stride,  //
          float* c, int64_t c_row_stride) noexcept {
  try {
    thread_local Planner planner;
    planner.multiply(m, k, n, Operand(m, k, a, a_row_stride, a_column_stride),
                     Operand(k, n, b, b_row_stride, b_column_stride), c, c_row_stride);
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

}  // namespace dy2st::runtime
