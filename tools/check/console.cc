#include "tools/check/console.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"

namespace dy2st::checker {
namespace {

constexpr const char* kIndent = "         ";
constexpr const char* kClearLine = "\r\x1b[K";

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool is_terminal(FILE* stream) { return isatty(fileno(stream)) != 0 && variable("TERM") != "dumb"; }

std::string counted(int64_t count, const char* noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

std::string duration(double seconds) {
  if (seconds >= 0.9995) return absl::StrFormat("%.2f s", seconds);
  return seconds >= 0.9995e-3 ? absl::StrFormat("%.3g ms", seconds * 1e3)
                              : absl::StrFormat("%.3g us", seconds * 1e6);
}

std::string indented(const std::string& lines) {
  if (lines.empty()) return "";
  return kIndent + absl::StrReplaceAll(lines, {{"\n", std::string("\n") + kIndent}}) + '\n';
}

std::string as_lines(const std::string& text) {
  return text.empty() || text.ends_with('\n') ? text : text + '\n';
}

/// All but the status.
std::string text_of(const Result& result) {
  std::string text = result.test.name;
  if (const auto& finding = result.finding) {
    absl::StrAppendFormat(&text, ": largest error %.3g, %d while, %d cond, %s",
                          finding->largest_error, finding->stats.while_ops, finding->stats.cond_ops,
                          counted(finding->stats.graphs, "graph"));
    if (result.trials > 0) absl::StrAppend(&text, ", ", counted(result.trials, "trial"));
  }
  text += '\n' + indented(full_detail(result));
  if (result.threw > 0) text += indented("both modes throw in " + counted(result.threw, "trial"));
  if (result.set_aside > 0) {
    text += indented(counted(result.set_aside, "trial") +
                     " set aside, where the eager call itself crashed or ran on");
  }
  if (const auto& timing = result.timing) {
    text += indented(absl::StrFormat(
        "eager %s, static %s (%.1fx), compiling %s", duration(timing->eager),
        duration(timing->compiled), timing->eager / timing->compiled, duration(timing->compiling)));
  }
  return printable(text);
}

}  // namespace

Console::Console(bool has_only_dumps)
    : results_(has_only_dumps ? stderr : stdout),
      has_colours_(is_terminal(results_) && variable("NO_COLOR").empty()) {}

void Console::write(FILE* stream, const std::string& text) {
  if (std::exchange(shows_progress_, false)) std::fputs(kClearLine, stderr);
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

std::string Console::coloured(Status status, const std::string& text) const {
  const char* colour = status == Status::kOk ? "32" : is_failure(status) ? "1;31" : "33";
  return has_colours_ ? absl::StrCat("\x1b[", colour, "m", text, "\x1b[0m") : text;
}

void Console::show_progress(const std::string& text) {
  // Where a pipe leads to the same screen, its lines would land behind the progress.
  if (!is_terminal(stderr) || !is_terminal(stdout)) return;
  winsize size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  const std::scoped_lock lock(progress_mutex_);
  write(stderr, printable(text).substr(0, size.ws_col > 0 ? size.ws_col - 1 : 79));
  shows_progress_ = true;
}

void Console::show_error(const std::string& message) {
  write(stderr, "dy2st-check: " + printable(message) + '\n');
}

void Console::show(const Result& result) {
  write(results_, as_lines(result.output));
  write(stderr, as_lines(result.errors));
  if (result.status == Status::kUnchecked) {
    // What is wrong with a whole file names that file.
    const bool is_file = result.test.name == result.test.file;
    return show_error((is_file ? "" : "cannot check " + result.test.name + ": ") + result.detail);
  }
  std::string word = absl::StrFormat("%-8s", to_string(result.status));
  if (is_failure(result.status)) absl::AsciiStrToUpper(&word);
  write(results_, coloured(result.status, word) + ' ' + text_of(result));
  show_dump(result.dump);
}

void Console::show(const Summary& summary) {
  if (summary.unchecked == std::ssize(summary.results)) return;
  std::string text;
  if (!summary.ways.empty()) {
    absl::StrAppend(&text, "the inputs reached ",
                    std::ranges::count(summary.ways, true, &parity::Way::reached), " of ",
                    summary.ways.size(), " branches and loop exits\n");
  }
  for (const parity::Way& way : summary.ways) {
    if (!way.reached)
      absl::StrAppend(&text, way.file, ":", way.line, ": not reached: ", way.what, "\n");
  }
  std::string totals = absl::StrCat(summary.passed, " passed, ", summary.failed, " failed");
  if (summary.skipped > 0) absl::StrAppend(&totals, ", ", summary.skipped, " skipped");
  if (summary.unchecked > 0) absl::StrAppend(&totals, ", ", summary.unchecked, " not checked");
  const bool is_good = summary.failed + summary.unchecked == 0;
  write(results_,
        printable(text) + coloured(is_good ? Status::kOk : Status::kMismatch, totals) + '\n');
}

}  // namespace dy2st::checker
