// The type rule of each primitive, for the op table. A run-time extent fits any other extent:
// comparing their values is the caller's job.
#pragma once

#include <span>

#include "runtime/op.h"
#include "runtime/type.h"

namespace dy2st::runtime::rules {

using Operands = std::span<const Type* const>;
using Rule = Type(Op op, Operands operands, const Attributes& attributes);

Rule cast, unsigned_cast, libm, sleef, formula, select;
Rule unary_number, unary_float, unary_bitwise;
Rule binary_any, binary_number, binary_float, binary_integer, binary_bitwise;
Rule comparison, integer_comparison;
Rule sum, extremum, arg_extremum;
Rule iota, extent, broadcast, reshape, permute, slice, update;
Rule take, put, concat, nonzero, matmul;
Rule sort, argsort, search_sorted, take_along, scatter;
Rule eliminate, solve_triangular, cholesky, determinant;
Rule cumulative_sum, reduce_segments;
Rule normalize, convolve, pool;
Rule join_runs, compare_runs;

}  // namespace dy2st::runtime::rules
