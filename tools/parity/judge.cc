#include <cxxabi.h>

#include <cstdlib>
#include <exception>
#include <memory>
#include <string>
#include <typeinfo>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "dy2st/error.h"
#include "dy2st/parity/parity.h"

namespace dy2st::parity {
namespace {

struct Thrown {
  std::string type = "nothing";
  std::string message;
  bool is_error = false;
  bool is_refusal = false;

  std::string text() const { return message.empty() ? type : type + " (" + message + ")"; }
};

// A static call may put the source line in front of an Error's message.
bool are_alike(const Thrown& eager, const Thrown& compiled) {
  return eager.type == compiled.type &&
         (eager.message == compiled.message ||
          (eager.is_error && compiled.message.ends_with(": " + eager.message)));
}

std::string current_exception_type() {
  const char* mangled = abi::__cxa_current_exception_type()->name();
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(mangled, nullptr, nullptr, nullptr), std::free);
  return name != nullptr ? name.get() : mangled;
}

Thrown examine(const std::exception_ptr& thrown) {
  if (!thrown) return {};
  try {
    std::rethrow_exception(thrown);
  } catch (const std::exception& error) {
    return {current_exception_type(), error.what(), dynamic_cast<const Error*>(&error) != nullptr,
            dynamic_cast<const ConversionError*>(&error) != nullptr};
  } catch (...) {
    return {current_exception_type(), "", false, false};
  }
}

Report make_report(Verdict verdict, std::string detail, double largest_error = 0) {
  return {verdict, std::move(detail), largest_error, std::nullopt};
}

Leaves all_leaves(const Outcome& outcome) {
  Leaves leaves = outcome.result;
  leaves.insert(leaves.end(), outcome.effects.begin(), outcome.effects.end());
  return leaves;
}

}  // namespace

Report judge(const Outcome& eager, const Outcome& compiled, const Tolerance& tolerance) {
  const Thrown expected = examine(eager.thrown);
  const Thrown actual = examine(compiled.thrown);
  if (actual.is_refusal) return make_report(Verdict::kRefused, actual.message);
  if (!are_alike(expected, actual)) {
    return make_report(Verdict::kMismatch, absl::StrCat("eager throws ", expected.text(),
                                                        ", static throws ", actual.text()));
  }
  const std::string note = eager.thrown ? "both throw " + expected.text() : "";
  // After an Error, what a static call was updating may keep an earlier value.
  if (expected.is_error) return make_report(Verdict::kAgree, note);

  const auto [difference, largest_error] =
      compare(all_leaves(eager), all_leaves(compiled), tolerance);
  if (!difference) return make_report(Verdict::kAgree, note, largest_error);
  return make_report(Verdict::kMismatch,
                     absl::StrCat(difference->where, ": eager ", difference->expected, ", static ",
                                  difference->actual),
                     largest_error);
}

std::string describe(const Divergence& divergence) {
  const std::string trips = divergence.trips.empty()
                                ? ""
                                : " on trip " + absl::StrJoin(divergence.trips, ", inner trip ");
  return absl::StrCat(divergence.file, ":", divergence.line, ": ", divergence.op,
                      " is the first operation to diverge", trips, ": ", divergence.detail);
}

}  // namespace dy2st::parity
