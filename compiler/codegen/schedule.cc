#include "compiler/codegen/schedule.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <ranges>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "compiler/codegen/nest.h"
#include "compiler/codegen/op_traits.h"
#include "compiler/codegen/placement.h"
#include "compiler/codegen/reads.h"
#include "compiler/ir/graph.h"
#include "runtime/op.h"

namespace dy2st::codegen {
namespace {

using ir::Op;

// These two keep scheduling linear in the size of the graph.
constexpr size_t kMostStagesSearched = 16;
constexpr size_t kMostNestsInBand = 16;
/// With fewer rows, there are not enough tiles to share out.
constexpr int64_t kFewestBandRows = 32;

/// A step, and then the tiny operations and checks that waited for it. Running those as early as
/// they can lets the nests that need them be fused with earlier ones.
struct Stage {
  Step step;
  std::vector<Step> scalars;
};

bool needs_own_step(const ir::Operation& operation) {
  if (is_routine(operation) || is_append(operation)) return true;
  return calls_onednn(operation) != Known::kNo || sums_in_lanes(operation) == Known::kAtRunTime;
}

/// What is in a cond or a while, at any depth. It stops at the first value that is not tiny.
struct ControlSurvey {
  explicit ControlSurvey(const ir::Operation& operation) { visit(operation); }

  void visit(const ir::Operation& operation) {
    may_not_finish |= has_effect(operation) || operation.kind == ir::Kind::kWhile;
    for (const auto& result : operation.results) is_tiny &= codegen::is_tiny(result->type);
    use(operation.operands);
    for (const ir::Region& region : operation.regions) {
      use(region.yields);
      for (const auto& nested : region.operations) {
        if (is_tiny) visit(*nested);
      }
    }
  }

  void use(const std::vector<ir::Value*>& values) {
    for (const ir::Value* value : values) is_tiny &= codegen::is_tiny(value->type);
    uses.insert(uses.end(), values.begin(), values.end());
  }

  bool is_tiny = true;
  bool may_not_finish = false;
  std::vector<const ir::Value*> uses;
};

class Stager {
 public:
  explicit Stager(const Placements& placements) : placements_(&placements), stages_(1) {}

  void add(const ir::Operation& operation) {
    if (!operation.regions.empty()) {
      add_control(operation);
      return;
    }
    if (operation.kind == ir::Kind::kCheck) {
      last_check_ = add_scalar(operation);
      return;
    }
    if (operation.kind == ir::Kind::kCall) {
      last_check_ = stages_.size();
      append(operation);
      return;
    }
    const Placement placement = placements_->of(operation.result());
    if (placement == Placement::kUnused || placement == Placement::kInlined) return;
    if (placement == Placement::kRegisters && is_pointwise(operation)) {
      ready_after_[operation.result()] = add_scalar(operation);
    } else if (!is_pointwise(operation) && needs_own_step(operation)) {
      append(operation);
    } else {
      add_nests(operation);
    }
  }

  std::vector<Stage> take() { return std::move(stages_); }

 private:
  size_t ready_after(const ir::Value* value) const {
    const auto found = ready_after_.find(value);
    return found == ready_after_.end() ? 0 : found->second;
  }

  size_t barrier(bool needs_checks) const {
    return std::max(last_control_, needs_checks ? last_check_ : 0);
  }

  Step& append(const ir::Operation& operation) {
    for (const auto& result : operation.results) ready_after_[result.get()] = stages_.size();
    Step& step = stages_.emplace_back().step;
    step.operation = &operation;
    return step;
  }

  size_t add_scalar(const ir::Operation& operation) {
    const Reads reads(operation, *placements_);
    size_t stage = barrier(reads.needs_checks() || operation.kind == ir::Kind::kCheck);
    for (const Read& read : reads.all()) stage = std::max(stage, ready_after(read.value));
    stages_[stage].scalars.emplace_back().operation = &operation;
    return stage;
  }

  /// Control flow on tiny values alone is placed like tiny arithmetic. Any other ends all fusion.
  void add_control(const ir::Operation& operation) {
    const ControlSurvey survey(operation);
    Step* step = nullptr;
    if (survey.is_tiny) {
      size_t stage = barrier(true);
      for (const ir::Value* value : survey.uses) stage = std::max(stage, ready_after(value));
      for (const auto& result : operation.results) ready_after_[result.get()] = stage;
      if (survey.may_not_finish) last_check_ = stage;
      step = &stages_[stage].scalars.emplace_back();
      step->operation = &operation;
    } else {
      last_control_ = stages_.size();
      step = &append(operation);
    }
    for (const ir::Region& region : operation.regions) {
      step->regions.push_back(schedule(region, *placements_));
    }
  }

  void add_nests(const ir::Operation& operation) {
    // A concatenation's size may depend on all of its pieces, and its first piece allocates it.
    const bool sized_late =
        is_primitive(operation, Op::kConcat) && !operation.result()->type.is_fixed();
    const size_t earliest = sized_late ? stages_.size() : 0;
    size_t last = 0;
    for (Nest& nest : nests_for(operation, *placements_)) {
      last = std::max(last, add_nest(std::move(nest), earliest));
    }
    ready_after_[operation.result()] = last;
  }

