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
OP(sum_bytes) { return sum(x); }
OP(sum_half_rows) { return sum(x, 1); }
OP(mean_integers) { return mean(x); }
OP_OF(sum_image, Tensor, In x) { return sum(x, {2, 3}); }
OP_OF(mean_channel, Tensor, In x) { return mean(x, {0, 2, 3}); }
OP_OF(max_leading, Tensor, In x) { return max(x, {0, 1}); }
OP_OF(prod, Tensor, In x) { return prod(x); }
OP_OF(prod_rows, Tensor, In x) { return prod(x, 1); }
OP_OF(prod_columns, Tensor, In x) { return prod(x, 0); }
OP(count_nonzero) { return count_nonzero(x); }
OP(count_nonzero_rows) { return count_nonzero(x, 1); }
OP(var) { return var(x); }
OP(var_rows) { return var(x, 1); }
OP(var_columns) { return var(x, 0); }
OP(stddev) { return stddev(x, 1, false, 1); }
OP(norm) { return linalg::norm(x); }
OP(norm_rows) { return linalg::norm(x, 1); }
OP(norm_columns) { return linalg::norm(x, 0); }
OP(vector_norm_one) { return linalg::vector_norm(x, 1, 1); }
OP(vector_norm_three) { return linalg::vector_norm(x, 3, 1); }
OP(cumulative_sum) { return cumulative_sum(x, 1); }
OP(cumulative_sum_columns) { return cumulative_sum(x, 0); }
OP_OF(cumulative_prod, Tensor, In x) { return cumulative_prod(x, 1); }
OP(diff) { return diff(x); }
