#include "frontend/lowering/statement.h"

#include <iterator>
#include <ranges>
#include <utility>

namespace dy2st::lowering {
namespace {

using trace::Code;

class Nester {
 public:
  explicit Nester(const trace::Tape& tape) : instructions_(tape.decode()) {
    for (trace::Instruction feed : instructions_) {
      if (feed.code != Code::kFeed) continue;
      feed.code = Code::kCopy;
      std::vector<trace::Instruction>& copies = feeds_[feed.operands[0]];
      if (std::ranges::count(copies, feed.result, &trace::Instruction::result) == 0)
        copies.push_back(feed);
    }
  }

  /// The graph's body or a loop's, with the assignments whose home it is in front.
  Sequence home() {
    homes_.emplace_back();
    Sequence rest = sequence();
    Sequence all = std::move(homes_.back());
    homes_.pop_back();
    std::ranges::move(rest, std::back_inserter(all));
    return all;
  }

 private:
  Sequence sequence() {
    Sequence statements;
    while (next_ < instructions_.size()) {
      Statement statement;
      statement.instruction = instructions_[next_++];
      const Code code = statement.instruction.code;
      if (code == Code::kElse || code == Code::kEnd) break;
      if (code == Code::kFeed) continue;
      statement.ordinal = counts_[code]++;
      if (code == Code::kLoop) statement.body = home();
      if (code == Code::kIf) {
        statement.body = sequence();
        statement.otherwise = sequence();
      }
      const bool has_home = (code == Code::kInput || code == Code::kConstant) &&
                            statement.instruction.attributes[0] != trace::kHere;
      Sequence& place = has_home ? homes_[statement.instruction.attributes[0]] : statements;
      add(std::move(statement), place);
    }
    return statements;
  }

  /// Adds a statement, and the copies of its result to the variables that it feeds.
  void add(Statement statement, Sequence& place) const {
    const auto fed = feeds_.find(statement.instruction.result);
    place.push_back(std::move(statement));
    if (fed == feeds_.end()) return;
    for (const trace::Instruction& instruction : fed->second) {
      Statement copy;
      copy.instruction = instruction;
      add(std::move(copy), place);
    }
  }

  std::vector<trace::Instruction> instructions_;
  absl::flat_hash_map<Var, std::vector<trace::Instruction>> feeds_;
  size_t next_ = 0;
  std::vector<Sequence> homes_;
  absl::flat_hash_map<Code, int64_t> counts_;
};

/// Turns `live` from what is live after the statements into what is live before them.
void propagate(Sequence& statements, VarSet& live, Program& program) {
  for (Statement& statement : std::views::reverse(statements)) {
    const trace::Instruction& instruction = statement.instruction;
    switch (instruction.code) {
      case Code::kIf: {
        statement.live_after = live;
        VarSet other = live;
        propagate(statement.body, live, program);
        propagate(statement.otherwise, other, program);
        live.merge(other);
        break;
      }
      case Code::kLoop:
        // The head's set only grows, and is kept between visits, so nesting is not exponential.
        for (size_t size = -1; size != statement.live_at_head.size();) {
          size = statement.live_at_head.size();
          live = statement.live_at_head;
          propagate(statement.body, live, program);
          statement.live_at_head.insert(live.begin(), live.end());
        }
        break;
      case Code::kJump:
        live = program.live_at_label.at(instruction.attributes[0]);
        break;
      case Code::kLabel:
        program.live_at_label[instruction.attributes[0]] = live;
        break;
      case Code::kCheck:
      case Code::kCall:
        live.erase(instruction.result);
        break;
      default:
        statement.needed = live.erase(instruction.result) != 0;
    }
    if (statement.needed) live.insert(instruction.operands.begin(), instruction.operands.end());
  }
}

}  // namespace

Program analyse(const trace::Tape& tape, std::span<const Var> outputs) {
  Program program{Nester(tape).home(), VarSet(outputs.begin(), outputs.end()), {}};
  VarSet live = program.outputs;
  propagate(program.body, live, program);
  return program;
}

}  // namespace dy2st::lowering
