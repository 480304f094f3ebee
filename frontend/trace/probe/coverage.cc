#include "frontend/trace/probe/coverage.h"

#include <map>
#include <string>
#include <utility>

#include "absl/strings/str_split.h"
#include "frontend/trace/tracer.h"

namespace dy2st {
namespace trace {

using staged::kNoWay;

void Coverage::declare(const staged::Frame& frame, const char* table) {
  running_[&frame] = nullptr;
  if (!detail::recording) return;
  Table& entries = tables_[table];
  if (!entries) {
    entries = std::make_shared<std::vector<Entry>>();
    const std::vector<std::string> fields = absl::StrSplit(table, staged::kEndOfField);
    std::string file;
    for (size_t i = 0; i + 3 < fields.size(); i += 4) {
      if (!fields[i].empty()) file = fields[i];
      entries->push_back(
          {{file, std::stoi(fields[i + 1]), fields[i + 3], std::stoi(fields[i + 2])}, {}});
    }
  }
  running_[&frame] = entries;
}

void Coverage::take(const staged::Frame& frame, staged::Way way) {
  if (way == kNoWay) return;
  const Table& table = running_[&frame];
  if (!table || (*table)[way].way.reached) return;
  Entry& entry = (*table)[way];
  Tracer& tracer = Tracer::current();
  if (!detail::recording || (!tracer.flow.in_region() && !tracer.tape.can_fail())) {
    entry.way.reached = true;
    return;
  }
  // Otherwise each unrolled trip would add a call to the graph.
  const Construct* region = tracer.flow.region();
  const Stretch stretch{&tracer, tracer.pieces(), tracer.flow.region_serial(),
                        region != nullptr ? static_cast<int>(region->form) : 0};
  if (std::exchange(entry.noted_in, stretch) == stretch) return;
  tracer.tape.note({}, {tracer.site(), "a way", [table, way](auto&, HostCall::Operands) {
                          (*table)[way].way.reached = true;
                          return runtime::ArrayPtr();
                        }});
}

void Coverage::fork(const staged::Frame& frame, const Number& condition, staged::Way if_true,
                    staged::Way if_false) {
  if (condition.known()) return take(frame, condition.as<bool>() ? if_true : if_false);
  if (if_true == kNoWay && if_false == kNoWay) return;
  const Table& table = running_[&frame];
  if (!table) return;
  const auto mark = [table, if_true, if_false](auto&, HostCall::Operands operands) {
    const staged::Way way = *static_cast<const bool*>(operands[0].data) ? if_true : if_false;
    if (way != kNoWay) (*table)[way].way.reached = true;
    return runtime::ArrayPtr();
  };
  Tracer& tracer = Tracer::current();
  tracer.tape.note({{tracer.var_of(condition)}}, {tracer.site(), "a fork", mark});
}

std::vector<parity::Way> Coverage::ways() const {
  // A template has a table for each distinct copy, and an inline function one for each file.
  std::map<std::tuple<std::string, int, int, std::string>, bool> merged;
  for (const auto& [text, table] : tables_) {
    for (const auto& [way, noted_in] : *table) {
      merged[{way.file, way.line, way.ordinal, way.what}] |= way.reached;
    }
  }
  std::vector<parity::Way> ways;
  ways.reserve(merged.size());
  for (const auto& [key, reached] : merged) {
    const auto& [file, line, ordinal, what] = key;
    ways.push_back({file, line, what, ordinal, reached});
  }
  return ways;
}

}  // namespace trace

namespace staged {

using trace::probes;

void declare_ways(const Frame& frame, const char* table) {
  if (probes.coverage != nullptr) probes.coverage->declare(frame, table);
}

void take(const Frame& frame, Way way) {
  if (probes.coverage != nullptr) probes.coverage->take(frame, way);
}

bool take_side(const Frame& frame, Way first, bool condition) {
  take(frame, condition ? first : first + 1);
  return condition;
}

}  // namespace staged
}  // namespace dy2st
