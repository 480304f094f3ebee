// What the rewriter needs to know of a type.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <llvm/ADT/DenseMap.h>

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "dy2st/staged/frame.h"
#include "dy2st/staged/number.h"

namespace dy2st::rewriter {

/// The outermost namespace that holds a declaration; empty if there is none.
llvm::StringRef home_of(const clang::Decl* declaration);
bool in_std(const clang::Decl* declaration);
bool in_library(const clang::Decl* declaration);
llvm::StringRef name_of(const clang::NamedDecl* declaration);
bool is_one_of(llvm::StringRef name, std::initializer_list<llvm::StringRef> names);

bool is_std(clang::QualType type, std::initializer_list<llvm::StringRef> names);
bool is_library(clang::QualType type, std::initializer_list<llvm::StringRef> names);
/// A ragged or a string tensor.
bool is_made_of_tensors(clang::QualType type);
bool is_tensor(clang::QualType type);
/// A class template's type arguments, with packs spread out.
std::vector<clang::QualType> type_arguments(clang::QualType type);
/// What a pointer, an iterator or a view leads to; null for other types.
clang::QualType viewed_by(clang::QualType type);
/// Whether the type is, holds or leads to one for which `test` holds.
bool mentions(clang::QualType type, llvm::function_ref<bool(const clang::CXXRecordDecl*)> test);

/// A type as the tracer sees it; see frontend/trace/layout.h.
struct Layout {
  std::string text;
  unsigned kinds = 0;           // Of the numbers in it or owned by it, a bit each.
  bool has_numbers = false;     // Or may have.
  bool has_blocks = false;      // It owns memory elsewhere.
  bool has_references = false;  // As a tuple made by std::tie has.
  bool has_effects = false;     // In its destructor.
  bool is_opaque = false;       // `text` says nothing of its inside.
  bool is_flat = true;          // Tensors and numbers only.
  bool is_transparent = true;   // Copying it copies exactly the leaves that `text` lists.
  bool is_listable = false;     // A container that can become a list.

  /// Whether all that `has_numbers` stands for is lists of tensors.
  bool has_only_lists() const { return kinds == staged::kListBit; }
};

struct Member {
  clang::QualType type;
  int64_t offset;
};

class Types {
 public:
  explicit Types(clang::ASTContext& context) : context_(context) {}

  /// Nothing for a type that is not staged as a number.
  std::optional<staged::Kind> kind_of(clang::QualType type) const;
  bool is_number(clang::QualType type) const { return kind_of(type).has_value(); }
  Layout layout_of(clang::QualType type);
  /// Whether it is a standard container that can become a list.
  bool is_list(clang::QualType type) {
    return is_std(type, {"vector", "deque", "stack", "queue"}) && layout_of(type).is_listable;
  }
  /// The kinds of number that can be reached through a value of this type.
  unsigned reachable_kinds(clang::QualType type) const;

  /// Bases, then fields. For a tuple, a pair or an optional, its elements.
  std::vector<Member> members_of(clang::QualType type) const;
  int64_t size_of(clang::QualType type) const;
  /// What staged::subject_print gives for it.
  uint64_t fingerprint(clang::QualType type) const;

 private:
  Layout describe(clang::QualType type);
  Layout describe_standard(clang::QualType type);
  Layout describe_class(clang::QualType type);
  Layout opaque(clang::QualType type);
  void add_tuple_members(const clang::CXXRecordDecl* record, int64_t offset,
                         std::vector<Member>& members) const;
  uint64_t type_print(clang::QualType type) const;

  clang::ASTContext& context_;
  llvm::DenseMap<const clang::Type*, Layout> layouts_;
};

/// Whether the user wrote a destructor that does anything.
bool has_user_destructor(const clang::CXXRecordDecl* record);

}  // namespace dy2st::rewriter
