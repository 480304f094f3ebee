#include "compiler/jit/executable.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <fstream>
#include <span>
#include <sstream>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "absl/strings/substitute.h"
#include "compiler/ir/text.h"
#include "dy2st/error.h"
#include "runtime/threads.h"
#include "tests/compiler/codegen/examples.h"
#include "tests/compiler/jit/reference.h"

namespace dy2st::jit::test {
namespace {

using runtime::Array;
using runtime::ArrayPtr;
using testing::HasSubstr;
using testing::ThrowsMessage;

testing::AssertionResult matches_eager(const std::string& text, const Arrays& arguments) {
  const ir::Graph graph = ir::parse(text);
  return identical(execute(Executable(ir::parse(text)), arguments, graph.body.yields.size()),
                   interpret(graph, arguments));
}

TEST(Executable, FailedCheckGivesItsDetailsAndNoResults) {
  const Executable executable(ir::parse(R"(graph(%i : int64[], %n : int64[]) {
    %ok = less %i, %n : bool[]
    check %ok, %i, %n {7} "index $0 is not below $1"
    yield %i
  })"));
  const int64_t index = 12;
  const int64_t limit = -5;
  Arrays results(1);
  const auto failure =
      executable.run(std::vector<Argument>{{&index, nullptr}, {&limit, nullptr}}, results);
  ASSERT_TRUE(failure);
  EXPECT_EQ(failure->id, 7);
  EXPECT_EQ(failure->details, (std::vector<int64_t>{12, -5}));
  EXPECT_EQ(results[0], nullptr);
}

TEST(Executable, ImpossibleExtentThrowsAndTheCodeStillWorks) {
  const Executable executable(ir::parse(R"(graph(%n : int64[]) {
    %numbers = iota %n {?} : int64[?]
    yield %numbers
  })"));
  for (const int64_t length : {int64_t{-1}, int64_t{1} << 62}) {
    EXPECT_THAT([&] { execute(executable, {integer(length)}, 1); },
                ThrowsMessage<Error>(HasSubstr("an extent is negative or too large")));
  }
  EXPECT_EQ(execute(executable, {integer(20)}, 1).results[0]->numel(), 20);
}

TEST(Executable, FailedAllocationThrowsAndLeaksNothing) {
  const Executable executable(ir::parse(R"(graph(%x : float32[?], %n : int64[]) {
    %twice = concat %x, %x {0} : float32[?]
    %echo = call %twice {1} "echo" : float32[?]
    %numbers = iota %n {?} : int64[?]
    yield %twice, %echo, %numbers
  })"));
  const Arrays arguments = {random_array({float32, {1000}}, 1), integer(int64_t{1} << 59)};
  const auto heap_after = [&](int runs) {
    for (int i = 0; i < runs; ++i) {
      EXPECT_THAT([&] { execute(executable, arguments, 3); },
                  ThrowsMessage<Error>(HasSubstr("out of memory")));
    }
    return mallinfo2().uordblks;
  };
  const size_t before = heap_after(10);
  EXPECT_LT(heap_after(100), before + 8000);  // The size of one `%twice`.
}

TEST(Executable, WhatTheHostThrowsEndsTheRun) {
  const Executable executable(
      ir::parse(R"(graph() { call {0} "first"  call {1} "second"  yield })"));
  int calls = 0;
  const auto refuse = [&](int64_t /*id*/,
                          std::span<const codegen::Operand> /*operands*/) -> ArrayPtr {
    ++calls;
    throw std::out_of_range("refused");
  };
  const codegen::Host host = refuse;
  EXPECT_THROW(executable.run({}, {}, &host), std::out_of_range);
  EXPECT_EQ(calls, 1);
}

TEST(Executable, AppendsInPlaceAlsoInABranchAndBesideAReadOfTheLastRow) {
  const Executable executable(ir::parse(R"(graph(%first : int64[1,16], %trips : int64[]) {
    %one = constant 1 : int64[]
    %all, %n = while (%x = %first, %i = %one) : int64[?,16], int64[] {
      %again = less %i, %trips : bool[]
      %next = cond %again : int64[?,16] {
        %end = subtract %i, %one : int64[]
        %last = slice %x, %end {?, 1, 1, 0, 1, 16} : int64[1,16]
        %row = add %last, %one : int64[1,16]
        %longer = concat %x, %row {0} : int64[?,16]
        %step = subtract %row, %last : int64[1,16]
        call %longer, %step {0} "watch"
        yield %longer
      } else {
        yield %x
      }
      %j = add %i, %one : int64[]
      yield %again, %next, %j
    }
    yield %all
  })"));
  const std::array<int64_t, 16> first{};
  const int64_t trips = 5000;
  const void* place = nullptr;
  int moves = 0;
  const auto watch = [&](int64_t /*id*/, std::span<const codegen::Operand> operands) {
    moves += std::exchange(place, operands[0].data) != operands[0].data ? 1 : 0;
    return ArrayPtr();
  };
  const codegen::Host host = watch;
  Arrays results(1);
  executable.run(std::vector<Argument>{{first.data(), nullptr}, {&trips, nullptr}}, results, &host);
  EXPECT_LT(moves, 30);
  ASSERT_EQ(results[0]->numel(), trips * 16);
  const auto* values = reinterpret_cast<const int64_t*>(results[0]->data());
  for (int64_t i = 0; i < trips * 16; ++i) ASSERT_EQ(values[i], i / 16);
}

TEST(Executable, RefusesTheWrongNumberOfArguments) {
  const Executable executable(ir::parse("graph(%n : int64[]) { yield %n }"));
  EXPECT_THAT([&] { execute(executable, {}, 1); },
              ThrowsMessage<Error>(HasSubstr("the graph takes 1 arguments")));
}

TEST(Executable, ResultsShareNoMemoryUnseenHoweverTheirBuffersWereSwapped) {
  const std::string text = R"(graph(%x : float32[40], %trips : int64[]) {
    %one = constant 1 : int64[]
    %p = abs %x : float32[40]
    %q = negate %x : float32[40]
    %a, %b, %n = while (%u = %p, %v = %q, %i = %one) : float32[40], float32[40], int64[] {
      %again = less %i, %trips : bool[]
      %j = add %i, %one : int64[]
      yield %again, %v, %u, %j
    }
    yield %a, %b, %a, %x
  })";
  const ArrayPtr x = random_array({float32, {40}}, 1);
  for (const int64_t trips : {1, 2, 3}) EXPECT_TRUE(matches_eager(text, {x, integer(trips)}));
  const Arrays results = execute(Executable(ir::parse(text)), {x, integer(1)}, 4).results;
  EXPECT_EQ(results[0], results[2]);  // One array, so that a write to either copies it.
  EXPECT_NE(results[0]->data(), results[1]->data());
  EXPECT_NE(results[3]->data(), x->data());
}

