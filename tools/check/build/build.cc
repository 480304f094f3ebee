#include "tools/check/build/build.h"

#include <future>
#include <stdexcept>
#include <utility>
#include <vector>

#include "frontend/driver/arguments.h"
#include "frontend/driver/float_flags.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ThreadPool.h"
#include "tools/check/build/object.h"

namespace dy2st::checker {
namespace {

using namespace driver;
using namespace options;

constexpr const char* kGeneratedFile = "generated.cc";
constexpr const char* kGeneratedName = "<generated>";

Words compiler() { return {installation() / "bin/dy2st-c++", "-DDY2ST_CHECKING"}; }

// What to make, and where, is not the user's to say.
Arguments read_flags(const Source& source) {
  return without(parse_arguments(expand_response_files(source.flags)),
                 {OPT_o, OPT_Action_Group, OPT_M_Group});
}

Words compile_command(const Arguments& flags) {
  return compiler() + words_of(without_linking(flags));
}

// A name that starts with one of these would be read as a flag or a response file.
std::string as_operand(const std::string& file) {
  return file.starts_with('-') || file.starts_with('@') ? "./" + file : file;
}

// The user's file comes first in the same translation unit, where static functions are in reach.
Words main_unit(const Source& source, const Path& folder) {
  if (source.text.empty()) return {"-x", "c++", as_operand(source.file)};
  const Path generated = folder / kGeneratedFile;
  write_file(generated, std::string("#line 1 \"") + kGeneratedName + "\"\n" + source.text);
  if (source.file.empty()) return {generated};
  return {"-include", as_operand(source.file), generated};
}

// Hides that the file came through -include, and where the generated code was.
std::string in_users_terms(std::string messages, const Source& source) {
  const std::string name = source.file.empty() ? kGeneratedName : source.file.string();
  const std::pair<std::string, std::string> changes[] = {
      {Path(kScratchName) / kGeneratedFile, name},
      {"\n./" + name + ":", "\n" + name + ":"},
      {" from ./" + name + ":", " from " + name + ":"}};
  for (const auto& [from, to] : changes) messages = replace_all(messages, from, to);
  llvm::SmallVector<llvm::StringRef> lines;
  llvm::StringRef(messages).split(lines, '\n');
  llvm::erase_if(lines, [](llvm::StringRef line) {
    return line.starts_with("In file included from <command-line>");
  });
  return llvm::join(lines, "\n");
}

Object compile_main_unit(const Source& source, const Arguments& flags, const Path& folder) {
  const Object object = compile_object(compile_command(flags) + main_unit(source, folder), folder);
  return {object.file, in_users_terms(object.messages, source)};
}

// The main unit's object comes first, and then one for each C++ source among the flags.
std::vector<Object> compile_all(const Source& source, const Arguments& flags, const Path& folder) {
  llvm::DefaultThreadPool threads;
  std::vector<std::shared_future<Object>> jobs = {
      threads.async([&] { return compile_main_unit(source, flags, make_folder_in(folder)); })};
  for (const Argument& flag : flags) {
    if (!flag.is_cxx_source()) continue;
    jobs.push_back(threads.async([&] {
      return compile_object(compile_command(flags) + words_of({flag}), make_folder_in(folder));
    }));
  }
  std::vector<Object> objects;
  objects.reserve(jobs.size());
  for (const std::shared_future<Object>& job : jobs) objects.push_back(job.get());
  return objects;
}

// Each object takes its source's place, since the order of libraries matters.
Words link_command(Arguments flags, const std::vector<Object>& objects) {
  auto object = objects.begin();
  const Path main_object = object->file;
  for (Argument& flag : flags) {
    if (flag.is_cxx_source()) flag = parse_arguments({(++object)->file}).front();
  }
  // Checking what shared libraries need would load all of LLVM's symbols, at five times the cost.
  return compiler() + Words{main_object, "-Wl,--allow-shlib-undefined"} +
         words_of(with_exact_floats(flags)) + Words{"-pthread", "-Wl,--wrap=main", "-ldy2st_check"};
}

}  // namespace

Built build_program(const Source& source, const Path& scratch) {
  const Path folder = make_folder_in(scratch);
  const Arguments flags = read_flags(source);
  const std::vector<Object> objects = compile_all(source, flags, folder);
  std::string messages;
  bool compiles = true;
  for (const Object& object : objects) {
    messages += object.messages;
    compiles = compiles && !object.file.empty();
  }
  if (!compiles) return {Path(), messages};

  // Linking is quick, and is done every time, so that no library can be out of date.
  const Path program = folder / "cases";
  const Path log = folder / "linker.log";
  const Exit exit =
      run(link_command(flags, objects) + Words{"-o", program}, {.output = "", .errors = log});
  return {exit.ok() ? program : Path(), messages + read_file(log)};
}

std::string rewritten_source(const Source& source, const Path& scratch) {
  const Path folder = make_folder_in(scratch);
  const Streams streams = {folder / "rewritten.cc", folder / "compiler.log"};
  const Words command = compile_command(read_flags(source)) + main_unit(source, folder);
  if (!run(command + Words{"--dy2st-print-source"}, streams).ok()) {
    throw std::runtime_error("the frontend cannot rewrite " + source.file.string() + "\n" +
                             read_file(streams.errors));
  }
  return read_file(streams.output);
}

}  // namespace dy2st::checker
