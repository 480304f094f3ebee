#include "compiler/picture/dot.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "compiler/codegen/kernel_names.h"
#include "compiler/codegen/op_traits.h"
#include "compiler/codegen/placement.h"
#include "compiler/codegen/schedule.h"
#include "compiler/picture/label.h"
#include "compiler/picture/listing.h"

namespace dy2st::picture {
namespace {

using codegen::Known;
using codegen::Schedule;
using codegen::Step;
using Node = size_t;
using Operations = std::vector<const ir::Operation*>;

constexpr const char* kKernelColour = "#1a7f37";
constexpr const char* kLibraryColour = "#8250df";
constexpr const char* kHostColour = "#cf222e";
constexpr const char* kScalarColour = "#8c959f";
constexpr const char* kEndColour = "#424a53";
constexpr const char* kLoopColour = "#0969da";
constexpr const char* kBranchColour = "#bc6c00";

constexpr size_t kMostNamesOnEdge = 3;
/// In nodes. Nobody follows a longer arrow, and many of them make Graphviz slow.
constexpr size_t kLongestEdge = 6;

constexpr const char* kStart = R"(digraph dy2st {
graph [fontname="Helvetica", fontsize=11, labeljust=l, ranksep=0.2, nodesep=0.2];
node [shape=plain, fontname="monospace", fontsize=11];
edge [fontname="monospace", fontsize=9, color="#6e7781", fontcolor="#57606a", arrowsize=0.6];
)";

bool is_kind(const Step& step, ir::Kind kind) {
  return step.operation != nullptr && step.operation->kind == kind;
}

/// Constants and undefined values are written where they are used.
bool is_shown(const Step& step) {
  return !is_kind(step, ir::Kind::kConstant) && !is_kind(step, ir::Kind::kUndefined);
}

bool has_work(const Schedule& schedule) { return std::ranges::any_of(schedule.steps, is_shown); }

/// A branch that only chooses between numbers needs no box.
bool is_choice_of_scalars(const Step& step) {
  const auto is_tiny = [](const auto& result) { return codegen::is_tiny(result->type); };
  return is_kind(step, ir::Kind::kCond) && std::ranges::none_of(step.regions, has_work) &&
         std::ranges::all_of(step.operation->results, is_tiny);
}

std::string domain_text(const codegen::Nest& nest) {
  return absl::StrJoin(nest.domain, " × ", [](std::string* out, const ir::Extent& extent) {
    *out += runtime::extent_text(extent.size);
  });
}

/// The text that all of a picture's graphs add to.
struct Canvas {
  void open_box(const std::string& attributes) {
    absl::StrAppend(&text, "subgraph cluster_", boxes++, " {\ngraph [", attributes, "];\n");
  }
  void close_box() { text += "}\n"; }
  Node add_node(const std::string& attributes) {
    absl::StrAppend(&text, "n", nodes, " [", attributes, "];\n");
    return nodes++;
  }

  std::string text = kStart;
  size_t nodes = 0;
  size_t boxes = 0;
  Sources sources;
};

/// Draws steps from top to bottom in the order they run. An arrow carries values. Those from
/// outside a box enter by its first node, so that no arrow crosses more than one border.
class Painter {
 public:
  Painter(const ir::Graph& graph, Canvas& canvas)
      : graph_(&graph), canvas_(&canvas), placements_(graph), values_(graph) {}

  void paint() {
    Listing arguments = listing();
    for (const auto& argument : graph_->body.arguments) {
      arguments.label().add_row(values_.name(argument.get()), to_string(argument->type));
    }
    last_ = canvas_->add_node("label=" + arguments.label().html("arguments", kEndColour));
    for (const auto& argument : graph_->body.arguments) set_home(argument.get());
    paint_scalars(paint(codegen::schedule(graph_->body, placements_)));
    Listing results = listing();
    for (const ir::Value* value : graph_->body.yields) {
      results.label().add_row(results.text_of(value), to_string(value->type));
    }
    add_node(results, "results", kEndColour);
    write_edges();
  }

 private:
  struct Home {
    std::vector<Node> nodes;  // Several kernels may write the parts of a concatenation.
    size_t depth = 0;
  };
  struct Edge {
    std::vector<std::string> names;
    bool is_next_step = false;
  };

  Listing listing() { return {values_, placements_, canvas_->sources}; }