TEST(Executable, ChoosesTheOrderOfAProductFromRunTimeExtents) {
  const std::string text = R"(graph(%a : float32[?,?], %b : float32[?,?]) {
    %product = matmul %a, %b : float32[?,?]
    %sums = sum %b {0} : float32[?]
    yield %product, %sums
  })";
  const ir::Graph graph = ir::parse(text);
  const Executable executable(ir::parse(text));
  for (const auto& [m, k, n] : std::vector<std::array<int64_t, 3>>{
           {5, 9000, 1}, {5, 2500, 3}, {1, 2500, 300}, {300, 300, 300}, {3, 0, 4}}) {
    const Arrays arguments = {random_array({float32, {m, k}}, 1),
                              random_array({float32, {k, n}}, 2)};
    EXPECT_TRUE(identical(execute(executable, arguments, 2), interpret(graph, arguments)))
        << m << " by " << k << " by " << n;
  }
}

// On one thread, oneDNN's rounding depends on nothing but the operands and their layout.
TEST(Executable, GivesOneDnnTheLayoutThatEagerCodeDoes) {
  const std::string text = R"(graph(%x : float32[?,?]) {
    %y = negate %x : float32[?,?]
    %turned = permute %y {1, 0} : float32[?,?]
    %z = add %y, %x : float32[?,?]
    %w = subtract %z, %y : float32[?,?]
    %product = matmul %w, %turned : float32[?,?]
    yield %product
  })";
  const int threads = runtime::thread_count();
  runtime::set_thread_count(1);
  for (const int64_t n : {20, 140, 200}) {
    EXPECT_TRUE(matches_eager(text, {random_array({float32, {n, n}}, 1)})) << n;
  }
  runtime::set_thread_count(threads);
}

