// The suite of the examples in documents. Many share a program, since compiling is the slow part.
#include <algorithm>
#include <deque>
#include <exception>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "llvm/Support/Parallel.h"
#include "tools/check/build/build.h"
#include "tools/check/doctest/document.h"
#include "tools/check/doctest/output.h"
#include "tools/check/doctest/snippet.h"
#include "tools/check/suite.h"
#include "tools/check/trials.h"
#include "tools/check/worker.h"

namespace dy2st::checker {
namespace {

using driver::Path;
using Batch = std::vector<size_t>;

/// Fewer than this are not worth a compiler of their own, and more would only swell one.
constexpr size_t kSmallestBatch = 6;
constexpr size_t kLargestBatch = 40;

struct Entry {
  Path file;
  Example example;
  Snippet snippet;
  /// Empty unless it has been compiled.
  Path program = {};
  int64_t number = 0;
  std::string messages = {};

  /// A comment's example follows the file that it is in.
  Path preceding_file() const { return is_cpp_file(file) ? file : ""; }
  Path include_folder() const {
    return snippet.has_local_includes ? absolute(file).parent_path() : "";
  }

  bool is_blamed_in(const std::string& errors) const {
    const int64_t lines = std::ranges::count(example.code, '\n');
    for (int64_t line = example.line + 1; line <= example.line + lines + 1; ++line) {
      if (absl::StrContains(errors, absl::StrCat(file.string(), ":", line, ":"))) return true;
    }
    return false;
  }
};

class Examples : public Suite {
 public:
  explicit Examples(const Settings& settings) : settings_(settings) {
    std::set<Path> seen;
    for (const std::string& path : settings.files) {
      for (const Path& file : documents_in(path)) {
        if (seen.insert(weakly_canonical(absolute(file))).second) add_tests(file);
      }
    }
  }

  void prepare(const std::vector<size_t>& selected, const Progress& progress) override {
    for (std::vector<Batch> batches = first_batches(selected); !batches.empty();) {
      progress(absl::StrCat("building ", batches.size(),
                            batches.size() == 1 ? " program" : " programs", " of examples"));
      const size_t first_folder = folders_.size();
      for (size_t i = 0; i < batches.size(); ++i) folders_.emplace_back();
      std::vector<std::vector<Batch>> retries(batches.size());
      llvm::parallelFor(0, batches.size(), [&](size_t i) {
        retries[i] = build(batches[i], folders_[first_folder + i].path());
      });
      batches.clear();
      for (const auto& more : retries) batches.insert(batches.end(), more.begin(), more.end());
    }
  }

  Result run(size_t index, bool /*is_expected*/) override {
    const Entry& entry = entries_[index];
    if (entry.snippet.has_idle_tests) {
      return {tests[index], Status::kUnchecked, "it has tests, but no main with RUN_ALL_TESTS()"};
    }
    if (entry.program.empty()) {
      return {tests[index], Status::kUnchecked,
              absl::StrCat("it does not compile\n",
                           absl::StripTrailingAsciiWhitespace(entry.messages))};
    }
    Result result = entry.snippet.compares_modes ? Result{} : run_in_mode(index, true);
    if (result.status == Status::kOk) result = run_in_mode(index, false);
    if (result.status == Status::kOk && entry.snippet.needs_own_program)
      result = run_cases(entry.program);
    result.test = tests[index];
    // The compiler's warnings, once for each program.
    if (entry.number == 0) result.errors.insert(0, entry.messages);
    return result;
  }

  std::string advice() const override {
    return "no example in " + absl::StrJoin(settings_.files, ", ") + " is marked `cpp doctest`";
  }

 private:
  void add_tests(const Path& file) {
    try {
      for (const Example& example : find_examples(file, driver::read_file(file))) {
        entries_.push_back({file, example, Snippet(file, example)});
        tests.push_back({absl::StrCat(example.title, " (", file.string(), ":", example.line, ")"),
                         file, example.line});
      }
    } catch (const std::exception& error) {
      broken_files.push_back({{file, file}, Status::kUnchecked, error.what()});
    }
  }

