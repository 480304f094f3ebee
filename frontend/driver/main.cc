// dy2st-c++: the user's compiler, with the frontend in front of the files that include dy2st.
#include <exception>
#include <iostream>
#include <optional>
#include <string>

#include "frontend/driver/arguments.h"
#include "frontend/driver/float_flags.h"
#include "frontend/driver/invocation.h"
#include "frontend/driver/precompiled.h"
#include "frontend/driver/support/files.h"
#include "frontend/driver/unit.h"

namespace dy2st::driver {
namespace {

Exit run_compiler(const Invocation& invocation, const Words& words) {
  return run(invocation.launcher + invocation.compiler + words);
}

Exit print_sources(const Invocation& invocation) {
  const ScratchFolder scratch;
  for (const Argument& argument : invocation.arguments) {
    if (!argument.is_cxx_source()) continue;
    const Exit exit = Unit(invocation, argument, scratch.path()).print(scratch.path());
    if (!exit.ok()) return exit;
  }
  return {};
}

Exit precompile(const Invocation& invocation) {
  const ScratchFolder scratch;
  const Arguments flags = invocation.flags_for_one_file();
  if (!install_precompiled(query_toolchain(invocation.compiler, flags, scratch.path()), flags,
                           scratch.path())) {
    warn("dy2st's headers cannot be precompiled with these flags, so they will be read as text");
  }
  return {};
}

// The file that the command makes from `source`, by the compiler's rules.
Path target_of(const Invocation& invocation, const Argument& source) {
  if (const Argument* output = find_last(invocation.arguments, {options::OPT_o})) {
    return output->value;
  }
  const bool assembly = find_last(invocation.arguments, {options::OPT_S}) != nullptr;
  return Path(source.value).filename().replace_extension(assembly ? ".s" : ".o");
}

// Compilers refuse one -o for several objects.
bool is_contradictory(const Invocation& invocation) {
  return !invocation.links() && find_last(invocation.arguments, {options::OPT_o}) != nullptr &&
         only(invocation.arguments, {options::OPT_INPUT}).size() > 1;
}

Exit build(const Invocation& invocation) {
  if (!invocation.generates_code() || is_contradictory(invocation)) {
    return run_compiler(invocation, invocation.words);
  }
  const ScratchFolder scratch;
  Arguments rest;  // What is left for the compiler, with objects for the sources compiled here.
  int compiled = 0;
  for (const Argument& argument : invocation.arguments) {
    std::optional<Unit> unit;
    if (argument.is_cxx_source()) unit.emplace(invocation, argument, scratch.path());
    if (!unit || !unit->uses_dy2st()) {
      rest.push_back(argument);
      continue;
    }
    const Path target = target_of(invocation, argument);
    const Path object = scratch.path() / (std::to_string(++compiled) + ".o");
    const Exit exit = unit->compile(invocation.links() ? object : target, target);
    if (!exit.ok()) return exit;
    if (invocation.links()) rest.push_back(parse_arguments({object}).front());
  }
  if (compiled == 0) return run_compiler(invocation, invocation.words);
  if (find_last(rest, {options::OPT_INPUT}) == nullptr) return {};
  // Linking with -ffast-math would flush subnormal numbers to zero in the whole program.
  return run_compiler(invocation, words_of(invocation.links() ? with_exact_floats(rest) : rest));
}

Exit carry_out(const Invocation& invocation) {
  if (invocation.precompile) return precompile(invocation);
  return invocation.print_source ? print_sources(invocation) : build(invocation);
}

}  // namespace
}  // namespace dy2st::driver

int main(int argc, char** argv) {
  namespace driver = dy2st::driver;
  try {
    const driver::Exit exit = driver::carry_out(driver::read_invocation({argv + 1, argv + argc}));
    if (!exit.signal.empty())
      std::cerr << "dy2st-c++: error: the compiler: " << exit.signal << '\n';
    return exit.status;
  } catch (const std::exception& error) {
    std::cerr << "dy2st-c++: error: " << error.what() << '\n';
    return 1;
  }
}
