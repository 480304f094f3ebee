// The rules of `simplify`. None may change a bit of a result, so none is an identity of floats.
#pragma once

#include "compiler/ir/builder.h"
#include "compiler/ir/graph.h"
#include "compiler/passes/rewriter.h"

namespace dy2st::passes::rules {

// constant_rules.cc

/// An op of rank 0 on constants, computed by its eager kernel.
ir::Value* fold_constants(const ir::Operation& operation, ir::Builder& builder);
ir::Value* fold_extent(const ir::Operation& operation, ir::Builder& builder);
/// A run-time start of a slice or an update that is a constant becomes an attribute.
ir::Value* fold_window_starts(const ir::Operation& operation, ir::Builder& builder);
/// A select on a constant, or between two uses of one value.
ir::Value* fold_select(const ir::Operation& operation, ir::Builder& builder);

// view_rules.cc

/// A view, cast, concat or update that only repeats an operand.
ir::Value* remove_identity(const ir::Operation& operation, ir::Builder& builder);
/// A reshape, broadcast or permutation of another of its kind, and any view of one repeated value.
ir::Value* merge_views(const ir::Operation& operation, ir::Builder& builder);
/// Elementwise ops and updates take rank 0 as it is, with no broadcast.
ir::Value* use_rank_zero(const ir::Operation& operation, ir::Builder& builder);

// concat_rules.cc

/// A slice that lies in one piece of a concat reads that piece.
ir::Value* slice_one_piece(const ir::Operation& operation, ir::Builder& builder);
/// An elementwise op on a concat of a few pieces works on each piece, which then needs no copy.
ir::Value* distribute_over_concat(const ir::Operation& operation, ir::Builder& builder);

// layout_rules.cc

/// An elementwise op on a permutation of a convolution's result comes before the permutation, which
/// then meets the next convolution's and cancels.
ir::Value* keep_channels_last(const ir::Operation& operation, ir::Builder& builder);

// product_rules.cc

/// A large generated product whose right operand's rows would collide in the cache becomes a batch
/// of products with panels of its columns. The terms and their order stay the same.
ir::Value* split_into_panels(const ir::Operation& operation, ir::Builder& builder);

// integer_rules.cc, for bools too

/// As in x + 0, x * 1 and x & 0.
ir::Value* remove_trivial_operand(const ir::Operation& operation, ir::Builder& builder);
/// As in x & x and x == x.
ir::Value* remove_repeated_operand(const ir::Operation& operation, ir::Builder& builder);
/// Floor division by a power of two is a shift, and the remainder a mask.
ir::Value* divide_by_shifting(const ir::Operation& operation, ir::Builder& builder);
/// Two nots, or a cast after one that lost nothing.
ir::Value* remove_round_trip(const ir::Operation& operation, ir::Builder& builder);
/// A sum, max or min of one term.
ir::Value* remove_unit_reduction(const ir::Operation& operation, ir::Builder& builder);

// control_rules.cc

/// Comparing a constant with an exit code that a cond chose from two constants.
ir::Value* fold_exit_code_test(const ir::Operation& operation, ir::Builder& builder);
bool remove_check_that_holds(ir::Operation& operation, Rewriter& rewriter);
bool inline_constant_cond(ir::Operation& operation, Rewriter& rewriter);
/// A result that is one outer value on every path that reads it, or that restates the condition.
bool forward_cond_results(ir::Operation& operation, Rewriter& rewriter);
bool inline_single_trip(ir::Operation& operation, Rewriter& rewriter);
bool forward_invariant_state(ir::Operation& operation, Rewriter& rewriter);

}  // namespace dy2st::passes::rules
