// A loop nest: one pass over a domain, which computes several outputs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "compiler/codegen/op_traits.h"
#include "compiler/codegen/placement.h"
#include "compiler/ir/graph.h"

namespace dy2st::codegen {

/// For each axis of a tensor, the axis of the domain that runs along it; none where its extent
/// is 1.
using AxisMap = absl::InlinedVector<std::optional<size_t>, 4>;

/// A tensor that is read at each point of the domain.
struct Source {
  const ir::Value* value = nullptr;
  AxisMap axes;
  /// It is read by the point's number in row-major order, and `axes` means nothing.
  bool flat = false;
};

enum class Role : uint8_t {
  kStore,   // The source is the result itself.
  kPiece,   // The source is one operand of a kConcat.
  kUpdate,  // The source replaces the window of a kUpdate.
  kPut,     // The sources are the values and the indices of a kPut.
  kReduce,  // The source, or the product of two, is reduced along the nest's reduced axis.
  kTotal,   // The source is reduced over the whole domain, in any order.
};

struct Output {
  const ir::Operation* operation = nullptr;
  Role role = Role::kStore;
  absl::InlinedVector<Source, 2> sources;
  /// Of a piece, an update or a put: the axes of the part that is written.
  AxisMap window;
  /// Of a piece: the lengths of those before it, with the constant ones added up in the first.
  Shape offset;

  const ir::Value* result() const { return operation->result(); }
};

struct Reduction {
  size_t axis = 0;
  /// The block and the lanes of runtime/sum_order.h; 0 leaves the choice free.
  int64_t block = 0;
  int64_t lanes = 0;
  /// The same lanes where vectors run across the sum: they then take turns. Else 0.
  int64_t interleave = 0;
};

struct Nest {
  /// Never empty. Vectors run along the last axis.
  Shape domain;
  std::optional<Reduction> reduction;
  /// A store comes before the outputs that read it.
  std::vector<Output> outputs;
  /// Instructions at each point.
  int64_t cost = 0;
  /// It changes part of a buffer in place, so it shares its loops with nothing.
  bool exclusive = false;

  /// Whether the domain may be walked as one axis.
  bool is_flat() const;
  /// Whether the source's elements and the domain's points match one to one, in order.
  bool covers(const Source& source) const;
  /// Whether a reduced axis other than the last dwarfs the rest. Threads then share its blocks,
  /// since otherwise each would read all of the operands.
  bool reduces_long_axis() const;
  bool reduces(size_t axis) const { return reduction && reduction->axis == axis; }
};

/// The nests that compute one primitive: one, or one for each piece of a kConcat.
std::vector<Nest> nests_for(const ir::Operation& operation, const Placements& placements);
/// The nest of a reduction or a product, supposing that its later extents are all 1 or are not.
Nest reduction_nest(const ir::Operation& operation, bool in_lanes, const Placements& placements);

/// Moves the outputs of `other` into `nest` if one pass can compute both. The caller answers for
/// their dependences, and may know that their domains have `same_size`.
bool try_fuse(Nest& nest, Nest& other, bool same_size);

}  // namespace dy2st::codegen
