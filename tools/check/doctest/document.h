// Finding the examples in Markdown files and in /// comments.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace dy2st::checker {

struct Example {
  /// The heading that it stands under, or "example".
  std::string title;
  /// Of its opening fence. The code starts on the next.
  int line = 0;
  std::string code;
  /// Empty if no `output` block follows it.
  std::string output = {};
};

/// These go by the name's ending. A document is Markdown or C++.
bool is_cpp_file(const std::filesystem::path& file);
bool is_document(const std::filesystem::path& file);

/// A file itself, or the documents below a folder, in order, without hidden and build folders.
std::vector<std::filesystem::path> documents_in(const std::filesystem::path& path);

/// Throws std::runtime_error, with the file and line, if it is malformed.
std::vector<Example> find_examples(const std::filesystem::path& file, const std::string& text);

}  // namespace dy2st::checker
