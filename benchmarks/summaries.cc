// Times a loop that logs one scalar on each trip, against the same loop without. The time includes
// opening the file and flushing it.
#include <dy2st/dy2st.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <string>

#include "measuring.h"

using namespace dy2st;

namespace {

constexpr int64_t kTrips = 200'000;

Tensor descend(const summary::Writer* writer, Tensor loss) {
  const NameScope scope("train");
  for (int64_t step = 0; step < kTrips && loss > 0; ++step) {
    loss *= 0.99999F;
    if (writer != nullptr) writer->scalar("loss", loss, step);
  }
  return loss;
}

/// False if the file lacks an event.
template <class Loop>
bool measure(const char* mode, const std::string& folder, const Loop& loop) {
  const Tensor start = ones({});
  std::string path;
  const auto silent = [&] { loop(nullptr, start); };
  const auto logging = [&] {
    const summary::Writer writer(folder);
    loop(&writer, start);
    writer.flush();
    path = writer.path();
  };
  silent();
  logging();
  const double without = median_seconds(silent, 0.3) / kTrips * 1e9;
  const double with = median_seconds(logging, 1) / kTrips * 1e9;
  std::printf("%-8s%12.0f%12.0f%12.0f\n", mode, without, with, with - without);
  const bool is_complete = summary::read_events(path).size() == kTrips;
  std::filesystem::remove_all(folder);
  return is_complete;
}

}  // namespace

int main() {
  const std::string folder =
      std::filesystem::temp_directory_path() / ("dy2st-summaries-" + std::to_string(getpid()));
  std::printf("%-8s%12s%12s%12s\n", "ns/trip", "silent", "logging", "difference");
  return measure("static", folder, to_static(descend)) && measure("eager", folder, descend) ? 0 : 1;
}
