// Which buffers and registers a piece of code reads through its inlined formulas, and where.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "compiler/codegen/nest.h"
#include "compiler/codegen/op_traits.h"
#include "compiler/codegen/placement.h"
#include "compiler/ir/graph.h"

namespace dy2st::codegen {

/// Which elements of a value a nest reads at a point of its domain.
enum class Access : uint8_t {
  /// The one with the point's number in row-major order.
  kSame,
  /// Cut the value into as many equal rows as the domain's first extent: some of the point's row.
  kRow,
  kAny,
  /// None: it is only the base of an update or a put.
  kBase,
};

/// One Access that covers both.
Access either(Access a, Access b);

struct Read {
  const ir::Value* value = nullptr;
  Access access = Access::kAny;
};

class Reads {
 public:
  Reads(const Nest& nest, const Placements& placements);
  /// Of an operation itself, without its regions.
  Reads(const ir::Operation& operation, const Placements& placements);

  const std::vector<Read>& all() const { return reads_; }
  std::optional<Access> access_to(const ir::Value* value) const;
  /// Whether an address depends on run-time values, which earlier checks may be guarding.
  bool needs_checks() const { return needs_checks_; }
  bool transposes() const { return transposes_; }

 private:
  void read(const ir::Value* value, Access access);
  void read_inputs(const ir::Operation& operation, Access access);
  void note_indexing(const ir::Operation& operation);
  Access input_access(const ir::Operation& operation, const ir::Value* input, Access access) const;

  const Placements* placements_;
  Extent rows_;
  std::vector<Read> reads_;
  absl::flat_hash_map<const ir::Value*, size_t> positions_;
  bool needs_checks_ = false;
  bool transposes_ = false;
};

}  // namespace dy2st::codegen