TEST(Executable, UpdatesOneElementOfATensorThatIsTypicallyTiny) {
  EXPECT_TRUE(matches_eager(R"(graph(%n : int64[], %x : int64[$0~2]) {
    %changed = update %x, %n {1, 1, 1} : int64[$0~2]
    yield %changed
  })",
                            {integer(40), random_array({int64, {40}}, 1)}));
}

TEST(Executable, TilesOfRunTimeWidthShareOneBufferAmongThreads) {
  const std::string text = R"(graph(%m : int64[], %n : int64[], %x : float32[$0,$1~64]) {
    %weights = exp %x : float32[$0,$1~64]
    %total = sum %weights {1} : float32[$0]
    %column = reshape %total {$0, 1} : float32[$0,1]
    %totals = broadcast %column {$0, $1~64} : float32[$0,$1~64]
    %shares = divide %weights, %totals : float32[$0,$1~64]
    %top = max %shares {1} : float32[$0]
    yield %top
  })";
  const ir::Graph graph = ir::parse(text);
  const Executable executable(ir::parse(text));
  for (const auto& [m, n] : {std::pair(0, 5), {5, 0}, {3, 1}, {65, 9000}, {3001, 77}}) {
    const Arrays arguments = {integer(m), integer(n), random_array({float32, {m, n}}, 1)};
    EXPECT_TRUE(identical(execute(executable, arguments, 1), interpret(graph, arguments)))
        << m << " by " << n;
  }
}

TEST(Executable, AppendsToARunOfAVectorWhetherOrNotThatIsReadAgain) {
  for (const std::string_view other : {"%y", "%x"}) {
    EXPECT_TRUE(matches_eager(R"(graph(%first : int32[40]) {
      %zero = constant 0 : int64[]
      %one = constant 1 : int64[]
      %trips = constant 9 : int64[]
      %all, %old, %n = while (%x = %first, %y = %first, %i = %zero) : int32[?], int32[?], int64[] {
        %size = extent %x {0} : int64[]
        %kept = subtract %size, %i : int64[]
        %run = slice %x, %i, %kept {?, 1, ?} : int32[?]
        %front = slice %x {0, 1, 30} : int32[30]
        %longer = concat %run, %front {0} : int32[?]
        %j = add %i, %one : int64[]
        %again = less %j, %trips : bool[]
        yield %again, %longer, )" +
                                  std::string(other) + R"(, %j
      }
      yield %all, %old
    })",
                              {random_array({int32, {40}}, 1, false)}));
  }
}

TEST(Executable, SortsLongRowsOfEveryDtypeWithTiesAndNans) {
  for (const DType dtype : {bool_, int32, int64, float32, float64}) {
    const runtime::Type type{dtype, {300, 5}};
    EXPECT_TRUE(
        matches_eager("graph(%x : " + to_string(type) +
                          ") { %order = argsort %x {0, 0, 300} : int64[300,5] yield %order }",
                      {random_array(type, 1, true)}))
        << dtype;
  }
}

