#include <algorithm>
#include <initializer_list>
#include <limits>

#include <utility>

#include "dy2st/nn.h"
#include "dy2st/ops/elementwise.h"
#include "dy2st/ops/manipulation.h"
#include "dy2st/ops/products.h"
#include "frontend/tensor/call.h"
#include "frontend/tensor/operands.h"
#include "frontend/tensor/reduced_axes.h"
#include "frontend/tensor/tiles.h"

namespace dy2st::nn {
namespace {

using ops::Call;
using ops::Dim;
using ops::Dims;
using ops::Op;

constexpr double kUnseen = -std::numeric_limits<double>::infinity();

/// Along the last axis. A row with nothing to see gives zeros.
Tensor weights_of(const Tensor& scores) {
  const ops::ReducedAxes keys({scores.ndim() - 1}, scores.ndim());
  const auto reduce = [&](Op op, const Tensor& terms) {
    return keys.spread(keys.reduce(op, terms));
  };
  Tensor weights = exp(scores - maximum(reduce(Op::kMax, scores), dtype_info(scores.dtype()).min));
  // The peak's own weight is 1.
  return weights *= 1 / maximum(reduce(Op::kSum, weights), 1);
}

Tensor masked(const Call& call, Tensor scores, const Tensor& mask, bool is_causal) {
  const Dims dims = ops::dims_of(scores);
  if (mask.defined()) {
    call.require(!runtime::is_integer(mask.dtype()), "the mask must hold bools or floats, not ",
                 to_string(mask.dtype()));
    Call("attention's mask", mask).require_broadcast(ops::dims_of(mask), dims);
    if (mask.dtype() == bool_) {
      scores = where(mask, scores, kUnseen);
    } else {
      scores += ops::cast(mask, scores.dtype());
    }
  }
  if (!is_causal) return scores;
  const Dim queries = dims.end()[-2];
  const Tensor last_seen =
      ops::reshaped(ops::iota(queries) + (dims.back() - queries).operand(), {queries, 1});
  return where(ops::iota(dims.back()) <= last_seen, scores, kUnseen);
}

Dims with_last(Dims dims, std::initializer_list<Dim> last) {
  std::ranges::copy(last, dims.end() - last.size());
  return dims;
}

}  // namespace

Tensor attention(const Tensor& q, const Tensor& k, const Tensor& v, const Tensor& mask,
                 const AttentionOptions& options) {
  const Call call("attention", q, k, v);
  const int rank = q.ndim();
  call.require(rank >= 2 && k.ndim() == rank && v.ndim() == rank,
               "q, k and v must have one rank, of at least 2");
  const Dims queries = ops::dims_of(q);
  const Dims keys = ops::dims_of(k);
  const Dims values = ops::dims_of(v);
  call.require(queries.back() == keys.back(), "q and k must have one width");
  call.require(ops::are_equal(with_last(keys, {0}), with_last(values, {0})),
               "k and v may differ only in width");
  Dims grouped = queries;
  if (rank > 2) {
    call.require_broadcast({keys.begin(), keys.end() - 3}, {queries.begin(), queries.end() - 3});
    const Dim& heads = keys.end()[-3];
    const Dim group = queries.end()[-3] / ops::larger(heads, 1);
    call.require(group * heads == queries.end()[-3],
                 "the heads of q must be a multiple of those of k");
    // The heads that share keys are one head with more queries.
    grouped = with_last(queries, {heads, group * queries.end()[-2], queries.back()});
  }
  call.require_valid(with_last(queries, {keys.end()[-2]}));

  const DType dtype = ops::floating(result_type(q.dtype(), result_type(k.dtype(), v.dtype())));
  const auto widened = [&](const Tensor& x) { return ops::cast(x, runtime::widened(dtype)); };
  const Tensor scale = options.scale
                           ? ops::constant(*options.scale, runtime::widened(dtype))
                           : 1 / sqrt(widened(ops::constant(ops::larger(queries.back(), 1))));

  Tensor scores = ops::reshaped(
      matmul(ops::reshaped(widened(q) * scale, grouped), matrix_transpose(widened(k))),
      with_last(queries, {keys.end()[-2]}));
  const Tensor weights =
      ops::in_tiles(masked(call, std::move(scores), mask, options.causal), 1, weights_of);
  const Tensor mixed =
      matmul(ops::reshaped(weights, with_last(grouped, {keys.end()[-2]})), widened(v));
  return ops::cast(ops::reshaped(mixed, with_last(queries, {values.back()})), dtype);
}

}  // namespace dy2st::nn
