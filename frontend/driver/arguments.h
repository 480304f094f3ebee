// A compiler's command line, understood through Clang's table of GCC-style options.
#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include "clang/Options/Options.h"
#include "frontend/driver/support/process.h"

namespace dy2st::driver {

namespace options = clang::options;

/// An option with its values, or an input file.
struct Argument {
  llvm::opt::Option option;
  Words words;  // As written.
  std::string value;
  std::string language;  // For an input: what the `-x` before it said, if anything.

  /// Whether it is one of these options, or in one of these groups.
  bool is(std::initializer_list<options::ID> ids) const;
  bool is_input() const { return is({options::OPT_INPUT}); }
  bool is_cxx_source() const;
  bool is_header() const;
  bool is_for_linker() const;
};

using Arguments = std::vector<Argument>;

/// Replaces each `@file` with the words in it. Names are relative to `folder`, or else the working
/// one.
Words expand_response_files(const Words& words, const std::filesystem::path& folder = {});
/// Splits text into words as a shell would, but expands nothing.
Words split_words(const std::string& text);

Arguments parse_arguments(const Words& written);
Words words_of(const Arguments& arguments);

/// The last argument that is one of `ids`, or null.
const Argument* find_last(const Arguments& arguments, std::initializer_list<options::ID> ids);
Arguments only(Arguments arguments, std::initializer_list<options::ID> ids);
Arguments without(Arguments arguments, std::initializer_list<options::ID> ids);
/// Drops the inputs too.
Arguments without_linking(Arguments arguments);

/// Drops Clang's `-include-pch`. The header that it was made from stays, as a plain `-include`.
Arguments without_precompiled_form(const Arguments& flags);

}  // namespace dy2st::driver
