#include "frontend/summary/record_file.h"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <exception>
#include <mutex>
#include <set>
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

  /// Also says so if anything is lost.
  void write_last() {
    write_out();
    if (error != 0) report_loss();
  }
  void report_loss() const {
    std::fprintf(stderr, "dy2st: events are lost: %s\n", complaint("write", path, error).c_str());
  }

  std::unique_lock<std::mutex> lock() {
    if (is_inherited)
      throw Error("cannot write " + path + ": a forked process needs its own writer");
    return std::unique_lock(mutex);
  }

  std::string path;
  int descriptor = -1;
  std::mutex mutex;
  std::condition_variable closing;
  std::string buffer;
  int error = 0;
  bool is_awaited = false;
  /// Then the buffer is the parent's to write, and the mutex may be held by a thread that is gone.
  bool is_inherited = false;
};

/// The open files, which `exit` does not destroy if they are locals, and which `fork` duplicates.
struct RecordFile::Registry {
  static Registry& get() {
    static Registry* const kRegistry = [] {
      pthread_atfork(
          [] {
            write_all();  // A daemon's parent leaves by `_exit`.
            get().mutex.lock();
          },
          [] { get().mutex.unlock(); },
          [] {
            for (State* state : std::exchange(get().states, {})) state->is_inherited = true;
            get().mutex.unlock();
          });
      // An exception that nobody catches unwinds nothing, and its run's log is the one most wanted.
      static const std::terminate_handler kEarlier = std::set_terminate([] {
        write_all();
        kEarlier();
      });
      return new Registry;
    }();
    return *kRegistry;
  }

  /// Waits for no lock for long, since this very thread may hold it.
  static void write_all() {
    const auto soon = [](std::mutex& wanted) {
      std::unique_lock lock(wanted, std::try_to_lock);
      for (int tries = 0; !lock && tries < 1000; ++tries) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
        lock = std::unique_lock(wanted, std::try_to_lock);
      }
      return lock;
    };
    const auto all = soon(get().mutex);
    if (!all) return;
    for (State* state : get().states) {
      if (const auto one = soon(state->mutex)) state->write_last();
    }
  }
  // After the destructors of static objects, which may still log.
  [[gnu::destructor]] static void at_exit() { write_all(); }

  std::mutex mutex;
  std::set<State*> states;
};

RecordFile::RecordFile(const std::string& stem) : state_(std::make_shared<State>()) {
  static std::atomic<int64_t> count = 0;
  do {
    state_->path = absl::StrCat(stem, count++);
    state_->descriptor = open(path().c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  } while (state_->descriptor < 0 && errno == EEXIST);
  if (state_->descriptor < 0) throw Error(complaint("create", path(), errno));
  const std::scoped_lock lock(Registry::get().mutex);
  Registry::get().states.insert(state_.get());
}

RecordFile::~RecordFile() {
  if (state_->is_inherited) {
    close(state_->descriptor);
    return;
  }
  {
    const std::scoped_lock lock(Registry::get().mutex);
    Registry::get().states.erase(state_.get());
  }
  const auto lock = state_->lock();
  state_->write_last();
  if (close(std::exchange(state_->descriptor, -1)) != 0 && state_->error == 0) {
    state_->error = errno;
    state_->report_loss();
  }
  state_->closing.notify_one();
}

void RecordFile::append(std::string_view payload) {
  const auto lock = state_->lock();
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
  const auto lock = state_->lock();
  state_->flush();
}

const std::string& RecordFile::path() const { return state_->path; }

}  // namespace dy2st::summary
