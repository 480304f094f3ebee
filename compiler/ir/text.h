// The IR as text. Printing and parsing round-trip.
//
//   graph(%0 : float32[3], %1 : bool[]) {
//     %2 = constant 0.5 : float32[]
//     %3 = while (%4 = %0) : float32[3]  loc("a.cc":11) {
//       %5 = multiply %4, %2 : float32[3]  loc("a.cc":12)
//       %6 = max %5 {0} : float32[]
//       %7 = less %2, %6 : bool[]
//       yield %7, %5
//     }
//     %8 = cond %1 : float32[3] {
//       yield %3
//     } else {
//       check %1 {0} "this path fails"
//       yield %0
//     }
//     yield %8
//   }
//
// An extent is a number, `?`, or a symbol: `$0`, or `$0~512` if it has a typical value.
// The parser also takes words as the names of values, and `//` comments.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "compiler/ir/graph.h"

namespace dy2st::ir {

enum class Locations : uint8_t { kShown, kLeftOut };

std::string print(const Graph& graph, Locations locations = Locations::kShown);
/// The first line of `operation` as `print(graph)` shows it. The graph need not be valid.
std::string print(const Graph& graph, const Operation& operation);
/// A constant's attribute, in the fewest digits that give it back.
std::string constant_text(DType dtype, int64_t bits);
/// Throws Error with the line and column of the first fault. It does not verify the graph.
Graph parse(std::string_view text);

}  // namespace dy2st::ir
