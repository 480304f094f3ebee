#include "frontend/trace/tape.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "absl/hash/hash.h"
#include "absl/strings/str_cat.h"

namespace dy2st::trace {
namespace {

/// The first two words of an instruction. Its operands and attributes follow.
struct Header {
  Code code;
  runtime::Op op;
  uint16_t unused;
  Var result;
};
struct Counts {
  uint32_t operands;
  uint32_t attributes;
};

}  // namespace

std::string to_string(Site site) { return absl::StrCat(site.file, ":", site.line); }

bool overlaps(const runtime::Array& array, const std::byte* first, size_t size) {
  if (!array.is_borrowed()) return false;
  const auto begin = reinterpret_cast<uintptr_t>(array.data());
  const auto other = reinterpret_cast<uintptr_t>(first);
  const size_t bytes = array.type().numel() * runtime::size_of(array.type().dtype);
  return other < begin + bytes && (begin <= other || begin - other < size);
}

size_t Tape::TypeHash::operator()(const runtime::Type& type) const {
  return absl::HashOf(type.dtype, type.extents);
}

Var Tape::new_var(const runtime::Type& type) {
  const runtime::Type* last = types_.back();
  types_.push_back(last != nullptr && *last == type ? last : &*distinct_types_.insert(type).first);
  return var_count() - 1;
}

void Tape::forget_types() {
  constexpr size_t kKept = 1024;
  if (distinct_types_.size() > kKept) distinct_types_.clear();
}

void Tape::append(Code code, Site site, Var result, std::span<const Var> operands,
                  std::span<const int64_t> attributes, runtime::Op op) {
  words_.push_back(std::bit_cast<int64_t>(Header{code, op, 0, result}));
  words_.push_back(std::bit_cast<int64_t>(
      Counts{static_cast<uint32_t>(operands.size()), static_cast<uint32_t>(attributes.size())}));
  for (const Var operand : operands) words_.push_back(operand);
  for (const int64_t attribute : attributes) words_.push_back(attribute);
  sites_.push_back(site);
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

int64_t Tape::add_throw(std::exception_ptr exception) {
  throws_.push_back(std::move(exception));
  return static_cast<int64_t>(throws_.size());
}

Tape::Mark Tape::mark() const {
  return {words_.size(),     sites_.size(),  var_count(),    inputs_.size(), borrowed_.size(),
          constants_.size(), checks_.size(), throws_.size(), labels_,        computations_};
}

void Tape::truncate(const Mark& mark) {
  words_.resize(mark.words);
  sites_.resize(mark.instructions);
  types_.resize(mark.vars);
  inputs_.resize(mark.inputs);
  borrowed_.resize(mark.borrowed);
  constants_.resize(mark.constants);
  checks_.resize(mark.checks);
  throws_.resize(mark.throws);
  labels_ = mark.labels;
  computations_ = mark.computations;
}

Tape Tape::outline() const {
  Tape copy;
  for (Var var = 1; var < var_count(); ++var) copy.new_var(type(var));
  copy.words_ = words_;
  copy.sites_ = sites_;
  copy.constants_ = constants_;
  copy.checks_ = checks_;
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
  std::span<const int64_t> rest = words_;
  for (const Site site : sites_) {
    const auto header = std::bit_cast<Header>(rest[0]);
    const auto counts = std::bit_cast<Counts>(rest[1]);
    instructions.push_back({header.code, header.op, header.result, rest.subspan(2, counts.operands),
                            rest.subspan(2 + counts.operands, counts.attributes), site});
    rest = rest.subspan(2 + counts.operands + counts.attributes);
  }
  return instructions;
}

}  // namespace dy2st::trace
