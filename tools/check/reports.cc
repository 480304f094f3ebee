#include "tools/check/reports.h"

#include <array>
#include <cmath>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "tools/check/trials.h"

namespace dy2st::checker {
namespace {

namespace json = llvm::json;

json::Object at_line(const std::string& file, int line, json::Object object) {
  object["file"] = as_utf8(file);
  object["line"] = line;
  return object;
}

json::Value to_json(const Result& result) {
  json::Object object{{"name", as_utf8(result.test.name)},
                      {"status", to_string(result.status)},
                      {"seconds", result.seconds},
                      {"trials", result.trials},
                      {"threw", result.threw},
                      {"set_aside", result.set_aside}};
  for (const auto& [key, text] :
       {std::pair{"detail", &result.detail}, std::pair{"inputs", &result.saved_in},
        std::pair{"command", &result.command}, std::pair{"output", &result.output},
        std::pair{"errors", &result.errors}}) {
    if (!text->empty()) object[key] = as_utf8(*text);
  }
  if (const auto& finding = result.finding) {
    const double error = finding->largest_error;
    object["largest_error"] = std::isfinite(error) ? json::Value(error) : nullptr;
    object["graphs"] = finding->stats.graphs;
    object["while_ops"] = finding->stats.while_ops;
    object["cond_ops"] = finding->stats.cond_ops;
  }
  if (const auto& first = result.divergence) {
    object["divergence"] = at_line(first->file, first->line,
                                   json::Object{{"op", as_utf8(first->op)},
                                                {"trips", json::Array(first->trips)},
                                                {"detail", as_utf8(first->detail)}});
  }
  if (const auto& timing = result.timing) {
    object["bench"] = json::Object{
        {"eager", timing->eager}, {"static", timing->compiled}, {"compile", timing->compiling}};
  }
  return at_line(result.test.file, result.test.line, std::move(object));
}

std::string as_xml(const std::string& text) {
  // XML has no way to write the last two.
  return absl::StrReplaceAll(printable(text), {{"&", "&amp;"},
                                               {"<", "&lt;"},
                                               {">", "&gt;"},
                                               {"\"", "&quot;"},
                                               {"\uFFFE", "\uFFFD"},
                                               {"\uFFFF", "\uFFFD"}});
}

std::string to_xml(const Result& result) {
  const Test& test = result.test;
  std::string text = absl::StrFormat(
      "    <testcase name=\"%s\" classname=\"%s\" file=\"%s\" line=\"%d\" time=\"%.3f\">\n",
      as_xml(test.name), as_xml(test.file), as_xml(test.file), test.line, result.seconds);
  const std::string message = as_xml(result.detail.substr(0, result.detail.find('\n')));
  if (result.status == Status::kSkipped) {
    absl::StrAppend(&text, "      <skipped message=\"", message, "\"/>\n");
  } else if (result.status != Status::kOk) {
    const char* tag = is_failure(result.status) ? "failure" : "error";
    absl::StrAppendFormat(&text, "      <%s type=\"%s\" message=\"%s\">%s</%s>\n", tag,
                          to_string(result.status), message, as_xml(full_detail(result)), tag);
  }
  for (const auto& [tag, printed] :
       {std::pair{"system-out", &result.output}, std::pair{"system-err", &result.errors}}) {
    if (printed->empty()) continue;
    absl::StrAppendFormat(&text, "      <%s>%s</%s>\n", tag, as_xml(*printed), tag);
  }
  return text + "    </testcase>\n";
}

}  // namespace

void Summary::add(Result result) {
  ++(result.status == Status::kOk          ? passed
     : result.status == Status::kSkipped   ? skipped
     : result.status == Status::kUnchecked ? unchecked
                                           : failed);
  merge_ways(ways, result.ways);
  result.dump = {};
  results.push_back(std::move(result));
}

std::string to_string(Status status) {
  constexpr std::array kWords = {"ok",      "skipped", "unchecked", "mismatch",
                                 "refused", "crashed", "timeout",   "stale"};
  return kWords[static_cast<size_t>(status)];
}

std::string full_detail(const Result& result) {
  std::string text = result.detail;
  if (result.divergence) absl::StrAppend(&text, "\n", describe(*result.divergence));
  if (!result.saved_in.empty()) absl::StrAppend(&text, "\nits inputs are in ", result.saved_in);
  if (!result.command.empty()) absl::StrAppend(&text, "\nto repeat it: ", result.command);
  return text;
}

std::string printable(const std::string& text) {
  std::string safe;
  for (const char c : as_utf8(text)) {
    const bool is_plain = !absl::ascii_iscntrl(c) || c == '\n' || c == '\t';
    safe += is_plain ? std::string(1, c) : absl::StrFormat("\\x%02x", c);
  }
  return safe;
}

std::string json_report(const Summary& summary) {
  json::Array tests;
  for (const Result& result : summary.results) tests.push_back(to_json(result));
  json::Array unreached;
  for (const parity::Way& way : summary.ways) {
    if (!way.reached)
      unreached.push_back(at_line(way.file, way.line, json::Object{{"what", way.what}}));
  }
  const json::Value report =
      json::Object{{"passed", summary.passed},   {"failed", summary.failed},
                   {"skipped", summary.skipped}, {"unchecked", summary.unchecked},
                   {"tests", std::move(tests)},  {"unreached", std::move(unreached)}};
  return llvm::formatv("{0:2}\n", report);
}

std::string junit_report(const Summary& summary) {
  std::string tests;
  double seconds = 0;
  for (const Result& result : summary.results) {
    tests += to_xml(result);
    seconds += result.seconds;
  }
  const std::string totals =
      absl::StrFormat(R"(name="dy2st-check" tests="%d" failures="%d" errors="%d" time="%.3f")",
                      summary.results.size(), summary.failed, summary.unchecked, seconds);
  return absl::StrCat("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites ", totals,
                      ">\n  <testsuite ", totals, " skipped=\"", summary.skipped, "\">\n", tests,
                      "  </testsuite>\n</testsuites>\n");
}

}  // namespace dy2st::checker
