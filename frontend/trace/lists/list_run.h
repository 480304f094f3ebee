// What a staged container holds while its graph runs.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "runtime/array.h"

namespace dy2st::trace {

/// A leaf of an element: a tensor, which is null if undefined, or the bits of a `Number`.
struct Cell {
  runtime::ArrayPtr array;
  uint64_t bits = 0;
};

/// The elements that the container had, as far as they are kept, with new ones before and after.
/// So the cost of a run does not depend on how long the container already was. An element keeps its
/// *position* as others come and go; that of a kept one is its index in the container.
class ListRun {
 public:
  using Original = std::function<Cell(int64_t index, int64_t leaf)>;

  /// `width` is the number of leaves in an element.
  void start(int64_t width, int64_t size, Original original);
  void assign(const ListRun& other);

  int64_t begin() const { return kept_begin_ - added_before(); }
  int64_t end() const { return kept_end_ + added_after(); }
  int64_t size() const { return end() - begin(); }
  bool has(int64_t position) const { return position >= begin() && position < end(); }

  Cell get(int64_t position, int64_t leaf) const;
  void set(int64_t position, int64_t leaf, Cell cell);
  void push(bool at_front, std::span<const Cell> element);
  /// There must be an element.
  void pop(bool at_front);
  void resize(uint64_t size, std::span<const Cell> element);

  // What it takes to make the container hold the same.
  int64_t kept_begin() const { return kept_begin_; }
  int64_t kept_end() const { return kept_end_; }
  int64_t added_before() const { return std::ssize(before_) / width_; }
  int64_t added_after() const { return std::ssize(after_) / width_; }
  /// Visits each leaf that is not the original one, with the index that its element has now.
  void for_each_change(
      const std::function<void(int64_t index, int64_t leaf, const Cell&)>& visit) const;

 private:
  int64_t width_ = 1;
  Original original_;
  int64_t kept_begin_ = 0;
  int64_t kept_end_ = 0;
  absl::flat_hash_map<int64_t, Cell> replaced_;  // By position * width + leaf.
  std::deque<Cell> before_;
  std::deque<Cell> after_;
};

/// The lists of one run, by number.
class ListRuns {
 public:
  ListRun& operator[](size_t number) {
    if (number >= runs_.size()) runs_.resize(number + 1);
    if (!runs_[number]) runs_[number] = std::make_unique<ListRun>();
    return *runs_[number];
  }
  void clear() { runs_.clear(); }

 private:
  std::vector<std::unique_ptr<ListRun>> runs_;
};

}  // namespace dy2st::trace