  /// Gives the tiny operations at the end, which it has not drawn.
  Operations paint(const Schedule& schedule) {
    Operations scalars;
    Operations calls;
    for (const Step& step : schedule.steps) {
      if (!is_shown(step)) continue;
      if (step.operation != nullptr && values_.only_serves_checks(*step.operation)) continue;
      if (is_kind(step, ir::Kind::kCall)) {
        paint_scalars(std::exchange(scalars, {}));
        calls.push_back(step.operation);
        continue;
      }
      paint_host_calls(std::exchange(calls, {}));
      if (codegen::is_scalar(step) || is_choice_of_scalars(step)) {
        scalars.push_back(step.operation);
        continue;
      }
      const bool is_branch = is_kind(step, ir::Kind::kCond);
      const Operations test =
          is_branch ? take_condition(scalars, step.operation->operands[0]) : Operations();
      paint_scalars(std::exchange(scalars, {}));
      if (step.operation == nullptr) {
        paint_band(step.band);
      } else if (step.operation->kind == ir::Kind::kWhile) {
        paint_loop(*step.operation, step.regions[0]);
      } else if (is_branch) {
        paint_branch(*step.operation, test, step.regions);
      } else {
        paint_call(*step.operation);
      }
    }
    paint_host_calls(calls);
    return scalars;
  }

  /// Moves out of `scalars` those that serve nothing but `condition`, which has one use.
  Operations take_condition(Operations& scalars, const ir::Value* condition) const {
    absl::flat_hash_set<const ir::Operation*> taken;
    for (const ir::Operation* operation : std::views::reverse(scalars)) {
      if (operation->kind != ir::Kind::kPrimitive) continue;
      const ir::Operation* user = values_.only_user(operation->result());
      if (user != nullptr && (operation->result() == condition || taken.contains(user)))
        taken.insert(operation);
    }
    const auto is_taken = [&](const ir::Operation* operation) { return taken.contains(operation); };
    Operations test;
    std::ranges::copy_if(scalars, std::back_inserter(test), is_taken);
    std::erase_if(scalars, is_taken);
    return test;
  }

  void paint_scalars(const Operations& operations) {
    paint_run(operations, "scalars", kScalarColour);
  }
  void paint_host_calls(const Operations& calls) { paint_run(calls, "host", kHostColour); }

  void paint_run(const Operations& operations, const char* title, const char* colour) {
    if (operations.empty()) return;
    Listing run = listing();
    run.add(operations);
    add_node(run, title, colour);
  }

  void paint_band(const std::vector<codegen::Nest>& band) {
    Listing kernel = listing();
    for (const codegen::Nest& nest : band) {
      if (band.size() > 1) kernel.label().add_heading("over " + domain_text(nest));
      for (const codegen::Output& output : nest.outputs) kernel.add(output);
    }
    add_node(kernel,
             absl::StrCat(
                 kernel.computations() > 1 ? "fused kernel" : "kernel",
                 band.size() > 1 ? ", a tile of rows at a time" : " over " + domain_text(band[0])),
             kKernelColour);
  }

  void paint_call(const ir::Operation& operation) {
    Listing call = listing();
    call.add(operation);
    const Known by_onednn = codegen::calls_onednn(operation);
    if (codegen::is_routine(operation)) {
      add_node(call, "library call", kLibraryColour);
    } else if (by_onednn != Known::kNo) {
      add_node(call,
               by_onednn == Known::kYes ? "library call: oneDNN" : "kernel, or oneDNN if large",
               kLibraryColour);
    } else {
      add_node(call, codegen::is_append(operation) ? "append" : "kernel, chosen by shape",
               kKernelColour);
    }
  }

  void paint_loop(const ir::Operation& loop, const Schedule& body) {
    const ir::Region& region = *body.region;
    Listing start = listing();
    start.label().move_to(loop.location);
    for (const auto& state : region.arguments) {
      start.assign(state.get(), loop.operands[state->index]);
    }
    const Node head = open_box(start, "loop", kLoopColour, "#eef6ff");
    for (const auto& state : region.arguments) set_home(state.get());
    Operations scalars = paint(body);
    const Operations test = take_condition(scalars, region.yields[0]);
    paint_scalars(scalars);

    Listing end = listing();
    end.add_condition(test, loop);
    for (const auto& state : region.arguments) {
      end.assign(state.get(), region.yields[state->index + 1]);
    }
    add_node(end, "end of trip: again if " + end.text_of(region.yields[0]), kLoopColour);
    // Written backward, so that it does not pull the end above the start.
    absl::StrAppend(&canvas_->text, "n", head, " -> n", last_,
                    " [dir=back, style=dashed, penwidth=1.5, color=\"", kLoopColour, "\"];\n");
    close_box(loop);
  }

