// Calling a function in each mode, from the same state.
#include <cstdint>
#include <limits>
#include <string>

#include "dy2st/handle.h"
#include "dy2st/parity/parity.h"

namespace dy2st::parity {
namespace {

bool static_calls_are_eager() {
  return !to_static(staged::enrolled<false>([] { return detail::recording; }))();
}

}  // namespace

Leaf leaf_of_stream(RandomGenerator generator, const std::string& path) {
  const Tensor next = generator.integers(0, std::numeric_limits<int64_t>::max());
  return {"the next random number of " + path, std::to_string(next.item<int64_t>())};
}

Subject::Subject(bool shows_its_work)
    : shows_its_work_(shows_its_work), start_(default_generator()) {}

Subject::~Subject() = default;

std::optional<std::string> Subject::objection() const {
  if (!shows_its_work_) {
    return "the function returns nothing and updates no argument that can be compared";
  }
  if (static_calls_are_eager()) return "DY2ST_EAGER or an EagerScope would make both calls eager";
  return std::nullopt;
}

Outcome Subject::run_eagerly() {
  const EagerScope also_in_callees;
  return run(false, {});
}

Outcome Subject::run_static(Options options) { return run(true, options); }

Outcome Subject::run(bool is_static, Options options) {
  default_generator() = start_;
  renew(options);
  Outcome outcome;
  call(is_static, &outcome);
  outcome.effects.push_back(leaf_of_stream(default_generator(), "the default generator"));
  return outcome;
}

std::optional<Divergence> Subject::find_divergence(const Tolerance& tolerance) {
  return first_divergence([&](Options options) { run_static(options); }, tolerance);
}

std::vector<Way> Subject::find_ways() {
  return ways_taken([&](Options options) { run_static(options); });
}

Report check(Subject& subject, const Tolerance& tolerance) {
  if (const auto objection = subject.objection()) {
    return {Verdict::kUnchecked, *objection, 0, std::nullopt};
  }
  const Outcome eager = subject.run_eagerly();
  Report report = judge(eager, subject.run_static(), tolerance);
  report.compiled.emplace(subject.compiled());
  if (report.verdict != Verdict::kMismatch) return report;
  if (const auto divergence = subject.find_divergence(tolerance)) {
    report.detail += "\n" + describe(*divergence);
  }
  return report;
}

}  // namespace dy2st::parity
