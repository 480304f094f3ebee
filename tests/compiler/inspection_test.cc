// The picture of a graph, and the names that gdb and perf are given for its code.
#include <gmock/gmock.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "absl/strings/substitute.h"
#include "compiler/ir/text.h"
#include "compiler/jit/executable.h"
#include "compiler/passes/pipeline.h"
#include "compiler/picture/dot.h"
#include "dy2st/error.h"
#include "llvm/DebugInfo/DWARF/DWARFContext.h"
#include "llvm/ExecutionEngine/Orc/TargetProcess/JITLoaderGDB.h"
#include "llvm/Object/ObjectFile.h"
#include "tests/compiler/codegen/examples.h"
#include "tests/compiler/jit/random_graph.h"
#include "tests/support/cache_folder.h"

extern "C" jit_descriptor __jit_debug_descriptor;

namespace dy2st {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Key;
using testing::Pair;
using testing::SizeIs;
using testing::StartsWith;

using Picture = test::CacheFolder;
using Names = test::CacheFolder;

/// A loop with a kernel, whose two ops are on the given lines, and a branch with a routine.
ir::Graph loop_in(const std::string& file, int first_line = 2, int second_line = 3) {
  return ir::parse(absl::Substitute(R"(graph(%start : float32[100]) {
    %half = constant 0.5 : float32[]
    %last = while (%x = %start) : float32[100] loc("$0":1) {
      %small = multiply %half, %x : float32[100] loc("$0":$1)
      %top = max %small {0} : float32[] loc("$0":$2)
      %again = less %half, %top : bool[] loc("$0":4)
      %next = cond %again : float32[100] loc("$0":4) {
        %sorted = sort %small {0, 0} : float32[100] loc("$0":5)
        yield %sorted
      } else { yield %x }
      yield %again, %next
    }
    yield %last
  })",
                                    file, first_line, second_line));
}

std::string dot_of(ir::Graph graph) { return picture::dot({&graph, 1}); }

/// The rows of the nodes without their markup, and the boxes as braces.
std::vector<std::string> rows_of(const std::string& dot) {
  std::vector<std::string> rows;
  for (const std::string& line : std::vector<std::string>(absl::StrSplit(dot, '\n'))) {
    if (line.starts_with("subgraph") || line == "}") rows.emplace_back(1, line.back());
    if (!line.starts_with("<tr>")) continue;
    std::string& row = rows.emplace_back();
    bool in_tag = false;
    for (const char letter : line) {
      if (!in_tag && letter != '<') row += letter;
      in_tag = letter == '<' || (in_tag && letter != '>');
    }
  }
  rows.pop_back();  // The end of the digraph.
  return rows;
}

TEST_F(Picture, NestsBoxesMarksKernelsAndQuotesTheSource) {
  std::ofstream(folder() / "a.cc") << "do {\r\n  y = 0.5 * x;  // Halved.\n";
  const std::string dot = dot_of(loop_in(folder() / "a.cc"));
  EXPECT_THAT(
      rows_of(dot),
      ElementsAre("arguments", "arg0 float32[100]", "{", "loop", "a.cc:1  do {",
                  "s1 = arg0 float32[100]", "fused kernel over 100", "a.cc:2  y = 0.5 * x;",
                  "v1 = 0.5 * s1 float32[100]", "a.cc:3  ", "v2 = max(v1) float32[]", "scalars",
                  "a.cc:4  ", "v3 = 0.5 &lt; v2 bool[]", "{", "if v3", "a.cc:4  ", "library call",
                  "a.cc:5  ", "v4 = sort(v1) float32[100]", "end if",
                  "v5 = v4, else s1 float32[100]", "}", "end of trip: again if v3",
                  "s1 = v5 float32[100]", "}", "results", "s1 float32[100]"));
  EXPECT_THAT(dot, AllOf(HasSubstr("n1 -> n2 [label=\" s1\""), HasSubstr("n1 -> n7 [dir=back")));
}

TEST_F(Picture, ShowsBandsLibrariesAndWhatMayThrow) {
  EXPECT_THAT(rows_of(dot_of(ir::parse(codegen::test::kProductAndSoftmax))),
              IsSupersetOf({"fused kernel, a tile of rows at a time", "over 203 × 40 × 50"}));
  const ir::Graph graph = ir::parse(R"(graph(%x : float32[512,512], %i : int64[]) {
    %end = constant 512 : int64[]
    %ok = less %i, %end : bool[]
    check %ok {0} "too far"
    %y = matmul %x, %x : float32[512,512]
    %row = slice %y, %i {?, 1, 1, 2, 1, 20} : float32[1,20]
    %signs = formula %row {0} : float32[1,20]
    call %signs {0} "print"
    yield
  })");
  EXPECT_THAT(
      rows_of(picture::dot({&graph, 1})),
      ElementsAre("arguments", "arg0 float32[512,512]", "arg1 int64[]", "scalars",
                  "may throw: too far", "library call: oneDNN",
                  "v1 = matmul(arg0, arg0) float32[512,512]", "kernel over 20",
                  "v2 = sign(v1[arg1, 2:22]) float32[1,20]", "host", "print(v2)", "results"));
}

TEST_F(Picture, KeepsTheUsersTextAsText) {
  ir::Graph graph = ir::parse(R"(graph(%ok : bool[]) { check %ok {0} "" call {0} "]" yield })");
  graph.body.operations[0]->message = "</td>&lt;\"\\N\n\xff";
  graph.body.operations[0]->location = {"dir/<b>\\\"&\xc3.cc", 7};
  EXPECT_THAT(rows_of(dot_of(std::move(graph))),
              IsSupersetOf({"&#93;()", "may throw: &lt;/td&gt;&amp;lt;&quot;\\\\N \uFFFD",
                            "&lt;b&gt;\\\\&quot;&amp;\uFFFD.cc:7  "}));
}

