#include "frontend/trace/function.h"

#include <algorithm>
#include <vector>

#include "absl/hash/hash.h"
#include "absl/types/span.h"
#include "frontend/trace/shortcut.h"

namespace dy2st::trace {
namespace {

/// Outlives the wrappers, so that one made for each call still compiles only once.
struct SharedPrograms {
  static constexpr size_t kCapacity = 1024;

  ProgramPtr find(size_t key) {
    const std::scoped_lock lock(mutex);
    const ProgramPtr* program = cache.find(key);
    return program != nullptr ? *program : nullptr;
  }
  void insert(size_t key, ProgramPtr program) {
    const std::scoped_lock lock(mutex);
    cache.insert(key, std::move(program));
  }

  std::mutex mutex;
  ProgramCache cache{kCapacity};
};

SharedPrograms& shared_programs() {
  static auto* const kShared = new SharedPrograms;  // Static objects' destructors may still call.
  return *kShared;
}

size_t hash_of(const detail::Contents& arguments) {
  size_t hash = absl::HashOf(absl::MakeConstSpan(arguments.words()));
  for (const Tensor* tensor : arguments.tensors()) {
    if (const runtime::ArrayPtr& array = tensor->handle().array()) {
      hash = absl::HashOf(hash, array->type().dtype, array->type().extents);
    }
  }
  return hash;
}

}  // namespace

Function::Function(Options options, Site site, staged::Callee callee, bool is_pure)
    : options_(options), site_(site), callee_(callee), is_pure_(is_pure) {}

ProgramPtr Function::program_for(const Tape& tape, std::span<const Var> outputs) {
  const size_t key = absl::HashOf(absl::MakeConstSpan(tape.words()), absl::MakeConstSpan(outputs));
  const std::scoped_lock lock(mutex_);
  std::vector<bool> varying;
  const ProgramPtr* own = programs_.find(key);
  if (own != nullptr && (*own)->serves(tape, outputs, varying)) return *own;

  const size_t shared_key = absl::HashOf(key, callee_);
  ProgramPtr program = shared_programs().find(shared_key);
  const bool has_varied = !varying.empty();
  if (!program || !program->serves(tape, outputs, varying) ||
      (has_varied && !program->has_parameters(varying))) {
    program = std::make_shared<const Program>(tape, outputs, std::move(varying));
    shared_programs().insert(shared_key, program);
  }
  ++compiles_;
  programs_.insert(key, program);
  return program;
}

void Function::finish_call(Report& report) {
  const std::scoped_lock lock(mutex_);
  ++traced_calls_;
  std::swap(last_, report);
  reported_ = nullptr;
}

detail::ShortcutPtr Function::find_shortcut(const detail::Contents& arguments, bool& is_repeat) {
  const std::scoped_lock lock(mutex_);
  for (const detail::ShortcutPtr& shortcut : shortcuts_) {
    if (!shortcut) break;
    if (!shortcut->takes(arguments)) continue;
    ++shortcuts_taken_;
    if (std::exchange(reported_, shortcut.get()) != shortcut.get()) last_ = shortcut->report();
    return shortcut;
  }
  const auto is_pending = [](const Tensor* tensor) { return tensor->handle().traced(); };
  if (std::ranges::any_of(arguments.tensors(), is_pending)) return nullptr;
  // It is recorded on copies, which would not be one object as these are.
  absl::InlinedVector<const Tensor*, 16> sorted(arguments.tensors().begin(),
                                                arguments.tensors().end());
  std::ranges::sort(sorted);
  if (std::ranges::adjacent_find(sorted) != sorted.end()) return nullptr;
  // Making a shortcut would be wasted on arguments that never come again.
  const size_t hash = hash_of(arguments);
  is_repeat = std::ranges::count(missed_, hash) != 0;
  if (!is_repeat) missed_[misses_++ % kMostShortcuts] = hash;
  return nullptr;
}

void Function::uncount_call() {
  const std::scoped_lock lock(mutex_);
  --shortcuts_taken_;
}

void Function::add_shortcut(detail::ShortcutPtr shortcut) {
  const std::scoped_lock lock(mutex_);
  std::swap(shortcuts_[shortcuts_added_++ % kMostShortcuts], shortcut);
  reported_ = nullptr;
}

bool Function::is_unrolled(LoopId loop) const {
  if (!has_unrolled_) return false;
  const std::scoped_lock lock(mutex_);
  return unrolled_.contains(loop);
}

void Function::remember_unrolled(LoopId loop) {
  const std::scoped_lock lock(mutex_);
  unrolled_.insert(loop);
  has_unrolled_ = true;
}

Stats Function::stats() const {
  const std::scoped_lock lock(mutex_);
  Stats stats = last_.stats;
  stats.calls = traced_calls_ + shortcuts_taken_;
  stats.shortcuts = shortcuts_taken_;
  stats.compiles = compiles_;
  return stats;
}

Report Function::last_report() const {
  const std::scoped_lock lock(mutex_);
  return last_;
}

}  // namespace dy2st::trace
