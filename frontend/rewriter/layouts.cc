// Writes the layout text of a type.
#include <clang/AST/DeclTemplate.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "frontend/rewriter/types.h"

namespace dy2st::rewriter {

using clang::CXXRecordDecl;
using clang::QualType;

namespace {

void include(Layout& whole, const Layout& part) {
  whole.kinds |= part.kinds;
  whole.has_numbers |= part.has_numbers;
  whole.has_blocks |= part.has_blocks;
  whole.has_references |= part.has_references;
  whole.has_effects |= part.has_effects;
  whole.is_flat &= part.is_flat;
  whole.is_transparent &= part.is_transparent;
}

Layout around(const std::string& head, Layout part) {
  part.text = absl::StrCat(head, " ", part.text);
  part.is_opaque = part.is_listable = false;
  return part;
}

Layout owning(const std::string& head, const Layout& part) {
  Layout layout = around(head, part);
  layout.has_blocks = true;
  layout.is_flat = false;
  return layout;
}

bool is_harmless_standard(const CXXRecordDecl* record) {
  const llvm::StringRef name = name_of(record);
  return !(name.contains("lock") || name.contains("fstream") || name.contains("thread") ||
           name.contains("future") || name.contains("promise") || name.contains("filebuf") ||
           name.contains("syncstream") || name == "basic_ostream");
}

bool destructor_has_effects(const CXXRecordDecl* record) {
  if (!record->hasDefinition() || record->hasTrivialDestructor()) return false;
  if (in_library(record)) return name_of(record) == "EagerScope";
  return in_std(record) ? !is_harmless_standard(record) : has_user_destructor(record);
}

bool copies_itself(const CXXRecordDecl* record) {
  const auto is_custom = [](const clang::CXXMethodDecl* method) {
    const auto* constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(method);
    const bool copies = (constructor != nullptr && constructor->isCopyOrMoveConstructor()) ||
                        method->isCopyAssignmentOperator() || method->isMoveAssignmentOperator();
    return copies && (method->isUserProvided() ||
                      (method->isDeleted() && constructor != nullptr && !method->isImplicit()));
  };
  return std::ranges::any_of(record->methods(), is_custom);
}

}  // namespace

Layout Types::layout_of(QualType type) {
  const clang::Type* key = type.getCanonicalType().getTypePtr();
  if (const auto it = layouts_.find(key); it != layouts_.end()) return it->second;
  // A type that holds itself, as a tree does, meets this inside.
  if (type->isRecordType()) layouts_[key] = opaque(type);
  Layout layout = describe(QualType(key, 0));
  return layouts_[key] = layout;
}

Layout Types::opaque(QualType type) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  const bool owns = record != nullptr && record->hasDefinition() && !record->hasTrivialDestructor();
  // Only closures without numbers of their own to write are staged inside a std::function.
  const bool is_sealed = record != nullptr && (in_library(record) || is_std(type, {"function"}));
  Layout layout;
  layout.kinds =
      is_sealed || (record != nullptr && record->isLambda() && !owns) ? 0 : reachable_kinds(type);
  layout.has_numbers = layout.kinds != 0 || (record != nullptr && record->isLambda());
  layout.has_blocks = owns;
  layout.is_opaque = true;
  layout.is_flat = layout.is_transparent = false;
  layout.has_effects =
      owns && (destructor_has_effects(record) ||
               (!is_sealed && !record->isLambda() && !is_std(type, {"shared_ptr", "weak_ptr"}) &&
                std::ranges::any_of(type_arguments(type), [&](QualType argument) {
                  return argument->isRecordType() && layout_of(argument).has_effects;
                })));
  if (is_std(type, {"unique_ptr"}) && !is_std(type_arguments(type).back(), {"default_delete"})) {
    layout.has_effects = true;
  }
  layout.text = absl::StrCat(layout.has_effects ? "! " : "", "x ", owns ? layout.kinds : 0);
  return layout;
}

Layout Types::describe(QualType type) {
  if (const auto kind = kind_of(type)) {
    const auto index = static_cast<unsigned>(*kind);
    return {absl::StrCat("n ", index), 1U << index, true};
  }
  if (is_tensor(type)) return {"T"};
  if (const auto* array = context_.getAsConstantArrayType(type)) {
    const QualType element = array->getElementType();
    return around(absl::StrCat("a ", array->getZExtSize(), " ", size_of(element)),
                  layout_of(element));
  }
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (record == nullptr) {
    Layout layout{absl::StrCat("p ", type->isReferenceType() ? sizeof(void*) : size_of(type))};
    layout.is_flat = false;
    return layout;
  }
  if (is_made_of_tensors(type) ||
      is_library(type, {"RandomGenerator", "Metadata", "Value", "Event"}) ||
      (in_library(record) && name_of(record).ends_with("Options"))) {
    return describe_class(type);
  }
  if (!record->hasDefinition() || record->isLambda() || in_library(record)) return opaque(type);
  return in_std(record) ? describe_standard(type) : describe_class(type);
}

