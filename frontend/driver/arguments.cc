#include "frontend/driver/arguments.h"

#include <algorithm>
#include <filesystem>
#include <memory>
#include <stdexcept>

#include "llvm/Option/Arg.h"
#include "llvm/Option/ArgList.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/StringSaver.h"

namespace dy2st::driver {
namespace {

using Pointers = llvm::SmallVector<const char*, 0>;

Pointers pointers_to(const Words& words) {
  Pointers pointers;
  for (const std::string& word : words) pointers.push_back(word.c_str());
  return pointers;
}

bool has_extension(const std::string& path, std::initializer_list<llvm::StringRef> extensions) {
  return llvm::is_contained(extensions, std::filesystem::path(path).extension().native());
}

// `-Wp,-MD,file` is an older spelling of `-MD -MF file`.
Words respell_depfile_options(const Words& words) {
  Words result;
  for (const std::string& word : words) {
    if (word.starts_with("-Wp,-MD,") || word.starts_with("-Wp,-MMD,")) {
      const auto [option, file] = llvm::StringRef(word).split(',').second.split(',');
      result.insert(result.end(), {option.str(), "-MF", file.str()});
    } else {
      result.push_back(word);
    }
  }
  return result;
}

}  // namespace

bool Argument::is(std::initializer_list<options::ID> ids) const {
  return std::ranges::any_of(ids, [&](options::ID id) { return option.matches(id); });
}

bool Argument::is_cxx_source() const {
  // Standard input can be read only once, so it goes straight to the compiler.
  if (!is_input() || value == "-") return false;
  if (!language.empty()) return language == "c++";
  return has_extension(value, {".cc", ".cpp", ".cxx", ".c++", ".cp", ".C", ".CPP"});
}

bool Argument::is_header() const {
  if (!is_input()) return false;
  if (!language.empty()) return language.ends_with("-header");
  return has_extension(value, {".h", ".hh", ".hpp", ".hxx", ".h++", ".H"});
}

bool Argument::is_for_linker() const {
  return is({options::OPT_Link_Group}) || option.hasFlag(options::LinkerInput) ||
         option.hasFlag(options::LinkOption);
}

Words expand_response_files(const Words& words, const std::filesystem::path& folder) {
  llvm::BumpPtrAllocator allocator;
  Pointers pointers = pointers_to(words);
  llvm::cl::ExpansionContext context(allocator, llvm::cl::TokenizeGNUCommandLine);
  context.setCurrentDir(folder.native());
  if (llvm::Error error = context.expandResponseFiles(pointers)) {
    throw std::runtime_error(llvm::toString(std::move(error)));
  }
  return {pointers.begin(), pointers.end()};
}

Words split_words(const std::string& text) {
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  Pointers pointers;
  llvm::cl::TokenizeGNUCommandLine(text, saver, pointers);
  return {pointers.begin(), pointers.end()};
}

Arguments parse_arguments(const Words& written) {
  const Words words = respell_depfile_options(written);
  const Pointers pointers = pointers_to(words);
  const llvm::opt::InputArgList list(pointers.begin(), pointers.end());
  Arguments arguments;
  std::string language;
  for (unsigned next = 0; next < words.size();) {
    const unsigned first = next;
    const std::unique_ptr<llvm::opt::Arg> parsed = clang::getDriverOptTable().ParseOneArg(
        list, next, llvm::opt::Visibility(options::ClangOption));
    if (parsed == nullptr) throw std::runtime_error("missing argument to '" + words[first] + "'");
    Argument argument{parsed->getOption(), Words(words.begin() + first, words.begin() + next),
                      parsed->getNumValues() > 0 ? parsed->getValue() : "", language};
    if (argument.is({options::OPT_x})) {
      language = argument.value == "none" ? "" : argument.value;
    } else {
      arguments.push_back(std::move(argument));
    }
  }
  return arguments;
}

Words words_of(const Arguments& arguments) {
  Words words;
  std::string language;
  for (const Argument& argument : arguments) {
    if (argument.is_input() && argument.language != language) {
      language = argument.language;
      words.insert(words.end(), {"-x", language.empty() ? "none" : language});
    }
    words.insert(words.end(), argument.words.begin(), argument.words.end());
  }
  return words;
}

const Argument* find_last(const Arguments& arguments, std::initializer_list<options::ID> ids) {
  for (const Argument& argument : llvm::reverse(arguments)) {
    if (argument.is(ids)) return &argument;
  }
  return nullptr;
}

Arguments only(Arguments arguments, std::initializer_list<options::ID> ids) {
  std::erase_if(arguments, [&](const Argument& argument) { return !argument.is(ids); });
  return arguments;
}

Arguments without(Arguments arguments, std::initializer_list<options::ID> ids) {
  std::erase_if(arguments, [&](const Argument& argument) { return argument.is(ids); });
  return arguments;
}

Arguments without_linking(Arguments arguments) {
  std::erase_if(arguments,
                [](const Argument& each) { return each.is_input() || each.is_for_linker(); });
  return arguments;
}

Arguments without_precompiled_form(const Arguments& flags) {
  Arguments result;
  for (size_t i = 0; i < flags.size(); ++i) {
    Argument flag = flags[i];
    // For Clang, CMake writes -Xclang -include-pch -Xclang PCH -Xclang -include -Xclang HEADER.
    if (flag.is({options::OPT_Xclang}) && i + 1 < flags.size()) {
      if (flag.value == "-include-pch") {
        ++i;
        continue;
      }
      if (flag.value == "-include") flag = parse_arguments({"-include", flags[++i].value}).front();
    }
    if (!flag.is({options::OPT_include_pch})) result.push_back(std::move(flag));
  }
  return result;
}

}  // namespace dy2st::driver
