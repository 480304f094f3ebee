#include "frontend/trace/complaint.h"

#include <ranges>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"

namespace dy2st::trace {

std::string Complaint::text(std::span<const int64_t> details) const {
  std::vector<std::pair<std::string, std::string>> values;
  for (const int64_t detail : details) {
    values.emplace_back(absl::StrCat("$", values.size()), absl::StrCat(detail));
  }
  std::string reason = absl::StrReplaceAll(cause, values);
  if (op.empty()) return reason;
  auto filled = subjects;
  for (Subject& subject : std::views::reverse(filled)) {
    for (int64_t& extent : std::views::reverse(subject.type.extents)) {
      if (extent != runtime::kDynamic || details.empty()) continue;
      extent = details.back();
      details = details.first(details.size() - 1);
    }
  }
  std::vector<std::string> operands;
  for (const Subject& subject : filled) {
    operands.push_back(subject.is_number ? std::string(to_string(subject.type.dtype)) + " number"
                                         : to_string(subject.type));
  }
  if (has_more_subjects) operands.emplace_back("...");
  const std::string list = operands.empty() ? "" : "(" + absl::StrJoin(operands, ", ") + ")";
  return absl::StrCat(std::string(op), list, ": ", reason);
}

}  // namespace dy2st::trace
