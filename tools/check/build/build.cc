#include "tools/check/build/build.h"

#include <stdexcept>

namespace dy2st::checker {
namespace {

using namespace driver;

Words compiler() { return {installation() / "bin/dy2st-c++", "-DDY2ST_CHECKING", "-pthread"}; }

// A name that starts with one of these would be read as a flag or a response file.
std::string as_operand(const std::string& file) {
  return file.starts_with('-') || file.starts_with('@') ? "./" + file : file;
}

// The user's file comes first in the same translation unit, where static functions are in reach.
Words inputs(const Source& source, const Path& folder) {
  if (source.text.empty()) return {"-x", "c++", as_operand(source.file), "-x", "none"};
  const Path generated = folder / "generated.cc";
  write_file(generated, source.text);
  if (source.file.empty()) return {generated};
  return {"-include", as_operand(source.file), generated};
}

}  // namespace

Built build_program(const Source& source, const Path& scratch) {
  const Path folder = make_folder_in(scratch);
  const Path program = folder / "cases";
  const Path log = folder / "compiler.log";
  const Words link = {"-o", program, "-Wl,--wrap=main", "-ldy2st_check"};
  const Exit exit =
      run(compiler() + inputs(source, folder) + source.flags + link, {.output = "", .errors = log});
  return {exit.ok() ? program : Path(), read_file(log)};
}

std::string rewritten_source(const Source& source, const Path& scratch) {
  const Path folder = make_folder_in(scratch);
  const Streams streams = {folder / "rewritten.cc", folder / "compiler.log"};
  const Words command = compiler() + Words{"--dy2st-print-source"} + inputs(source, folder);
  if (!run(command + source.flags, streams).ok()) {
    throw std::runtime_error("the frontend cannot rewrite " + source.file.string() + "\n" +
                             read_file(streams.errors));
  }
  return read_file(streams.output);
}

}  // namespace dy2st::checker
