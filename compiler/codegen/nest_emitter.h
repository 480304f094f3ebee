// The loops of one nest, on one thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "compiler/codegen/code.h"
#include "compiler/codegen/elements.h"
#include "compiler/codegen/frame.h"
#include "compiler/codegen/index.h"
#include "compiler/codegen/nest.h"
#include "compiler/codegen/reducer.h"
#include "compiler/codegen/tiling.h"

namespace dy2st::codegen {

struct Interval {
  Index begin;
  Index end;
  /// The length is known to be a multiple of this.
  int64_t multiple = 1;
};

/// Room for the partials of each block, when threads share the reduced axis.
struct BlockTable {
  llvm::Value* data = nullptr;
  Index blocks;
};

/// Each output is written to the `data` of its result's tensor; a store that has none is skipped.
class NestEmitter {
 public:
  NestEmitter(Frame& frame, const Nest& nest);

  const Nest& nest() const { return *nest_; }
  const RegisterTile& tile() const { return tile_; }
  /// The domain's, or their product if the nest is flat.
  const Indices& extents() const { return extents_; }

  /// Totals run on from one part to the next. This starts them, and `totals` gives what each has
  /// reached, in the order of the outputs.
  void start_totals();
  std::vector<Partial> totals();

  /// Runs the part of the domain that lies in `interval` along `axis`.
  void emit(size_t axis, const Interval& interval);

  /// The int64 words that the partials of one block take.
  Indices table_row() const;
  /// Runs one block of the reduced axis, and leaves its partials in the table.
  void emit_block(const BlockTable& table, const Index& block, const Interval& interval);
  void emit_combination(const BlockTable& table);

 private:
  /// Neighbouring elements of the reductions' results.
  struct Cell {
    Index flat;
    Lanes lanes;
  };
  /// What a register tile reduces: its first point, and where its results go.
  struct Group {
    Indices point;
    int rows = 1;
    Lanes lanes;
    std::vector<Cell> cells;
  };
  /// One for each reduction and each cell or row, the latter varying fastest.
  using Partials = std::vector<Partial>;
  using Variables = std::vector<llvm::SmallVector<llvm::AllocaInst*, 2>>;
  using ChunkBody = llvm::function_ref<void(const Index& first, Lanes lanes)>;
  using GroupBody = llvm::function_ref<void(const Group&)>;

  void emit_pointwise();
  void set_box(size_t axis, const Interval& interval);
  void for_outer_axes(Indices& point, size_t axis, Code::Block body);
  Index full_steps_end(const Interval& interval, int64_t step);
  void for_chunks(const Interval& interval, bool keep_width, ChunkBody body);
  void for_overlapping_chunks(const Interval& interval, ChunkBody body);
  void for_rows(Group group, GroupBody body);
  void for_groups(GroupBody body);

  Partials reduce_block(const Group& group, const Interval& terms);
  /// Takes in every `step`th term.
  Partials reduce_terms(const Group& group, const Interval& terms, int64_t step);
  /// Stores the results.
  void combine_blocks(const Group& group, const Index& blocks,
                      llvm::function_ref<Partials(const Index& block)> block);
  void store_results(const Group& group, const Partials& partials);
  llvm::Value* table_entry(const BlockTable& table, const Index& block, size_t reduction,
                           size_t part) const;

  void emit_trip(const Indices& point, int rows, Lanes lanes, const Variables& sums);
  Position position(const Elements& elements, const Source& source, const Indices& point) const;
  Index window_position(const Output& output, const Indices& point, llvm::Value* index) const;
  void add_to_total(const Output& output, size_t total, llvm::Value* term, Lanes lanes);

  Variables make_variables(const Partials& initial);
  Partials retire(const Variables& variables);
  Partial get(const Variables& variables, size_t index);
  void set(const Variables& variables, size_t index, const Partial& partial);

  Frame* frame_;
  Code* code_;
  const Nest* nest_;
  RegisterTile tile_;
  Indices extents_;
  size_t last_;
  std::vector<const Output*> reductions_;
  std::vector<Interval> box_;
  Variables totals_;
};

}  // namespace dy2st::codegen
