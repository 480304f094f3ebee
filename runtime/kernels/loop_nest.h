// Walks several strided arrays of one shape together, a row at a time.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "absl/container/inlined_vector.h"
#include "runtime/type.h"

namespace dy2st::runtime::kernels {

/// The axes of N arrays, with those merged that every array steps through evenly, so that rows are
/// as long as they can be.
template <size_t N>
class LoopNest {
 public:
  /// For each array, in elements.
  using Offsets = std::array<int64_t, N>;
  struct Axis {
    int64_t extent = 1;
    Offsets strides{};
  };

  /// An array whose strides are empty has one element, which stands everywhere.
  LoopNest(const Extents& extents, const std::array<const Extents*, N>& strides) {
    for (size_t i = 0; i < extents.size(); ++i) {
      Axis axis{.extent = extents[i]};
      for (size_t n = 0; n < N; ++n) axis.strides[n] = strides[n]->empty() ? 0 : (*strides[n])[i];
      add_inner(axis);
    }
  }

  const Axis& row() const { return row_; }
  int64_t size() const { return size_; }

  /// Takes out the innermost axis, leaving a nest over the places where it starts.
  Axis pop_row() {
    const Axis popped = row_;
    row_ = outer_.empty() ? Axis{} : outer_.back();
    if (!outer_.empty()) outer_.pop_back();
    size_ = row_.extent;
    for (const Axis& axis : outer_) size_ *= axis.extent;
    return popped;
  }

  /// Calls `visit(offsets, count)` for each piece of a row among the elements [begin, end), which
  /// are numbered in row-major order.
  template <class Visit>
  void for_each_run(int64_t begin, int64_t end, Visit visit) const {
    if (begin >= end) return;
    Offsets offsets{};
    Extents position(outer_.size());
    int64_t column = 0;
    if (begin != 0) {
      column = begin % row_.extent;
      advance(offsets, row_, column);
      int64_t rest = begin / row_.extent;
      for (size_t i = outer_.size(); i-- > 0; rest /= outer_[i].extent) {
        position[i] = rest % outer_[i].extent;
        advance(offsets, outer_[i], position[i]);
      }
    }
    while (true) {
      const int64_t count = std::min(row_.extent - column, end - begin);
      visit(offsets, count);
      begin += count;
      if (begin == end) return;
      advance(offsets, row_, -column);
      column = 0;
      for (size_t i = outer_.size(); i-- > 0;) {
        advance(offsets, outer_[i], 1);
        if (++position[i] < outer_[i].extent) break;
        advance(offsets, outer_[i], -position[i]);
        position[i] = 0;
      }
    }
  }

  /// Calls `visit(offsets)` for each of the elements [begin, end).
  template <class Visit>
  void for_each(int64_t begin, int64_t end, Visit visit) const {
    for_each_run(begin, end, [&](Offsets offsets, int64_t count) {
      for (int64_t i = 0; i < count; ++i, advance(offsets, row_, 1)) visit(offsets);
    });
  }

 private:
  static void advance(Offsets& offsets, const Axis& axis, int64_t steps) {
    for (size_t n = 0; n < N; ++n) offsets[n] += axis.strides[n] * steps;
  }

  void add_inner(const Axis& axis) {
    if (axis.extent == 1) return;
    size_ *= axis.extent;
    Offsets span{};
    advance(span, axis, axis.extent);
    const bool merges = row_.extent == 1 || span == row_.strides;
    if (!merges) outer_.push_back(row_);
    row_ = {.extent = merges ? row_.extent * axis.extent : axis.extent, .strides = axis.strides};
  }

  absl::InlinedVector<Axis, 3> outer_;
  Axis row_;
  int64_t size_ = 1;
};

}  // namespace dy2st::runtime::kernels
