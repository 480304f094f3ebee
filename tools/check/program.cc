#include "tools/check/program.h"

#include <iostream>
#include <stdexcept>
#include <string>

#include "frontend/driver/support/process.h"
#include "tools/check/runner/inputs.h"

namespace dy2st::checker {
namespace {

using namespace driver;

Words compiler() { return {installation() / "bin/dy2st-c++", "-DDY2ST_CHECKING", "-pthread"}; }

// A name that starts with one of these would be read as a flag or a response file.
std::string as_operand(const std::string& file) {
  return file.starts_with('-') || file.starts_with('@') ? "./" + file : file;
}

Words source_alone(const Settings& settings) { return {"-x", "c++", as_operand(settings.file)}; }

// The user's file comes first in the same translation unit, where static functions are in reach.
Words source_with_caller(const Settings& settings, const Path& folder) {
  const Path caller = folder / "caller.cc";
  std::string kinds;
  for (const std::string& input : settings.inputs) {
    kinds += kinds.empty() ? "" : ", ";
    kinds += is_ragged(input) ? "::dy2st::RaggedTensor" : "::dy2st::Tensor";
  }
  write_file(caller,
             "#include <dy2st/parity/cases.h>\n"
             "static const ::dy2st::parity::Registration dy2st_check_caller(\n"
             "    [](const ::dy2st::parity::Tolerance& within,\n"
             "       const std::vector<::dy2st::RaggedTensor>& in) {\n"
             "      return ::dy2st::parity::check_inputs<" +
                 kinds + ">(within, ::" + settings.function + ", in, std::make_index_sequence<" +
                 std::to_string(settings.inputs.size()) + ">());\n    });\n");
  return {"-include", as_operand(settings.file), caller};
}

bool build(const Words& source, const Path& program, const Path& log) {
  const Words link = {"-o", program, "-Wl,--wrap=main", "-ldy2st_check"};
  return run(compiler() + source + link, {.output = "", .errors = log}).ok();
}

}  // namespace

Path build_program(const Settings& settings, const Path& folder) {
  const Path program = folder / "cases";
  if (!settings.inputs.empty()) {
    // The errors could be about the generated caller, which would only puzzle the user.
    const Path log = folder / "compiler.log";
    if (build(source_with_caller(settings, folder), program, log)) {
      std::cerr << read_file(log);
      return program;
    }
  }
  if (!build(source_alone(settings), program, "")) {
    throw std::runtime_error(settings.file + " does not compile");
  }
  if (!settings.inputs.empty()) {
    throw std::runtime_error(settings.file + " has no function '" + settings.function +
                             "', or more than one. Give its namespace and template arguments too.");
  }
  return program;
}

void print_rewritten_source(const Settings& settings, const Path& folder) {
  const Words source =
      settings.inputs.empty() ? source_alone(settings) : source_with_caller(settings, folder);
  if (!run(compiler() + Words{"--dy2st-print-source"} + source).ok()) {
    throw std::runtime_error("the frontend cannot rewrite " + settings.file);
  }
}

}  // namespace dy2st::checker
