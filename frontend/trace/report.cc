#include "frontend/trace/report.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "compiler/ir/text.h"
#include "compiler/passes/pipeline.h"
#include "compiler/picture/dot.h"

namespace dy2st::trace {
namespace {

std::string picture_of(const std::vector<Report::Graph>& graphs) {
  std::vector<ir::Graph> compiled;
  for (const Report::Graph& ran : graphs) {
    ir::Graph& graph = compiled.emplace_back(ran.program->graph_at(ran.sites()));
    if (ran.program->passes() == jit::Passes::kOn) passes::optimize(graph);
  }
  return picture::dot(compiled);
}

}  // namespace

void Report::add_graph(const ProgramPtr& program, const std::vector<Site>& sites) {
  ++stats.graphs;
  heavy_graphs += program->is_light() ? 0 : 1;
  stats.ops += program->counts().ops;
  stats.while_ops += program->counts().while_ops;
  stats.cond_ops += program->counts().cond_ops;
  const auto is_same = [&](const Graph& graph) {
    return graph.program == program && graph.sites() == sites;
  };
  if (std::ranges::any_of(graphs, is_same)) return;
  graphs.push_back({program, sites == program->sites() ? std::vector<Site>() : sites});
}

void Report::add_split(const std::string& text) {
  const auto known = std::ranges::find(splits, text, &Split::text);
  if (known == splits.end()) {
    splits.push_back({text});
  } else {
    ++known->times;
  }
}

void Report::clear() {
  stats = {};
  heavy_graphs = 0;
  graphs.clear();
  splits.clear();
}

std::string Report::graph_text(GraphFormat format) const {
  if (format == GraphFormat::kDot) return picture_of(graphs);
  std::string text;
  for (const Graph& ran : graphs) {
    ir::Graph graph = ran.program->graph_at(ran.sites());
    if (format == GraphFormat::kGraph) {
      text += ir::print(graph);
    } else {
      text += (format == GraphFormat::kLlvm ? jit::llvm_text : jit::assembly_text)(
          std::move(graph), ran.program->passes());
    }
  }
  return text;
}

std::string Report::explanation() const {
  std::string text = absl::StrCat(stats.graphs, stats.graphs == 1 ? " graph" : " graphs", " ran\n");
  for (const Split& split : splits) {
    absl::StrAppend(&text, split.text,
                    split.times > 1 ? absl::StrCat(" (", split.times, " times)") : "", "\n");
  }
  return text;
}

}  // namespace dy2st::trace
