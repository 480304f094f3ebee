// Chooses how to compute a product, and cuts it into blocks and into the threads' shares.
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "dy2st/error.h"
#include "runtime/array.h"
#include "runtime/buffer.h"
#include "runtime/gemm.h"
#include "runtime/kernels/blocked_sum.h"
#include "runtime/kernels/copy.h"
#include "runtime/kernels/kernels.h"
#include "runtime/kernels/loop_nest.h"
#include "runtime/op.h"
#include "runtime/simd/kernel_set.h"
#include "runtime/sum_order.h"
#include "runtime/threads.h"
#include "runtime/type.h"

namespace dy2st::runtime::kernels {
namespace {

using Matrix = Strided<const std::byte>;

// As wide as the widest register tile, and a multiple of the others.
constexpr int64_t kPanelBytes = 256;
// A band of a's rows stays in the second-level cache while it meets every panel of b.
constexpr int64_t kBandRows = 48;
// A multiple of the height of every register tile.
constexpr int64_t kRowUnit = 12;

Matrix transposed(const Matrix& x) { return {x.data, x.column_stride, x.row_stride}; }

/// Products of one shape and layout: c[m,n] = a[m,k] b[k,n], with c row-major.
class Multiplier {
 public:
  Multiplier(DType dtype, int64_t m, int64_t k, int64_t n, const Matrix& a, const Matrix& b)
      : dtype_(dtype),
        size_(static_cast<int64_t>(size_of(dtype))),
        m_(m),
        k_(k),
        n_(n),
        a_(a),
        b_(b),
        kernels_(simd::kernel_set().product(dtype)),
        in_lanes_(n == 1),
        // A vector times a transposed matrix has the same terms in the same order as its
        // transpose, which needs no packing.
        swapped_(m == 1 && n > 1 && b.column_stride != 1),
        block_(in_lanes_ ? kLaneBlock : kProductBlock) {
    if (swapped_) {
      std::swap(m_, n_);
      a_ = transposed(b);
      b_ = transposed(a);
    }
    const bool reused = m_ >= kBandRows && n_ > panel_width() && k_ * n_ * size_ > (32 << 10);
    packs_ = !in_lanes_ && n_ > 1 && (b_.column_stride != 1 || reused);
  }

  /// In elements of a cheap loop.
  int64_t work() const { return m_ * k_ * (n_ == 1 || m_ == 1 ? n_ : ceil_divide(n_, 8)); }
  bool allocates() const { return packs_ || k_ > block_; }

  void run(std::byte* c, const std::byte* a, const std::byte* b) const {
    Multiplier job = *this;
    job.a_.data = swapped_ ? b : a;
    job.b_.data = swapped_ ? a : b;
    const Buffer packed = packs_ ? job.pack_b() : Buffer();
    blocked_sum(
        dtype_, c, m_ * n_, ceil_divide(k_, block_),
        [&](std::byte* sums, int64_t first, int64_t count) { job.run_blocks(sums, first, count); });
  }

 private:
  int64_t panel_width() const { return kPanelBytes / size_; }

  const std::byte* at(const Matrix& x, int64_t row, int64_t column) const {
    return x.data + (((row * x.row_stride) + (column * x.column_stride)) * size_);
  }

  /// Lays b's panels of columns one after another, so that a tile reads adjacent memory.
  Buffer pack_b() {
    const int64_t width = std::min(n_, panel_width());
    const int64_t panels = ceil_divide(n_, width);
    Buffer packed(static_cast<size_t>(panels * k_ * width * size_));
    parallel_for(panels, k_ * n_, [&](int64_t begin, int64_t end) {
      for (int64_t column = begin * width; column < end * width; column += width) {
        copy_matrix(dtype_, k_, std::min(width, n_ - column),
                    {packed.data() + (column * k_ * size_), width, 1},
                    {at(b_, 0, column), b_.row_stride, b_.column_stride});
      }
    });
    // Only the first column of a panel is ever looked up.
    b_ = {packed.data(), width, k_};
    return packed;
  }

  /// Threads share out the blocks, and within a block the longer of c's sides.
  void run_blocks(std::byte* sums, int64_t first, int64_t count) const {
    const bool by_rows = m_ / kRowUnit >= n_ / panel_width();
    const int64_t unit = by_rows ? kRowUnit : panel_width();
    const int64_t length = by_rows ? m_ : n_;
    const int64_t units = ceil_divide(length, unit);
    parallel_for(count * units, work(), [&](int64_t begin, int64_t end) {
      for (int64_t i = begin / units; i * units < end; ++i) {
        const int64_t from = std::max<int64_t>(begin - (i * units), 0) * unit;
        const int64_t to = std::min((end - (i * units)) * unit, length);
        std::byte* c = sums + (i * m_ * n_ * size_);
        const int64_t term = (first + i) * block_;
        if (by_rows) {
          run_part(c, term, from, to, 0, n_);
        } else {
          run_part(c, term, 0, m_, from, to);
        }
      }
    });
  }

