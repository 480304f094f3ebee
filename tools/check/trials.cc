#include "tools/check/trials.h"

#include <algorithm>
#include <chrono>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "tools/check/worker.h"

namespace dy2st::checker {
namespace {

using parity::Verdict;
using Clock = std::chrono::steady_clock;

void add_line(std::string& text, const std::string& line) {
  if (!line.empty()) absl::StrAppend(&text, text.empty() ? "" : "\n", line);
}

std::string on_trial(int64_t trial) {
  return trial > 0 ? absl::StrCat("with the inputs of trial ", trial, ", ") : "";
}

void blame(Result& result, const Worker& worker, const Event& last) {
  result.status = worker.has_timed_out() ? Status::kTimedOut : Status::kCrashed;
  const char* culprit = last.phase == Phase::kPreparing ? "making the arguments "
                        : last.phase == Phase::kEager   ? "the eager call "
                        : last.phase == Phase::kStatic  ? "the static call "
                        : last.phase == Phase::kFollowing
                            ? "the static call that follows the branches "
                            : "after the calls, the case ";
  result.detail = on_trial(last.trial) + culprit + worker.ending();
  result.finding.reset();
}

class Trials {
 public:
  Trials(const driver::Path& program, Request request, double timeout)
      : program_(program), request_(std::move(request)), timeout_(timeout) {}

  Result run() {
    request_.job = Job::kCheck;
    while (run_worker()) request_.first_trial = last_.trial + 1;
    if (result_.status == Status::kOk && request_.last_trial > 0 &&
        result_.trials + result_.set_aside == 0) {
      add_line(result_.detail, "no trials, since its arguments hold no tensor of numbers to draw");
    }
    return std::move(result_);
  }

 private:
  /// Whether another is to take over after the trial that ended it.
  bool run_worker() {
    Worker worker(program_, request_);
    follow(worker);
    if (result_.status != Status::kOk) return false;
    if (last_.phase == Phase::kDone && worker.has_succeeded()) return false;
    // An input that the function itself cannot take says nothing about compiling it.
    if (last_.phase == Phase::kEager && last_.trial > 0) {
      ++result_.set_aside;
      return true;
    }
    if (last_.phase == Phase::kFollowing && worker.has_timed_out()) {
      add_line(result_.detail, on_trial(last_.trial) + "following the branches " + worker.ending());
      return true;
    }
    blame(result_, worker, last_);
    if (last_.phase != Phase::kPreparing && last_.phase != Phase::kDone) save_inputs();
    return false;
  }

  void save_inputs() {
    request_.job = Job::kSave;
    request_.first_trial = last_.trial;
    Worker worker(program_, request_);
    follow(worker);
  }

  void follow(Worker& worker) {
    last_ = {};

    for (Clock::time_point since = Clock::now(); std::optional<Event> event = worker.next(limit());
         since = Clock::now()) {
      if (last_.phase == Phase::kEager && last_.trial == 0) eager_time_ = Clock::now() - since;
      last_ = std::move(*event);
      absorb(last_);
    }
    if (request_.job != Job::kCheck ||
        result_.output.size() + result_.errors.size() > Worker::kMostText)
      return;
    result_.output += worker.output();
    result_.errors += worker.errors();
    if (worker.is_output_cut()) result_.output += "\n(the rest of the output is left out)\n";
  }

  /// Edge values often keep a loop from ending, and each would cost the whole timeout.
  double limit() const {
    if (last_.phase != Phase::kEager || last_.trial == 0) return timeout_;
    const double patience = std::max(1.0, 20 * eager_time_.count());
    return timeout_ > 0 ? std::min(patience, timeout_) : patience;
  }

  void absorb(const Event& event) {
    if (event.finding) absorb(*event.finding, event.trial);
    if (event.divergence) result_.divergence = event.divergence;
    if (event.has_saved) result_.saved_in = request_.save_in;
    if (!event.why_not_saved.empty()) {
      add_line(result_.detail, "the inputs could not be saved: " + event.why_not_saved);
    }
    merge_ways(result_.ways, event.ways);
    result_.dump += event.dump;
  }

  void absorb(const Finding& finding, int64_t trial) {
    if (trial > 0) ++result_.trials;
    if (finding.verdict == Verdict::kAgree && trial > 0) {
      // Agreement has a detail only to say what was thrown.
      if (!finding.detail.empty()) ++result_.threw;
      result_.finding->largest_error =
          std::max(result_.finding->largest_error, finding.largest_error);
      return;
    }
    result_.detail = on_trial(trial) + finding.detail;
    result_.status = finding.verdict == Verdict::kAgree      ? Status::kOk
                     : finding.verdict == Verdict::kMismatch ? Status::kMismatch
                     : finding.verdict == Verdict::kRefused  ? Status::kRefused
                                                             : Status::kUnchecked;
    result_.finding = finding;
    if (finding.verdict > Verdict::kMismatch) result_.finding.reset();
  }

  const driver::Path& program_;
  Request request_;
  double timeout_;
  std::chrono::duration<double> eager_time_{};
  Event last_;
  Result result_;
};

}  // namespace

Result run_trials(const driver::Path& program, Request request, double timeout) {
  return Trials(program, std::move(request), timeout).run();
}

std::optional<Result> list_cases(const driver::Path& program, double timeout,
                                 std::vector<CaseName>& cases) {
  Worker worker(program, {});
  bool is_done = false;
  while (const std::optional<Event> event = worker.next(timeout)) {
    cases.insert(cases.end(), event->cases.begin(), event->cases.end());
    is_done = event->phase == Phase::kDone;
  }
  if (is_done) return std::nullopt;
  return Result{.test = {},
                .status = worker.has_timed_out() ? Status::kTimedOut : Status::kCrashed,
                .detail = "before any case ran, it " + worker.ending(),
                .errors = worker.errors()};
}

void add_timing(Result& result, const driver::Path& program, Request request, double timeout) {
  request.job = Job::kBench;
  // Compiling is timed without the disk cache.
  Worker worker(program, request, {"DY2ST_CACHE_DIR="});
  std::string obstacle;
  while (const std::optional<Event> event = worker.next(timeout)) {
    if (event->timing) result.timing = event->timing;
    if (event->finding) obstacle = "throws: " + event->finding->detail;
  }
  if (result.timing) return;
  add_line(result.detail,
           "not timed, since a call " + (obstacle.empty() ? worker.ending() : obstacle));
}

void merge_ways(std::vector<parity::Way>& ways, const std::vector<parity::Way>& more) {
  const auto key = [](const parity::Way& way) {
    return std::tie(way.file, way.line, way.ordinal, way.what);
  };
  for (const parity::Way& way : more) {
    const auto place = std::ranges::lower_bound(ways, key(way), {}, key);
    if (place != ways.end() && key(*place) == key(way)) {
      place->reached |= way.reached;
    } else {
      ways.insert(place, way);
    }
  }
}

}  // namespace dy2st::checker
