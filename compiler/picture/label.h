// The contents of one node of the picture, as a Graphviz table.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "compiler/ir/graph.h"

namespace dy2st::picture {

inline bool is_same_line(const ir::Location& a, const ir::Location& b) {
  return a.line == b.line && a.file == b.file;
}

/// Reads each source file once.
class Sources {
 public:
  /// Without its indentation or a trailing comment. Empty if the file cannot be read.
  std::string_view line_at(const ir::Location& location);

 private:
  absl::flat_hash_map<std::string, std::vector<std::string>> files_;
};

/// Any bytes may be given as text.
class Label {
 public:
  explicit Label(Sources& sources) : sources_(&sources) {}

  /// Shows the source line of the rows that follow, unless it is that of the ones before.
  void move_to(const ir::Location& location);
  void add_row(std::string_view text, std::string_view type = {});
  void add_heading(std::string_view text);
  bool empty() const { return rows_.empty(); }

  /// A value for the attribute `label`.
  std::string html(std::string_view title, const char* colour) const;

 private:
  Sources* sources_;
  ir::Location location_;
  std::string rows_;
};

}  // namespace dy2st::picture
