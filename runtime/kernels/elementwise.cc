// Feeds the elementwise loops from operands of any layout.
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>

#include "runtime/array.h"
#include "runtime/kernels/copy.h"
#include "runtime/kernels/element_loop.h"
#include "runtime/kernels/kernels.h"
#include "runtime/kernels/loop_nest.h"
#include "runtime/math/formulas.h"
#include "runtime/op.h"
#include "runtime/simd/kernel_set.h"
#include "runtime/threads.h"
#include "runtime/type.h"

namespace dy2st::runtime::kernels {
namespace {

using simd::kMostOperands;

/// The time for one element, in those of an addition.
int64_t cost_of(Op op, const Attributes& attributes) {
  if (op == Op::kFormula) return 1 + (math::kFormulas[attributes[0]].cost / 8);
  if (op == Op::kDivide || op == Op::kSqrt) return 2;
  if (op == Op::kExp || op == Op::kLog || op == Op::kLog1p || op == Op::kTanh || op == Op::kErf) {
    return 4;
  }
  const bool slow = op == Op::kSin || op == Op::kCos || op == Op::kPow || op == Op::kFloorDivide ||
                    op == Op::kFloorMod || op == Op::kSleef || op == Op::kLibm;
  return slow ? 16 : 1;
}

struct Job {
  ElementLoop kernel;
  const Array* out;
  Operands operands;
  int64_t attribute;
  int64_t work;
};

/// Every operand is contiguous, and so is either laid out like the result or one element.
void run_flat(const Job& job) {
  const int64_t count = job.out->numel();
  // Threads take whole cache lines, even of bools.
  constexpr int64_t kChunk = 64;
  parallel_for(ceil_divide(count, kChunk), job.work, [&](int64_t first, int64_t last) {
    const int64_t begin = first * kChunk;
    simd::Run run{.out = address(*job.out, begin),
                  .count = std::min(last * kChunk, count) - begin,
                  .attribute = job.attribute};
    for (size_t i = 0; i < job.operands.size(); ++i) {
      const Array& operand = **job.operands[i];
      run.repeats[i] = operand.numel() != count;
      run.in[i] = address(operand, run.repeats[i] ? 0 : begin);
    }
    job.kernel(run);
  });
}

/// Runs the loop on each row. An operand whose elements are not adjacent is first gathered, a tile
/// at a time; and short rows are gathered end to end, so that one call does a whole tile.
class StridedRunner {
 public:
  explicit StridedRunner(const Job& job)
      : job_(job), nest_(job.out->type().extents, strides_of(job)), down_(nest_.row_strides()) {
    const int64_t length = nest_.row().extent;
    const auto& across = nest_.row().strides;
    // A loop that reads or writes bools takes in 64 elements a step.
    const bool has_bools = element_size(*job.out) == 1 || element_size(operand(0)) == 1;
    joins_rows_ = length < (has_bools ? 64 : 16);
    bool all_repeat = true;
    for (size_t i = 0; i < job.operands.size(); ++i) {
      gathers_[i] =
          (across[i] != 0 && across[i] != 1) || (joins_rows_ && down_[i] != across[i] * length);
      all_repeat = all_repeat && across[i] == 0;
    }
    gathers_[0] = gathers_[0] || all_repeat;
  }

  void run() const {
    parallel_for(nest_.size(), job_.work, [&](int64_t begin, int64_t end) {
      nest_.for_each_panel(begin, end, [&](const Offsets& at, int64_t rows, int64_t columns) {
        run_panel(at, rows, columns);
      });
    });
  }

 private:
  static constexpr size_t kOut = kMostOperands;
  static constexpr int64_t kTileElements = 1024;
  static constexpr int64_t kTileRows = 16;
  using Nest = LoopNest<kMostOperands + 1>;
  using Offsets = Nest::Offsets;

  static std::array<const Extents*, kMostOperands + 1> strides_of(const Job& job) {
    std::array<const Extents*, kMostOperands + 1> strides{};
    strides.fill(&job.out->strides());
    for (size_t i = 0; i < job.operands.size(); ++i) strides[i] = &(*job.operands[i])->strides();
    return strides;
  }

  const Array& operand(size_t i) const { return **job_.operands[i]; }