TEST_F(Picture, OfAnyGraphsIsOneDigraphWhoseArrowsJoinItsNodes) {
  EXPECT_THAT(picture::dot({}), HasSubstr("no graph ran"));
  std::vector<ir::Graph> graphs;
  for (uint64_t seed = 0; seed < 200; ++seed) {
    graphs.push_back(jit::test::random_program(seed).graph);
    if (seed % 2 == 0) passes::optimize(graphs.back());
  }
  const std::string dot = picture::dot(graphs);
  EXPECT_EQ(dot.rfind("digraph"), 0);
  EXPECT_EQ(std::ranges::count(dot, '{'), std::ranges::count(dot, '}'));
  std::set<std::string> nodes;
  for (const std::string& line : std::vector<std::string>(absl::StrSplit(dot, '\n'))) {
    std::array<std::string, 3> words;
    std::istringstream(line) >> words[0] >> words[1] >> words[2];
    if (words[0] != "graph" && words[1].starts_with("[label=")) {
      EXPECT_TRUE(nodes.insert(words[0]).second) << line;
    } else if (words[1] == "->") {
      EXPECT_TRUE(nodes.contains(words[0]) && nodes.contains(words[2])) << line;
    }
  }
  EXPECT_GT(nodes.size(), 2 * graphs.size());
}

/// What a debugger reads about the newest code.
struct DebuggerView {
  DebuggerView() {
    const jit_code_entry& entry = *__jit_debug_descriptor.first_entry;
    const auto object = llvm::cantFail(llvm::object::ObjectFile::createObjectFile(
        {llvm::StringRef(entry.symfile_addr, entry.symfile_size), ""}));
    const auto dwarf = llvm::DWARFContext::create(*object);
    can_unwind = !dwarf->getDWARFObj().getFrameSection().Data.empty();
    const auto* table = dwarf->getLineTableForUnit(dwarf->getUnitAtIndex(0));
    for (const llvm::object::SymbolRef& symbol : object->symbols()) {
      if (llvm::cantFail(symbol.getType()) != llvm::object::SymbolRef::ST_Function) continue;
      const uint64_t address = llvm::cantFail(symbol.getAddress());
      const std::string name = llvm::cantFail(symbol.getName()).str();
      names[address] = name;
      const uint32_t row = table->lookupAddress({address});
      lines[name] = row < table->Rows.size() ? static_cast<int>(table->Rows[row].Line) : 0;
    }
  }

  std::map<uint64_t, std::string> names;
  std::map<std::string, int> lines;
  bool can_unwind = false;
};

TEST_F(Names, AreThoseOfTheLoadingGraphAlsoForStoredCode) {
  const jit::Executable fresh(loop_in("src/first.cc", 2, 2));
  EXPECT_THAT(DebuggerView().lines,
              IsSupersetOf({Pair("first.cc:2 [max multiply]", 2), Pair("first.cc:5 [sort]", 5)}));
  const jit::Executable stored(loop_in("new\\nline.cc", 8, 9));
  ASSERT_THAT(files(), SizeIs(1));
  const DebuggerView view;
  EXPECT_THAT(view.lines, AllOf(Contains(Pair("new?line.cc:9 [max multiply]", 9)),
                                Each(Key(StartsWith("new?line.cc:")))));
  EXPECT_TRUE(view.can_unwind);
}

TEST_F(Names, GoWithTheirCode) {
  const jit_code_entry* before = __jit_debug_descriptor.first_entry;
  std::array<std::optional<jit::Executable>, 3> code;
  for (auto& executable : code) executable.emplace(loop_in("a.cc"));
  code[1].reset();
  EXPECT_EQ(__jit_debug_descriptor.action_flag, JIT_UNREGISTER_FN);
  EXPECT_EQ(__jit_debug_descriptor.first_entry->next_entry->next_entry, before);
  code[2].reset();
  code[0].reset();
  EXPECT_EQ(__jit_debug_descriptor.first_entry, before);
}

TEST_F(Names, ReachPerfOnlyOnRequestAndNeverThroughALink) {
  const fs::path map = "/tmp/perf-" + std::to_string(getpid()) + ".map";
  fs::remove(map);
  const auto load = [](const std::string& file) {
    const jit::Executable executable(loop_in(file));
    return DebuggerView().names;
  };
  {
    const test::Variable off("DY2ST_PERF_MAP", "0");
    load("a.cc");
    EXPECT_FALSE(fs::exists(map));
  }
  const test::Variable on("DY2ST_PERF_MAP", "1");
  std::ofstream(folder() / "precious") << "kept";
  fs::create_symlink(folder() / "precious", map);
  EXPECT_THAT(
      [&] { load("a.cc"); },
      testing::ThrowsMessage<Error>(StartsWith("DY2ST_PERF_MAP: cannot write " + map.string())));
  EXPECT_EQ(fs::file_size(folder() / "precious"), 4);
  fs::remove(map);

  std::ofstream(map) << "1000 10 of an earlier process\n";
  auto expected = load("a.cc");
  auto later = load("b.cc");
  expected.merge(later);
  EXPECT_THAT(later, SizeIs(0)) << "an address that has a name was used again";
  std::map<uint64_t, std::string> written;
  std::ifstream file(map);
  for (uint64_t address = 0, size = 0; file >> std::hex >> address >> size >> std::ws;) {
    EXPECT_GT(size, 0);
    std::getline(file, written[address]);
  }
  EXPECT_EQ(written, expected);
  fs::remove(map);
}

}  // namespace
}  // namespace dy2st
