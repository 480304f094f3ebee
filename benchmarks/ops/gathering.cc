#include "ops/rows.h"
using namespace dy2st;

static Tensor with_rows(Tensor x, In i, In rows) {
  x.at(i) = rows;
  return x;
}

OP(take_rows) { return x[i]; }
OP(take_elements) { return take(reshape(x, {-1}), i); }
OP(mask) { return x[x < y]; }
OP(put_rows) { return with_rows(x, i, y); }
OP_OF(take_along_axis, Tensor, In x, In i, In /*v*/) { return take_along_axis(x, i, 1); }
OP_OF(take_along_columns, Tensor, In x, In i, In /*v*/) { return take_along_axis(x, i, 0); }
OP_OF(gather_nd, Tensor, In x, In i, In /*v*/) { return gather_nd(x, i); }
OP_OF(scatter, Tensor, In x, In i, In v) { return scatter(x, i, v, 1); }
OP_OF(scatter_max, Tensor, In x, In i, In v) { return scatter(x, i, v, 1, ScatterMode::kMax); }
OP_OF(scatter_nd, Tensor, In x, In i, In v) { return scatter_nd(x, i, v); }
OP_OF(segment_sum, Tensor, In x, In ids) { return segment_sum(x, ids, x.size(0) / 8); }
OP_OF(segment_sum_flat, Tensor, In x, In ids) { return segment_sum(x, ids, x.size(0) / 8); }
OP_OF(segment_prod, Tensor, In x, In ids) { return segment_prod(x, ids, x.size(0) / 8); }
OP_OF(segment_mean, Tensor, In x, In ids) { return segment_mean(x, ids, x.size(0) / 8); }
OP_OF(segment_max, Tensor, In x, In ids) { return segment_max(x, ids, x.size(0) / 8); }
OP_OF(segment_min_flat, Tensor, In x, In ids) { return segment_min(x, ids, x.size(0) / 8); }
OP_OF(bincount, Tensor, In /*x*/, In ids) { return bincount(ids); }
OP_OF(bincount_weights, Tensor, In x, In ids) { return bincount(ids, x); }
OP(one_hot) { return one_hot(i, i.size(0)); }
