#include <cstdint>

#include "compiler/ir/shapes.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/rules.h"
#include "runtime/op.h"
#include "runtime/type.h"

namespace dy2st::passes::rules {
namespace {

/// The widest register tile.
constexpr int64_t kPanelBytes = 256;
/// Rows this far apart use only a few of a cache's sets.
constexpr int64_t kCollidingBytes = 1024;
/// Each row is then on a page of its own, and there are more than the processor keeps track of.
constexpr int64_t kPageBytes = 4096;
constexpr int64_t kMostPages = 256;
/// From this m and k on, the two copies cost less than they save.
constexpr int64_t kShortestSide = 128;

}  // namespace

ir::Value* split_into_panels(const ir::Operation& operation, ir::Builder& builder) {
  using ir::Op;
  const ir::Type& type = operation.result()->type;
  if (operation.op != Op::kMatmul || type.rank() != 2 || !type.is_fixed() || type.extents[1] <= 0)
    return nullptr;
  ir::Value* left = operation.operands[0];
  const int64_t m = type.extents[0];
  const int64_t k = left->type.extents[1];
  const int64_t n = type.extents[1];
  const auto size = static_cast<int64_t>(runtime::size_of(type.dtype));
  // A float32 panel could be oneDNN's where the whole is not, or the reverse.
  if (type.dtype == float32 || ir::assumed(m) < kShortestSide || k < kShortestSide) return nullptr;
  if (n * size % kCollidingBytes != 0 && (n * size < kPageBytes || k <= kMostPages)) return nullptr;
  if (const ir::Operation* turn = ir::produced_by(left, Op::kPermute)) {
    left = builder.primitive(Op::kTranspose, turn->operands,
                             turn->attributes);  // Each panel reads it.
  }
  const int64_t width = kPanelBytes / size;
  // A lone column would be summed in another order.
  const int64_t count = (n / width) - (n % width == 1 ? 1 : 0);
  const int64_t packed = count * width;
  const auto columns_from = [&](int64_t first, int64_t length) {
    ir::Value* right = operation.operands[1];
    return length == n ? right
                       : builder.primitive(Op::kSlice, {right}, {0, 1, k, first, 1, length});
  };
  ir::Value* columns =
      builder.primitive(Op::kReshape, {columns_from(0, packed)}, {k, count, width});
  ir::Value* panels = builder.primitive(Op::kPermute, {columns}, {1, 0, 2});
  ir::Value* repeated = builder.primitive(Op::kBroadcast, {left}, {count, m, k});
  ir::Value* parts = builder.primitive(Op::kMatmul, {repeated, panels});
  ir::Value* rows = builder.primitive(Op::kPermute, {parts}, {1, 0, 2});
  ir::Value* product = builder.primitive(Op::kReshape, {rows}, {m, packed});
  if (packed == n) return product;
  ir::Value* rest = builder.primitive(Op::kMatmul, {left, columns_from(packed, n - packed)});
  return builder.primitive(Op::kConcat, {product, rest}, {1});
}

}  // namespace dy2st::passes::rules
