// dy2st-check: selects cases or examples, runs them, and reports.
#include <chrono>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <stdexcept>

#include "absl/strings/str_cat.h"
#include "frontend/driver/support/files.h"
#include "tools/check/console.h"
#include "tools/check/reports.h"
#include "tools/check/settings.h"
#include "tools/check/suite.h"
#include "tools/selection/pattern.h"
#include "tools/selection/skip_list.h"

namespace dy2st::checker {
namespace {

enum ExitStatus : uint8_t { kAllAgree = 0, kDisagree = 1, kBadUsage = 2 };

void write_report(const std::string& file, const std::string& text) {
  if (!file.empty()) driver::write_file(std::filesystem::absolute(file), text);
}

class Run {
 public:
  Run(const Settings& settings, Console& console)
      : settings_(settings),
        console_(console),
        pattern_(settings.grep),
        skips_(settings.skips.empty() ? selection::SkipList()
                                      : selection::SkipList(settings.skips)) {}

  ExitStatus perform() {
    // Emptied now, so that a bad path is found early and no report outlives its run.
    write_reports("", "");
    // This tells a test runner, such as Bazel, that sharding is understood.
    if (const char* file = std::getenv("TEST_SHARD_STATUS_FILE")) write_report(file, "");

    const Progress progress = [this](const std::string& text) { console_.show_progress(text); };
    suite_ = settings_.doctest ? load_examples(settings_) : load_cases(settings_, progress);
    console_.show_messages(suite_->messages);
    console_.show_dump(suite_->dump);
    for (const Result& file : suite_->broken_files) add(file);

    const std::vector<size_t> selected = select();
    if (settings_.list) {
      for (const size_t i : selected) console_.show_dump(printable(suite_->tests[i].name) + '\n');
    } else {
      suite_->prepare(selected, progress);
      for (size_t i = 0; i < selected.size(); ++i) {
        progress(
            absl::StrCat("[", i + 1, "/", selected.size(), "] ", suite_->tests[selected[i]].name));
        add(run_test(selected[i]));
      }
      add_stale_skips();
      console_.show(summary_);
      write_reports(json_report(summary_), junit_report(summary_));
    }
    return summary_.failed > 0 ? kDisagree : summary_.unchecked > 0 ? kBadUsage : kAllAgree;
  }

 private:
  void write_reports(const std::string& json, const std::string& junit) const {
    if (settings_.list) return;
    write_report(settings_.json, json);
    write_report(settings_.junit, junit);
  }

  void add(const Result& result) {
    console_.show(result);
    summary_.add(result);
  }

  /// A shard may be empty, but not all of them.
  std::vector<size_t> select() const {
    std::vector<size_t> selected;
    int64_t matches = 0;
    for (size_t i = 0; i < suite_->tests.size(); ++i) {
      if (!pattern_.matches(suite_->tests[i].name)) continue;
      if (matches++ % settings_.total_shards == settings_.shard_index) selected.push_back(i);
    }
    if (matches == 0 && suite_->broken_files.empty()) {
      throw std::runtime_error(suite_->tests.empty()
                                   ? suite_->advice()
                                   : "no name matches `" + settings_.grep + "`; --list shows them");
    }
    if (matches > 1 && !settings_.list &&
        (!settings_.replay.empty() || settings_.dumps_form("dot"))) {
      throw std::runtime_error(
          "--replay and --dump dot are for one case; select it with --grep, from --list");
    }
    return selected;
  }

  Result run_test(size_t index) {
    const std::string& name = suite_->tests[index].name;
    const bool is_listed = skips_.lists(name);
    const auto start = std::chrono::steady_clock::now();
    Result result = suite_->run(index, is_listed);
    result.seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    if (!is_listed) return result;

    const bool has_passed = result.status == Status::kOk;
    const auto failure = has_passed ? std::nullopt : std::optional(to_string(result.status));
    return {result.test, has_passed ? Status::kStale : Status::kSkipped,
            skips_.judge(name, failure).detail, result.seconds};
  }

  void add_stale_skips() {
    // Otherwise some names are unknown, or another shard has reported these.
    if (!suite_->broken_files.empty() || !settings_.function.empty() || settings_.shard_index > 0)
      return;
    std::vector<std::string> names;
    for (const Test& test : suite_->tests) names.push_back(test.name);
    for (const std::string& complaint : skips_.stale_entries(names)) {
      add({{complaint, settings_.skips}, Status::kStale});
    }
  }

  const Settings& settings_;
  Console& console_;
  selection::Pattern pattern_;
  selection::SkipList skips_;
  std::unique_ptr<Suite> suite_;
  Summary summary_;
};

}  // namespace
}  // namespace dy2st::checker

int main(int argc, char** argv) {
  namespace checker = dy2st::checker;
  std::optional<checker::Console> console(false);
  try {
    const std::optional<checker::Settings> settings = checker::read_settings(argc, argv);
    if (!settings) return 0;
    console.emplace(settings->dumps_form("dot"));
    return checker::Run(*settings, *console).perform();
  } catch (const std::exception& error) {
    console->show_error(error.what());
    return checker::kBadUsage;
  }
}
