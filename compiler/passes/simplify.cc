#include <array>

#include "compiler/passes/passes.h"
#include "compiler/passes/rewriter.h"
#include "compiler/passes/rules.h"

namespace dy2st::passes {

bool simplify(ir::Graph& graph) {
  // The first rule that applies wins, so those that add no op come first.
  static constexpr std::array kValueRules = {
      rules::remove_identity,        rules::fold_select,
      rules::fold_constants,         rules::fold_extent,
      rules::remove_trivial_operand, rules::remove_repeated_operand,
      rules::remove_round_trip,      rules::remove_unit_reduction,
      rules::fold_exit_code_test,    rules::merge_views,
      rules::use_rank_zero,          rules::fold_window_starts,
      rules::divide_by_shifting,     rules::slice_one_piece,
      rules::distribute_over_concat, rules::split_into_panels,
      rules::keep_channels_last,
  };
  static constexpr std::array kControlRules = {
      rules::remove_check_that_holds, rules::inline_constant_cond,    rules::forward_cond_results,
      rules::inline_single_trip,      rules::forward_invariant_state,
  };
  return Rewriter(kValueRules, kControlRules).run(graph);
}

}  // namespace dy2st::passes