  void run_part(std::byte* c, int64_t term, int64_t top, int64_t bottom, int64_t left,
                int64_t right) const {
    const int64_t height = n_ == 1 ? m_ : kBandRows;
    const int64_t width = m_ == 1 ? n_ : panel_width();
    for (int64_t row = top; row < bottom; row += height) {
      for (int64_t column = left; column < right; column += width) {
        const simd::Product part{.c = c + (((row * n_) + column) * size_),
                                 .a = at(a_, row, term),
                                 .b = at(b_, term, column),
                                 .m = std::min(height, bottom - row),
                                 .k = std::min(block_, k_ - term),
                                 .n = std::min(width, right - column),
                                 .c_row_stride = n_,
                                 .a_row_stride = a_.row_stride,
                                 .a_column_stride = a_.column_stride,
                                 .b_row_stride = b_.row_stride};
        if (!in_lanes_) {
          kernels_.in_order(part);
        } else if (a_.column_stride == 1 || k_ == 1) {
          kernels_.in_lanes(part);
        } else {
          transposed_in_lanes(part);
        }
      }
    }
  }

  /// A transposed matrix times a vector. Each lane's sums are a vector-matrix product over every
  /// `lanes`th term, so the matrix is still read along its memory.
  void transposed_in_lanes(const simd::Product& part) const {
    const int64_t lanes = sum_lanes(dtype_);
    const simd::RunKernel add = simd::kernel_set().elementwise(Op::kAdd, dtype_, dtype_);
    alignas(64) std::array<std::byte, 64 << 10> sums;
    const int64_t most = std::ssize(sums) / (lanes * size_);
    const Matrix a{static_cast<const std::byte*>(part.a), 1, part.a_column_stride};
    for (int64_t row = 0; row < part.m; row += most) {
      const int64_t rows = std::min(most, part.m - row);
      const auto lane_sums = [&](int64_t lane) { return sums.data() + (lane * rows * size_); };
      for (int64_t lane = 0; lane < lanes; ++lane) {
        const int64_t term = std::min(lane, part.k - 1);
        kernels_.in_order({.c = lane_sums(lane),
                           .a = static_cast<const std::byte*>(part.b) + (term * size_),
                           .b = at(a, row, term),
                           .m = 1,
                           .k = ceil_divide(part.k - lane, lanes),
                           .n = rows,
                           .a_column_stride = lanes,
                           .b_row_stride = lanes * a.column_stride});
      }
      for (int64_t half = lanes / 2; half > 0; half /= 2) {
        add({.out = sums.data(), .in = {sums.data(), lane_sums(half)}, .count = half * rows});
      }
      std::copy_n(sums.data(), rows * size_, static_cast<std::byte*>(part.c) + (row * size_));
    }
  }

  DType dtype_;
  int64_t size_;
  int64_t m_;
  int64_t k_;
  int64_t n_;
  Matrix a_;
  Matrix b_;
  simd::ProductKernels kernels_;
  bool in_lanes_;
  bool swapped_;
  int64_t block_;
  bool packs_ = false;
};

/// The last two axes.
Matrix matrix_of(const Array& x) {
  return {x.data(), x.strides()[x.strides().size() - 2], x.strides().back()};
}

/// Gives a matrix-vector product the layout that its loops need.
void prepare_for_lanes(ArrayPtr& a, ArrayPtr& b, int64_t m, int64_t k) {
  constexpr int64_t kCheapToCopy = 1024;
  if (k == 1) return;
  const Matrix matrix = matrix_of(*a);
  const bool read_transposed = matrix.row_stride == 1 && m > 1 && m * k > kCheapToCopy;
  if (matrix.column_stride != 1 && !read_transposed) a = copy(*a);
  if (matrix_of(*b).row_stride != 1) b = copy(*b);
}

}  // namespace

ArrayPtr matmul(Op /*op*/, Operands operands, const Attributes& /*attributes*/, Type result) {
  ArrayPtr c = Array::allocate(std::move(result));
  if (c->numel() == 0) return c;
  ArrayPtr a = *operands[0];
  ArrayPtr b = *operands[1];
  const DType dtype = c->type().dtype;
  Extents batch = c->type().extents;
  const int64_t m = batch[batch.size() - 2];
  const int64_t k = a->type().extents.back();
  const int64_t n = batch.back();
  batch.resize(batch.size() - 2);
  if (k == 0) {
    std::fill_n(c->data(), c->numel() * element_size(*c), std::byte{0});
    return c;
  }
  if (n == 1) prepare_for_lanes(a, b, m, k);
  // Many panels would each walk a transposed matrix against the grain.
  constexpr int64_t kManyPanels = 8;
  if (n * element_size(*c) >= kManyPanels * kPanelBytes && batch.empty() &&
      matrix_of(*a).column_stride > 1 && !uses_onednn(dtype, m, k, n)) {
    a = copy(*a);
  }
  const Matrix left = matrix_of(*a);
  const Matrix right = matrix_of(*b);
  const LoopNest<3> nest(batch, {&c->strides(), &a->strides(), &b->strides()});

  if (uses_onednn(dtype, m, k, n)) {
    nest.for_each(0, nest.size(), [&](const auto& at) {
      if (!gemm(m, k, n, elements<float>(*a) + at[1], left.row_stride, left.column_stride,
                elements<float>(*b) + at[2], right.row_stride, right.column_stride,
                elements<float>(*c) + at[0], n)) {
        throw Error("matmul: out of memory");
      }
    });
    return c;
  }
  const Multiplier multiplier(dtype, m, k, n, left, right);
  // Threads must not throw, so a product that allocates threads its own loops instead.
  const int64_t work = multiplier.allocates() ? 0 : nest.size() * multiplier.work();
  parallel_for(nest.size(), work, [&](int64_t begin, int64_t end) {
    nest.for_each(begin, end, [&](const auto& at) {
      multiplier.run(address(*c, at[0]), address(*a, at[1]), address(*b, at[2]));
    });
  });
  return c;
}

}  // namespace dy2st::runtime::kernels
