// The suite of DY2ST_CHECK cases, or of the one that --fn and --input make.
#include <algorithm>
#include <exception>
#include <map>
#include <stdexcept>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "llvm/Support/Parallel.h"
#include "llvm/Support/Regex.h"
#include "tools/check/build/build.h"
#include "tools/check/runner/inputs.h"
#include "tools/check/suite.h"
#include "tools/check/trials.h"

namespace dy2st::checker {
namespace {

using namespace driver;

// It follows the user's file in one translation unit, where static functions are in reach.
std::string caller_of(const Settings& settings) {
  if (settings.inputs.empty()) return "";
  const std::string kinds =
      absl::StrJoin(settings.inputs, ", ", [](std::string* text, const std::string& input) {
        *text += is_ragged(input) ? "::dy2st::RaggedTensor" : "::dy2st::Tensor";
      });
  return absl::StrCat(
      "#include <dy2st/parity/cases.h>\n"
      "static const ::dy2st::parity::Registration dy2st_check_caller(\n"
      "    [](::dy2st::parity::Task task, const std::vector<::dy2st::RaggedTensor>& in) {\n"
      "      ::dy2st::parity::perform_with_inputs<",
      kinds, ">(task, ::", settings.function, ", in, std::make_index_sequence<",
      settings.inputs.size(), ">());\n    });\n");
}

/// A file that the user has named, and the program that runs its cases.
struct Unit {
  std::string file;
  bool is_built = false;
  driver::ScratchFolder scratch = {};
  Path program = {};
  std::vector<CaseName> cases = {};
  std::string messages = {};
  std::string dump = {};
  std::optional<Result> failure = {};
};

void build(Unit& unit, const Settings& settings) {
  driver::read_file(unit.file);
  Source source{unit.file, caller_of(settings), settings.compiler_flags};
  if (!settings.database.empty()) {
    source.flags = flags_from_database(settings.database, unit.file) + source.flags;
  }
  Built built = build_program(source, unit.scratch.path());
  if (built.program.empty() && !source.text.empty()) {
    // The errors could be about the generated caller, which would only puzzle the user.
    built = build_program({source.file, "", source.flags}, driver::ScratchFolder().path());
    if (!built.program.empty()) {
      throw std::runtime_error(
          unit.file + " has no function '" + settings.function +
          "', or more than one. Give its namespace and template arguments too.");
    }
  }
  unit.messages = built.messages;
  if (built.program.empty()) {
    const bool lacks_code = absl::StrContains(built.messages, "undefined reference");
    throw std::runtime_error(
        unit.file + (lacks_code ? " does not link; further sources and libraries go after --"
                                : " does not compile"));
  }
  unit.program = built.program;
  if (settings.dumps_form("source")) {
    unit.dump = rewritten_source(source, driver::ScratchFolder().path());
  }
}

void load(Unit& unit, const Settings& settings) {
  try {
    unit.program = unit.file;
    if (!unit.is_built) build(unit, settings);
    if (settings.inputs.empty()) {
      unit.failure = list_cases(unit.program, settings.timeout, unit.cases);
    } else {
      unit.cases = {{settings.function, unit.file, 0}};
    }
  } catch (const std::exception& error) {
    unit.failure = {{}, Status::kUnchecked, error.what()};
  }
  if (unit.failure) unit.failure->test = {unit.file, unit.file};
}

/// Its letters, digits and dots, with dashes between them.
std::string as_folder_name(const std::string& name) {
  std::string folder;
  for (const char c : name) {
    if (absl::ascii_isalnum(c) || c == '_' || (c == '.' && !folder.empty())) {
      folder += c;
    } else if (!folder.empty() && !folder.ends_with('-')) {
      folder += '-';
    }
  }
  if (folder.ends_with('-')) folder.pop_back();
  return folder;
}

class Cases : public Suite {
 public:
  Cases(const Settings& settings, const Progress& progress) : settings_(settings) {
    // Bad input is reported before the wait for the compiler.
    make_inputs(settings.inputs, settings.seed);
    for (const std::string& file : settings.files) units_.emplace_back(new Unit{file});
    for (const std::string& file : settings.programs) units_.emplace_back(new Unit{file, true});
    llvm::parallelFor(0, units_.size(), [&](size_t i) {
      progress("building " + units_[i]->file);
      load(*units_[i], settings);
    });
    for (const auto& unit : units_) add_tests(*unit);
  }

