#include "runtime/kernels/copy.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "dy2st/dtype.h"
#include "runtime/element.h"
#include "runtime/kernels/loop_nest.h"
#include "runtime/threads.h"
#include "runtime/type.h"

namespace dy2st::runtime::kernels {
namespace {

// Below this many elements, setting up a row costs as much as copying it.
constexpr int64_t kShortRow = 8;
// A tile's cache lines stay in the first-level cache while it is walked against the grain.
constexpr int64_t kTileLength = 128;
constexpr int64_t kTileWidth = 16;

template <int64_t Size>
void copy_row(int64_t count, std::byte* to, int64_t to_stride, const std::byte* from,
              int64_t from_stride) {
  if (to_stride == 1 && from_stride == 1) {
    std::memcpy(to, from, static_cast<size_t>(count * Size));
    return;
  }
  int64_t i = 0;
  if (constexpr int64_t kChunk = 64 / Size; to_stride == 1 && from_stride == 0 && count > kChunk) {
    std::array<std::byte, 64> line;
    for (int64_t j = 0; j < kChunk; ++j) std::memcpy(&line[j * Size], from, Size);
    for (; i + kChunk <= count; i += kChunk) std::memcpy(to + (i * Size), &line, sizeof line);
  }
#pragma GCC unroll 4
  for (; i < count; ++i)
    std::memcpy(to + (i * to_stride * Size), from + (i * from_stride * Size), Size);
}

template <int64_t Size>
void copy_rows(int64_t rows, int64_t columns, Strided<std::byte> to,
               Strided<const std::byte> from) {
  const bool turned = columns < kShortRow && rows > columns;
  if (turned) {
    std::swap(rows, columns);
    std::swap(to.row_stride, to.column_stride);
    std::swap(from.row_stride, from.column_stride);
  }
  const bool jumps = std::abs(from.column_stride) > 1 || std::abs(to.column_stride) > 1;
  int64_t tile = columns;
  if (jumps && rows > 1) {
    // Lines a multiple of 1 KiB apart compete for a few cache sets.
    tile =
        from.column_stride != 0 && from.column_stride * Size % 1024 == 0 ? kTileWidth : kTileLength;
  }
  for (int64_t column = 0; column < columns; column += tile) {
    for (int64_t row = 0; row < rows; ++row) {
      copy_row<Size>(std::min(tile, columns - column),
                     to.data + (((row * to.row_stride) + (column * to.column_stride)) * Size),
                     to.column_stride,
                     from.data + (((row * from.row_stride) + (column * from.column_stride)) * Size),
                     from.column_stride);
    }
  }
}

}  // namespace

void copy_matrix(DType dtype, int64_t rows, int64_t columns, Strided<std::byte> to,
                 Strided<const std::byte> from) {
  visit_width(dtype, [&](auto word) { copy_rows<sizeof word>(rows, columns, to, from); });
}

void copy_strided(const Type& type, std::byte* to, const Extents& to_strides, const std::byte* from,
                  const Extents& from_strides) {
  const auto size = static_cast<int64_t>(size_of(type.dtype));
  const LoopNest<2> nest(type.extents, {&to_strides, &from_strides});
  const auto down = nest.row_strides();
  const auto across = nest.row().strides;
  parallel_for(nest.size(), nest.size(), [&](int64_t begin, int64_t end) {
    nest.for_each_panel(begin, end, [&](const auto& at, int64_t rows, int64_t columns) {
      copy_matrix(type.dtype, rows, columns, {to + (at[0] * size), down[0], across[0]},
                  {from + (at[1] * size), down[1], across[1]});
    });
  });
}

}  // namespace dy2st::runtime::kernels
