#include "tools/check/runner/settings.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <iostream>
#include <stdexcept>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace dy2st::checker {
namespace {

constexpr const char* kFooter = R"(Examples:
  dy2st-check prog.cc                          every DY2ST_CHECK(fn, args...) in the file
  dy2st-check prog.cc --fn newton_sqrt --input 'float32[10,16]'
  dy2st-check prog.cc --fn solve --input a.npy --input b.npy --rtol 1e-4

Exit status: 0 all agree; 1 a mismatch or a conversion error; 2 bad usage, an unreadable or
uncompilable file, or no case selected.)";

void require_tolerance(const std::string& flag, double value) {
  if (!std::isfinite(value) || value < 0) {
    throw std::runtime_error(flag + " must be a finite number that is not negative");
  }
}

bool is_identifier(absl::string_view text) {
  return !text.empty() && !absl::ascii_isdigit(text.front()) &&
         std::ranges::all_of(text, [](char c) {
           return c == '_' || absl::ascii_isalnum(c) || !absl::ascii_isascii(c);
         });
}

}  // namespace

std::optional<Settings> read_settings(int argc, char** argv) {
  Settings settings;
  CLI::App app("Checks that functions give the same results eagerly and compiled.", "dy2st-check");
  app.footer(kFooter);
  app.add_option("file", settings.file, "A C++ source file")->required();
  CLI::Option* function = app.add_option(
      "--fn", settings.function, "The function to call with the inputs, or whose cases to run");
  app.add_option("--input", settings.inputs, "One argument: a .npy file, or random as DTYPE[SHAPE]")
      ->allow_extra_args(false)
      ->needs(function);
  app.add_option("--rtol", settings.tolerance.rtol, "Relative tolerance")->capture_default_str();
  app.add_option("--atol", settings.tolerance.atol, "Absolute tolerance")->capture_default_str();
  app.add_option("--seed", settings.seed, "Seed of the random inputs")->capture_default_str();
  app.add_option("--dump", settings.dumps, "Also print this form of each function")
      ->allow_extra_args(false)
      ->check(CLI::IsMember({"graph", "source", "llvm", "asm"}));
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    std::cout << app.help();
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw std::runtime_error(std::string(error.what()) + " (see --help)");
  }
  require_tolerance("--rtol", settings.tolerance.rtol);
  require_tolerance("--atol", settings.tolerance.atol);
  if (function->count() > 0 && !is_function_name(settings.function)) {
    throw std::runtime_error("--fn takes the name of a function, not '" + settings.function + "'");
  }
  if (settings.function.starts_with("::")) settings.function.erase(0, 2);
  return settings;
}

bool is_function_name(const std::string& text) {
  const size_t angle = text.find('<');
  const std::string name = text.substr(0, angle);
  const std::vector<absl::string_view> scopes = absl::StrSplit(absl::StripPrefix(name, "::"), "::");
  if (!std::ranges::all_of(scopes, is_identifier)) return false;
  return angle == std::string::npos ||
         (text.ends_with('>') && std::ranges::all_of(text.substr(angle), [](char c) {
            return absl::ascii_isalnum(c) ||
                   std::string_view("_:<>, ").find(c) != std::string::npos;
          }));
}

Status usage_error(const std::string& message) {
  std::cerr << "dy2st-check: " << message << '\n';
  return kBadUsage;
}

}  // namespace dy2st::checker
