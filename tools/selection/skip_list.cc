#include "tools/selection/skip_list.h"

#include <algorithm>
#include <fstream>
#include <stdexcept>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "tools/selection/plain_text.h"

namespace dy2st::selection {
namespace {

std::string trimmed(const std::string& text) {
  return std::string(absl::StripAsciiWhitespace(text));
}

}  // namespace

SkipList::SkipList(const std::filesystem::path& file) {
  std::ifstream in(file);
  std::string bytes;
  for (std::string line; std::getline(in, line);) bytes += line + '\n';
  if (!in.eof()) throw std::runtime_error("cannot read the skip list " + file.string());
  const std::string text = plain_text(file, bytes);
  int number = 0;
  for (const absl::string_view whole_line : absl::StrSplit(text, '\n')) {
    ++number;
    const std::string line = trimmed(std::string(whole_line));
    if (line.empty() || line.starts_with('#')) continue;
    const std::string place = absl::StrCat(file.string(), ":", number);
    // With the space, since a C++ name may hold colons.
    const size_t colon = line.find(": ");
    if (colon == 0 || colon == std::string::npos) {
      throw std::runtime_error(place + ": expected `PART OF A NAME: REASON`");
    }
    entries_.push_back({place, trimmed(line.substr(0, colon)), trimmed(line.substr(colon + 1))});
  }
}

bool SkipList::lists(const std::string& name) const {
  return std::ranges::any_of(entries_, [&](const Entry& each) { return each.matches(name); });
}

Verdict SkipList::judge(const std::string& name, const std::optional<std::string>& failure) const {
  const auto entry =
      std::ranges::find_if(entries_, [&](const Entry& each) { return each.matches(name); });
  if (entry == entries_.end()) return failure ? Verdict{Status::kFailed, *failure} : Verdict{};
  if (failure) return {Status::kSkipped, absl::StrCat(entry->reason, " (", *failure, ")")};
  return {Status::kFailed,
          absl::StrCat("it passes, but `", entry->part, "` skips it at ", entry->place)};
}

std::vector<std::string> SkipList::stale_entries(const std::vector<std::string>& names) const {
  std::vector<std::string> complaints;
  for (const Entry& entry : entries_) {
    if (std::ranges::none_of(names, [&](const std::string& name) { return entry.matches(name); })) {
      complaints.push_back(absl::StrCat(entry.place, ": `", entry.part, "` matches no test"));
    }
  }
  return complaints;
}

}  // namespace dy2st::selection
