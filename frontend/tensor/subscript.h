#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "dy2st/index.h"
#include "dy2st/tensor.h"
#include "frontend/tensor/call.h"
#include "frontend/tensor/primitives.h"

namespace dy2st::ops {

/// The integer tensor `indices` as int64 positions from the front of an axis. Fails if one is out
/// of range.
Tensor checked_positions(const Call& call, const Tensor& indices, int axis, const Dim& extent);
/// The same, except that some may still count from the end.
Tensor checked_indices(const Call& call, const Tensor& indices, int axis, const Dim& extent);

/// A list of indices, checked against a tensor's extents. It selects in two steps. Slices and
/// integers cut a *window*, which keeps every axis. Then index tensors and masks *gather* from it:
/// their axes are brought together and merged into one, along which they become one position each.
class Subscript {
 public:
  /// The call and the indices must outlive it.
  Subscript(const Call& call, Dims dims, std::span<const Index> indices);

  Tensor read(const Tensor& x) const;
  /// `value` has the dtype of `x`, and is broadcast to what `read` would give.
  void write(Tensor& x, const Tensor& value) const;

  /// Whether the only thing that gathers is one mask. Then `write_masked` can change the selected
  /// elements without knowing how many they are, which keeps a static call in one graph.
  bool has_lone_mask() const { return gathers_.size() == 1 && gathers_[0].is_mask; }
  Tensor window(const Tensor& x) const;
  /// `values` has the window's extents or rank 0.
  void write_masked(Tensor& x, const Tensor& values) const;

 private:
  /// An index tensor, or a mask over `axes` axes whose extents multiply to `extent`.
  struct Gather {
    Tensor values;
    bool is_mask;
    int first_axis;
    int axes;
    Dim extent;
  };

  /// How to gather from the window.
  struct Layout {
    Extents order;  // The window's axes, with those that are not sliced brought together...
    Dims merged;    // ...and its extents once they are merged into `axis`.
    int axis = 0;
    Tensor positions;
    Dims result;
  };

  int next_axis() const { return static_cast<int>(window_extents_.size()); }
  void add(const Index& index);
  void add_range(const Dim& start, int64_t step, const Dim& length);
  void add_slice(const Slice& slice);
  void add_integer(const Scalar& index);
  void add_position(Tensor position);
  void add_tensor(const Tensor& indices);
  void add_mask(const Tensor& mask);

  void replace_window(Tensor& x, const Tensor& values) const;
  Tensor merged_positions() const;
  Layout layout() const;
  /// The window, with the gathered axes merged.
  Tensor arranged(const Tensor& x, const Layout& plan) const;
  Tensor fit(const Tensor& value, const Dims& dims) const;
  void scatter(Tensor& x, const Tensor& value) const;

  const Call* call_;
  Dims extents_;
  Sizes ranges_;  // Those of kSlice and kUpdate.
  bool window_is_everything_ = true;
  Dims window_extents_;
  Extents sliced_axes_;
  Dims sliced_extents_;
  std::vector<Gather> gathers_;
  // How many sliced axes come before the gathered ones in the result. Unset until an index that is
  // no slice is seen.
  std::optional<int> gather_place_;
};

/// `x` without as many leading extents of 1 as it takes to come down to the rank of `to`.
Tensor without_leading_ones(const Call& call, const Tensor& x, const Dims& to);

}  // namespace dy2st::ops