  void paint_branch(const ir::Operation& cond, const Operations& test,
                    const std::vector<Schedule>& sides) {
    Listing start = listing();
    start.add_condition(test, cond);
    if (start.label().empty()) start.label().move_to(cond.location);
    const bool has_both = has_work(sides[0]) && has_work(sides[1]);
    const bool is_negated = has_work(sides[1]) && !has_both;
    const Node head =
        open_box(start, (is_negated ? "unless " : "if ") + start.text_of(cond.operands[0]),
                 kBranchColour, "#fff8ea");
    std::vector<Node> ends;
    for (const Schedule& side : sides) {
      if (!has_work(side)) continue;
      last_ = head;
      if (has_both)
        canvas_->open_box(
            absl::StrCat("style=\"rounded,dashed\", label=", ends.empty() ? "then" : "else"));
      paint_scalars(paint(side));
      if (has_both) canvas_->close_box();
      ends.push_back(last_);
    }
    Listing end = listing();
    const size_t taken = is_negated ? 1 : 0;
    for (const auto& result : cond.results) {
      end.merge(result.get(), cond.regions[taken].yields[result->index],
                cond.regions[1 - taken].yields[result->index]);
    }
    add_node(end, "end if", kBranchColour);
    for (const Node node : ends) edges_[{node, last_}].is_next_step = true;
    close_box(cond);
  }

  Node open_box(Listing& head, const std::string& title, const char* colour, const char* fill) {
    canvas_->open_box(absl::StrCat("label=\"\", style=\"rounded,filled\", color=\"", colour,
                                   "\", fillcolor=\"", fill, "\""));
    add_node(head, title, colour);
    heads_.push_back(last_);
    return last_;
  }

  void close_box(const ir::Operation& operation) {
    heads_.pop_back();
    canvas_->close_box();
    for (const auto& result : operation.results) homes_[result.get()] = {{last_}, heads_.size()};
  }

  void add_node(Listing& contents, const std::string& title, const char* colour) {
    const Node node = canvas_->add_node("label=" + contents.label().html(title, colour));
    const Node previous = std::exchange(last_, node);
    edges_[{previous, node}].is_next_step = true;
    for (const ir::Value* value : contents.reads()) {
      // Arrows for every counter and flag would hide those of the tensors.
      if (value->type.rank() > 0 || homes_[value].nodes == std::vector{previous})
        connect(value, node, heads_.size());
    }
    for (const ir::Value* value : contents.results()) set_home(value);
  }

  void set_home(const ir::Value* value) {
    Home& home = homes_[value];
    if (home.nodes.empty() || home.nodes.back() != last_) home.nodes.push_back(last_);
    home.depth = heads_.size();
  }

  void connect(const ir::Value* value, Node to, size_t depth) {
    if (!connected_.insert({value, to}).second) return;
    const Home& home = homes_[value];
    if (home.depth < depth) {
      edges_[{heads_[depth - 1], to}].names.push_back(values_.name(value));
      return connect(value, heads_[depth - 1], depth - 1);
    }
    for (const Node from : home.nodes) edges_[{from, to}].names.push_back(values_.name(value));
  }

  void write_edges() {
    for (auto& [ends, edge] : edges_) {
      if (!edge.is_next_step && ends.second - ends.first > kLongestEdge) continue;
      if (edge.names.size() > kMostNamesOnEdge) {
        edge.names.resize(kMostNamesOnEdge);
        edge.names.back() = "…";
      }
      absl::StrAppend(&canvas_->text, "n", ends.first, " -> n", ends.second, " [",
                      edge.names.empty()
                          ? "arrowhead=empty"
                          : absl::StrCat("label=\" ", absl::StrJoin(edge.names, " "), "\""),
                      edge.is_next_step ? ", weight=50" : "", "];\n");
    }
  }

  const ir::Graph* graph_;
  Canvas* canvas_;
  codegen::Placements placements_;
  Values values_;
  Node last_ = 0;
  std::vector<Node> heads_;  // Of the open boxes.
  absl::flat_hash_map<const ir::Value*, Home> homes_;
  absl::flat_hash_set<std::pair<const ir::Value*, Node>> connected_;
  absl::btree_map<std::pair<Node, Node>, Edge> edges_;
};

}  // namespace

std::string dot(std::span<const ir::Graph> graphs) {
  Canvas canvas;
  if (graphs.empty()) canvas.add_node("label=\"no graph ran\"");
  for (size_t i = 0; i < graphs.size(); ++i) {
    if (graphs.size() > 1) {
      canvas.open_box(absl::StrCat("label=\"graph ", i + 1, " of ", graphs.size(), "\""));
    }
    Painter(graphs[i], canvas).paint();
    if (graphs.size() > 1) canvas.close_box();
  }
  return canvas.text + "}\n";
}

}  // namespace dy2st::picture
