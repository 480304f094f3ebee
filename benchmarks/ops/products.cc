#include "ops/rows.h"
using namespace dy2st;

OP(matmul) { return matmul(transpose(x), y); }
OP(matmul_vector) { return matmul(x, y[0]); }
OP(matmul_transposed_vector) { return matmul(transpose(x), y[{Slice(), 0}]); }
OP(dot) { return matmul(reshape(x, {-1}), reshape(y, {-1})); }
OP_OF(matmul_batched, Tensor, In a, In b) { return matmul(a, b); }
OP(vecdot) { return vecdot(x, y); }
OP_OF(tensordot, Tensor, In a, In b) { return tensordot(a, b, {0, 2}, {0, 1}); }
OP_OF(einsum_batched, Tensor, In a, In b) { return einsum("bij,bkj->bik", {a, b}); }
OP(einsum_rows) { return einsum("ij,ij->i", {x, y}); }
OP(einsum_outer) { return einsum("i,j", {x[0], y[0]}); }
OP_OF(einsum_trace, Tensor, In a, In b) { return einsum("bii->b", {a}) + einsum("bii->b", {b}); }
OP(einsum_chain) { return einsum("ij,kj,k->i", {x, y, x[{Slice(), 0}]}); }
