#include "compiler/codegen/index.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include "llvm/IR/Constants.h"

namespace dy2st::codegen {
namespace {

// A constant may be any int64, such as the start of a slice that a check will refuse.
int64_t wrapping_add(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) + static_cast<uint64_t>(b));
}

int64_t wrapping_multiply(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) * static_cast<uint64_t>(b));
}

bool varies_by_lane(const llvm::Value* factor) {
  return factor == nullptr || factor->getType()->isVectorTy();
}

}  // namespace

Index Index::of(llvm::Value* value) {
  const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(value);
  if (constant != nullptr) return constant->getSExtValue();
  Index index;
  index.add({1, {value}});
  return index;
}

Index Index::lane() {
  Index index;
  index.add({1, {nullptr}});
  return index;
}

std::optional<int64_t> Index::constant() const {
  return terms_.empty() ? std::optional(constant_) : std::nullopt;
}

std::optional<Index> Index::lane_stride() const {
  Index stride;
  for (const Term& term : terms_) {
    if (std::ranges::none_of(term.factors, varies_by_lane)) continue;
    const Term rest{term.coefficient, {term.factors.begin() + 1, term.factors.end()}};
    if (term.factors[0] != nullptr || std::ranges::any_of(rest.factors, varies_by_lane)) {
      return std::nullopt;
    }
    if (rest.factors.empty()) {
      stride.constant_ = rest.coefficient;
    } else {
      stride.add(rest);
    }
  }
  return stride;
}

std::optional<int64_t> Index::lane_step() const {
  const std::optional<Index> stride = lane_stride();
  return stride ? stride->constant() : std::nullopt;
}

void Index::add(Term term) {
  auto* const like = std::ranges::find(terms_, term.factors, &Term::factors);
  if (like == terms_.end()) {
    if (term.coefficient != 0) terms_.push_back(std::move(term));
    return;
  }
  like->coefficient = wrapping_add(like->coefficient, term.coefficient);
  if (like->coefficient == 0) terms_.erase(like);
}

Index operator+(Index a, const Index& b) {
  a.constant_ = wrapping_add(a.constant_, b.constant_);
  for (const Index::Term& term : b.terms_) a.add(term);
  return a;
}

Index operator*(const Index& a, const Index& b) {
  Index result(wrapping_multiply(a.constant_, b.constant_));
  for (const Index::Term& left : a.terms_) {
    result.add({wrapping_multiply(left.coefficient, b.constant_), left.factors});
    for (const Index::Term& right : b.terms_) {
      Index::Term term{wrapping_multiply(left.coefficient, right.coefficient), left.factors};
      term.factors.insert(term.factors.end(), right.factors.begin(), right.factors.end());
      std::ranges::sort(term.factors);
      result.add(std::move(term));
    }
  }
  for (const Index::Term& right : b.terms_) {
    result.add({wrapping_multiply(right.coefficient, a.constant_), right.factors});
  }
  return result;
}

bool Index::operator==(const Index& other) const {
  return constant_ == other.constant_ && std::ranges::is_permutation(terms_, other.terms_);
}

Index product(std::span<const Index> factors) {
  Index result = 1;
  for (const Index& factor : factors) result = result * factor;
  return result;
}

Index linearize(std::span<const Index> coordinates, std::span<const Index> extents) {
  Index flat;
  for (size_t axis = 0; axis < coordinates.size(); ++axis) {
    flat = (flat * extents[axis]) + coordinates[axis];
  }
  return flat;
}

}  // namespace dy2st::codegen
