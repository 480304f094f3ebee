// The main function of the program that dy2st-check builds from a user's file.
#include <exception>
#include <functional>
#include <iostream>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "dy2st/parity/cases.h"
#include "tools/check/runner/inputs.h"
#include "tools/check/runner/settings.h"

namespace dy2st::checker {
namespace {

using parity::Report;
using parity::Verdict;

struct Case {
  std::string name;
  std::string origin;
  std::function<Report(const parity::Tolerance&)> run;
};

struct Registry {
  std::vector<Case> cases;
  Report (*call_with_inputs)(const parity::Tolerance&, const std::vector<RaggedTensor>&) = nullptr;
};

Registry& registry() {
  static Registry instance;
  return instance;
}

// The first of DY2ST_CHECK's arguments, if it is a name.
std::string function_name(absl::string_view arguments) {
  absl::ConsumePrefix(&arguments, "&");
  absl::ConsumePrefix(&arguments, "::");
  // Template arguments may hold commas too.
  for (size_t end = 0; end != absl::string_view::npos;) {
    end = arguments.find(',', end + 1);
    std::string name(absl::StripAsciiWhitespace(arguments.substr(0, end)));
    if (is_function_name(name)) return name;
  }
  return "lambda";
}

std::vector<Case> select_cases(const Settings& settings) {
  if (!settings.inputs.empty()) {
    const std::vector<RaggedTensor> inputs = make_inputs(settings);
    return {{settings.function, settings.file, [inputs](const parity::Tolerance& tolerance) {
               return registry().call_with_inputs(tolerance, inputs);
             }}};
  }
  std::vector<Case> cases = registry().cases;
  if (!settings.function.empty()) {
    std::erase_if(cases, [&](const Case& each) { return each.name != settings.function; });
  }
  return cases;
}

Report run_case(const Case& each, const parity::Tolerance& tolerance) {
  try {
    return each.run(tolerance);
  } catch (const std::exception& error) {
    return parity::unchecked(absl::StrCat("making the arguments throws: ", error.what()));
  }
}

const char* verdict_word(Verdict verdict) {
  if (verdict == Verdict::kAgree) return "ok";
  return verdict == Verdict::kMismatch ? "MISMATCH" : "REFUSED";
}

void print_report(const Case& each, const Report& report) {
  std::cout << absl::StrFormat("%-8s %s (%s)", verdict_word(report.verdict), each.name,
                               each.origin);
  if (report.verdict != Verdict::kRefused) {
    const Stats stats = report.compiled->stats();
    std::cout << absl::StrFormat(": largest error %.3g, %d while, %d cond, %d graph%s",
                                 report.largest_error, stats.while_ops, stats.cond_ops,
                                 stats.graphs, stats.graphs == 1 ? "" : "s");
  }
  std::cout << '\n';
  if (!report.detail.empty()) std::cout << "         " << report.detail << '\n';
}

void print_dumps(const Report& report, const Settings& settings) {
  for (const auto& [name, format] :
       {std::pair{"graph", GraphFormat::kGraph}, std::pair{"llvm", GraphFormat::kLlvm},
        std::pair{"asm", GraphFormat::kAssembly}}) {
    if (settings.dumps.contains(name)) std::cout << report.compiled->graph(format) << '\n';
  }
}

Status run_cases(const Settings& settings) {
  const std::vector<Case> cases = select_cases(settings);
  if (cases.empty()) {
    return usage_error(
        settings.function.empty()
            ? settings.file + " has no DY2ST_CHECK case; add one, or give --fn and --input"
            : absl::StrCat(settings.file, " has no DY2ST_CHECK case for a function '",
                           settings.function, "'; add one, or give its arguments with --input"));
  }
  size_t passed = 0;
  size_t unchecked = 0;
  for (const Case& each : cases) {
    const Report report = run_case(each, settings.tolerance);
    if (report.verdict == Verdict::kUnchecked) {
      usage_error(
          absl::StrCat("cannot check ", each.name, " (", each.origin, "): ", report.detail));
      ++unchecked;
      continue;
    }
    print_report(each, report);
    print_dumps(report, settings);
    std::cout.flush();
    if (report.verdict == Verdict::kAgree) ++passed;
  }
  const size_t failed = cases.size() - passed - unchecked;
  if (unchecked < cases.size()) std::cout << passed << " passed, " << failed << " failed\n";
  if (failed > 0) return kDisagree;
  return unchecked > 0 ? kBadUsage : kAllAgree;
}

}  // namespace
}  // namespace dy2st::checker

dy2st::parity::Registration::Registration(const char* text, const char* file, int line,
                                          Report (*run)(const Tolerance&)) {
  checker::registry().cases.push_back(
      {checker::function_name(text), absl::StrCat(file, ":", line), run});
}

dy2st::parity::Registration::Registration(Report (*run)(const Tolerance&,
                                                        const std::vector<RaggedTensor>&)) {
  checker::registry().call_with_inputs = run;
}

// The linker's --wrap=main starts the program here, whether or not the file has a main of its own.
extern "C" int __wrap_main(int argc, char** argv) {
  namespace checker = dy2st::checker;
  try {
    return checker::kFinished + checker::run_cases(checker::read_settings(argc, argv).value());
  } catch (const std::exception& error) {
    return checker::kFinished + checker::usage_error(error.what());
  }
}
