// Graphs of the kinds that the code generator must do well.
#pragma once

#include <string_view>

namespace dy2st::codegen::test {

inline constexpr std::string_view kEscapeLoop = R"(
graph(%c : float32[300,301]) {
  %limit = constant 4.0 : float32[]
  %one = constant 1 : int32[]
  %ten = constant 10 : int32[]
  %false = constant false : bool[]
  %last, %trips = while (%z = %c, %i = %one) : float32[300,301], int32[] {
    %square = multiply %z, %z : float32[300,301]
    %active = less %square, %limit : bool[300,301]
    %flat = reshape %active {90300} : bool[90300]
    %any = max %flat {0} : bool[]
    %next_i = add %i, %one : int32[]
    %again, %next = cond %any : bool[], float32[300,301] {
      %moved = add %square, %c : float32[300,301]
      %chosen = select %active, %moved, %z : float32[300,301]
      %more = less %i, %ten : bool[]
      yield %more, %chosen
    } else {
      yield %false, %z
    }
    yield %again, %next, %next_i
  }
  yield %last, %trips
})";

inline constexpr std::string_view kStencilLoop = R"(
graph(%start : float32[300,301]) {
  %half = constant 0.5 : float32[]
  %limit = constant 2.0 : float32[]
  %last = while (%u = %start) : float32[300,301] {
    %up = slice %u {0, 1, 298, 1, 1, 299} : float32[298,299]
    %right = slice %u {1, 1, 298, 2, 1, 299} : float32[298,299]
    %old = slice %u {1, 1, 298, 1, 1, 299} : float32[298,299]
    %both = add %up, %right : float32[298,299]
    %new = multiply %both, %half : float32[298,299]
    %step = subtract %new, %old : float32[298,299]
    %size = abs %step : float32[298,299]
    %flat = reshape %size {89102} : float32[89102]
    %change = max %flat {0} : float32[]
    %next = update %u, %new {1, 1, 298, 1, 1, 299} : float32[300,301]
    %again = less %limit, %change : bool[]
    yield %again, %next
  }
  yield %last
})";

inline constexpr std::string_view kProductAndSoftmax = R"(
graph(%x : float32[203,40], %w : float32[40,50]) {
  %scores = matmul %x, %w : float32[203,50]
  %top = max %scores {1} : float32[203]
  %top_column = reshape %top {203, 1} : float32[203,1]
  %tops = broadcast %top_column {203, 50} : float32[203,50]
  %shifted = subtract %scores, %tops : float32[203,50]
  %weights = exp %shifted : float32[203,50]
  %total = sum %weights {1} : float32[203]
  %total_column = reshape %total {203, 1} : float32[203,1]
  %totals = broadcast %total_column {203, 50} : float32[203,50]
  %result = divide %weights, %totals : float32[203,50]
  yield %result
})";

/// Each row is the one before it, doubled.
inline constexpr std::string_view kTableLoop = R"(
graph(%start : int64[500,37]) {
  %zero = constant 0 : int64[]
  %one = constant 1 : int64[]
  %end = constant 499 : int64[]
  %last, %rows = while (%table = %start, %i = %zero) : int64[500,37], int64[] {
    %row = slice %table, %i {?, 1, 1, 0, 1, 37} : int64[1,37]
    %twice = add %row, %row : int64[1,37]
    %j = add %i, %one : int64[]
    %next = update %table, %twice, %j {?, 1, 1, 0, 1, 37} : int64[500,37]
    %again = less %j, %end : bool[]
    yield %again, %next, %j
  }
  yield %last
})";

inline constexpr std::string_view kViews = R"(
graph(%x : float64[40,70], %y : float64[40,50], %z : float64[50,40], %row : float64[140]) {
  %turned = permute %z {1, 0} : float64[40,50]
  %left = slice %x {39, -1, 40, 3, 1, 50} : float64[40,50]
  %part = slice %row {1, 2, 50} : float64[50]
  %rows = broadcast %part {40, 50} : float64[40,50]
  %a = add %turned, %left : float64[40,50]
  %b = multiply %y, %rows : float64[40,50]
  %both = concat %a, %b {0} : float64[80,50]
  %result = abs %both : float64[80,50]
  yield %result
})";

}  // namespace dy2st::codegen::test
