#include <tuple>

#include "ops/rows.h"
using namespace dy2st;

using Four = std::tuple<Tensor, Tensor, Tensor, Tensor>;

OP(sort) { return sort(x, 1); }
OP(sort_columns) { return sort(x, 0); }
OP(sort_all) { return sort(reshape(x, {-1})); }
OP(argsort) { return argsort(x, 1); }
OP(argsort_flat) { return argsort(x[{Slice(), 0}]); }
OP_OF(top_k, Pair, In x) { return top_k(x, 5); }
OP_OF(top_k_all, Pair, In x) { return top_k(reshape(x, {-1}), 50); }
OP_OF(searchsorted, Tensor, In sorted, In keys) { return searchsorted(sorted, keys); }
OP(nonzero) { return nonzero(x < y); }
OP_OF(isin, Tensor, In x, In values) { return isin(x, values); }
OP_OF(unique, Tensor, In x) { return unique(x); }
OP_OF(unique_values, Tensor, In x) { return unique_values(x); }
OP_OF(unique_counts, Pair, In x) { return unique_counts(x); }
OP_OF(unique_inverse, Pair, In x) { return unique_inverse(x); }
OP_OF(unique_all, Four, In x) { return unique_all(x); }
