#include "tools/parity/probe/watched_graph.h"

#include <utility>
#include <vector>

#include "compiler/ir/builder.h"
#include "compiler/ir/walk.h"

namespace dy2st::parity {

WatchedGraph::WatchedGraph(const trace::GraphRun& run, Watch watch)
    : program_(run.instance.program),
      graph_(run.numbered_graph()),
      first_call_(std::ssize(run.tape.calls())),
      calls_(first_call_) {
  add_calls(graph_.body, watch);
  if (calls_ > first_call_) own_.emplace(ir::clone(graph_), program_->passes());
}

void WatchedGraph::add_calls(ir::Region& region, const Watch& watch) {
  const auto show = [&](ir::Region& where, std::vector<ir::Value*> values) {
    ir::Builder(where).call(std::move(values), calls_++, "a probe", nullptr);
  };
  for (auto& moved : std::exchange(region.operations, {})) {
    ir::Operation& operation = *region.operations.emplace_back(std::move(moved));
    for (ir::Region& nested : operation.regions) add_calls(nested, watch);
    if (operation.kind == ir::Kind::kWhile && watch.loop_state) {
      show(operation.regions[0], operation.regions[0].yields);
    }
    if (operation.kind != ir::Kind::kPrimitive || operation.location.file.empty()) continue;
    const bool is_product = operation.op == ir::Op::kMatmul || operation.op == ir::Op::kConvolve;
    if (primitives_++ >= watch.from || (watch.products && is_product)) {
      show(region, {operation.result()});
    }
    if (primitives_ == watch.from) last_hidden_ = &operation;
  }
}

}  // namespace dy2st::parity