  void run_panel(const Offsets& at, int64_t rows, int64_t columns) const {
    if (gathers_ == decltype(gathers_){}) {
      run_tile(at, rows, columns);
      return;
    }
    const int64_t width = std::min(columns, kTileElements / std::min(rows, kTileRows));
    const int64_t height = kTileElements / width;
    for (int64_t row = 0; row < rows; row += height) {
      for (int64_t column = 0; column < columns; column += width) {
        Offsets corner = at;
        for (size_t i = 0; i < corner.size(); ++i) {
          corner[i] += (row * down_[i]) + (column * nest_.row().strides[i]);
        }
        run_tile(corner, std::min(height, rows - row), std::min(width, columns - column));
      }
    }
  }

  void run_tile(const Offsets& at, int64_t rows, int64_t columns) const {
    alignas(64) std::array<std::array<std::byte, kTileElements * sizeof(double)>, kMostOperands>
        tiles;
    simd::Run run{
        .out = address(*job_.out, at[kOut]), .count = columns, .attribute = job_.attribute};
    std::array<int64_t, kMostOperands> row_bytes{};
    for (size_t i = 0; i < job_.operands.size(); ++i) {
      const int64_t across = nest_.row().strides[i];
      const std::byte* corner = address(operand(i), at[i]);
      if (gathers_[i]) {
        copy_matrix(operand(i).type().dtype, rows, columns, {tiles[i].data(), columns, 1},
                    {corner, down_[i], across});
      }
      run.in[i] = gathers_[i] ? tiles[i].data() : corner;
      run.repeats[i] = !gathers_[i] && across == 0;
      row_bytes[i] = (gathers_[i] ? columns : down_[i]) * element_size(operand(i));
    }
    if (joins_rows_) run.count *= std::exchange(rows, 1);
    const int64_t out_row_bytes = down_[kOut] * element_size(*job_.out);
    for (job_.kernel(run); --rows > 0; job_.kernel(run)) {
      run.out = static_cast<std::byte*>(run.out) + out_row_bytes;
      for (size_t i = 0; i < kMostOperands; ++i) {
        run.in[i] = static_cast<const std::byte*>(run.in[i]) + row_bytes[i];
      }
    }
  }

  Job job_;
  Nest nest_;
  Offsets down_;
  bool joins_rows_ = false;
  std::array<bool, kMostOperands> gathers_{};
};

/// Keeps the layout of a convolution's result, for the next convolution.
ArrayPtr with_channels_last(Op op, Operands operands, const Attributes& attributes, Type result) {
  Attributes axes(result.rank());
  std::iota(axes.begin(), axes.end(), 0);
  Attributes back = axes;
  std::rotate(axes.begin() + 1, axes.begin() + 2, axes.end());
  std::rotate(back.begin() + 1, back.end() - 1, back.end());
  std::array<ArrayPtr, kMostOperands> turned;
  std::array<const ArrayPtr*, kMostOperands> pointers{};
  for (size_t i = 0; i < operands.size(); ++i) {
    turned[i] = (*operands[i])->type().rank() == 0
                    ? *operands[i]
                    : evaluate(Op::kPermute, operands.subspan(i, 1), axes);
    pointers[i] = &turned[i];
  }
  std::rotate(result.extents.begin() + 1, result.extents.begin() + 2, result.extents.end());
  const ArrayPtr out = Array::allocate(std::move(result));
  elementwise_into(*out, op, std::span(pointers).first(operands.size()), attributes);
  return evaluate(Op::kPermute, {{&out}}, back);
}

}  // namespace

void elementwise_into(Array& out, Op op, Operands operands, const Attributes& attributes) {
  const Job job{.kernel = {op, operands, out.type().dtype},
                .out = &out,
                .operands = operands,
                .attribute = attributes.empty() ? 0 : attributes[0],
                .work = out.numel() * cost_of(op, attributes)};
  if (std::ranges::all_of(operands, [](const ArrayPtr* x) { return (*x)->is_contiguous(); })) {
    run_flat(job);
  } else {
    StridedRunner(job).run();
  }
}

ArrayPtr elementwise(Op op, Operands operands, const Attributes& attributes, Type result) {
  if (result.rank() >= 4 &&
      std::ranges::any_of(operands, [](const ArrayPtr* x) { return is_channels_last(**x); })) {
    return with_channels_last(op, operands, attributes, std::move(result));
  }
  ArrayPtr out = Array::allocate(std::move(result));
  elementwise_into(*out, op, operands, attributes);
  return out;
}

}  // namespace dy2st::runtime::kernels