Layout Types::describe_standard(QualType type) {
  const std::vector<QualType> arguments = type_arguments(type);
  const QualType first = arguments.empty() ? QualType() : arguments.front();
  constexpr auto kPointer = static_cast<int64_t>(sizeof(void*));
  if (is_std(type, {"pair", "tuple", "array"})) return describe_class(type);
  if (is_std(type, {"basic_string"}) && first->isCharType() &&
      size_of(type) == sizeof(std::string) && is_std(arguments.back(), {"allocator"})) {
    return owning("s", {"", layout_of(first).kinds, true});
  }
  if (is_std(type, {"stack", "queue"}) && is_list(arguments.back()))
    return layout_of(arguments.back());
  const bool is_vector = is_std(type, {"vector"}) && size_of(type) == 3 * kPointer;
  const bool is_deque = is_std(type, {"deque"}) && size_of(type) == 10 * kPointer;
  if ((is_vector || is_deque) && size_of(first) > 0) {
    const Layout element = layout_of(first);
    const bool has_leaves = element.has_numbers || element.text.find('T') != std::string::npos;
    if (has_leaves && element.is_flat && element.is_transparent &&
        is_std(arguments.back(), {"allocator"})) {
      Layout layout = owning(absl::StrCat(is_deque ? "d " : "l ", size_of(first)), element);
      layout.kinds |= staged::kListBit;
      layout.has_numbers = layout.is_listable = true;
      return layout;
    }
    if (is_vector) return owning(absl::StrCat("v ", size_of(first)), element);
  }
  const CXXRecordDecl* target = first.isNull() ? nullptr : first->getAsCXXRecordDecl();
  if (is_std(type, {"unique_ptr"}) && is_std(arguments.back(), {"default_delete"}) &&
      size_of(first) > 0 && (target == nullptr || !target->isPolymorphic())) {
    Layout layout = owning(absl::StrCat("u ", size_of(first)), layout_of(first));
    layout.is_transparent = false;
    return layout;
  }
  if (is_std(type, {"optional"}) && layout_of(first).is_flat && layout_of(first).is_transparent &&
      (target == nullptr || !target->isEmpty())) {
    Layout layout = around(absl::StrCat("o ", size_of(first)), layout_of(first));
    layout.kinds |= 1U << static_cast<unsigned>(staged::Kind::kBool);
    layout.has_numbers = true;
    layout.is_flat = false;
    return layout;
  }
  return opaque(type);
}

Layout Types::describe_class(QualType type) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  const bool has_bit_fields = std::ranges::any_of(record->fields(), &clang::FieldDecl::isBitField);
  if (record->isUnion() || record->getNumVBases() > 0 || has_bit_fields) return opaque(type);
  const std::vector<Member> members = members_of(type);
  const bool is_tuple = is_std(type, {"tuple", "pair"});
  if (is_tuple && members.size() != type_arguments(type).size()) return opaque(type);
  Layout layout{absl::StrCat("{ ", members.size())};
  for (const Member& member : members) {
    Layout part = layout_of(member.type);
    // dy2st's own code reads its containers directly.
    if (part.is_listable && in_library(record)) {
      const QualType element = type_arguments(member.type).front();
      part = owning(absl::StrCat("v ", size_of(element)), layout_of(element));
    }
    if (const QualType target = member.type->getPointeeType();
        is_tuple && member.type->isReferenceType() && size_of(target) > 0) {
      part = around(absl::StrCat("r ", size_of(target)), layout_of(target));
      part.is_flat = part.has_effects = false;
      part.has_references = true;
    }
    absl::StrAppend(&layout.text, " ", member.offset, " ", part.text);
    include(layout, part);
  }
  if (!in_std(record) && copies_itself(record)) layout.is_transparent = false;
  if (record->isDynamicClass()) layout.is_flat = false;
  if (destructor_has_effects(record)) {
    layout.text = "! " + layout.text;
    layout.has_effects = true;
    layout.is_transparent = false;
  }
  return layout;
}

}  // namespace dy2st::rewriter
