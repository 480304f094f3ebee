#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace dy2st::test {

/// Sets an environment variable, or with null unsets it, for as long as it lives.
class Variable {
 public:
  Variable(const char* name, const char* value) : name_(name) {
    if (const char* old = std::getenv(name)) old_ = old;
    set(value);
  }
  Variable(const Variable&) = delete;
  Variable& operator=(const Variable&) = delete;
  ~Variable() { set(old_ ? old_->c_str() : nullptr); }

 private:
  void set(const char* value) const {
    value != nullptr ? setenv(name_, value, 1) : unsetenv(name_);
  }

  const char* name_;
  std::optional<std::string> old_;
};

/// A test with an empty disk cache of its own.
class CacheFolder : public ::testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(folder_); }

  const std::filesystem::path& folder() const { return folder_; }
  std::vector<std::filesystem::path> files() const {
    std::vector<std::filesystem::path> found;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder_)) {
      if (entry.is_regular_file()) found.push_back(entry);
    }
    return found;
  }

 private:
  static std::filesystem::path make_folder() {
    std::string name = ::testing::TempDir() + "dy2st cache XXXXXX";
    return mkdtemp(name.data());
  }

  std::filesystem::path folder_ = make_folder();
  Variable variable_{"DY2ST_CACHE_DIR", folder_.c_str()};
};

}  // namespace dy2st::test
