#include "frontend/trace/tape.h"

#include <algorithm>
#include <utility>

#include "absl/hash/hash.h"
#include "absl/strings/str_cat.h"

namespace dy2st::trace {
namespace {

// An instruction is a pair of its code and op, and its result; a pair of the counts of its operands
// and attributes; and then those.
int64_t pair(uint64_t low, uint64_t high) { return static_cast<int64_t>(low | (high << 32U)); }
uint32_t low_of(int64_t word) { return static_cast<uint32_t>(word); }
uint32_t high_of(int64_t word) { return static_cast<uint64_t>(word) >> 32U; }

Code code_of(int64_t word) { return static_cast<Code>(low_of(word) & 0xffU); }
runtime::Op op_of(int64_t word) { return static_cast<runtime::Op>(low_of(word) >> 8U); }

runtime::AttributeRole role_of(Code code, runtime::Op op, size_t attribute) {
  using enum runtime::AttributeRole;
  switch (code) {
    case Code::kPrimitive:
      return runtime::attribute_role(op, attribute);
    case Code::kFeed:
      return kExtent;
    case Code::kInput:
    case Code::kCall:
    case Code::kQuery:
      return attribute < 2 ? kOther : kExtent;
    default:
      return kOther;
  }
}

/// Calls `visit(size, is_start)` for each attribute that is one of a Skeleton's sizes.
template <class Visit>
void visit_sizes(std::span<int64_t> words, Visit visit) {
  using Role = runtime::AttributeRole;
  while (!words.empty()) {
    const std::span attributes = words.subspan(2 + low_of(words[1]), high_of(words[1]));
    for (size_t i = 0; i < attributes.size(); ++i) {
      const Role role = role_of(code_of(words[0]), op_of(words[0]), i);
      if (role != Role::kOther && attributes[i] != runtime::kDynamic)
        visit(attributes[i], role == Role::kStart);
    }
    words = words.subspan(2 + low_of(words[1]) + attributes.size());
  }
}

}  // namespace

bool overlaps(const runtime::Array& array, const std::byte* first, size_t size) {
  if (!array.is_borrowed()) return false;
  const auto begin = reinterpret_cast<uintptr_t>(array.data());
  const auto other = reinterpret_cast<uintptr_t>(first);
  const size_t bytes = array.type().numel() * runtime::size_of(array.type().dtype);
  return other < begin + bytes && (begin <= other || begin - other < size);
}

Error Tape::Check::error(std::span<const int64_t> details) const {
  return Error(absl::StrCat(to_string(site), ": ", complaint.text(details)));
}

size_t Tape::TypeHash::operator()(const runtime::Type& type) const {
  return absl::HashOf(type.dtype, type.extents);
}

const runtime::Type* Tape::intern(const runtime::Type& type) {
  return &*distinct_types_.insert(type).first;
}

void Tape::forget_types() {
  constexpr size_t kKept = 1024;
  if (distinct_types_.size() <= kKept) return;
  distinct_types_.clear();
  recent_types_ = {};
}

void Tape::append(Code code, Site site, Var result, std::span<const Var> operands,
                  std::span<const int64_t> attributes, runtime::Op op) {
  const size_t end = word_count_ + 2 + operands.size() + attributes.size();
  if (end > words_.size()) [[unlikely]]
    words_.resize(2 * end);
  int64_t* word = &words_[std::exchange(word_count_, end)];
  *word++ = pair(static_cast<uint32_t>(code) | (static_cast<uint32_t>(op) << 8U), result);
  *word++ = pair(operands.size(), attributes.size());
  for (const Var operand : operands) *word++ = operand;
  for (const int64_t attribute : attributes) *word++ = attribute;
  // Field by field: the caller has just written them so, and one wide load would stall on that.
  Site& stored = sites_.emplace_back();
  stored.file = site.file;
  stored.line = site.line;
  if (code >= Code::kPrimitive) ++computations_;
}

void Tape::input(Var result, runtime::ArrayPtr array, int64_t home) {
  const runtime::Type& input_type = array->type();
  runtime::Attributes attributes = {home, static_cast<int64_t>(input_type.dtype)};
  attributes.insert(attributes.end(), input_type.extents.begin(), input_type.extents.end());
  append(Code::kInput, {}, result, {}, attributes);
  if (array->is_borrowed()) borrowed_.push_back(inputs_.size());
  inputs_.push_back(std::move(array));
}

void Tape::constant(Var result, int64_t bits, int64_t home) {
  append(Code::kConstant, {}, result, {}, {{home, static_cast<int64_t>(type(result).dtype)}});
  constants_.push_back(bits);
}

void Tape::check(std::span<const Var> operands, Check check) {
  append(Code::kCheck, check.site, 0, operands);
  checks_.push_back(std::move(check));
}

void Tape::feed(Var wide, Var narrow) {
  if (wide != narrow) append(Code::kFeed, {}, wide, {&narrow, 1}, type(wide).extents);
}

void Tape::call(Code code, Var result, std::span<const Var> operands, HostCall call) {
  runtime::Attributes attributes = {std::ssize(calls_)};
  if (result != 0) {
    attributes.push_back(static_cast<int64_t>(type(result).dtype));
    attributes.insert(attributes.end(), type(result).extents.begin(), type(result).extents.end());
  }
  append(code, call.site, result, operands, attributes);
  calls_.push_back(std::move(call));
}

void Tape::note(std::span<const Var> operands, HostCall call) {
  this->call(Code::kCall, 0, operands, std::move(call));
  ++notes_;
}

int64_t Tape::add_throw(std::exception_ptr exception) {
  throws_.push_back(std::move(exception));
  return static_cast<int64_t>(throws_.size());
}

Tape::Mark Tape::mark() const {
  return {word_count_,      sites_.size(),     var_count(),    inputs_.size(),
          borrowed_.size(), constants_.size(), checks_.size(), throws_.size(),
          calls_.size(),    labels_,           computations_,  notes_};
}

void Tape::truncate(const Mark& mark) {
  word_count_ = mark.words;
  sites_.resize(mark.instructions);
  types_.resize(mark.vars);
  inputs_.resize(mark.inputs);
  borrowed_.resize(mark.borrowed);
  constants_.resize(mark.constants);
  checks_.resize(mark.checks);
  throws_.resize(mark.throws);
  calls_.resize(mark.calls);
  labels_ = mark.labels;
  computations_ = mark.computations;
  notes_ = mark.notes;
}

Skeleton Tape::skeleton(std::span<const Var> outputs) const {
  Skeleton skeleton;
  const auto set_apart = [&](int64_t& size, bool is_start) {
    skeleton.sizes.push_back(std::exchange(size, 0));
    skeleton.is_start.push_back(is_start);
  };
  skeleton.words.assign(words().begin(), words().end());
  visit_sizes(skeleton.words, set_apart);
  for (Var var = 1; var < var_count(); ++var) {
    skeleton.words.push_back(
        pair(static_cast<uint64_t>(type(var).dtype), type(var).extents.size()));
    for (const int64_t extent : type(var).extents) {
      int64_t& word = skeleton.words.emplace_back(extent);
      if (extent != runtime::kDynamic) set_apart(word, false);
    }
  }
  skeleton.words.insert(skeleton.words.end(), outputs.begin(), outputs.end());
  skeleton.words.push_back(pair(size(), outputs.size()));
  return skeleton;
}

Tape Tape::outline(std::span<const int64_t> sizes) const {
  Tape copy;
  auto next = sizes.begin();
  copy.words_.assign(words().begin(), words().end());
  visit_sizes(copy.words_, [&](int64_t& size, bool /*is_start*/) { size = *next++; });
  for (Var var = 1; var < var_count(); ++var) {
    runtime::Type general = type(var);
    for (int64_t& extent : general.extents) extent = extent == runtime::kDynamic ? extent : *next++;
    copy.new_var(general);
  }
  copy.word_count_ = word_count_;
  copy.sites_ = sites_;
  copy.constants_ = constants_;
  copy.checks_ = checks_;
  for (const HostCall& call : calls_) copy.calls_.push_back({call.site, call.what, nullptr});
  return copy;
}

void Tape::snapshot(const std::byte* first, size_t size) {
  for (const size_t index : borrowed_) {
    if (overlaps(*inputs_[index], first, size)) inputs_[index] = runtime::copy(*inputs_[index]);
  }
}

bool Tape::borrows(const std::byte* first, size_t size) const {
  return std::ranges::any_of(borrowed_,
                             [&](size_t index) { return overlaps(*inputs_[index], first, size); });
}

std::vector<Instruction> Tape::decode() const {
  std::vector<Instruction> instructions;
  std::span<const int64_t> rest = words();
  for (const Site site : sites_) {
    const size_t operands = low_of(rest[1]);
    const size_t attributes = high_of(rest[1]);
    instructions.push_back({code_of(rest[0]), op_of(rest[0]), high_of(rest[0]),
                            rest.subspan(2, operands), rest.subspan(2 + operands, attributes),
                            site});
    rest = rest.subspan(2 + operands + attributes);
  }
  return instructions;
}

}  // namespace dy2st::trace
