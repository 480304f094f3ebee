#include "frontend/lowering/lower.h"

#include <algorithm>
#include <utility>

#include "absl/container/btree_map.h"
#include "absl/container/btree_set.h"
#include "compiler/ir/builder.h"
#include "frontend/lowering/statement.h"

namespace dy2st::lowering {
namespace {

using ir::Value;
using runtime::Op;
using trace::Code;
using Statements = std::span<const Statement>;

/// How control can be at a point: running on, or on its way to one of `labels`.
struct Exits {
  bool runs = true;
  absl::btree_set<int64_t> labels;
  Value* code = nullptr;  // The label, or 0 while running. Set if there is more than one way.

  size_t ways() const { return labels.size() + (runs ? 1 : 0); }
};

/// A region being filled, and the variables assigned in it.
struct Scope {
  explicit Scope(const Scope* enclosing) : parent(enclosing) {}

  Value* find(Var var) const {
    for (const Scope* scope = this; scope != nullptr; scope = scope->parent) {
      if (const auto it = scope->values.find(var); it != scope->values.end()) return it->second;
    }
    return nullptr;
  }

  const Scope* parent;
  ir::Region region;
  absl::btree_map<Var, Value*> values;
  Exits exits;
};

ir::Builder builder(Scope& scope, trace::Site site = {}) {
  return ir::Builder(scope.region, {site.file, site.line});
}

Value* exit_code(Scope& scope) {
  const Exits& exits = scope.exits;
  if (exits.ways() > 1) return exits.code;
  return builder(scope).constant(int32, exits.labels.empty() ? 0 : *exits.labels.begin());
}

Value* has_code(Scope& scope, int64_t code) {
  return builder(scope).primitive(Op::kEqual,
                                  {scope.exits.code, builder(scope).constant(int32, code)});
}

/// Gives `value` its variable's type. That may know more, as after a concat of symbols, or less,
/// where a check stands for what the types would otherwise have proved.
Value* pin(Value* value, const ir::Type& type, ir::Builder& build) {
  if (value->type == type) return value;
  ir::Attributes extents(type.extents.begin(), type.extents.end());
  std::vector<Value*> operands = {value};
  for (int64_t axis = 0; axis < std::ssize(extents); ++axis) {
    if (extents[axis] == runtime::kDynamic)
      operands.push_back(build.primitive(Op::kExtent, {value}, {axis}));
  }
  return build.primitive(Op::kReshape, std::move(operands), std::move(extents));
}

void collect_assigned(Statements statements, absl::btree_set<Var>& vars) {
  for (const Statement& statement : statements) {
    if (statement.needed && statement.instruction.result != 0) {
      vars.insert(statement.instruction.result);
    }
    collect_assigned(statement.body, vars);
    collect_assigned(statement.otherwise, vars);
  }
}

void collect_escapes(Statements statements, absl::btree_set<int64_t>& labels) {
  for (const Statement& statement : statements) {
    const trace::Instruction& instruction = statement.instruction;
    if (instruction.code == Code::kJump) labels.insert(instruction.attributes[0]);
    if (instruction.code == Code::kLabel) labels.erase(instruction.attributes[0]);
    collect_escapes(statement.body, labels);
    collect_escapes(statement.otherwise, labels);
  }
}

class Lowerer {
 public:
  Lowerer(const trace::Tape& tape, std::span<const Var> outputs)
      : tape_(tape), program_(analyse(tape, outputs)) {}

  Lowered run(std::span<const Var> outputs, size_t symbols, const std::vector<bool>& varying) {
    Scope top(nullptr);
    for (size_t i = 0; i < symbols; ++i) top.region.add_argument({int64, {}});
    const std::vector<trace::Instruction> instructions = tape_.decode();
    for (const trace::Instruction& instruction : instructions) {
      if (instruction.code != Code::kInput) continue;
      inputs_.push_back(top.region.add_argument(tape_.type(instruction.result)));
    }
    for (const trace::Instruction& instruction : instructions) {
      if (instruction.code != Code::kConstant) continue;
      parameters_.push_back(varying[parameters_.size()]
                                ? top.region.add_argument(tape_.type(instruction.result))
                                : nullptr);
    }
    sequence(program_.body, program_.outputs, top);

    Lowered lowered;
    absl::flat_hash_map<Value*, Lowered::Source> sources;
    for (size_t i = 0; i < inputs_.size(); ++i) sources[inputs_[i]] = {true, i};
    for (const Var var : outputs) {
      Value* value = read(top, var);
      const auto [it, added] = sources.insert({value, {false, top.region.yields.size()}});
      if (added) top.region.yields.push_back(value);
      lowered.outputs.push_back(it->second);
    }
    lowered.baked_constants = std::move(baked_);
    lowered.graph.body = std::move(top.region);
    return lowered;
  }

