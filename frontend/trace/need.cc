#include "frontend/trace/need.h"

#include "absl/strings/str_cat.h"

namespace dy2st::trace {
namespace {

constexpr int kCallersShown = 8;

const char* fix_for(Need::Reason reason) {
  switch (reason) {
    case Need::Reason::kValue:
      return "keep the value in a tensor or a plain number, use it after that statement";
    case Need::Reason::kIndex:
      return "index a tensor instead (stack the elements first)";
    case Need::Reason::kEffect:
      return "move it out of that statement, guard it with a host condition";
    case Need::Reason::kMismatch:
      return "make both sides alike (for tensors, see astype, reshape and zeros_like)";
    default:
      return "bound it with a host condition, write it as a loop over tensors";
  }
}

std::string at(const runtime::Type& type, Site site) {
  return absl::StrCat(to_string(type), site.line == 0 ? " on entry" : " at " + to_string(site));
}

}  // namespace

std::string describe(const Need& need, const staged::Frame& frame, const Construct* region) {
  std::string text = absl::StrCat(to_string(Site{frame.file, frame.line}), ": ", need.what);
  if (need.reason < Need::Reason::kMismatch) {
    absl::StrAppend(&text, " needs the host");
    if (region != nullptr) {
      absl::StrAppend(&text, ", but a tensor decides whether or how often it runs (see ",
                      to_string(region->site), ")");
    }
  }
  // The outermost frame stands for the static call itself.
  int shown = 0;
  for (const staged::Frame* callee = &frame;
       callee->parent != nullptr && callee->parent->parent != nullptr && shown++ < kCallersShown;
       callee = callee->parent) {
    absl::StrAppend(&text, "\n  in ", callee->name, ", called from ",
                    to_string(Site{callee->parent->file, callee->parent->line}));
  }
  absl::StrAppend(&text, "\n  fix: ", fix_for(need.reason),
                  ", or pass {.allow_graph_breaks = true} to to_static");
  return text;
}

std::string summarise(const Need& need, Site site, bool is_break) {
  return absl::StrCat(to_string(site), is_break ? ": graph break: " : ": split: ", need.what,
                      need.reason < Need::Reason::kMismatch ? " needs the host" : "");
}

Need mismatch(const std::string& subject, const Clash& clash) {
  const char* difference = clash.first.dtype != clash.second.dtype ? "dtype" : "rank";
  return {Need::Reason::kMismatch,
          absl::StrCat("the ", difference, " of ", subject, " depends on a tensor: it is ",
                       at(clash.first, clash.first_site), " but ",
                       at(clash.second, clash.second_site))};
}

}  // namespace dy2st::trace
