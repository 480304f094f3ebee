// Each of a tile's 36 positions is a matrix product: [tiles, in] by [in, out].
#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>

#include "runtime/kernels/convolution/convolution.h"
#include "runtime/kernels/convolution/prepared_weights.h"
#include "runtime/kernels/kernels.h"
#include "runtime/simd/kernel_set.h"
#include "runtime/threads.h"

namespace dy2st::runtime::kernels {
namespace {

using namespace simd::winograd;

/// Keeps the rows of a product out of one another's cache sets.
constexpr int64_t kRowGap = 16;

int64_t tiles_along(const Convolution::Axis& axis) { return ceil_divide(axis.output, kOutputs); }
int64_t tile_count(const Convolution& convolution) {
  return convolution.batch() * tiles_along(convolution.axes[0]) * tiles_along(convolution.axes[1]);
}

/// The transformed weights are four times as large, and reading them has to be worth a few tiles.
bool pays(const Convolution& convolution) {
  constexpr int64_t kFewestChannels = 24;
  constexpr int64_t kFewestTiles = 12;
  constexpr int64_t kFewestPlacesPerTile = 9;
  if (convolution.x->type().dtype != float32 || convolution.space_axes() != 2 ||
      convolution.groups != 1 || convolution.is_transposed || convolution.x->numel() == 0 ||
      std::min(convolution.in_channels(), convolution.out_channels()) < kFewestChannels) {
    return false;
  }
  const auto fits = [](const Convolution::Axis& axis) {
    return axis.taps == kTaps && axis.sliding.stride == 1 && axis.sliding.dilation == 1;
  };
  const int64_t tiles = tile_count(convolution);
  return fits(convolution.axes[0]) && fits(convolution.axes[1]) && tiles >= kFewestTiles &&
         convolution.result->numel() / convolution.out_channels() >= kFewestPlacesPerTile * tiles;
}

/// The polynomial of three taps at each point, over the scale that the other transforms leave.
std::array<float, kPoints> at_points(float first, float second, float third) {
  constexpr float kA = kNear * kNear;
  constexpr float kB = kFar * kFar;
  constexpr float kNearScale = 1 / (2 * kA * (kA - kB));
  constexpr float kFarScale = 1 / (2 * kB * (kB - kA));
  const float near = first + (kA * third);
  const float far = first + (kB * third);
  return {first * (1 / (kA * kB)),
          (near + (kNear * second)) * kNearScale,
          (near - (kNear * second)) * kNearScale,
          (far + (kFar * second)) * kFarScale,
          (far - (kFar * second)) * kFarScale,
          third};
}

/// [positions, panels, in, width]
ArrayPtr transform_weights(const Convolution& convolution, int64_t width) {
  const int64_t in = convolution.in_channels();
  const int64_t out = convolution.out_channels();
  const int64_t panels = ceil_divide(out, width);
  ArrayPtr result = Array::allocate({float32, {kPositions, panels, in, width}});
  const auto* weights = reinterpret_cast<const float*>(convolution.weights->contiguous_data());
  parallel_for(panels * in, result->numel(), [&](int64_t begin, int64_t end) {
    constexpr int64_t kWidest = 64;
    std::array<std::array<float, kWidest>, kPositions> rows{};
    for (int64_t row = begin; row < end; ++row) {
      const int64_t first = row / in * width;
      for (int64_t i = 0; i < std::min(width, out - first); ++i) {
        const float* taps = weights + ((((first + i) * in) + (row % in)) * kTaps * kTaps);
        std::array<std::array<float, kPoints>, kTaps> columns;
        for (int j = 0; j < kTaps; ++j)
          columns[j] = at_points(taps[j], taps[kTaps + j], taps[(2 * kTaps) + j]);
        for (int y = 0; y < kPoints; ++y) {
          const auto line = at_points(columns[0][y], columns[1][y], columns[2][y]);
          for (int x = 0; x < kPoints; ++x) rows[(y * kPoints) + x][i] = line[x];
        }
      }
      for (int position = 0; position < kPositions; ++position) {
        std::copy_n(rows[position].data(), width,
                    elements<float>(*result) + (((position * panels * in) + row) * width));
      }
    }
  });
  return result;
}

/// For each pixel, the sum of its channels' squares.
ArrayPtr energies_of(const Array& x) {
  const int64_t channels = x.type().extents.back();
  ArrayPtr energies = Array::allocate({float32, {x.numel() / channels}});
  const auto dot = simd::kernel_set().product(float32).in_lanes;
  parallel_for(energies->numel(), 2 * x.numel(), [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const float* pixel = elements<float>(x) + (i * channels);
      dot({.c = elements<float>(*energies) + i,
           .a = pixel,
           .b = pixel,
           .m = 1,
           .k = channels,
           .n = 1});
    }
  });
  return energies;
}

/// Every result of a tile has the rounding error of its largest pixel. This says whether each of
/// the first `rows` by `columns` windows has a pixel of comparable size.
bool is_even(const Tile& tile, const float* energies, int64_t rows, int64_t columns) {
  constexpr float kMostRatio = 64 * 64;
  std::array<std::array<float, kPoints>, kPoints> sizes{};
  float largest = 0;
  for (int64_t y = std::max<int64_t>(tile.top, 0); y < std::min(tile.top + kPoints, tile.height);
       ++y) {
    for (int64_t x = std::max<int64_t>(tile.left, 0); x < std::min(tile.left + kPoints, tile.width);
         ++x) {
      largest =
          std::max(largest, sizes[y - tile.top][x - tile.left] = energies[(y * tile.width) + x]);
    }
  }
  const auto is_comparable = [&](float size) { return size * kMostRatio >= largest; };
  for (int64_t y = 0; y < rows; ++y) {
    for (int64_t x = 0; x < columns; ++x) {
      const auto has_one = [&](const auto& row) {
        return std::any_of(&row[x], &row[x] + kTaps, is_comparable);
      };
      if (std::none_of(&sizes[y], &sizes[y] + kTaps, has_one)) return false;
    }
  }
  return true;
}

class Winograd {
 public:
  explicit Winograd(const Convolution& convolution)
      : convolution_(&convolution),
        in_stride_((kPositions * convolution.in_channels()) + kRowGap),
        out_stride_((kPositions * convolution.out_channels()) + kRowGap),
        weights_(prepared<ArrayPtr>(
            *convolution.weights,
            [&](const ArrayPtr& kept) {
              return kept->type().extents.back() == kernels_.panel_width;
            },
            [&] { return transform_weights(convolution, kernels_.panel_width); })) {}

