#include "ops/rows.h"
using namespace dy2st;

OP(matmul) { return matmul(transpose(x), y); }
OP(matmul_vector) { return matmul(x, y[0]); }
OP(matmul_transposed_vector) { return matmul(transpose(x), y[{Slice(), 0}]); }
OP(dot) { return matmul(reshape(x, {-1}), reshape(y, {-1})); }
