// Finds programs again: by a tape's words if they were compiled for its sizes, and by its skeleton.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "frontend/trace/program.h"

namespace dy2st::trace {

/// Keeps the most recently used programs. Its owner does the locking. Keys may collide, so ask what
/// it gives whether it serves.
class ProgramCache {
 public:
  /// Programs of one skeleton, oldest first.
  using Family = std::vector<ProgramPtr>;

  explicit ProgramCache(size_t capacity) : exact_(capacity), families_(capacity) {}

  /// These give null if there is none.
  const ProgramPtr* find_exact(size_t key) { return exact_.find(key); }
  const Family* find_family(size_t key) { return families_.find(key); }

  void insert(size_t exact_key, size_t family_key, const ProgramPtr& program) {
    if (program->is_exact()) exact_[exact_key] = program;
    Family& family = families_[family_key];
    if (family.size() == kLargestFamily) family.erase(family.begin());
    family.push_back(program);
  }

 private:
  static constexpr size_t kLargestFamily = 16;

  template <class Value>
  class RecentlyUsed {
   public:
    explicit RecentlyUsed(size_t capacity) : capacity_(capacity) {}

    Value* find(size_t key) {
      const auto found = entries_.find(key);
      if (found == entries_.end()) return nullptr;
      found->second.last_use = ++uses_;
      return &found->second.value;
    }

    Value& operator[](size_t key) {
      if (entries_.size() == capacity_ && !entries_.contains(key)) {
        entries_.erase(std::min_element(
            entries_.begin(), entries_.end(),
            [](const auto& a, const auto& b) { return a.second.last_use < b.second.last_use; }));
      }
      entries_.try_emplace(key);
      return *find(key);
    }

   private:
    struct Entry {
      Value value;
      uint64_t last_use = 0;
    };

    size_t capacity_;
    absl::flat_hash_map<size_t, Entry> entries_;
    uint64_t uses_ = 0;
  };

  RecentlyUsed<ProgramPtr> exact_;
  RecentlyUsed<Family> families_;
};

}  // namespace dy2st::trace
