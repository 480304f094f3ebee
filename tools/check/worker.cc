#include "tools/check/worker.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"

namespace dy2st::checker {
namespace {

std::vector<char*> pointers_to(driver::Words& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

driver::Words environment_with(const driver::Words& settings) {
  driver::Words environment = settings;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view name(*entry, std::strcspn(*entry, "=") + 1);
    if (std::ranges::none_of(settings, [&](const auto& each) { return each.starts_with(name); })) {
      environment.emplace_back(*entry);
    }
  }
  return environment;
}

}  // namespace

Worker::Worker(const driver::Path& program, const Request& request, const driver::Words& settings) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  std::vector<int> far_ends;
  for (Stream& stream : streams_) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::system_category());
    stream.file = ends[0];
    far_ends.push_back(ends[1]);
    posix_spawn_file_actions_adddup2(&actions, ends[1], static_cast<int>(far_ends.size()));
  }
  driver::Words command = {program, encode(request)};
  driver::Words environment = environment_with(settings);
  const int error = posix_spawn(&process_, program.c_str(), &actions, nullptr,
                                pointers_to(command).data(), pointers_to(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  std::ranges::for_each(far_ends, close);
  if (error == 0) return;
  for (const Stream& stream : streams_) close(stream.file);
  throw std::system_error(error, std::system_category(), "cannot run " + program.string());
}

Worker::~Worker() {
  if (!status_) stop();
  for (const Stream& stream : streams_) close(stream.file);
}

void Worker::stop() {
  kill(process_, SIGKILL);
  waitpid(process_, &status_.emplace(), 0);
}

bool Worker::read_streams(int milliseconds) {
  std::array<pollfd, kEventsFile> files{};
  for (size_t i = 0; i < files.size(); ++i) files[i] = {streams_[i].file, POLLIN, 0};
  poll(files.data(), files.size(), milliseconds);
  bool has_read = false;
  std::array<char, 65536> bytes;
  for (size_t i = 0; i < files.size(); ++i) {
    Stream& stream = streams_[i];
    if (files[i].revents == 0) continue;
    const ssize_t count = read(stream.file, bytes.data(), bytes.size());
    if (count <= 0) {
      close(std::exchange(stream.file, -1));
    } else if (&stream == &streams_.back() || stream.text.size() < kMostText) {
      stream.text.append(bytes.data(), count);
      has_read = true;
    } else {
      stream.is_cut = true;
    }
  }
  return has_read;
}

std::optional<Event> Worker::next(double seconds) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  std::string& events = streams_.back().text;
  for (;;) {
    if (const size_t end = events.find('\n', events_scanned_); end != std::string::npos) {
      Event event = decode_event(events.substr(0, end));
      events.erase(0, end + 1);
      events_scanned_ = 0;
      return event;
    }
    events_scanned_ = events.size();
    // Its own children may hold the pipes open, so their closing is only a hint of its end.
    if (status_) {
      if (!read_streams(0)) return std::nullopt;
    } else if (int status = 0; waitpid(process_, &status, WNOHANG) == process_) {
      status_ = status;
    } else if (seconds > 0 && Clock::now() - start > std::chrono::duration<double>(seconds)) {
      stop();
      has_timed_out_ = true;
      limit_ = seconds;
    } else {
      read_streams(streams_.back().file < 0 ? 1 : 50);
    }
  }
}

std::string Worker::ending() const {
  if (has_timed_out_) return absl::StrCat("did not finish in ", limit_, " s");
  const int status = status_.value();
  if (WIFSIGNALED(status)) return absl::StrCat("crashed (", strsignal(WTERMSIG(status)), ")");
  return absl::StrCat("ended the program with exit status ", WEXITSTATUS(status));
}

}  // namespace dy2st::checker
