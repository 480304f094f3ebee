#include "frontend/trace/lists/list_run.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "dy2st/error.h"
#include "runtime/buffer.h"

namespace dy2st::trace {

void ListRun::start(int64_t width, int64_t size, Original original) {
  width_ = width;
  original_ = std::move(original);
  kept_begin_ = 0;
  kept_end_ = size;
  replaced_.clear();
  before_.clear();
  after_.clear();
}

void ListRun::assign(const ListRun& other) {
  if (this == &other) return;
  start(other.width_, 0, nullptr);
  for (int64_t position = other.begin(); position < other.end(); ++position) {
    for (int64_t leaf = 0; leaf < width_; ++leaf) after_.push_back(other.get(position, leaf));
  }
}

Cell ListRun::get(int64_t position, int64_t leaf) const {
  if (position >= kept_end_) return after_[((position - kept_end_) * width_) + leaf];
  if (position < kept_begin_) return before_[((position - begin()) * width_) + leaf];
  const auto found = replaced_.find((position * width_) + leaf);
  return found != replaced_.end() ? found->second : original_(position, leaf);
}

void ListRun::set(int64_t position, int64_t leaf, Cell cell) {
  Cell& target = position >= kept_end_    ? after_[((position - kept_end_) * width_) + leaf]
                 : position < kept_begin_ ? before_[((position - begin()) * width_) + leaf]
                                          : replaced_[(position * width_) + leaf];
  target = std::move(cell);
}

void ListRun::push(bool at_front, std::span<const Cell> element) {
  if (at_front) {
    before_.insert(before_.begin(), element.begin(), element.end());
  } else {
    for (const Cell& cell : element) after_.push_back(cell);
  }
}

void ListRun::pop(bool at_front) {
  std::deque<Cell>& near = at_front ? before_ : after_;
  const int64_t inward = at_front ? 1 : -1;
  if (near.empty() && kept_begin_ < kept_end_) {
    (at_front ? kept_begin_ : kept_end_) += inward;
    return;
  }
  if (near.empty()) kept_end_ = kept_begin_ += inward;
  std::deque<Cell>& cells = !near.empty() ? near : at_front ? after_ : before_;
  for (int64_t leaf = 0; leaf < width_; ++leaf) at_front ? cells.pop_front() : cells.pop_back();
}

void ListRun::resize(uint64_t size, std::span<const Cell> element) {
  if (std::cmp_greater(size, this->size())) {
    // A deque would take all memory, a block at a time, before it failed.
    size_t bytes = 0;
    if (__builtin_mul_overflow(size, width_ * sizeof(Cell), &bytes) || bytes > PTRDIFF_MAX / 2) {
      throw Error(absl::StrCat("a container cannot have ", size, " elements"));
    }
    const runtime::Buffer fits(bytes);
  }
  while (std::cmp_less(size, this->size())) pop(false);
  while (std::cmp_greater(size, this->size())) push(false, element);
}

void ListRun::for_each_change(
    const std::function<void(int64_t, int64_t, const Cell&)>& visit) const {
  for (int64_t at = 0; const Cell& cell : before_) {
    visit(at / width_, at % width_, cell);
    ++at;
  }
  for (const auto& [at, cell] : replaced_) {
    const int64_t position = at / width_;
    if (position >= kept_begin_ && position < kept_end_)
      visit(position - begin(), at % width_, cell);
  }
  for (int64_t at = (kept_end_ - begin()) * width_; const Cell& cell : after_) {
    visit(at / width_, at % width_, cell);
    ++at;
  }
}

}  // namespace dy2st::trace
