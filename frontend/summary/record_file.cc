#include "frontend/summary/record_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "dy2st/error.h"
#include "frontend/summary/records.h"

namespace dy2st::summary {
namespace {

constexpr size_t kBufferBytes = size_t{64} << 10;
constexpr std::chrono::milliseconds kLongestWait{500};

std::string complaint(const char* verb, const std::string& path, int error) {
  return absl::StrCat("cannot ", verb, " ", path, ": ", std::generic_category().message(error));
}

}  // namespace

struct RecordFile::State {
  /// Leaves `error` 0, or else keeps what it could not write.
  void write_out() {
    error = 0;
    size_t done = 0;
    while (done < buffer.size() && error == 0) {
      const ssize_t count = ::write(descriptor, buffer.data() + done, buffer.size() - done);
      if (count >= 0) done += count;
      if (count < 0 && errno != EINTR) error = errno;
    }
    buffer.erase(0, done);
  }

  void flush() {
    write_out();
    if (error != 0) throw Error(complaint("write", path, error));
  }

  std::string path;
  int descriptor = -1;
  std::mutex mutex;
  std::condition_variable closing;
  std::string buffer;
  int error = 0;
  bool is_awaited = false;
};

RecordFile::RecordFile(const std::string& stem) : state_(std::make_shared<State>()) {
  static std::atomic<int64_t> count = 0;
  do {
    state_->path = absl::StrCat(stem, count++);
    state_->descriptor = open(path().c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  } while (state_->descriptor < 0 && errno == EEXIST);
  if (state_->descriptor < 0) throw Error(complaint("create", path(), errno));
}

RecordFile::~RecordFile() {
  const std::scoped_lock lock(state_->mutex);
  state_->write_out();
  if (close(std::exchange(state_->descriptor, -1)) != 0) state_->error = errno;
  state_->closing.notify_one();
  if (state_->error == 0) return;
  std::fprintf(stderr, "dy2st: events are lost: %s\n",
               complaint("write", path(), state_->error).c_str());
}

void RecordFile::append(std::string_view payload) {
  const std::scoped_lock lock(state_->mutex);
  if (state_->error != 0 || state_->buffer.size() >= kBufferBytes) state_->flush();
  append_record(state_->buffer, payload);
  if (state_->is_awaited) return;
  // The next record may be hours away. Nothing joins this thread, so closing a file never waits.
  std::thread([state = state_] {
    std::unique_lock late(state->mutex);
    if (state->closing.wait_for(late, kLongestWait, [&] { return state->descriptor < 0; })) return;
    state->is_awaited = false;
    state->write_out();
  }).detach();
  state_->is_awaited = true;
}

void RecordFile::flush() {
  const std::scoped_lock lock(state_->mutex);
  state_->flush();
}

const std::string& RecordFile::path() const { return state_->path; }

}  // namespace dy2st::summary
