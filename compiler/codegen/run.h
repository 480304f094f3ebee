// What one run of generated code owns, so that code that leaves early has nothing to free.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <span>
#include <vector>

#include "compiler/codegen/abi.h"
#include "runtime/array.h"
#include "runtime/buffer.h"

namespace dy2st::codegen {

class Run {
 public:
  /// `host` may be null if the graph has no call. Routines get those of the `inputs` that they read
  /// as they are, with their attachments.
  Run(const Host* host, std::span<const runtime::ArrayPtr* const> inputs)
      : host_(host), inputs_(inputs) {}

  // Generated code calls these. Where they give null or false, `rethrow` says why.

  /// A buffer for a tensor of a DType and extents: `old`, which may be null, if that is large
  /// enough, and otherwise one to replace it. It starts with the `kept` elements at `source`.
  static std::byte* reserve(Run* run, std::byte* old, int64_t dtype, const int64_t* extents,
                            int64_t rank, const std::byte* source, int64_t kept) noexcept;
  /// Fills the last of the operands from the others, by a primitive's eager kernel.
  static bool fill(Run* run, int64_t op, const int64_t* attributes, int64_t attribute_count,
                   const Operand* operands, int64_t count) noexcept;
  /// Puts any result after the operands. It lasts until the next call with that id.
  static bool call(Run* run, int64_t id, Operand* operands, int64_t count) noexcept;

  [[noreturn]] void rethrow() const;

  /// Gives away the memory at `data` as an array of `type`, if that is this run's and wastes
  /// little.
  runtime::ArrayPtr release(const void* data, const runtime::Type& type);

 private:
  template <class Work>
  bool attempt(Work work) noexcept;
  runtime::ArrayPtr array_for(const Operand& operand) const;
  std::byte* replace(std::byte* old, size_t bytes, const std::byte* source, size_t kept);

  const Host* host_;
  std::span<const runtime::ArrayPtr* const> inputs_;
  std::vector<runtime::Buffer> buffers_;
  std::vector<runtime::ArrayPtr> answers_;  // By call.
  std::exception_ptr error_;
};

}  // namespace dy2st::codegen
