// What one piece of a static call did, as instructions over mutable variables.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <span>
#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/container/node_hash_set.h"
#include "dy2st/error.h"
#include "frontend/trace/complaint.h"
#include "frontend/trace/host_call.h"
#include "frontend/trace/site.h"
#include "runtime/array.h"
#include "runtime/op.h"

namespace dy2st::trace {

/// A variable keeps one type. 0 is none.
using Var = uint32_t;

enum class Code : uint8_t {
  kInput,     // {home, dtype, extents...}: the next of `inputs`.
  kConstant,  // {home, dtype}: the next of `constants`.
  kCopy,
  kFeed,  // (narrow) {extents...}: wherever `narrow` is assigned, so is the result, whose type
          // covers its.
  kPrimitive,
  kCall,   // (operands...) {index in `calls`, and any result's dtype, extents...}
  kQuery,  // A call that may be left out where its result is not used.
  kCheck,  // (ok, details...): the next of `checks`.
  kIf,     // (condition), then kElse and kEnd.
  kElse,
  kLoop,  // Reaching its kEnd repeats it.
  kEnd,
  kJump,   // {label}, always forward and outward.
  kLabel,  // {label}
};

/// An input or a constant is assigned where it stands, or else at its home: the start of the graph
/// (0) or of each trip of the nth enclosing loop. That lets a variable be made on first use.
inline constexpr int64_t kHere = -1;

struct Instruction {
  Code code;
  runtime::Op op;
  Var result;
  std::span<const int64_t> operands;
  std::span<const int64_t> attributes;
  Site site;
};

/// A tape with its sizes set apart: the extents in its types, and the extents and starts in its
/// attributes, unless they are kDynamic. Equal words give graphs that differ only in numbers.
struct Skeleton {
  absl::InlinedVector<int64_t, 256> words;
  absl::InlinedVector<int64_t, 64> sizes;
  absl::InlinedVector<bool, 64> is_start;
};

class Tape {
 public:
  struct Check {
    Error error(std::span<const int64_t> details) const;

    Site site;
    Complaint complaint;
  };
  struct Mark {
    size_t words = 0;
    size_t instructions = 0;
    Var vars = 1;
    size_t inputs = 0;
    size_t borrowed = 0;
    size_t constants = 0;
    size_t checks = 0;
    size_t throws = 0;
    size_t calls = 0;
    int64_t labels = 0;
    size_t computations = 0;
    size_t notes = 0;
  };

  Tape() = default;
  Tape(Tape&&) = default;

  Var new_var(const runtime::Type& type) {
    const runtime::Type*& recent = recent_types_[recent_index(type)];
    if (recent == nullptr || *recent != type) recent = intern(type);
    types_.push_back(recent);
    return var_count() - 1;
  }
  /// The reference lasts until `forget_types`.
  const runtime::Type& type(Var var) const { return *types_[var]; }
  int64_t new_label() { return ++labels_; }

  void append(Code code, Site site, Var result = 0, std::span<const Var> operands = {},
              std::span<const int64_t> attributes = {}, runtime::Op op = {});
  void input(Var result, runtime::ArrayPtr array, int64_t home);
  /// `bits` is the integer, or a float's bits as a double.
  void constant(Var result, int64_t bits, int64_t home);
  void check(std::span<const Var> operands, Check check);
  void feed(Var wide, Var narrow);
  void call(Code code, Var result, std::span<const Var> operands, HostCall call);
  /// A call that only tells a probe that it ran. It cannot fail and does not count toward `size`,
  /// so the rest is traced as it would be without it.
  void note(std::span<const Var> operands, HostCall call);
  /// Gives the exception's number, from 1.
  int64_t add_throw(std::exception_ptr exception);

  Mark mark() const;
  void truncate(const Mark& mark);
  /// Bounds what an empty tape keeps for the next call.
  void forget_types();
  Skeleton skeleton(std::span<const Var> outputs) const;
  /// A copy that is enough for lowering, and keeps no array or exception alive. It has `sizes`,
  /// which may be symbols, in place of those of the skeleton.
  Tape outline(std::span<const int64_t> sizes) const;
  /// Copies the borrowed inputs that overlap these bytes, which are about to be freed.
  void snapshot(const std::byte* first, size_t size);
  bool borrows(const std::byte* first, size_t size) const;

  std::vector<Instruction> decode() const;
  /// Equal words give equal graphs, up to the values of constants.
  std::span<const int64_t> words() const { return {words_.data(), word_count_}; }
  size_t size() const { return sites_.size() - notes_; }
  /// One for each instruction. They are no part of the words.
  const std::vector<Site>& sites() const { return sites_; }
  void set_sites(const std::vector<Site>& sites) { sites_ = sites; }
  Var var_count() const { return static_cast<Var>(types_.size()); }
  bool can_fail() const { return !checks_.empty() || !throws_.empty() || calls_.size() > notes_; }
  bool borrows() const { return !borrowed_.empty(); }
  bool only_copies() const { return computations_ == 0; }
  const std::vector<runtime::ArrayPtr>& inputs() const { return inputs_; }
  const std::vector<int64_t>& constants() const { return constants_; }
  const std::vector<Check>& checks() const { return checks_; }
  const std::vector<HostCall>& calls() const { return calls_; }
  const std::vector<std::exception_ptr>& throws() const { return throws_; }

 private:
  struct TypeHash {
    size_t operator()(const runtime::Type& type) const;
  };

  static constexpr size_t kRecentTypes = 64;

  static size_t recent_index(const runtime::Type& type) {
    auto index = static_cast<size_t>(type.dtype);
    for (const int64_t extent : type.extents)
      index = (index * 11) + (static_cast<size_t>(extent) % 61) + 5;
    return index % kRecentTypes;
  }
  const runtime::Type* intern(const runtime::Type& type);

  /// Only the first `word_count_` are in use, so that appending checks for room just once.
  std::vector<int64_t> words_;
  size_t word_count_ = 0;
  std::array<const runtime::Type*, kRecentTypes> recent_types_{};
  std::vector<Site> sites_;
  absl::node_hash_set<runtime::Type, TypeHash> distinct_types_;
  std::vector<const runtime::Type*> types_ = {nullptr};
  std::vector<runtime::ArrayPtr> inputs_;
  std::vector<size_t> borrowed_;  // Indices of inputs.
  std::vector<int64_t> constants_;
  std::vector<Check> checks_;
  std::vector<HostCall> calls_;
  std::vector<std::exception_ptr> throws_;
  int64_t labels_ = 0;
  size_t computations_ = 0;
  size_t notes_ = 0;
};

bool overlaps(const runtime::Array& array, const std::byte* first, size_t size);

}  // namespace dy2st::trace
