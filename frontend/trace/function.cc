#include "frontend/trace/function.h"

#include <algorithm>
#include <ranges>
#include <utility>
#include <vector>

#include "absl/hash/hash.h"
#include "absl/types/span.h"
#include "frontend/trace/shortcut.h"

namespace dy2st::trace {
namespace {

using Family = ProgramCache::Family;

/// A wrapper that has met no other shape still gets general code once this many programs precede
/// it.
constexpr size_t kFewShapes = 4;

/// Outlives the wrappers, so that one made for each call still compiles only once.
struct SharedPrograms {
  static constexpr size_t kCapacity = 1024;

  std::pair<ProgramPtr, Family> find(size_t exact_key, size_t family_key) {
    const std::scoped_lock lock(mutex);
    const ProgramPtr* exact = cache.find_exact(exact_key);
    const Family* family = cache.find_family(family_key);
    return {exact != nullptr ? *exact : nullptr, family != nullptr ? *family : Family()};
  }

  void insert(size_t exact_key, size_t family_key, const ProgramPtr& program) {
    const std::scoped_lock lock(mutex);
    cache.insert(exact_key, family_key, program);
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

/// Machine code is named after its lines, so wrappers that run different lines do not share it.
size_t hash_of_lines(const Tape& tape) {
  size_t hash = 0;
  for (const Instruction& instruction : tape.decode()) {
    if (instruction.code != Code::kPrimitive) continue;
    hash =
        absl::HashOf(hash, static_cast<const void*>(instruction.site.file), instruction.site.line);
  }
  return hash;
}

}  // namespace

Function::Function(Options options, Site site, staged::Callee callee, bool is_pure)
    : options_(options), site_(site), callee_(callee), is_pure_(is_pure) {}

struct Function::Request {
  const Tape& tape;
  std::span<const Var> outputs;
  bool needs_exact;
  size_t exact_key;
  Skeleton skeleton = tape.skeleton(outputs);
  size_t family_key = absl::HashOf(absl::MakeConstSpan(skeleton.words));
};

Instance Function::program_for(const Tape& tape, std::span<const Var> outputs, bool needs_exact) {
  const size_t key = absl::HashOf(absl::MakeConstSpan(tape.words()), absl::MakeConstSpan(outputs));
  const std::scoped_lock lock(mutex_);
  const ProgramPtr* exact = programs_.find_exact(key);
  if (exact != nullptr && (*exact)->serves_exactly(tape, outputs)) return {*exact, {}};

  const Request request{tape, outputs, needs_exact, key};
  const Family* family = needs_exact ? nullptr : programs_.find_family(request.family_key);
  Instance instance;
  for (size_t i = 0; family != nullptr && i < family->size(); ++i) {
    if (!(*family)[i]->serves(tape, request.skeleton, instance.bindings)) continue;
    instance.program = (*family)[i];
    return instance;
  }
  Family relatives = family != nullptr ? *family : Family();
  if (exact != nullptr) relatives.push_back(*exact);
  instance = share_or_compile(request, std::move(relatives));
  ++compiles_;
  programs_.insert(key, request.family_key, instance.program);
  return instance;
}

Instance Function::share_or_compile(const Request& request, Family relatives) const {
  const auto& [tape, outputs, needs_exact, own_exact_key, skeleton, own_family_key] = request;
  const jit::Passes passes = options_.optimize ? jit::Passes::kOn : jit::Passes::kOff;
  const size_t source = absl::HashOf(callee_, passes, hash_of_lines(tape));
  const size_t exact_key = absl::HashOf(own_exact_key, source);
  const size_t family_key = absl::HashOf(own_family_key, source);
  auto [exact, shared] = shared_programs().find(exact_key, family_key);
  if (!needs_exact && !exact && relatives.empty() && shared.size() >= kFewShapes)
    relatives = shared;
  if (exact) relatives.push_back(shared.emplace_back(exact));

  Generality generality{Pattern(skeleton.sizes), std::vector<bool>(tape.constants().size())};
  for (const ProgramPtr& relative : relatives) relative->widen(generality, tape, skeleton);
  Instance instance;
  for (const ProgramPtr& program : std::views::reverse(shared)) {
    if (program->is_exact() == (generality.pattern.symbols() == 0) &&
        program->serves(tape, skeleton, instance.bindings) &&
        program->has_parameters(generality.varying)) {
      instance.program = program;
      return instance;
    }
  }
  instance.program =
      std::make_shared<const Program>(tape, outputs, skeleton, std::move(generality), passes);
  instance.program->serves(tape, skeleton, instance.bindings);
  shared_programs().insert(exact_key, family_key, instance.program);
  return instance;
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
