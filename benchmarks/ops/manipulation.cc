#include "ops/rows.h"
using namespace dy2st;

OP(reshape) { return reshape(x, {-1}) + 1; }
OP(transpose) { return transpose(x) + 1; }
OP(slice) { return x[{Slice(1), Slice(1)}] + 1; }
OP(slice_step) { return x[{Slice(), Slice({}, {}, 2)}] + 1; }
OP(broadcast_to) { return broadcast_to(x[0], x.shape()) + 1; }
OP(concat) { return concat({x, y}); }
OP(concat_columns) { return concat({x, y}, 1); }
OP(stack_last) { return stack({x, y}, 2); }
OP(zeros) { return zeros_like(x) + 1; }
OP(arange) { return arange(x.numel()); }
OP(eye) { return eye(x.size(1)); }
OP(flip) { return flip(x, 1) + 1; }
OP(roll) { return roll(x, 2, 1); }
OP(repeat) { return repeat(x, 2, 1); }
OP(repeat_rows) { return repeat(x, i % 3, 0); }
OP(tile) { return tile(x, {2, 2}); }
OP(pad) { return pad(x, {1, 2}, {1, 2}); }
OP(pad_reflect) { return pad(x, {1, 2}, {1, 2}, PadMode::kReflect); }
OP(tril) { return tril(x); }
OP(triu) { return triu(x, 1); }
OP(diagonal) { return diagonal(x) + 1; }
OP(diag) { return diag(x[0]); }
OP(linspace) { return linspace(0, 1, x.numel()); }
OP(meshgrid) { return stack(meshgrid({x[0], y[0]})); }
OP(permute_dims) { return permute_dims(x, {1, 0}) + 1; }
OP(matrix_transpose) { return matrix_transpose(x) + 1; }
OP(moveaxis) { return moveaxis(x, 0, 1) + 1; }
OP(expand_dims) { return expand_dims(x, 1) + 1; }
OP(squeeze) { return squeeze(expand_dims(x, 0), 0) + 1; }
OP(broadcast_arrays) { return broadcast_arrays({x, y[0]})[1] + 1; }
OP(split) { return split(x, 2)[1] + 1; }
OP(split_sizes) { return split_sizes(x, {3, x.size(0) - 3})[1] + 1; }
OP_OF(unstack, Tensors, USUAL_INPUTS) { return unstack(x[Slice(0, 4)]); }