  std::vector<Batch> first_batches(const std::vector<size_t>& selected) const {
    std::vector<Batch> batches;
    // No verdict may depend on another example's includes.
    std::map<std::tuple<Path, Path, std::set<std::string>>, Batch> groups;
    for (const size_t index : selected) {
      const Entry& entry = entries_[index];
      (entry.snippet.needs_own_program ? batches.emplace_back()
                                       : groups[{entry.preceding_file(), entry.include_folder(),
                                                 entry.snippet.further_includes}])
          .push_back(index);
    }
    for (const auto& [key, group] : groups) {
      const size_t threads = llvm::parallel::strategy.compute_thread_count();
      const size_t size =
          std::clamp((group.size() + threads - 1) / threads, kSmallestBatch, kLargestBatch);
      for (size_t i = 0; i < group.size(); ++i) {
        if (i % size == 0) batches.emplace_back();
        batches.back().push_back(group[i]);
      }
    }
    // The long ones start first.
    std::ranges::sort(batches, std::greater(), &Batch::size);
    return batches;
  }

  /// If they do not compile together, gives the smaller batches to try.
  std::vector<Batch> build(const Batch& batch, const Path& scratch) {
    const Built built = compile(batch, scratch);
    if (!built.program.empty() || batch.size() == 1) {
      for (int64_t number = 0; const size_t index : batch) {
        entries_[index].program = built.program;
        entries_[index].number = number++;
        entries_[index].messages = built.messages;
      }
      return {};
    }
    std::vector<Batch> smaller;
    Batch rest;
    for (const size_t index : batch) {
      (entries_[index].is_blamed_in(built.messages) ? smaller.emplace_back() : rest)
          .push_back(index);
    }
    const auto middle = smaller.empty() ? rest.begin() + (std::ssize(rest) / 2) : rest.end();
    for (const Batch& half : {Batch(rest.begin(), middle), Batch(middle, rest.end())}) {
      if (!half.empty()) smaller.push_back(half);
    }
    return smaller;
  }

  Built compile(const Batch& batch, const Path& scratch) const {
    std::vector<const Snippet*> snippets;
    for (const size_t index : batch) snippets.push_back(&entries_[index].snippet);
    const Entry& first = entries_[batch.front()];
    Source source{first.preceding_file(), program_text(snippets), settings_.compiler_flags};
    if (const Path folder = first.include_folder(); !folder.empty()) {
      source.flags.insert(source.flags.begin(), {"-iquote", folder});
    }
    try {
      return build_program(source, scratch);
    } catch (const std::exception& error) {
      return {"", error.what()};
    }
  }

  Result run_cases(const Path& program) const {
    std::vector<CaseName> cases;
    if (auto failure = list_cases(program, settings_.timeout, cases)) return *failure;
    Request request;
    request.tolerance = settings_.tolerance;
    for (; request.index < std::ssize(cases); ++request.index) {
      Result result = run_trials(program, request, settings_.timeout);
      if (result.status != Status::kOk) return result;
    }
    return {};
  }

  Result run_in_mode(size_t index, bool is_eager) const {
    const Entry& entry = entries_[index];
    Request request;
    request.job = Job::kRunExample;
    request.index = entry.number;
    Worker worker(entry.program, request, {is_eager ? "DY2ST_EAGER=1" : "DY2ST_EAGER=0"});
    std::optional<Finding> thrown;
    while (const auto event = worker.next(settings_.timeout)) thrown = event->finding;

    const std::string run = is_eager ? "the eager run " : "the static run ";
    Result result{tests[index], Status::kMismatch};
    if (thrown) {
      result.detail = run + "throws: " + thrown->detail;
    } else if (!worker.has_succeeded()) {
      result.status = worker.has_timed_out() ? Status::kTimedOut : Status::kCrashed;
      result.detail = run + worker.ending();
      result.output = worker.output();
    } else if (worker.is_output_cut()) {
      result.detail = absl::StrCat(run, "printed more than ", Worker::kMostText, " bytes");
    } else if (!output_matches(entry.example.output, worker.output(), settings_.tolerance)) {
      result.detail = run + "printed (+) other than what is stated (-):\n" +
                      output_diff(entry.example.output, worker.output(), settings_.tolerance);
    } else {
      return {tests[index]};
    }
    result.errors = worker.errors();
    return result;
  }

  const Settings& settings_;
  std::vector<Entry> entries_;
  std::deque<driver::ScratchFolder> folders_;
};

}  // namespace

std::unique_ptr<Suite> load_examples(const Settings& settings) {
  return std::make_unique<Examples>(settings);
}

}  // namespace dy2st::checker
