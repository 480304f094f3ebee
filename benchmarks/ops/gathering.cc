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
