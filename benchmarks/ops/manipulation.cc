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
