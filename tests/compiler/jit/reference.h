// What a graph should give: each op run by its eager kernel.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/ir/graph.h"
#include "compiler/jit/executable.h"
#include "runtime/array.h"

namespace dy2st::jit::test {

using Arrays = std::vector<runtime::ArrayPtr>;

struct Outcome {
  Arrays results;
  std::optional<int64_t> failed_check;
  /// For each call of the host, its id and then its operands. One with an odd id is answered with
  /// its first operand.
  Arrays calls;
};

Outcome interpret(const ir::Graph& graph, const Arrays& arguments);
Outcome execute(const Executable& executable, const Arrays& arguments, size_t results);

/// Equal bit for bit, except that any NaN stands for any other.
testing::AssertionResult identical(const Outcome& actual, const Outcome& expected);

runtime::ArrayPtr integer(int64_t value);

/// Small numbers with many ties. If `wild`, some are NaN, infinite, -0 or extreme.
runtime::ArrayPtr random_array(const ir::Type& type, uint64_t seed, bool wild = false);

}  // namespace dy2st::jit::test