  Result run(size_t index, bool is_expected) override {
    const Test& test = tests[index];
    const auto [unit, number] = places_[index];
    Request request{.index = number,
                    .inputs = settings_.inputs,
                    .seed = settings_.seed,
                    .tolerance = settings_.tolerance,
                    .last_trial = settings_.trials.value_or(0),
                    .wants_ways = settings_.trials.has_value(),
                    .dumps = settings_.dumps,
                    .replay = settings_.replay,
                    .save_in = ""};
    // The files that are replayed stay as they are.
    if (!is_expected && settings_.replay.empty()) {
      request.save_in = Path(settings_.failures) / folder_for(test);
    } else if (!is_expected && request.last_trial > 0) {
      request.save_in = Path(settings_.replay) / "drawn";
    }
    Result result = run_trials(unit->program, request, settings_.timeout);
    result.test = test;
    // Unlike a case that is written to throw, this is most likely a slip in a shape.
    if (!settings_.inputs.empty() && result.status == Status::kOk &&
        !result.finding->detail.empty() && result.threw == result.trials) {
      result.status = Status::kUnchecked;
      result.detail = "there is no result to compare, since " + result.finding->detail;
    }
    if (result.status == Status::kOk && settings_.bench) {
      add_timing(result, unit->program, request, settings_.timeout);
    }
    if (is_failure(result.status)) result.command = command_to_repeat(*unit, result);
    return result;
  }

  std::string advice() const override {
    const std::string files = absl::StrJoin(settings_.files + settings_.programs, ", ");
    return absl::StrCat(files, units_.size() == 1 ? " has" : " have", " no DY2ST_CHECK case",
                        settings_.function.empty()
                            ? "; add one, or give --fn and --input"
                            : " for a function '" + settings_.function +
                                  "'; add one, or give its arguments with --input");
  }

 private:
  void add_tests(const Unit& unit) {
    messages += unit.messages;
    dump += unit.dump;
    if (unit.failure) return broken_files.push_back(*unit.failure);
    std::map<std::string, int> uses;
    for (int64_t i = 0; i < std::ssize(unit.cases); ++i) {
      const auto& [function, file, line] = unit.cases[i];
      if (!settings_.function.empty() && function != settings_.function) continue;
      std::string name =
          absl::StrCat(function, " (", file, line > 0 ? absl::StrCat(":", line) : "", ")");
      if (const int use = ++uses[name]; use > 1) absl::StrAppend(&name, " #", use);
      tests.push_back({name, file, line});
      places_.emplace_back(&unit, i);
    }
  }

  /// Short, and yet one of its own.
  std::string folder_for(const Test& test) {
    constexpr size_t kLongest = 100;
    const std::string name = as_folder_name(test.name.substr(0, test.name.find(" (")) + " " +
                                            Path(test.file).stem().string())
                                 .substr(0, kLongest) +
                             (test.line > 0 ? absl::StrCat("-", test.line) : "");
    const int use = ++folders_[name];
    return use == 1 ? name : absl::StrCat(name, "-", use);
  }

  std::string command_to_repeat(const Unit& unit, const Result& result) const {
    Settings alone = settings_;
    alone.files = alone.programs = {};
    (unit.is_built ? alone.programs : alone.files) = {unit.file};
    alone.grep = unit.cases.size() > 1 ? "^" + llvm::Regex::escape(result.test.name) + "$" : "";
    if (!result.saved_in.empty()) {
      alone.replay = result.saved_in;
      // Only following the branches may have failed.
      if (alone.trials) alone.trials = 0;
    }
    return command_for(alone);
  }

  const Settings& settings_;
  std::vector<std::unique_ptr<Unit>> units_;
  /// For each test, its program and its number there.
  std::vector<std::pair<const Unit*, int64_t>> places_;
  std::map<std::string, int> folders_;
};

}  // namespace

std::unique_ptr<Suite> load_cases(const Settings& settings, const Progress& progress) {
  return std::make_unique<Cases>(settings, progress);
}

}  // namespace dy2st::checker
