#include "compiler/codegen/band_emitter.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

#include "compiler/codegen/margins.h"
#include "compiler/codegen/nest_emitter.h"
#include "compiler/codegen/op_traits.h"
#include "compiler/codegen/reducer.h"
#include "compiler/codegen/tiling.h"
#include "runtime/buffer.h"
#include "runtime/type.h"

namespace dy2st::codegen {
namespace {

class BandEmitter {
 public:
  BandEmitter(Frame& frame, std::span<const Nest> band, const Destinations& destinations)
      : frame_(&frame), code_(&frame.code()), destinations_(&destinations) {
    for (const Nest& nest : band) nests_.emplace_back(frame, nest);
    const NestEmitter& first = nests_.front();
    const bool long_sweep = is_long_sweep(band[0], frame.placements());
    if (band.size() > 1) {
      split_ = split_band(band);
      length_ = frame.extent(band[0].domain[0]);
    } else {
      split_ = split_nest(band[0], first.tile(), long_sweep);
      length_ = first.extents()[split_.axis];
    }
    if (long_sweep && split_.axis == 0) backward_ = frame.next_sweep_is_backward();
  }

  void emit() {
    start_totals();
    const Index tasks = code_->divide_up(length_, split_.task_length);
    llvm::Value* threaded = worth_threads(tasks);
    if (threaded == code_->getFalse() && nests_.size() == 1) {
      split_.axis = 0;
      length_ = nests_[0].extents()[0];
      if (nests_[0].nest().reduces(0)) backward_ = nullptr;  // Its blocks must come in order.
    }
    for (const Output* update : destinations_->with_margins) {
      copy_outer_margins(*frame_, *update->operation, window_axis(*update));
    }
    if (threaded == code_->getFalse()) {
      emit_tasks(0, tasks, false);
    } else {
      emit_threaded(tasks, threaded);
    }
    finish_outputs();
  }

 private:
  llvm::Value* worth_threads(const Index& tasks) {
    Index work;
    for (const NestEmitter& nest : nests_) {
      if (nest.nest().outputs[0].role == Role::kPut)
        return code_->getFalse();  // The last must win.
      work = work + (product(nest.extents()) * nest.tile().work);
    }
    if (tasks.constant() && *tasks.constant() < 2) return code_->getFalse();
    return code_->CreateICmpSGE(code_->evaluate(work), code_->getInt64(kThreadedWork));
  }

  void emit_threaded(const Index& tasks, llvm::Value* threaded) {
    Tensor table;
    if (nests_[0].nest().reduces(split_.axis)) {
      Indices extents = nests_[0].table_row();
      extents.push_back(tasks);
      ir::Type type{int64, {}};
      for (const Index& extent : extents) {
        type.extents.push_back(extent.constant().value_or(runtime::kDynamic));
      }
      table = frame_->allocate(type, extents);
      table_ = {table.data, tasks};
    }
    code_->parallel(tasks, threaded,
                    [&](const Index& begin, const Index& end) { emit_tasks(begin, end, true); });
    if (table.slot) {
      nests_[0].emit_combination(table_);
      frame_->buffers().release(*table.slot);
    }
  }

  /// One thread's share.
  void emit_tasks(const Index& begin, const Index& end, bool threaded) {
    for (NestEmitter& nest : nests_) nest.start_totals();
    const int64_t step = split_.task_length;
    const int64_t multiple = std::gcd(step, length_.constant().value_or(1));
    const auto interval = [&](const Index& first, const Index& last) {
      return Interval{first * step,
                      multiple == step ? last * step : code_->least(last * step, length_),
                      multiple};
    };
    if (table_.data != nullptr) {
      for_tasks(begin, end, [&](const Index& block) {
        nests_[0].emit_block(table_, block, interval(block, block + 1));
        copy_margins(interval(block, block + 1));
      });
    } else if (nests_.size() > 1 || backward_ != nullptr) {
      for_tasks(begin, end,
                [&](const Index& tile) { emit_tile(interval(tile, tile + 1), begin * step); });
    } else {
      const Interval all = threaded ? interval(begin, end) : Interval{0, length_};
      nests_[0].emit(split_.axis, all);
      copy_margins(all);
    }
    add_to_totals(threaded);
  }

