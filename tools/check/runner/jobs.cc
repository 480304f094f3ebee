#include "tools/check/runner/jobs.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <exception>
#include <iostream>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "tools/check/runner/draws.h"
#include "tools/check/runner/saved_inputs.h"

namespace dy2st::checker {
namespace {

using parity::Subject;
using parity::Verdict;

std::vector<Tensor> inputs_of(Subject& subject) {
  std::vector<Tensor> inputs;
  for (const Tensor* input : subject.inputs()) inputs.push_back(*input);
  return inputs;
}

void set_inputs(Subject& subject, const std::vector<Tensor>& inputs) {
  auto next = inputs.begin();
  for (Tensor* input : subject.inputs()) *input = *next++;
}

void save(Subject& subject, const Request& request, int64_t trial) {
  const std::vector<Tensor> inputs = inputs_of(subject);
  if (request.save_in.empty() || inputs.empty()) return;
  try {
    save_inputs(request.save_in, inputs);
    send({.phase = Phase::kExplaining, .trial = trial, .has_saved = true});
  } catch (const std::exception& error) {
    send({.phase = Phase::kExplaining, .trial = trial, .why_not_saved = error.what()});
  }
}

std::string dumps_of(const Subject& subject, const Request& request) {
  std::string text;
  for (const auto& [name, format] :
       {std::pair{"graph", GraphFormat::kGraph}, std::pair{"dot", GraphFormat::kDot},
        std::pair{"llvm", GraphFormat::kLlvm}, std::pair{"asm", GraphFormat::kAssembly}}) {
    if (std::ranges::count(request.dumps, name) > 0)
      text += subject.compiled().graph(format) + '\n';
  }
  return text;
}

/// The first two calls show what the function prints. The others would bury the verdicts.
void silence() {
  std::cout.flush();
  std::fflush(stdout);
  static const int kNowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
  dup2(kNowhere, STDOUT_FILENO);
}

/// Whether the modes agree. The verdict goes out first, since explaining it may crash.
bool run_trial(Subject& subject, const Request& request, int64_t trial) {
  if (trial > 0) silence();
  send({Phase::kEager, trial});
  const parity::Outcome eager = subject.run_eagerly();
  send({Phase::kStatic, trial});
  const parity::Report report = judge(eager, subject.run_static(), request.tolerance);
  silence();
  Event event{Phase::kExplaining, trial};
  event.finding = {report.verdict, report.detail, report.largest_error, subject.compiled().stats()};
  if (trial == 0) event.dump = dumps_of(subject, request);
  send(event);

  if (report.verdict == Verdict::kMismatch || (report.verdict == Verdict::kRefused && trial > 0)) {
    save(subject, request, trial);
  }
  if (report.verdict == Verdict::kMismatch) {
    send({.phase = Phase::kExplaining,
          .trial = trial,
          .divergence = subject.find_divergence(request.tolerance)});
  }
  if (request.wants_ways) {
    send({Phase::kFollowing, trial});
    send({.phase = Phase::kExplaining, .trial = trial, .ways = subject.find_ways()});
  }
  return report.verdict == Verdict::kAgree;
}

double seconds_for(Subject& subject, bool is_static, int64_t calls) {
  const auto start = std::chrono::steady_clock::now();
  for (int64_t i = 0; i < calls; ++i) subject.call(is_static, nullptr);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The median of some batches, each long enough to time.
double seconds_per_call(Subject& subject, bool is_static) {
  constexpr double kShortestBatch = 0.02;
  constexpr size_t kBatches = 5;
  const Event alive{is_static ? Phase::kStatic : Phase::kEager};
  int64_t calls = 1;
  for (send(alive); seconds_for(subject, is_static, calls) < kShortestBatch;) calls *= 2;
  std::vector<double> seconds(kBatches);
  for (double& each : seconds) {
    send(alive);
    each = seconds_for(subject, is_static, calls) / static_cast<double>(calls);
  }
  std::ranges::sort(seconds);
  return seconds[kBatches / 2];
}

void bench(Subject& subject) {
  Timing timing;
  subject.renew({});
  {
    const EagerScope also_in_callees;
    timing.eager = seconds_per_call(subject, false);
  }
  send({Phase::kStatic});
  const double first_call = seconds_for(subject, true, 1);
  timing.compiled = seconds_per_call(subject, true);
  timing.compiling = std::max(first_call - timing.compiled, 0.0);
  send({.phase = Phase::kExplaining, .timing = timing});
}

}  // namespace

void send(const Event& event) { dprintf(kEventsFile, "%s\n", encode(event).c_str()); }

void do_job(Subject& subject, const Request& request) {
  if (const auto objection = subject.objection()) throw std::runtime_error(*objection);
  if (!request.replay.empty()) set_inputs(subject, load_inputs(request.replay, inputs_of(subject)));
  if (request.job == Job::kBench) return bench(subject);

  const std::vector<Tensor> given = inputs_of(subject);
  const int64_t last_trial = given.empty() ? 0 : request.last_trial;
  for (int64_t trial = request.first_trial; trial <= last_trial; ++trial) {
    set_inputs(subject, draw_inputs(given, request.seed, trial));
    if (request.job == Job::kSave) return save(subject, request, trial);
    if (!run_trial(subject, request, trial)) return;
  }
}

}  // namespace dy2st::checker
