// The conformance suite: each of ONNX's cases on each backend.
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <filesystem>
#include <iostream>
#include <map>
#include <random>
#include <stdexcept>

#include "tests/conformance/backends.h"
#include "tests/conformance/load.h"
#include "tools/selection/pattern.h"
#include "tools/selection/skip_list.h"

namespace conformance {
namespace {

using Path = std::filesystem::path;
using selection::Status;

struct Settings {
  std::string cases = DY2ST_ONNX_CASES;
  std::string skips = DY2ST_SKIPS;
  std::string grep;
  uint64_t seed = 0;
  bool verbose = false;
};

struct Test {
  std::string name;
  Path folder;
  const Backend* backend;
};

std::vector<Test> list_tests(const Path& cases) {
  if (!is_directory(cases)) {
    throw std::runtime_error(cases.string() +
                             " is missing; install Debian's libonnx-testdata, or give --cases");
  }
  std::vector<Test> tests;
  for (const Path& folder : std::filesystem::directory_iterator(cases)) {
    for (const Backend& backend : kBackends) {
      tests.push_back({folder.filename() / backend.name, folder, &backend});
    }
  }
  // So that the order depends on the seed alone.
  std::ranges::sort(tests, {}, &Test::name);
  return tests;
}

Failure run_test(const Test& test, uint64_t seed) {
  try {
    return run_case(load_case(test.folder), *test.backend, seed);
  } catch (const std::exception& error) {
    return error.what();
  }
}

void report(const Test& test, const selection::Verdict& verdict) {
  const char* word = verdict.status == Status::kFailed    ? "FAILED "
                     : verdict.status == Status::kSkipped ? "skipped "
                                                          : "passed ";
  std::cout << word << test.name << (verdict.detail.empty() ? "" : ": ") << verdict.detail << '\n';
}

/// Whether nothing failed.
bool run_suite(const Settings& settings) {
  const selection::Pattern pattern(settings.grep);
  const selection::SkipList skips(settings.skips);
  std::vector<std::string> names;
  std::vector<Test> selected;
  for (const Test& test : list_tests(settings.cases)) {
    names.push_back(test.name);
    if (pattern.matches(test.name)) selected.push_back(test);
  }
  if (selected.empty()) throw std::runtime_error("no test is selected");
  std::ranges::shuffle(selected, std::mt19937_64(settings.seed));

  std::cout << std::unitbuf << selected.size() << " tests, seed " << settings.seed << '\n';
  std::map<Path, Status> cases;
  for (const Test& test : selected) {
    const selection::Verdict verdict = skips.judge(test.name, run_test(test, settings.seed));
    if (settings.verbose || verdict.status == Status::kFailed) report(test, verdict);
    cases[test.folder] = std::max(cases[test.folder], verdict.status);
  }

  std::map<Status, int> counts;
  for (const auto& [folder, status] : cases) ++counts[status];
  for (const std::string& complaint : skips.stale_entries(names)) {
    std::cout << "FAILED " << complaint << '\n';
    ++counts[Status::kFailed];
  }
  std::cout << counts[Status::kPassed] << " passed, " << counts[Status::kFailed] << " failed, "
            << counts[Status::kSkipped] << " skipped\n";
  return counts[Status::kFailed] == 0;
}

}  // namespace
}  // namespace conformance

int main(int argc, char** argv) {
  conformance::Settings settings;
  CLI::App app("Runs ONNX's operator cases on every backend.", "./run conformance");
  app.add_option("--grep", settings.grep, "A regular expression for names, as in test_abs/eager");
  app.add_option("--seed", settings.seed, "Of the order of the tests, and of random numbers");
  app.add_option("--cases", settings.cases, "The folder of cases")->capture_default_str();
  app.add_option("--skips", settings.skips, "The skip list")->capture_default_str();
  app.add_flag("--verbose", settings.verbose, "Also list the tests that pass or are skipped");
  try {
    app.parse(argc, argv);
    return conformance::run_suite(settings) ? 0 : 1;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const std::exception& error) {
    std::cerr << "conformance: " << error.what() << '\n';
    return 2;
  }
}
