#include "compiler/codegen/margins.h"

#include <cstddef>
#include <span>
#include <vector>

#include "compiler/codegen/code.h"
#include "compiler/codegen/elements.h"

namespace dy2st::codegen {
namespace {

class Margins {
 public:
  Margins(Frame& frame, const ir::Operation& update)
      : code_(&frame.code()),
        dtype_(update.result()->type.dtype),
        from_(frame.data(frame.placements().storage_of(update.operands[0]))),
        to_(frame.data(update.result())),
        extents_(frame.extents(update.result())),
        starts_(from_window(frame, update, Indices(extents_.size()))),
        ends_(from_window(frame, update,
                          frame.extents(frame.placements().shapes().window(update)))) {}

  size_t rank() const { return extents_.size(); }

  void narrow(size_t axis, const Index& begin, const Index& end) {
    ends_[axis] = starts_[axis] + end;
    starts_[axis] = starts_[axis] + begin;
  }

  /// The margins along the axes in [first, last).
  void copy(size_t first, size_t last) {
    while (last > first && ends_[last - 1] - starts_[last - 1] == extents_[last - 1]) --last;
    if (first < last) copy_within(0, 0, first, last);
  }

 private:
  void copy_within(const Index& offset, size_t axis, size_t first, size_t last) {
    const Index stride = product(std::span(extents_).subspan(axis + 1));
    if (axis >= first) {
      copy_run(offset, starts_[axis] * stride);
      copy_run(offset + (ends_[axis] * stride), (extents_[axis] - ends_[axis]) * stride);
    }
    if (axis + 1 == last) return;
    code_->loop(starts_[axis], ends_[axis], 1, [&](const Index& coordinate) {
      copy_within(offset + (coordinate * stride), axis + 1, first, last);
    });
  }

  void copy_run(const Index& offset, const Index& count) {
    llvm::Value* to = code_->address(code_->type(dtype_), to_, offset);
    code_->copy(dtype_, to, code_->address(code_->type(dtype_), from_, offset), count);
  }

  Code* code_;
  DType dtype_;
  llvm::Value* from_;
  llvm::Value* to_;
  Indices extents_;
  Indices starts_;
  Indices ends_;
};

}  // namespace

void copy_outer_margins(Frame& frame, const ir::Operation& update, size_t axis) {
  Margins(frame, update).copy(0, axis + 1);
}

void copy_inner_margins(Frame& frame, const ir::Operation& update, size_t axis, const Index& begin,
                        const Index& end) {
  Margins margins(frame, update);
  margins.narrow(axis, begin, end);
  margins.copy(axis + 1, margins.rank());
}

}  // namespace dy2st::codegen
