// How generated code is called.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "runtime/array.h"
#include "runtime/type.h"

namespace dy2st::codegen {

class Run;

inline constexpr std::string_view kEntryName = "dy2st_graph";

/// The function returns one of these, or 1 + the index in Interface::checks of the check that
/// failed.
inline constexpr int32_t kFinished = 0;
/// Run::rethrow() says why.
inline constexpr int32_t kThrown = -1;

/// - `arguments` holds two pointers for each argument: its elements and its extents.
/// - `results` holds, for each result of a fixed shape, an array that the function may write.
///   It is given back with where each result really is: nearly always there, but perhaps in an
///   argument, in another result's array, in the workspace or in the Run.
/// - `words` is given the run-time extents of the results in order, or a failed check's details.
/// - `workspace` is aligned to a cache line.
using Entry = int32_t (*)(const void* arguments, void** results, int64_t* words,
                          std::byte* workspace, Run* run);

/// A row-major tensor, as generated code hands it to a routine or to the host.
struct Operand {
  runtime::Type type() const {
    return {static_cast<DType>(dtype), runtime::Extents(extents, extents + rank)};
  }

  void* data;
  const int64_t* extents;
  int64_t rank;
  int64_t dtype;
};

/// Answers a graph's calls. It gives null for one that has no result, and may throw.
using Host = absl::FunctionRef<runtime::ArrayPtr(int64_t id, std::span<const Operand> operands)>;

struct Check {
  int64_t id = 0;

  size_t details = 0;
};

/// A part of the code, as profilers and debuggers name it.
struct Kernel {
  /// As in "max divide add".
  std::string ops;
  /// That of its main operation's location.
  int line = 0;
};

/// What a caller must know about one generated function.
struct Interface {
  size_t arguments = 0;
  std::vector<runtime::Type> results;
  std::vector<Check> checks;
  size_t words = 0;
  size_t workspace_bytes = 0;
  /// In the code's line table, line n stands for the nth of these, from 1.
  std::vector<Kernel> kernels;
};

}  // namespace dy2st::codegen
