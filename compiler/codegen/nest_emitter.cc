#include "compiler/codegen/nest_emitter.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "compiler/codegen/op_traits.h"
#include "compiler/ir/graph.h"

namespace dy2st::codegen {
namespace {

constexpr int64_t kMostPartsOfPartial = 2;

Indices along(const AxisMap& axes, const Indices& point) {
  Indices coordinates;
  for (const std::optional<size_t>& axis : axes) coordinates.push_back(axis ? point[*axis] : 0);
  return coordinates;
}

Indices without(Indices indices, size_t axis) {
  indices.erase(indices.begin() + axis);
  return indices;
}

struct Store {
  llvm::Value* value;
  llvm::Value* data;
  Index flat;
};

}  // namespace

NestEmitter::NestEmitter(Frame& frame, const Nest& nest)
    : frame_(&frame),
      code_(&frame.code()),
      nest_(&nest),
      tile_(register_tile(nest, frame.placements(), code_->target())),
      extents_(frame.extents(nest.domain)) {
  if (nest.is_flat()) extents_ = {product(extents_)};
  last_ = extents_.size() - 1;
  for (const Output& output : nest.outputs) {
    if (output.role == Role::kReduce) reductions_.push_back(&output);
  }
}

void NestEmitter::start_totals() {
  Partials initial;
  for (const Output& output : nest_->outputs) {
    if (output.role != Role::kTotal) continue;
    initial.push_back(Reducer(*code_, *output.operation).empty(tile_.lanes));
  }
  totals_ = make_variables(initial);
}

std::vector<Partial> NestEmitter::totals() {
  Partials folded;
  for (const Output& output : nest_->outputs) {
    if (output.role != Role::kTotal) continue;
    folded.push_back(Reducer(*code_, *output.operation).fold({get(totals_, folded.size())}));
  }
  return folded;
}

void NestEmitter::emit(size_t axis, const Interval& interval) {
  set_box(axis, interval);
  if (!nest_->reduction) {
    emit_pointwise();
    return;
  }
  const Interval terms = box_[nest_->reduction->axis];
  const int64_t block = nest_->reduction->block;
  const std::optional<int64_t> count = terms.end.constant();
  for_groups([&](const Group& group) {
    if (block == 0 || (count && *count <= block)) {
      store_results(group, reduce_block(group, terms));
      return;
    }
    const auto reduce_one = [&](const Index& number) {
      const Index begin = number * block;
      const Index end = code_->least(begin + block, terms.end);
      return reduce_block(group, {begin, end, std::gcd(block, count.value_or(1))});
    };
    combine_blocks(group, code_->divide_up(terms.end, block), reduce_one);
  });
}

void NestEmitter::emit_pointwise() {
  Indices point(extents_.size());
  const auto for_columns = [&](llvm::function_ref<void(Lanes)> body) {
    for_chunks(box_[last_], false, [&](const Index& first, Lanes lanes) {
      point[last_] = first + Index::lane();
      body(lanes);
    });
  };
  const auto trip = [&](Lanes lanes) { emit_trip(point, 1, lanes, {}); };
  for_outer_axes(point, 0, [&] {
    if (!tile_.row_axis) return for_columns(trip);
    const Interval& rows = box_[*tile_.row_axis];
    code_->loop(rows.begin, rows.end, tile_.rows, [&](const Index& first) {
      const Index end = code_->least(first + tile_.rows, rows.end);
      for_columns([&](Lanes lanes) {
        code_->loop(first, end, 1, [&](const Index& row) {
          point[*tile_.row_axis] = row;
          trip(lanes);
        });
      });
    });
  });
}

Indices NestEmitter::table_row() const {
  Indices row = without(extents_, nest_->reduction->axis);
  row.push_back(std::ssize(reductions_) * kMostPartsOfPartial);
  return row;
}

llvm::Value* NestEmitter::table_entry(const BlockTable& table, const Index& block, size_t reduction,
                                      size_t part) const {
  const Index results = product(without(extents_, nest_->reduction->axis));
  const auto column = static_cast<int64_t>((reduction * kMostPartsOfPartial) + part);
  return code_->address(code_->getInt64Ty(), table.data,
                        (block * product(table_row())) + (results * column));
}

void NestEmitter::emit_block(const BlockTable& table, const Index& block,
                             const Interval& interval) {
  set_box(nest_->reduction->axis, interval);
  for_groups([&](const Group& group) {
    const Partials partials = reduce_block(group, interval);
    for (size_t i = 0; i < partials.size(); ++i) {
      const Cell& cell = group.cells[i % group.cells.size()];
      for (size_t part = 0; part < partials[i].size(); ++part) {
        code_->store(partials[i][part], table_entry(table, block, i / group.cells.size(), part),
                     cell.flat, cell.lanes);
      }
    }
  });
}

void NestEmitter::emit_combination(const BlockTable& table) {
  set_box(0, {0, extents_[0]});
  for_groups([&](const Group& group) {
    const auto load_block = [&](const Index& block) {
      Partials partials;
      for (size_t reduction = 0; reduction < reductions_.size(); ++reduction) {
        const Partial kinds = Reducer(*code_, *reductions_[reduction]->operation).empty(1);
        for (const Cell& cell : group.cells) {
          Partial& partial = partials.emplace_back();
          for (size_t part = 0; part < kinds.size(); ++part) {
            llvm::Value* entry = table_entry(table, block, reduction, part);
            partial.push_back(code_->load(kinds[part]->getType(), entry, cell.flat, cell.lanes));
          }
        }
      }
      return partials;
    };
    combine_blocks(group, table.blocks, load_block);
  });
}

// Loops.

void NestEmitter::set_box(size_t axis, const Interval& interval) {
  box_.clear();
  for (const Index& extent : extents_) box_.push_back({0, extent});
  box_[axis] = interval;
}

/// The axes that the register tile has no part in.
void NestEmitter::for_outer_axes(Indices& point, size_t axis, Code::Block body) {
  if (axis == last_) {
    body();
  } else if (nest_->reduces(axis) || axis == tile_.row_axis) {
    for_outer_axes(point, axis + 1, body);
  } else {
    const auto trip = [&](const Index& coordinate) {
      point[axis] = coordinate;
      for_outer_axes(point, axis + 1, body);
    };
    code_->loop(box_[axis].begin, box_[axis].end, 1, trip, tile_.unrolled ? kTinyElements : 1);
  }
}

Index NestEmitter::full_steps_end(const Interval& interval, int64_t step) {
  if (interval.multiple % step == 0) return interval.end;
  llvm::Value* length = code_->evaluate(interval.end - interval.begin);
  return interval.begin + Index::of(code_->CreateAnd(length, code_->getInt64(-step)));
}

/// Whole vectors, and then a masked one.
void NestEmitter::for_chunks(const Interval& interval, bool keep_width, ChunkBody body) {
  const Index full = full_steps_end(interval, tile_.lanes);
  code_->loop(
      interval.begin, full, tile_.lanes, [&](const Index& first) { body(first, {tile_.lanes}); },
      tile_.unrolled ? kTinyElements : 1);
  const Index rest = interval.end - full;
  const std::optional<int64_t> known = rest.constant();
  const int lanes = known && *known > 0 && !keep_width
                        ? static_cast<int>(std::bit_ceil(static_cast<uint64_t>(*known)))
                        : tile_.lanes;
  code_->branch(code_->CreateICmpSGT(code_->evaluate(rest), code_->getInt64(0)),
                [&] { body(full, code_->first_lanes(lanes, rest)); });
}

/// Whole vectors, of which the last steps back over the one before, unless there is less than one.
/// Masked stores are slow, and a body that only reduces can run twice.
void NestEmitter::for_overlapping_chunks(const Interval& interval, ChunkBody body) {
  const Index length = interval.end - interval.begin;
  llvm::Value* count = code_->evaluate(length);
  code_->branch(
      code_->CreateICmpSGE(count, code_->getInt64(tile_.lanes)),
      [&] {
        code_->loop(interval.begin, interval.end, tile_.lanes, [&](const Index& first) {
          body(code_->least(first, interval.end - tile_.lanes), {tile_.lanes});
        });
      },
      [&] {
        code_->branch(code_->CreateICmpSGT(count, code_->getInt64(0)),
                      [&] { body(interval.begin, code_->first_lanes(tile_.lanes, length)); });
      });
}

/// Whole tiles of rows, and then the rest one by one.
void NestEmitter::for_rows(Group group, GroupBody body) {
  const size_t reduced = nest_->reduction->axis;
  const auto run = [&](int rows) {
    group.rows = rows;
    group.cells.clear();
    const Indices results = without(extents_, reduced);
    Indices point = group.point;
    if (reduced == last_) {
      group.cells.push_back(
          {linearize(without(point, reduced), results) + Index::lane(), Lanes{rows}});
    }
    for (int row = 0; reduced != last_ && row < rows; ++row) {
      if (row > 0) point[*tile_.row_axis] = point[*tile_.row_axis] + 1;
      group.cells.push_back({linearize(without(point, reduced), results), group.lanes});
    }
    body(group);
  };
  if (!tile_.row_axis) {
    run(1);
    return;
  }
  const auto run_from = [&](const Index& begin, const Index& end, int rows) {
    code_->loop(begin, end, rows, [&](const Index& row) {
      group.point[*tile_.row_axis] = row;
      run(rows);
    });
  };
  const Interval& interval = box_[*tile_.row_axis];
  const Index full = full_steps_end(interval, tile_.rows);
  run_from(interval.begin, full, tile_.rows);
  run_from(full, interval.end, 1);
}

void NestEmitter::for_groups(GroupBody body) {
  Indices point(extents_.size());
  for_outer_axes(point, 0, [&] {
    if (nest_->reduces(last_)) {
      for_rows({point, 1, {}, {}}, body);
      return;
    }
    // Rows are inside columns, so a product's panel of columns stays in the cache.
    const auto for_panel = [&](const Index& first, Lanes lanes) {
      point[last_] = first + Index::lane();
      for_rows({point, 1, lanes, {}}, body);
    };
    if (!extents_[last_].constant() && reductions_.size() == nest_->outputs.size()) {
      for_overlapping_chunks(box_[last_], for_panel);
    } else {
      for_chunks(box_[last_], false, for_panel);
    }
  });
}

// Reductions.

NestEmitter::Partials NestEmitter::reduce_block(const Group& group, const Interval& terms) {
  const int64_t lanes = nest_->reduction->interleave;
  if (lanes == 0) return reduce_terms(group, terms, 1);
  // For each sum, what each lane has reached.
  std::vector<std::pair<llvm::Type*, llvm::Value*>> tables;
  const auto entry = [&](size_t sum, const Index& lane) {
    return code_->CreateGEP(tables[sum].first, tables[sum].second, code_->evaluate(lane));
  };
  const auto load = [&](size_t sum, const Index& lane) -> llvm::Value* {
    return code_->CreateLoad(tables[sum].first, entry(sum, lane));
  };
  code_->loop(0, lanes, 1, [&](const Index& lane) {
    for (const Partial& partial : reduce_terms(group, {terms.begin + lane, terms.end}, lanes)) {
      tables.emplace_back(partial[0]->getType(), code_->local(partial[0]->getType(), lanes));
      code_->CreateStore(partial[0], entry(tables.size() - 1, lane));
    }
  });
  Partials folded;
  for (size_t sum = 0; sum < tables.size(); ++sum) {
    for (int64_t half = lanes / 2; half > 0; half /= 2) {
      code_->loop(0, half, 1, [&](const Index& lane) {
        llvm::Value* lower = load(sum, lane);
        llvm::Value* both = code_->CreateFAdd(lower, load(sum, lane + half));
        code_->CreateStore(both, entry(sum, lane));
      });
    }
    folded.push_back({load(sum, 0)});
  }
  return folded;
}

NestEmitter::Partials NestEmitter::reduce_terms(const Group& group, const Interval& terms,
                                                int64_t step) {
  const size_t reduced = nest_->reduction->axis;
  Partials initial;
  for (const Output* output : reductions_) {
    const int lanes = reduced == last_ ? tile_.lanes : group.lanes.count;
    initial.insert(initial.end(), group.rows, Reducer(*code_, *output->operation).empty(lanes));
  }
  const Variables sums = make_variables(initial);
  Indices point = group.point;
  if (reduced == last_) {
    for_chunks(terms, true, [&](const Index& first, Lanes lanes) {
      point[reduced] = first + Index::lane();
      emit_trip(point, group.rows, lanes, sums);
    });
  } else {
    code_->loop(terms.begin, terms.end, step, [&](const Index& term) {
      point[reduced] = term;
      emit_trip(point, group.rows, group.lanes, sums);
    });
  }
  Partials partials = retire(sums);
  if (reduced != last_) return partials;
  Partials folded;
  for (const Output* output : reductions_) {
    const auto first = partials.begin() + (std::ssize(folded) * group.rows);
    folded.push_back(Reducer(*code_, *output->operation).fold({first, first + group.rows}));
  }
  return folded;
}

void NestEmitter::combine_blocks(const Group& group, const Index& blocks,
                                 llvm::function_ref<Partials(const Index&)> block) {
  Partials partials;
  for (const Output* output : reductions_) {
    const Reducer reducer(*code_, *output->operation);
    for (const Cell& cell : group.cells) {
      partials.push_back(reducer.widen(reducer.empty(cell.lanes.count)));
    }
  }
  const Variables sums = make_variables(partials);
  const auto add = [&](const Partials& next) {
    for (size_t i = 0; i < next.size(); ++i) {
      const Reducer reducer(*code_, *reductions_[i / group.cells.size()]->operation);
      const Partial wide = reducer.widen(next[i]);
      set(sums, i, reducer.combine(get(sums, i), wide));
    }
  };
  // Widening a short sum costs as much as its terms, and a lone block does not need it.
  llvm::Value* has_several = code_->CreateICmpNE(code_->evaluate(blocks), code_->getInt64(1));
  code_->loop(0, blocks, 1, [&](const Index& number) {
    const Partials next = block(number);
    code_->branch(has_several, [&] { add(next); }, [&] { store_results(group, next); });
  });
  const Partials combined = retire(sums);
  code_->branch(has_several, [&] { store_results(group, combined); });
}

void NestEmitter::store_results(const Group& group, const Partials& partials) {
  for (size_t i = 0; i < partials.size(); ++i) {
    const Output& output = *reductions_[i / group.cells.size()];
    const Cell& cell = group.cells[i % group.cells.size()];
    code_->store(Reducer(*code_, *output.operation).finish(partials[i]),
                 (*frame_)[output.result()].data, cell.flat, cell.lanes);
  }
}

// The inner loop's body.

void NestEmitter::emit_trip(const Indices& first_point, int rows, Lanes lanes,
                            const Variables& sums) {
  Elements elements(*frame_, lanes);
  std::vector<Store> stores;
  Indices point = first_point;
  for (int row = 0; row < rows; ++row) {
    if (row > 0) point[*tile_.row_axis] = point[*tile_.row_axis] + 1;
    size_t reduction = 0;
    size_t total = 0;
    for (const Output& output : nest_->outputs) {
      llvm::Value* data = (*frame_)[output.result()].data;
      llvm::SmallVector<llvm::Value*, 2> values;
      for (const Source& source : output.sources) {
        const Position place = position(elements, source, point);
        values.push_back(output.role == Role::kStore ? elements.compute(source.value, place)
                                                     : elements.read(source.value, place));
      }
      if (output.role == Role::kReduce) {
        const size_t sum = (reduction++ * rows) + row;
        const Reducer reducer(*code_, *output.operation);
        // Masked columns are never stored, so only masked terms need keeping out.
        const Lanes terms = nest_->reduces(last_) ? lanes : Lanes{lanes.count};
        set(sums, sum, reducer.add(get(sums, sum), values, point[nest_->reduction->axis], terms));
      } else if (output.role == Role::kTotal) {
        add_to_total(output, total++, values[0], lanes);
      } else if (output.role != Role::kStore) {
        stores.push_back({values[0], data, window_position(output, point, values.back())});
      } else if (data != nullptr) {
        stores.push_back({values[0], data, linearize(point, extents_)});
      }
    }
  }
  // After every load, since an output may have taken over the buffer of an input.
  for (const Store& store : stores) code_->store(store.value, store.data, store.flat, lanes);
}

Position NestEmitter::position(const Elements& elements, const Source& source,
                               const Indices& point) const {
  if (source.flat) return {linearize(point, extents_), std::nullopt};
  Position place = elements.at(source.value, along(source.axes, point));
  // Equal run-time extents may be different LLVM values; the domain's make stores be found again.
  if (nest_->covers(source)) place.flat = linearize(point, extents_);
  return place;
}

/// `index` is that of a put.
Index NestEmitter::window_position(const Output& output, const Indices& point,
                                   llvm::Value* index) const {
  const ir::Operation& operation = *output.operation;
  Indices coordinates = along(output.window, point);
  if (output.role == Role::kUpdate) {
    coordinates = from_window(*frame_, operation, std::move(coordinates));
  } else if (output.role == Role::kPut) {
    coordinates[axis_of(operation)] = Index::of(index);
  } else {
    Index& coordinate = coordinates[axis_of(operation)];
    for (const Index& length : frame_->extents(output.offset)) coordinate = coordinate + length;
  }
  return linearize(coordinates, frame_->extents(output.result()));
}

void NestEmitter::add_to_total(const Output& output, size_t total, llvm::Value* term, Lanes lanes) {
  if (lanes.count < tile_.lanes) {  // A narrow tail.
    const auto pad = [&](llvm::Value* part) {
      std::vector<llvm::Value*> parts(tile_.lanes / lanes.count,
                                      llvm::Constant::getNullValue(part->getType()));
      parts[0] = part;
      return code_->concatenate(parts);
    };
    term = pad(code_->splat(term, lanes.count));
    lanes = {tile_.lanes,
             pad(lanes.mask != nullptr ? lanes.mask : code_->splat(code_->getTrue(), lanes.count))};
  }
  const Reducer reducer(*code_, *output.operation);
  set(totals_, total, reducer.add(get(totals_, total), {term}, 0, lanes));
}

NestEmitter::Variables NestEmitter::make_variables(const Partials& initial) {
  Variables variables;
  for (const Partial& partial : initial) {
    variables.emplace_back();
    for (llvm::Value* part : partial) variables.back().push_back(code_->variable(part));
  }
  return variables;
}

NestEmitter::Partials NestEmitter::retire(const Variables& variables) {
  Partials partials;
  for (const auto& parts : variables) {
    partials.emplace_back();
    for (llvm::AllocaInst* part : parts) partials.back().push_back(code_->retire(part));
  }
  return partials;
}

Partial NestEmitter::get(const Variables& variables, size_t index) {
  Partial partial;
  for (llvm::AllocaInst* variable : variables[index]) partial.push_back(code_->get(variable));
  return partial;
}

void NestEmitter::set(const Variables& variables, size_t index, const Partial& partial) {
  for (size_t i = 0; i < partial.size(); ++i) code_->CreateStore(partial[i], variables[index][i]);
}

}  // namespace dy2st::codegen