 private:
  Value* read(Scope& scope, Var var, bool is_live = true) {
    Value* value = is_live ? scope.find(var) : nullptr;
    return value != nullptr ? value : builder(scope).undefined(tape_.type(var));
  }

  bool is_live(Var var, const Exits& exits, const VarSet& live_if_running) const {
    return (exits.runs && live_if_running.contains(var)) ||
           std::ranges::any_of(exits.labels, [&](int64_t label) {
             return program_.live_at_label.at(label).contains(var);
           });
  }

  void sequence(Statements statements, const VarSet& live_after, Scope& scope) {
    for (size_t i = 0; i < statements.size();) {
      const Statement& statement = statements[i];
      if (statement.instruction.code == Code::kLabel) {
        arrive(statement.instruction.attributes[0], scope);
        ++i;
      } else if (!scope.exits.runs) {
        ++i;
      } else if (scope.exits.labels.empty()) {
        lower(statement, scope);
        ++i;
      } else {
        i += guarded(statements.subspan(i), live_after, scope);
      }
    }
  }

  /// Lowers what follows a conditional jump, up to the next label or through half of the jumps
  /// before it. A chain of n jumps is then log n conds deep, and each jump skips as few. Gives the
  /// number of statements taken.
  size_t guarded(Statements statements, const VarSet& live_after, Scope& scope) {
    size_t count = 0;
    std::vector<size_t> jumps;
    for (; count < statements.size() && statements[count].instruction.code != Code::kLabel;
         ++count) {
      absl::btree_set<int64_t> escapes;
      collect_escapes(statements.subspan(count, 1), escapes);
      if (!escapes.empty()) jumps.push_back(count);
    }
    const VarSet* live = &live_after;
    if (!jumps.empty()) {
      count = jumps[(jumps.size() - 1) / 2] + 1;
      live = &statements[count - 1].live_after;
    } else if (count < statements.size()) {
      live = &program_.live_at_label.at(statements[count].instruction.attributes[0]);
    }
    // A loop is left only by jumps. Taking in the label of its own exit keeps its state local.
    if (count > 0 && count < statements.size() &&
        statements[count].instruction.code == Code::kLabel &&
        !scope.exits.labels.contains(statements[count].instruction.attributes[0])) {
      live = &program_.live_at_label.at(statements[count++].instruction.attributes[0]);
    }
    const Statements run = statements.first(count);
    if (std::ranges::none_of(run, &Statement::needed)) return count;

    Scope running(&scope);
    sequence(run, *live, running);
    Scope leaving(&scope);
    leaving.exits = scope.exits;
    leaving.exits.runs = false;
    join(has_code(scope, 0), running, leaving, *live, run.front().instruction.site, scope);
    return count;
  }

  static void arrive(int64_t label, Scope& scope) {
    Exits& exits = scope.exits;
    if (exits.labels.erase(label) == 0) return;
    exits.runs = true;
    if (exits.labels.empty()) return;
    ir::Builder build = builder(scope);
    exits.code = build.primitive(Op::kSelect,
                                 {has_code(scope, label), build.constant(int32, 0), exits.code});
  }

