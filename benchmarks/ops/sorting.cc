#include "ops/rows.h"
using namespace dy2st;

OP(argsort) { return argsort(x, 1); }
OP(argsort_flat) { return argsort(x[{Slice(), 0}]); }
