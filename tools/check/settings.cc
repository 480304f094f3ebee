#include "tools/check/settings.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <filesystem>
#include <iostream>
#include <stdexcept>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "tools/check/doctest/document.h"
#include "tools/check/runner/function_name.h"
#include "tools/parity/numbers.h"

namespace dy2st::checker {
namespace {

constexpr const char* kDescription =
    R"(Checks that functions give the same results eagerly and compiled: values, dtypes, shapes,
updated arguments, exceptions and the random stream. It runs each DY2ST_CHECK(fn, args...) in the
files. On a mismatch it names the first operation that diverges, and how to see that again.
)";

constexpr const char* kFooter = R"(Words after -- go to the compiler and the linker.

Examples:
  dy2st-check prog.cc                          every DY2ST_CHECK(fn, args...) in the file
  dy2st-check prog.cc --fn newton_sqrt --input 'float32[10,16]' --trials 50
  dy2st-check prog.cc --fn solve --input a.npy --input b.npy --rtol 1e-4
  dy2st-check src/*.cc --junit checks.xml -- -Iinclude -lfmt
  dy2st-check prog.cc --fn solve --dump dot | dot -Tpng -o solve.png
  dy2st-check --doctest README.md docs include

Exit status: 0 all agree; 1 a mismatch, a conversion error, a crash, a timeout or a stale skip;
2 bad usage, an unreadable or uncompilable file, or no case selected.)";

void add_options(CLI::App& app, Settings& settings) {
  std::string group = "What to check";
  const auto add = [&](const char* name, auto& value, const char* kind, const char* help) {
    return app.add_option(name, value, help)
        ->type_name(kind)
        ->allow_extra_args(false)
        ->group(group);
  };
  const auto flag = [&](const char* name, bool& value, const char* help) {
    return app.add_flag(name, value, help)->group(group);
  };
  app.add_option("files", settings.files, "C++ sources; with --doctest, documents and folders")
      ->type_name("");
  auto* doctest = flag("--doctest", settings.doctest, "The examples in Markdown and /// comments");
  auto* program = add("--program", settings.programs, "FILE", "One that dy2st_add_check has built");
  auto* database = add("-p", settings.database, "PATH", "Take flags from a compile_commands.json");
  auto* function = add("--fn", settings.function, "NAME", "Call it with --input, or run its cases");

  group = "Inputs";
  auto* input = add("--input", settings.inputs, "SPEC", "An argument: FILE.npy or DTYPE[SHAPE]");
  input->needs(function)->excludes(program);
  auto* trials =
      add("--trials", settings.trials, "N", "Draw N more, and list branches not reached");
  add("--seed", settings.seed, "N", "Of the random inputs (0)");
  auto* replay = add("--replay", settings.replay, "FOLDER", "The inputs that a failure has saved");

  group = "Verdicts";
  add("--rtol", settings.tolerance.rtol, "X", "Relative tolerance (1e-5)");
  add("--atol", settings.tolerance.atol, "X", "Absolute tolerance (1e-6)");
  add("--timeout", settings.timeout, "SECONDS", "For each call (60); 0 for no limit");

  group = "Selecting";
  flag("--list", settings.list, "Print the names, and run nothing");
  add("--grep", settings.grep, "REGEX", "Only the names that match");
  add("--skips", settings.skips, "FILE", "Known failures, as lines of `PART OF A NAME: REASON`");
  add("--total-shards", settings.total_shards, "N", "Deal the names into N shards")
      ->envname("TEST_TOTAL_SHARDS");
  add("--shard-index", settings.shard_index, "I", "Run this one, from 0")
      ->envname("TEST_SHARD_INDEX");

  group = "Reports";
  auto* dump = add("--dump", settings.dumps, "FORM", "Print source, graph, dot, llvm or asm");
  dump->check(CLI::IsMember({"source", "graph", "dot", "llvm", "asm"}).description(""));
  auto* bench =
      flag("--bench", settings.bench, "Time the eager call, the static one and compiling");
  add("--json", settings.json, "FILE", "Write a JSON report");
  add("--junit", settings.junit, "FILE", "Write a JUnit report");
  add("--failures", settings.failures, "FOLDER", "Where to save failing inputs (dy2st-failures)");

  for (auto* other : {program, database, function, trials, replay, dump, bench}) {
    doctest->excludes(other);
  }
}

void require(bool holds, const std::string& complaint) {
  if (!holds) throw std::runtime_error(complaint);
}

void validate(const Settings& settings) {
  require(!settings.files.empty() || !settings.programs.empty(), "a file is required (see --help)");
  for (const auto& [flag, value] :
       {std::pair{"--rtol", settings.tolerance.rtol}, std::pair{"--atol", settings.tolerance.atol},
        std::pair{"--timeout", settings.timeout}}) {
    require(std::isfinite(value) && value >= 0,
            std::string(flag) + " must be a finite number that is not negative");
  }
  require(settings.trials.value_or(0) >= 0, "--trials must not be negative");
  require(settings.shard_index >= 0 && settings.shard_index < settings.total_shards,
          "the shard index must be from 0 to one less than the total of shards");
  require(settings.inputs.empty() || settings.files.size() == 1, "--input takes just one file");
  for (const std::string& report : {settings.json, settings.junit}) {
    // As in `--json a.cc b.cc`, where the report's name was forgotten.
    require(!is_document(report), "a report would overwrite " + report + "; name another file");
  }
}

std::string quoted(const std::string& word) {
  const bool is_plain = !word.empty() && std::ranges::all_of(word, [](char c) {
    return absl::ascii_isalnum(c) || std::string_view("_-+./:,=@").find(c) != std::string::npos;
  });
  return is_plain ? word : "'" + absl::StrReplaceAll(word, {{"'", "'\\''"}}) + "'";
}

}  // namespace

bool Settings::dumps_form(const std::string& form) const {
  return std::ranges::count(dumps, form) > 0;
}

std::optional<Settings> read_settings(int argc, char** argv) {
  Settings settings;
  settings.tool = argv[0];
  char** const dashes = std::find(argv, argv + argc, std::string_view("--"));
  if (dashes != argv + argc) settings.compiler_flags.assign(dashes + 1, argv + argc);

  CLI::App app(kDescription, "dy2st-check");
  app.footer(kFooter);
  add_options(app, settings);
  try {
    app.parse(static_cast<int>(dashes - argv), argv);
  } catch (const CLI::CallForHelp&) {
    // The lists of exclusions would bury the help.
    for (CLI::Option* option : app.get_options())
      option->option_text(option->get_type_name() + " ");
    std::cout << app.help();
    return std::nullopt;
  } catch (const CLI::ExtrasError& error) {
    throw std::runtime_error(std::string(error.what()) +
                             " (compiler flags go after --; see --help)");
  } catch (const CLI::ParseError& error) {
    throw std::runtime_error(std::string(error.what()) + " (see --help)");
  }
  validate(settings);
  require(app.count("--fn") == 0 || is_function_name(settings.function),
          "--fn takes the name of a function, not '" + settings.function + "'");
  if (settings.function.starts_with("::")) settings.function.erase(0, 2);

  // A file that is named twice is checked once.
  std::vector<std::string> distinct;
  for (const std::string& file : settings.files) {
    if (std::ranges::count(distinct, file) == 0) distinct.push_back(file);
  }
  settings.files = distinct;
  return settings;
}

std::string command_for(const Settings& settings) {
  const Settings defaults;
  std::string command = quoted(settings.tool);
  const auto add = [&](const char* flag, const std::string& value) {
    if (!value.empty()) command.append(flag).append(quoted(value));
  };
  const auto add_number = [&]<class T>(const char* flag, T value, T usual) {
    if (value != usual) add(flag, parity::number_text(value));
  };
  for (const std::string& file : settings.files) add(" ", file);
  for (const std::string& program : settings.programs) add(" --program ", program);
  add(" -p ", settings.database);
  add(" --fn ", settings.function);
  for (const std::string& input : settings.inputs) add(" --input ", input);
  add(" --grep ", settings.grep);
  add(" --replay ", settings.replay);
  if (settings.trials) add(" --trials ", parity::number_text(*settings.trials));
  add_number(" --seed ", settings.seed, defaults.seed);
  add_number(" --rtol ", settings.tolerance.rtol, defaults.tolerance.rtol);
  add_number(" --atol ", settings.tolerance.atol, defaults.tolerance.atol);
  add_number(" --timeout ", settings.timeout, defaults.timeout);
  // The environment may name a shard.
  if (settings.shard_index > 0) command += " --shard-index 0";
  if (!settings.compiler_flags.empty()) command += " --";
  for (const std::string& flag : settings.compiler_flags) add(" ", flag);
  return command;
}

}  // namespace dy2st::checker
