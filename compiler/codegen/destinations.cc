#include "compiler/codegen/destinations.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "compiler/codegen/op_traits.h"
#include "compiler/codegen/reads.h"
#include "compiler/codegen/tiling.h"
#include "runtime/type.h"

namespace dy2st::codegen {
namespace {

/// Tiles are on the stack.
constexpr int64_t kMostTileBytes = int64_t{96} << 10;

/// A shape with the elements of each of `rows` equal parts of a tensor, if one is known.
std::optional<Shape> row_of(Shape shape, const Extent& rows) {
  const std::optional<int64_t> all = static_numel(shape);
  if (all && rows.is_static()) return Shape{{.size = *all / rows.size}};
  const auto axis = std::ranges::find(shape, rows);
  if (axis == shape.end()) return std::nullopt;
  shape.erase(axis);
  return shape;
}

class Chooser {
 public:
  Chooser(Frame& frame, const Step& step)
      : frame_(&frame), band_(&step.band), dying_(step.dying.begin(), step.dying.end()) {
    for (const Nest& nest : step.band) reads_.emplace_back(nest, frame.placements());
  }

  Destinations run() {
    for (size_t nest = 0; nest < band_->size(); ++nest) {
      for (const Output& output : (*band_)[nest].outputs) choose(output, nest);
    }
    return std::move(destinations_);
  }

 private:
  void choose(const Output& output, size_t nest) {
    const ir::Value* value = output.result();
    if (frame_->has(value)) return;  // An earlier piece has made it.
    Tensor tensor;
    const bool by_rows = output.role == Role::kStore || output.role == Role::kReduce;
    if (output.role == Role::kUpdate || output.role == Role::kPut) {
      tensor = for_overwrite(output);
    } else if (is_tiny(value->type)) {
      tensor.data = frame_->tiny_buffer(value->type);
    } else if (output.role == Role::kStore && dying_.contains(value) && !read_after(value, nest)) {
      // It never leaves the registers of its nest.
    } else {
      tensor = in_memory(output, nest, by_rows && dying_.contains(value) && band_->size() > 1);
    }
    (*frame_)[value] = std::move(tensor);
  }

  Tensor in_memory(const Output& output, size_t nest, bool stays_in_band) {
    const ir::Value* value = output.result();
    const std::optional<Shape> row =
        stays_in_band ? row_of(frame_->placements().shapes().of(value), band_->front().domain[0])
                      : std::nullopt;
    if (row && take_stack(*row, value->type.dtype)) {
      destinations_.tile_local.push_back({value, *static_numel(*row), nullptr});
      return {};
    }
    const ir::Value* donor = output.role == Role::kStore ? donor_for(value, nest) : nullptr;
    Tensor tensor = frame_->allocate(value->type, extents_of(output), donor);
    if (row && donor == nullptr) {
      destinations_.tile_local.push_back({value, product(frame_->extents(*row)), tensor.data});
    }
    return tensor;
  }

  Indices extents_of(const Output& output) const {
    if (output.role != Role::kPiece) return frame_->extents(output.result());
    Shape shape = frame_->placements().shapes().of(output.result());
    const size_t axis = axis_of(*output.operation);
    shape[axis] = {.size = 0};
    Indices extents = frame_->extents(shape);
    for (const ir::Value* piece : output.operation->operands) {
      extents[axis] = extents[axis] + frame_->extent(frame_->placements().shapes().of(piece)[axis]);
    }
    return extents;
  }

  Tensor for_overwrite(const Output& output) {
    const ir::Type& type = output.result()->type;
    const ir::Value* base = output.operation->operands[0];
    if (is_tiny(type)) {
      Tensor tensor;
      tensor.data = frame_->data(base);
      return tensor;
    }
    const ir::Value* storage = frame_->placements().storage_of(base);
    const bool in_place = dying_.contains(storage) && frame_->can_donate(storage, type) &&
                          access_to(storage, band_->size()) == Access::kBase;
    if (in_place || !is_bulk_update(*output.operation)) {
      return frame_->take_writable(base, type, in_place);
    }
    destinations_.with_margins.push_back(&output);
    return frame_->allocate(type, frame_->extents(base));
  }

  /// An input each of whose elements is read for the last time where the output's is made.
  const ir::Value* donor_for(const ir::Value* value, size_t nest) const {
    for (const Read& read : reads_[nest].all()) {
      if (read.access == Access::kSame && dying_.contains(read.value) &&
          frame_->can_donate(read.value, value->type) && !is_tile_local(read.value) &&
          !read_after(read.value, nest) &&
          access_to(read.value, nest).value_or(Access::kSame) <= Access::kRow) {
        return read.value;
      }
    }
    return nullptr;
  }

  bool is_tile_local(const ir::Value* value) const {
    return std::ranges::count(destinations_.tile_local, value, &Destinations::TileLocal::value) !=
           0;
  }

  /// By the first `nests` nests.
  std::optional<Access> access_to(const ir::Value* value, size_t nests) const {
    std::optional<Access> all;
    for (size_t nest = 0; nest < nests; ++nest) {
      if (const auto access = reads_[nest].access_to(value))
        all = all ? either(*all, *access) : access;
    }
    return all;
  }

  bool read_after(const ir::Value* value, size_t nest) const {
    return std::any_of(reads_.begin() + nest + 1, reads_.end(),
                       [&](const Reads& reads) { return reads.access_to(value).has_value(); });
  }

  bool take_stack(const Shape& row, DType dtype) {
    const std::optional<int64_t> length = static_numel(row);
    if (!length) return false;
    const int64_t bytes =
        *length * split_band(*band_).task_length * static_cast<int64_t>(runtime::size_of(dtype));
    if (tile_bytes_ + bytes > kMostTileBytes) return false;
    tile_bytes_ += bytes;
    return true;
  }

  Frame* frame_;
  const std::vector<Nest>* band_;
  absl::flat_hash_set<const ir::Value*> dying_;
  std::vector<Reads> reads_;
  int64_t tile_bytes_ = 0;
  Destinations destinations_;
};

}  // namespace

Destinations choose_destinations(Frame& frame, const Step& step) {
  return Chooser(frame, step).run();
}

}  // namespace dy2st::codegen