  void for_tasks(const Index& begin, const Index& end, Code::LoopBody body) {
    code_->loop(begin, end, 1, [&](const Index& task) {
      if (backward_ == nullptr) return body(task);
      llvm::Value* mirrored = code_->evaluate(begin + end - 1 - task);
      body(Index::of(code_->CreateSelect(backward_, mirrored, code_->evaluate(task))));
    });
  }

  /// `first_row` is that of the thread's whole share.
  void emit_tile(const Interval& rows, const Index& first_row) {
    std::vector<llvm::AllocaInst*> tiles;
    for (const auto& [value, row_length, buffer] : destinations_->tile_local) {
      llvm::Type* element = code_->in_memory(code_->type(value->type.dtype));
      // Indexed like the whole tensor, which would start before the tile.
      if (buffer != nullptr) {
        (*frame_)[value].data =
            code_->address(element, buffer, (first_row - rows.begin) * row_length);
        continue;
      }
      llvm::AllocaInst* tile = tiles.emplace_back(
          code_->local(element, row_length.constant_term() * split_.task_length));
      tile->setAlignment(llvm::Align(runtime::Buffer::kAlignment));
      code_->CreateLifetimeStart(tile);
      (*frame_)[value].data = code_->address(element, tile, rows.begin * row_length * -1);
    }
    for (NestEmitter& nest : nests_) {
      Index scale = 1;
      if (nests_.size() > 1 && nest.nest().is_flat()) {
        const Indices domain = frame_->extents(nest.nest().domain);
        scale = product(std::span(domain).subspan(1));
      }
      nest.emit(
          0, {rows.begin * scale, rows.end * scale, rows.multiple * scale.constant().value_or(1)});
    }
    copy_margins(rows);
    for (llvm::AllocaInst* tile : tiles) code_->CreateLifetimeEnd(tile);
  }

  /// The update's axis along which the band is split.
  size_t window_axis(const Output& update) const {
    return std::ranges::find(update.window, split_.axis) - update.window.begin();
  }

  void copy_margins(const Interval& part) {
    for (const Output* update : destinations_->with_margins) {
      copy_inner_margins(*frame_, *update->operation, window_axis(*update), part.begin, part.end);
    }
  }

  struct Total {
    const Output* output;
    llvm::Type* type;
    llvm::Value* cell;
  };

  void start_totals() {
    for (const NestEmitter& nest : nests_) {
      for (const Output& output : nest.nest().outputs) {
        if (output.role != Role::kTotal) continue;
        llvm::Value* empty = Reducer(*code_, *output.operation).empty(1)[0];
        totals_.push_back(
            {&output, empty->getType(), code_->local(code_->in_memory(empty->getType()))});
        code_->store(empty, totals_.back().cell, 0);
      }
    }
  }

  void add_to_totals(bool threaded) {
    auto total = totals_.begin();
    for (NestEmitter& nest : nests_) {
      for (const Partial& partial : nest.totals()) {
        if (threaded) {
          Reducer(*code_, *total->output->operation).combine_atomically(partial, total->cell);
        } else {
          code_->store(partial[0], total->cell, 0);
        }
        ++total;
      }
    }
  }

  void finish_outputs() {
    for (const Total& total : totals_) {
      const Reducer reducer(*code_, *total.output->operation);
      (*frame_)[total.output->result()].elements = {
          reducer.finish({code_->load(total.type, total.cell, 0)})};
    }
    for (const NestEmitter& nest : nests_) {
      for (const Output& output : nest.nest().outputs) {
        const ir::Type& type = output.result()->type;
        if (output.role == Role::kTotal || !is_tiny(type)) continue;
        Tensor& tensor = (*frame_)[output.result()];
        tensor.elements = frame_->load_elements(type, tensor.data);
      }
    }
  }

  Frame* frame_;
  Code* code_;
  const Destinations* destinations_;
  std::vector<NestEmitter> nests_;
  Split split_;
  /// Of the axis that is split.
  Index length_;
  /// Null if tasks always run forward.
  llvm::Value* backward_ = nullptr;
  BlockTable table_;
  std::vector<Total> totals_;
};

}  // namespace

void emit_band(Frame& frame, std::span<const Nest> band, const Destinations& destinations) {
  BandEmitter(frame, band, destinations).emit();
}

}  // namespace dy2st::codegen