  void lower(const Statement& statement, Scope& scope) {
    if (!statement.needed) return;
    const trace::Instruction& instruction = statement.instruction;
    std::vector<Value*> operands;
    for (const int64_t var : instruction.operands) operands.push_back(read(scope, var));
    ir::Builder build = builder(scope, instruction.site);
    Value* result = nullptr;
    switch (instruction.code) {
      case Code::kInput:
        result = inputs_[statement.ordinal];
        break;
      case Code::kConstant:
        result = parameters_[statement.ordinal];
        if (result != nullptr) break;
        baked_.push_back(statement.ordinal);
        result = build.constant(tape_.type(instruction.result).dtype,
                                tape_.constants()[statement.ordinal]);
        break;
      case Code::kCopy:
        result = operands[0];
        break;
      case Code::kPrimitive:
        result = build.primitive(instruction.op, std::move(operands),
                                 {instruction.attributes.begin(), instruction.attributes.end()});
        break;
      case Code::kCheck:
        build.check(operands[0], {operands.begin() + 1, operands.end()}, statement.ordinal,
                    tape_.checks()[statement.ordinal].complaint.cause);
        break;
      case Code::kCall:
      case Code::kQuery: {
        const int64_t id = instruction.attributes[0];
        result = build.call(std::move(operands), id, tape_.calls()[id].what,
                            instruction.result != 0 ? &tape_.type(instruction.result) : nullptr);
        break;
      }
      case Code::kIf:
        branch(statement, operands[0], scope);
        break;
      case Code::kLoop:
        loop(statement, scope);
        break;
      default:
        scope.exits = {false, {instruction.attributes[0]}, nullptr};
    }
    if (result != nullptr)
      scope.values[instruction.result] = pin(result, tape_.type(instruction.result), build);
  }

  void branch(const Statement& statement, Value* condition, Scope& scope) {
    Scope if_true(&scope);
    sequence(statement.body, statement.live_after, if_true);
    Scope if_false(&scope);
    sequence(statement.otherwise, statement.live_after, if_false);
    join(condition, if_true, if_false, statement.live_after, statement.instruction.site, scope);
  }

  void join(Value* condition, Scope& if_true, Scope& if_false, const VarSet& live, trace::Site site,
            Scope& scope) {
    Exits exits = if_true.exits;
    exits.runs |= if_false.exits.runs;
    exits.labels.insert(if_false.exits.labels.begin(), if_false.exits.labels.end());

    absl::btree_set<Var> merged;
    for (const Scope* side : {&if_true, &if_false}) {
      for (const auto& [var, value] : side->values) {
        if (is_live(var, side->exits, live)) merged.insert(var);
      }
    }
    for (Scope* side : {&if_true, &if_false}) {
      for (const Var var : merged) {
        side->region.yields.push_back(read(*side, var, is_live(var, side->exits, live)));
      }
      if (exits.ways() > 1) side->region.yields.push_back(exit_code(*side));
    }
    const ir::Operation* cond =
        builder(scope, site).cond(condition, std::move(if_true.region), std::move(if_false.region));
    size_t index = 0;
    for (const Var var : merged) scope.values[var] = cond->result(index++);
    exits.code = exits.ways() > 1 ? cond->result(index) : nullptr;
    scope.exits = std::move(exits);
  }

  void loop(const Statement& statement, Scope& scope) {
    Exits exits{false, {}, nullptr};
    collect_escapes(statement.body, exits.labels);
    absl::btree_set<Var> carried;
    collect_assigned(statement.body, carried);
    absl::erase_if(carried, [&](Var var) {
      return !statement.live_at_head.contains(var) && !is_live(var, exits, {});
    });

    Scope body(&scope);
    std::vector<Value*> initial;
    for (const Var var : carried) {
      initial.push_back(read(scope, var, statement.live_at_head.contains(var)));
      body.values[var] = body.region.add_argument(tape_.type(var));
    }
    if (exits.ways() > 1) {
      initial.push_back(builder(scope).constant(int32, 0));
      body.region.add_argument({int32, {}});
    }
    sequence(statement.body, statement.live_at_head, body);
    body.region.yields.push_back(body.exits.runs && !body.exits.labels.empty()
                                     ? has_code(body, 0)
                                     : builder(body).constant(bool_, body.exits.runs ? 1 : 0));
    for (const Var var : carried) body.region.yields.push_back(body.find(var));
    if (exits.ways() > 1) body.region.yields.push_back(exit_code(body));

    const ir::Operation* op =
        builder(scope, statement.instruction.site).loop(std::move(initial), std::move(body.region));
    size_t index = 0;
    for (const Var var : carried) scope.values[var] = op->result(index++);
    if (exits.ways() > 1) exits.code = op->result(index);
    scope.exits = std::move(exits);
  }

  const trace::Tape& tape_;
  Program program_;
  std::vector<Value*> inputs_;
  std::vector<size_t> baked_;
  std::vector<Value*> parameters_;  // By constant; null where it does not vary.
};

}  // namespace

Lowered lower(const trace::Tape& tape, std::span<const Var> outputs, size_t symbols,
              const std::vector<bool>& varying) {
  return Lowerer(tape, outputs).run(outputs, symbols, varying);
}

}  // namespace dy2st::lowering