TEST(Executable, NeverReadsPastAnArgumentNorWritesIt) {
  const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  auto* memory = static_cast<std::byte*>(
      mmap(nullptr, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ASSERT_EQ(mprotect(memory + page, page, PROT_READ), 0);
  const std::string text = R"(graph(%x : float32[37]) {
    %even = slice %x {0, 2, 19} : float32[19]
    %backward = slice %x {18, -1, 19} : float32[19]
    %both = add %even, %backward : float32[19]
    %total = sum %x {0} : float32[]
    %changed = update %x, %total {3, 1, 1} : float32[37]
    yield %both, %changed
  })";
  for (const std::byte* data : {memory + page, memory + (2 * page) - (37 * sizeof(float))}) {
    EXPECT_TRUE(matches_eager(text, {Array::borrow({float32, {37}}, data)}));
  }
  munmap(memory, 3 * page);
}

TEST(Executable, ThreadsMayShareItAndCompileAtOnce) {
  const ir::Graph graph = ir::parse(codegen::test::kStencilLoop);
  const Executable shared(ir::parse(codegen::test::kStencilLoop));
  std::array<std::jthread, 4> threads;
  for (uint64_t seed = 0; seed < threads.size(); ++seed) {
    threads[seed] = std::jthread([&, seed] {
      const Arrays arguments = {random_array({float32, {300, 301}}, seed)};
      const Outcome expected = interpret(graph, arguments);
      const Executable own(ir::parse(codegen::test::kStencilLoop));
      EXPECT_TRUE(identical(execute(own, arguments, 1), expected));
      EXPECT_TRUE(identical(execute(shared, arguments, 1), expected));
    });
  }
}

size_t executable_bytes() {
  size_t total = 0;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    size_t begin = 0;
    size_t end = 0;
    char dash = 0;
    std::string access;
    std::istringstream(line) >> std::hex >> begin >> dash >> end >> access;
    if (access[2] == 'x') total += end - begin;
  }
  return total;
}

TEST(Executable, FreesItsCode) {
  const std::string text = "graph(%n : int64[]) { yield %n }";
  const Executable first(ir::parse(text));
  const size_t before = executable_bytes();
  {
    const Executable second(ir::parse(text));
    EXPECT_GT(executable_bytes(), before);
  }
  EXPECT_EQ(executable_bytes(), before);
}

/// `step` makes %x$1 from %x$0.
std::string chain(int length, const std::string& type, const std::string& step) {
  std::string text = absl::Substitute("graph(%x0 : $0, %y : $0, %limit : float32[]) {", type);
  for (int i = 0; i < length; ++i) text += absl::Substitute(step, i, i + 1, type);
  return text + absl::Substitute("yield %x$0 }", length);
}

void expect_chain_matches_eager(int length, const runtime::Type& type, const std::string& step) {
  const Arrays arguments = {random_array(type, 1), random_array(type, 2),
                            random_array({float32, {}}, 3)};
  EXPECT_TRUE(matches_eager(chain(length, to_string(type), step), arguments));
}

TEST(LargeGraphs, AChainOfOps) {
  const std::string step = R"(
    %a$0 = multiply %x$0, %limit : $2
    %x$1 = subtract %y, %a$0 : $2
  )";
  expect_chain_matches_eager(2000, {float32, {100}}, step);
  expect_chain_matches_eager(2000, {float32, {}}, step);
}

TEST(LargeGraphs, AChainOfConds) {
  const std::string branches = R"(
    %c$0 = less %size$0, %limit : bool[]
    %x$1 = cond %c$0 : $2 {
      %a$0 = add %x$0, %y : $2
      yield %a$0
    } else {
      %b$0 = multiply %x$0, %y : $2
      yield %b$0
    }
  )";
  expect_chain_matches_eager(300, {float32, {}}, "%size$0 = abs %x$0 : float32[]" + branches);
  expect_chain_matches_eager(300, {float32, {32}}, "%size$0 = sum %x$0 {0} : float32[]" + branches);
}

}  // namespace
}  // namespace dy2st::jit::test
