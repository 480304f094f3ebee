// Walks several strided arrays of one shape together.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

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

  int64_t size() const { return size_; }
  /// The innermost axis.
  const Axis& row() const { return row_; }
  /// From one row of a panel to the next.
  Offsets row_strides() const { return outer_.empty() ? Offsets{} : outer_.back().strides; }

  /// Covers the elements [begin, end), numbered in row-major order, by calling
  /// `visit(offsets, rows, columns)`. A panel is either part of one row or some whole rows.
  template <class Visit>
  void for_each_panel(int64_t begin, int64_t end, Visit visit) const {
    if (begin >= end) return;
    Offsets offsets{};
    if (outer_.empty()) {
      advance(offsets, row_, begin);
      visit(offsets, int64_t{1}, end - begin);
      return;
    }
    Extents position(outer_.size());
    int64_t rest = begin / row_.extent;
    for (size_t i = outer_.size(); rest != 0; rest /= outer_[i].extent) {
      --i;
      position[i] = rest % outer_[i].extent;
      advance(offsets, outer_[i], position[i]);
    }
    for (int64_t column = begin % row_.extent; begin < end; column = 0) {
      const int64_t columns = std::min(row_.extent - column, end - begin);
      int64_t rows = column == 0 ? outer_.back().extent - position.back() : 1;
      if (rows * columns > end - begin) rows = (end - begin) / columns;
      Offsets start = offsets;
      advance(start, row_, column);
      visit(start, rows, columns);
      begin += rows * columns;
      for (size_t i = outer_.size(); i-- > 0; rows = 1) {
        advance(offsets, outer_[i], rows);
        position[i] += rows;
        if (position[i] < outer_[i].extent) break;
        advance(offsets, outer_[i], -std::exchange(position[i], 0));
      }
    }
  }

  /// Calls `visit(offsets, count)` for each piece of a row among the elements [begin, end).
  template <class Visit>
  void for_each_run(int64_t begin, int64_t end, Visit visit) const {
    const Axis down{.strides = row_strides()};
    for_each_panel(begin, end, [&](Offsets offsets, int64_t rows, int64_t columns) {
      for (int64_t i = 0; i < rows; ++i, advance(offsets, down, 1)) visit(offsets, columns);
    });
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
