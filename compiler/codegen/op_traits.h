// What the code generator needs to know about an operation, from its types alone.
#pragma once

#include <cstdint>

#include "compiler/ir/graph.h"
#include "compiler/ir/shapes.h"

namespace dy2st::codegen {

using ir::Extent;
using ir::length_attribute;
using ir::Shape;
using ir::Shapes;
using ir::start_attribute;
using ir::step_attribute;

/// A tensor of up to this many elements is held as that many scalars.
inline constexpr int64_t kTinyElements = 9;
bool is_tiny(const ir::Type& type);

bool is_primitive(const ir::Operation& operation, ir::Op op);
bool is_elementwise(const ir::Operation& operation);
bool is_reduction(const ir::Operation& operation);
/// A kBroadcast, kReshape, kPermute or kSlice: a map of indices into its first operand.
bool is_view(const ir::Operation& operation);
/// A view that has all of its operand's elements, once each and in the same order.
bool is_reshaping(const ir::Operation& operation);
/// A reshaping that only adds or removes axes of extent 1.
bool keeps_axes(const ir::Operation& operation);
/// A kPermute whose last axis is not its operand's, so that vectors must be gathered.
bool is_transposition(const ir::Operation& operation);
/// A slice whose elements are consecutive in its operand.
bool is_consecutive_slice(const ir::Operation& operation);
/// A kUpdate that replaces a dense block of at least half of its base.
bool is_bulk_update(const ir::Operation& operation);

/// A kConcat that adds to the end of a tensor whose length is not fixed, which may grow in place.
bool is_append(const ir::Operation& operation);
/// A primitive that a routine computes from whole buffers.
bool is_routine(const ir::Operation& operation);
/// Whether any one element of the result is a short formula over elements of the operands.
bool is_pointwise(const ir::Operation& operation);

/// A reduction to one element whose terms may come in any order.
bool is_total(const ir::Operation& operation);
/// What a total reduces: its operand, before any reshaping.
const ir::Value* total_source(const ir::Operation& operation);

enum class Known : uint8_t { kNo, kYes, kAtRunTime };
/// Whether runtime/sum_order.h sums a reduction or a product in lanes.
Known sums_in_lanes(const ir::Operation& operation);
/// Whether a product is oneDNN's.
Known calls_onednn(const ir::Operation& operation);
bool typically_calls_onednn(const ir::Operation& operation);

/// For a sum in lanes, or a matrix-vector product, of a large transposed matrix: that matrix as it
/// was, which is better read along its rows than copied. Else null.
const ir::Value* summed_down_columns(const ir::Operation& operation);

/// The number of terms in each element of a reduction or a product, perhaps not a constant.
int64_t term_count(const ir::Operation& operation);
/// From this cost on, an op is worth a pass of its own if that fills its vectors.
inline constexpr int64_t kHeavyCost = 20;
/// Rows of up to this many elements leave most of a vector empty.
inline constexpr int64_t kNarrowRow = 6;

/// Roughly how many instructions the op itself spends on an element, or on a term.
int64_t instruction_cost(const ir::Operation& operation);

}  // namespace dy2st::codegen
