#include "runtime/kernels/copy.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <tuple>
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
constexpr int64_t kVectorBytes = 16;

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

/// `from` has adjacent rows and `to` adjacent columns. Both counts are multiples of a vector's
/// lanes.
template <class Word>
void transpose_squares(int64_t rows, int64_t columns, Strided<std::byte> to,
                       Strided<const std::byte> from) {
  using Vec [[gnu::vector_size(kVectorBytes)]] = Word;
  constexpr int64_t kSize = sizeof(Word);
  constexpr int64_t kLanes = kVectorBytes / kSize;
  // A strip reads whole cache lines along the rows, and writes whole ones along the columns.
  constexpr int64_t kStrip = 64 / kSize;
  for (int64_t left = 0; left < columns; left += 2 * kStrip) {
    for (int64_t row = 0; row < rows; row += kLanes) {
      for (int64_t column = left; column < std::min(left + (2 * kStrip), columns);
           column += kLanes) {
        Vec v[kLanes];
#pragma GCC unroll 4
        for (int64_t i = 0; i < kLanes; ++i)
          std::memcpy(&v[i], from.data + ((row + ((column + i) * from.column_stride)) * kSize),
                      kVectorBytes);
        // Interleaving the two halves of the list, once for each bit of a lane's number, transposes
        // it.
        if constexpr (kLanes == 2) {
          std::tie(v[0], v[1]) = std::pair(__builtin_shufflevector(v[0], v[1], 0, 2),
                                           __builtin_shufflevector(v[0], v[1], 1, 3));
        } else {
#pragma GCC unroll 2
          for (int bit = 0; bit < 2; ++bit) {
            std::tie(v[0], v[1], v[2], v[3]) =
                std::tuple(__builtin_shufflevector(v[0], v[2], 0, 4, 1, 5),
                           __builtin_shufflevector(v[0], v[2], 2, 6, 3, 7),
                           __builtin_shufflevector(v[1], v[3], 0, 4, 1, 5),
                           __builtin_shufflevector(v[1], v[3], 2, 6, 3, 7));
          }
        }
#pragma GCC unroll 4
        for (int64_t i = 0; i < kLanes; ++i)
          std::memcpy(to.data + ((((row + i) * to.row_stride) + column) * kSize), &v[i],
                      kVectorBytes);
      }
    }
  }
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

/// Copies the elements [begin, end) of a nest over the two arrays.
void copy_panels(DType dtype, const LoopNest<2>& nest, int64_t begin, int64_t end, std::byte* to,
                 const std::byte* from) {
  const auto size = static_cast<int64_t>(size_of(dtype));
  const auto down = nest.row_strides();
  const auto across = nest.row().strides;
  nest.for_each_panel(begin, end, [&](const auto& at, int64_t rows, int64_t columns) {
    copy_matrix(dtype, rows, columns, {to + (at[0] * size), down[0], across[0]},
                {from + (at[1] * size), down[1], across[1]});
  });
}

/// Whether the last two axes stay apart and are both short, with a long one before them.
bool has_tiny_panels(const Extents& extents, const LoopNest<2>& nest) {
  return extents.size() > 2 && nest.row().extent == extents.back() && extents.back() < kShortRow &&
         extents.end()[-2] < kShortRow && extents.end()[-3] >= kTileWidth;
}

}  // namespace

void copy_matrix(DType dtype, int64_t rows, int64_t columns, Strided<std::byte> to,
                 Strided<const std::byte> from) {
  visit_width(dtype, [&]<class Word>(Word) {
    constexpr int64_t kSize = sizeof(Word);
    constexpr int64_t kLanes = kVectorBytes / kSize;
    if constexpr (kSize >= 4) {
      if (from.row_stride == 1 && from.column_stride > 1 && to.column_stride == 1 &&
          std::min(rows, columns) >= kLanes) {
        const int64_t height = rows - (rows % kLanes);
        const int64_t width = columns - (columns % kLanes);
        transpose_squares<Word>(height, width, to, from);
        copy_rows<kSize>(height, columns - width, {to.data + (width * kSize), to.row_stride, 1},
                         {from.data + (width * from.column_stride * kSize), 1, from.column_stride});
        to.data += height * to.row_stride * kSize;
        from.data += height * kSize;
        rows -= height;
      }
    }
    copy_rows<kSize>(rows, columns, to, from);
  });
}

void copy_strided(const Type& type, std::byte* to, const Extents& to_strides, const std::byte* from,
                  const Extents& from_strides) {
  const LoopNest<2> nest(type.extents, {&to_strides, &from_strides});
  if (!has_tiny_panels(type.extents, nest)) {
    parallel_for(nest.size(), nest.size(), [&](int64_t begin, int64_t end) {
      copy_panels(type.dtype, nest, begin, end, to, from);
    });
    return;
  }
  // The last axis moves outside the others, for a stretch that stays in the cache.
  constexpr int64_t kStretch = 1024;
  const auto size = static_cast<int64_t>(size_of(type.dtype));
  const LoopNest<2> rest({type.extents.begin(), type.extents.end() - 1},
                         {&to_strides, &from_strides});
  const auto& last = nest.row();
  parallel_for(rest.size(), nest.size(), [&](int64_t begin, int64_t end) {
    for (; begin < end; begin += kStretch) {
      for (int64_t i = 0; i < last.extent; ++i) {
        copy_panels(type.dtype, rest, begin, std::min(begin + kStretch, end),
                    to + (i * last.strides[0] * size), from + (i * last.strides[1] * size));
      }
    }
  });
}

}  // namespace dy2st::runtime::kernels
