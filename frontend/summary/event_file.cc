// Writing an event file, and reading one back.
#include "frontend/summary/event_file.h"

#include <unistd.h>

#include <array>
#include <chrono>
#include <climits>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "dy2st/error.h"
#include "frontend/summary/records.h"
#include "frontend/trace/dispatch.h"

namespace dy2st::summary {
namespace {

double wall_time() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

/// Makes the folder, and gives the path of a file in it but for its last number.
std::string stem_in(const std::string& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error)
    throw Error(absl::StrCat("cannot create the folder \"", folder, "\": ", error.message()));
  std::array<char, HOST_NAME_MAX + 1> host{};
  gethostname(host.data(), HOST_NAME_MAX);
  return std::filesystem::path(folder) / absl::StrCat("events.out.tfevents.",
                                                      static_cast<int64_t>(wall_time()), ".",
                                                      host.data(), ".", getpid(), ".");
}

std::string contents_of(const std::string& path) {
  std::error_code error;
  const uintmax_t size = std::filesystem::file_size(path, error);
  if (error) throw Error(error.message());
  std::string bytes(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
    throw Error("cannot read the file");
  }
  return bytes;
}

}  // namespace

EventFile::EventFile(const std::string& folder) : records_(stem_in(folder)) {
  records_.append(encoder_.first_event(wall_time()));
  records_.flush();
}

void EventFile::add(int64_t step, const Label& label, std::span<const Tensor> parts) {
  const std::scoped_lock lock(mutex_);
  records_.append(encoder_.event(wall_time(), step, encoder_.summary(label, parts)));
}

void EventFile::add(int64_t step, std::string_view summary) {
  const std::scoped_lock lock(mutex_);
  records_.append(encoder_.event(wall_time(), step, summary));
}

std::vector<Event> read_events(const std::string& path) {
  trace::host_effect("read_events()");
  std::vector<Event> events;
  try {
    const std::string contents = contents_of(path);
    std::string_view rest = contents;
    while (const auto record = take_record(rest)) decode_event(*record, events);
  } catch (const Error& error) {
    throw Error(absl::StrCat("read_events(\"", path, "\"): ", error.what()));
  }
  return events;
}

}  // namespace dy2st::summary
