#include "tests/support/workspace.h"

namespace dy2st::test {

const char* const kHalveHeader = R"(#pragma once
#include <dy2st/dy2st.h>
inline dy2st::Tensor halve(dy2st::Tensor x) {
  while (x > 1) x = x / 2;
  return x;
}
)";

const char* const kHalveMain = R"(
#include <cstdio>
int main() {
  try {
    const auto fast = dy2st::to_static(halve);
    const float result = fast(dy2st::scalar(10.f)).item<float>();
    std::printf("%g with %d while\n", result, static_cast<int>(fast.stats().while_ops));
  } catch (const dy2st::ConversionError&) {
    std::puts("refused");
  }
}
)";

Path source_folder() { return DY2ST_SOURCE_FOLDER; }
Path build_folder() { return DY2ST_BUILD_FOLDER; }

std::ostream& operator<<(std::ostream& out, const Result& result) {
  return out << "status " << result.status << "\noutput:\n"
             << result.output << "errors:\n"
             << result.errors;
}

Workspace::Workspace() : folder_(scratch_.path() / "my work") { create_directory(folder_); }

void Workspace::write(const Path& name, const std::string& text) const {
  driver::write_file(folder_ / name, text);
}

std::string Workspace::read(const Path& name) const { return driver::read_file(folder_ / name); }

Result Workspace::run(const Words& command) const {
  const driver::Streams streams = {scratch_.path() / "output", scratch_.path() / "errors"};
  const Words setting = {"env",
                         "-C",
                         folder_,
                         "LC_ALL=C",
                         "DY2ST_STRICT_FRONTEND=1",
                         "CCACHE_DIR=" + (scratch_.path() / "ccache").string()};
  const int status = driver::run(setting + command, streams).status;
  return {status, driver::read_file(streams.output), driver::read_file(streams.errors)};
}

}  // namespace dy2st::test