  size_t add_nest(Nest nest, size_t earliest) {
    const Reads reads(nest, *placements_);
    earliest = std::max(earliest, barrier(reads.needs_checks()) + 1);
    size_t producer = 0;  // The last nest whose elements this one could take as they are made.
    for (const Read& read : reads.all()) {
      const bool streams = read.access == Access::kSame && is_stored_pointwise(read.value);
      if (streams) producer = std::max(producer, ready_after(read.value));
      earliest = std::max(earliest, ready_after(read.value) + (streams ? 0 : 1));
    }
    const auto fuses = [&](size_t stage) {
      std::vector<Nest>& band = stages_[stage].step.band;
      return !band.empty() && try_fuse(band.front(), nest, stage == producer);
    };
    if (producer == earliest && fuses(producer)) return producer;
    const size_t end = stages_.size();
    for (size_t stage = end - 1; stage >= earliest && end - stage <= kMostStagesSearched; --stage) {
      if (fuses(stage)) return stage;
    }
    stages_.emplace_back().step.band.push_back(std::move(nest));
    return end;
  }

  bool is_stored_pointwise(const ir::Value* value) const {
    return placements_->of(value) == Placement::kMemory && value->producer != nullptr &&
           is_pointwise(*value->producer);
  }

  const Placements* placements_;
  std::vector<Stage> stages_;
  absl::flat_hash_map<const ir::Value*, size_t> ready_after_;
  size_t last_control_ = 0;
  size_t last_check_ = 0;
};

bool works_by_rows(const Nest& nest) {
  const Extent& rows = nest.domain[0];
  return !nest.exclusive && !nest.reduces(0) && !nest.reduces_long_axis() &&
         (!rows.is_static() || rows.size >= kFewestBandRows);
}

bool can_extend(const std::vector<Nest>& band, const Nest& next, const Placements& placements) {
  if (band.empty() || band.size() >= kMostNestsInBand || !works_by_rows(band.front()) ||
      !works_by_rows(next) || band.front().domain[0] != next.domain[0]) {
    return false;
  }
  const Reads reads(next, placements);
  for (const Nest& nest : band) {
    for (const Output& output : nest.outputs) {
      const auto access = reads.access_to(output.result());
      const bool by_rows = output.role == Role::kStore || output.role == Role::kReduce;
      if (access && (!by_rows || *access > Access::kRow)) return false;
    }
  }
  return true;
}

std::vector<Step> into_steps(std::vector<Stage> stages, const Placements& placements) {
  std::vector<Step> steps;
  for (Stage& stage : stages) {
    std::vector<Nest>& band = stage.step.band;
    if (!band.empty() && !steps.empty() && can_extend(steps.back().band, band[0], placements)) {
      steps.back().band.push_back(std::move(band[0]));
    } else if (!band.empty() || stage.step.operation != nullptr) {
      steps.push_back(std::move(stage.step));
    }
    std::ranges::move(stage.scalars, std::back_inserter(steps));
  }
  return steps;
}

void find_lifetimes(Schedule& schedule, const Placements& placements) {
  absl::flat_hash_set<const ir::Value*> seen;
  absl::flat_hash_set<const ir::Value*> defined;
  std::vector<const ir::Value*> touched;  // In a repeatable order.
  const auto touch = [&](const ir::Value* value) {
    if (placements.of(value) == Placement::kMemory && seen.insert(value).second) {
      touched.push_back(value);
    }
  };
  const auto define = [&](const ir::Value* value) {
    touch(value);
    defined.insert(value);
  };
  const auto touch_all = [&](const Reads& reads) {
    for (const Read& read : reads.all()) touch(read.value);
  };

  for (const ir::Value* value : schedule.region->yields) touch(placements.storage_of(value));
  for (Step& step : std::views::reverse(schedule.steps)) {
    const auto known = std::ssize(touched);
    if (step.operation != nullptr) {
      for (const auto& result : step.operation->results) define(result.get());
      if (!is_primitive(*step.operation, Op::kExtent))
        touch_all(Reads(*step.operation, placements));
    }
    for (const Nest& nest : step.band) {
      for (const Output& output : nest.outputs) define(output.result());
      touch_all(Reads(nest, placements));
    }
    for (const Schedule& nested : step.regions) {
      for (const auto& argument : nested.region->arguments) seen.insert(argument.get());
      std::ranges::for_each(nested.live_in, touch);
    }
    step.dying.assign(touched.begin() + known, touched.end());
  }
  std::ranges::copy_if(touched, std::back_inserter(schedule.live_in),
                       [&](const ir::Value* value) { return !defined.contains(value); });
}

}  // namespace

Schedule schedule(const ir::Region& region, const Placements& placements) {
  Stager stager(placements);
  for (const auto& operation : region.operations) stager.add(*operation);
  Schedule result{&region, into_steps(stager.take(), placements), {}};
  find_lifetimes(result, placements);
  return result;
}

}  // namespace dy2st::codegen
