// dy2st-check: builds a file's cases into a program, and runs it.
#include <exception>
#include <iostream>
#include <optional>
#include <string>

#include "frontend/driver/support/files.h"
#include "frontend/driver/support/process.h"
#include "tools/check/program.h"
#include "tools/check/runner/inputs.h"
#include "tools/check/runner/settings.h"

namespace dy2st::checker {
namespace {

int check_file(const Settings& settings, driver::Words command) {
  // Bad input is reported before the wait for the compiler.
  driver::read_file(settings.file);
  make_inputs(settings);

  const driver::ScratchFolder scratch;
  command.front() = build_program(settings, scratch.path());
  if (settings.dumps.contains("source")) print_rewritten_source(settings, scratch.path());

  const driver::Exit exit = driver::run(command);
  const int status = exit.status - kFinished;
  if (status >= kAllAgree && status <= kBadUsage) return status;
  std::cerr << "dy2st-check: the program ended before its checks did: "
            << (exit.signal.empty() ? "exit status " + std::to_string(exit.status) : exit.signal)
            << '\n';
  return kDisagree;
}

}  // namespace
}  // namespace dy2st::checker

int main(int argc, char** argv) {
  namespace checker = dy2st::checker;
  try {
    const std::optional<checker::Settings> settings = checker::read_settings(argc, argv);
    return settings ? checker::check_file(*settings, {argv, argv + argc}) : 0;
  } catch (const std::exception& error) {
    return checker::usage_error(error.what());
  }
}
