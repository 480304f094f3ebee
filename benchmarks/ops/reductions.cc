#include "ops/rows.h"
using namespace dy2st;

OP(sum) { return sum(x); }
OP(sum_rows) { return sum(x, 1); }
OP(sum_columns) { return sum(x, 0); }
OP(mean) { return mean(x); }
OP(mean_rows) { return mean(x, 1); }
OP(mean_columns) { return mean(x, 0); }
OP(max) { return max(x); }
OP(max_rows) { return max(x, 1); }
OP(max_columns) { return max(x, 0); }
OP(min) { return min(x); }
OP(min_rows) { return min(x, 1); }
OP(min_columns) { return min(x, 0); }
OP(argmax) { return argmax(x); }
OP(argmax_rows) { return argmax(x, 1); }
OP(argmax_columns) { return argmax(x, 0); }
OP(argmin) { return argmin(x); }
OP(argmin_rows) { return argmin(x, 1); }
OP(argmin_columns) { return argmin(x, 0); }
OP(sum_transposed) { return sum(transpose(x), 1); }
OP(any) { return any(x < 0); }
OP(all_rows) { return all(x > 0, 1); }
OP(logsumexp) { return logsumexp(x, 1); }
OP(softmax) { return softmax(x, 1); }
OP(softmax_columns) { return softmax(x, 0); }