  /// Threads take a block of tiles each. If there is only one block, they share each of its steps.
  bool run() {
    constexpr int64_t kRowUnit = 6;  // The height of a product's register tile.
    constexpr int64_t kFewestInBlock = 24;
    const int64_t tiles = tile_count(*convolution_);
    // Each block reads all the weights, so it should be no smaller than they are.
    const int64_t wanted = std::max(
        kFewestInBlock, std::min(convolution_->in_channels(), convolution_->out_channels()) / 2);
    const int64_t blocks = std::max<int64_t>(tiles / wanted, 1);
    const int64_t units = ceil_divide(tiles, kRowUnit);
    const int64_t most = ceil_divide(units, blocks) * kRowUnit;
    const int64_t shares = std::min<int64_t>(blocks, thread_count());
    // Threads must not throw, so each one's memory is allocated here.
    const ArrayPtr scratch = Array::allocate({float32, {shares, most, in_stride_ + out_stride_}});
    std::atomic<int64_t> next = 0;
    parallel_for(shares, kParallelWork, [&](int64_t share, int64_t /*end*/) {
      float* inputs = elements<float>(*scratch) + (share * scratch->strides()[0]);
      for (int64_t block = next++; block < blocks && is_sound_; block = next++) {
        const int64_t first = units * block / blocks * kRowUnit;
        const int64_t last = std::min(units * (block + 1) / blocks * kRowUnit, tiles);
        run_block(first, last - first, inputs, inputs + (most * in_stride_));
      }
    });
    return is_sound_;
  }

 private:
  Tile tile_of(const Array& images, int64_t index, float* positions) const {
    const int64_t across = tiles_along(convolution_->axes[1]);
    const int64_t down = tiles_along(convolution_->axes[0]);
    const Extents& extents = images.type().extents;
    return {.image = elements<float>(images) + (index / (down * across) * images.strides()[0]),
            .height = extents[1],
            .width = extents[2],
            .channels = extents[3],
            .top = index / across % down * kOutputs,
            .left = index % across * kOutputs,
            .positions = positions};
  }

  void run_block(int64_t first, int64_t count, float* inputs, float* outputs) {
    parallel_for(count, kParallelWork, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        Tile tile = tile_of(*convolution_->x, first + i, inputs + (i * in_stride_));
        const int64_t rows = std::min<int64_t>(kOutputs, convolution_->axes[0].output - tile.top);
        const int64_t columns =
            std::min<int64_t>(kOutputs, convolution_->axes[1].output - tile.left);
        tile.top -= convolution_->axes[0].sliding.padding;
        tile.left -= convolution_->axes[1].sliding.padding;
        const int64_t pixel = (tile.image - elements<float>(*convolution_->x)) / tile.channels;
        if (!is_even(tile, elements<float>(*energies_) + pixel, rows, columns)) is_sound_ = false;
        kernels_.transform(tile);
      }
    });
    if (!is_sound_) return;
    parallel_for(kPositions, kParallelWork, [&](int64_t begin, int64_t end) {
      for (int64_t position = begin; position < end; ++position)
        multiply(position, count, inputs, outputs);
    });
    const float* bias = convolution_->bias ? elements<float>(*convolution_->bias) : nullptr;
    parallel_for(count, kParallelWork, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        const Tile tile = tile_of(*convolution_->result, first + i, outputs + (i * out_stride_));
        if (!kernels_.restore(tile, bias, convolution_->is_rectified)) is_sound_ = false;
      }
    });
  }

  void multiply(int64_t position, int64_t count, const float* inputs, float* outputs) const {
    const int64_t in = convolution_->in_channels();
    const int64_t out = convolution_->out_channels();
    const int64_t width = kernels_.panel_width;
    const float* panel = elements<float>(*weights_) + (position * weights_->strides()[0]);
    for (int64_t column = 0; column < out; column += width, panel += in * width) {
      product_({.c = outputs + (position * out) + column,
                .a = inputs + (position * in),
                .b = panel,
                .m = count,
                .k = in,
                .n = std::min(width, out - column),
                .c_row_stride = out_stride_,
                .a_row_stride = in_stride_,
                .a_column_stride = 1,
                .b_row_stride = width});
    }
  }

  const Convolution* convolution_;
  Kernels kernels_ = simd::kernel_set().winograd();
  void (*product_)(const simd::Product&) = simd::kernel_set().product(float32).in_order;
  int64_t in_stride_;
  int64_t out_stride_;
  ArrayPtr weights_;
  ArrayPtr energies_ = energies_of(*convolution_->x);
  std::atomic<bool> is_sound_ = true;
};

}  // namespace

bool convolve_by_winograd(const Convolution& convolution) {
  return pays(convolution) && Winograd(convolution).run();
}

}  // namespace dy2st::runtime::kernels
