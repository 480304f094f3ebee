#include "frontend/rewriter/types.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/RecordLayout.h>
#include <llvm/ADT/DenseSet.h>

#include <algorithm>
#include <bit>

#include "dy2st/staged/fingerprint.h"

namespace dy2st::rewriter {

using clang::CXXRecordDecl;
using clang::QualType;
using staged::Kind;

namespace {

constexpr unsigned kAllKinds = (2 * staged::kListBit) - 1;

const clang::ClassTemplateSpecializationDecl* specialization(QualType type) {
  return llvm::dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
}

/// Visits the type and all that it holds or leads to, each once.
void explore(QualType type, llvm::DenseSet<const clang::Type*>& seen,
             llvm::function_ref<bool(QualType)> visit) {
  type = type.getCanonicalType();
  if (!seen.insert(type.getTypePtr()).second || !visit(type)) return;
  if (!type->getPointeeType().isNull()) return explore(type->getPointeeType(), seen, visit);
  if (const auto* array = type->getAsArrayTypeUnsafe()) {
    return explore(array->getElementType(), seen, visit);
  }
  for (const QualType argument : type_arguments(type)) explore(argument, seen, visit);
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  // A standard class's own fields are sizes and pointers that users cannot reach.
  if (record == nullptr || !record->hasDefinition() || in_std(record)) return;
  for (const auto& base : record->bases()) explore(base.getType(), seen, visit);
  for (const auto* field : record->fields()) explore(field->getType(), seen, visit);
}

}  // namespace

llvm::StringRef home_of(const clang::Decl* declaration) {
  if (declaration == nullptr) return "";
  llvm::StringRef home;
  for (const auto* scope = declaration->getDeclContext(); scope != nullptr;
       scope = scope->getParent()) {
    if (const auto* space = llvm::dyn_cast<clang::NamespaceDecl>(scope)) home = space->getName();
  }
  return home;
}

bool in_std(const clang::Decl* declaration) {
  return is_one_of(home_of(declaration), {"std", "__gnu_cxx"});
}

bool in_library(const clang::Decl* declaration) { return home_of(declaration) == "dy2st"; }

bool is_made_of_tensors(QualType type) {
  return is_library(type, {"RaggedTensor", "StringTensor", "RaggedStringTensor"});
}

llvm::StringRef name_of(const clang::NamedDecl* declaration) {
  return declaration->getIdentifier() != nullptr ? declaration->getName() : "";
}

bool is_one_of(llvm::StringRef name, std::initializer_list<llvm::StringRef> names) {
  return llvm::is_contained(names, name);
}

bool is_std(QualType type, std::initializer_list<llvm::StringRef> names) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return record != nullptr && is_one_of(name_of(record), names) && in_std(record);
}

bool is_library(QualType type, std::initializer_list<llvm::StringRef> names) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return record != nullptr && is_one_of(name_of(record), names) && in_library(record);
}

bool is_tensor(QualType type) { return is_library(type, {"Tensor"}); }

std::vector<QualType> type_arguments(QualType type) {
  std::vector<QualType> types;
  const auto* instance = specialization(type);
  if (instance == nullptr) return types;
  for (const clang::TemplateArgument& argument : instance->getTemplateArgs().asArray()) {
    const bool is_pack = argument.getKind() == clang::TemplateArgument::Pack;
    for (const auto& element : is_pack ? argument.pack_elements() : llvm::ArrayRef(argument)) {
      if (element.getKind() == clang::TemplateArgument::Type) types.push_back(element.getAsType());
    }
  }
  return types;
}

QualType viewed_by(QualType type) {
  if (type->isPointerType()) return type->getPointeeType();
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (record == nullptr || !in_std(record)) return {};
  if (!name_of(record).contains_insensitive("iterator") &&
      !is_std(type, {"span", "basic_string_view", "reference_wrapper"})) {
    return {};
  }
  const std::vector<QualType> arguments = type_arguments(type);
  if (arguments.empty()) return record->getASTContext().BoolTy;
  const QualType inner = viewed_by(arguments.front());
  return inner.isNull() || is_std(type, {"span", "reference_wrapper"}) ? arguments.front() : inner;
}

bool mentions(QualType type, llvm::function_ref<bool(const CXXRecordDecl*)> test) {
  bool found = false;
  llvm::DenseSet<const clang::Type*> seen;
  explore(type, seen, [&](QualType part) {
    const CXXRecordDecl* record = part->getAsCXXRecordDecl();
    found |= record != nullptr && test(record);
    return !found;
  });
  return found;
}

bool has_user_destructor(const CXXRecordDecl* record) {
  const clang::CXXDestructorDecl* destructor = record->getDestructor();
  if (destructor == nullptr || !destructor->isUserProvided()) return false;
  const clang::FunctionDecl* definition = destructor->getDefinition();
  if (definition == nullptr) definition = destructor->getTemplateInstantiationPattern();
  if (definition != nullptr && definition->isDefaulted()) return false;
  const auto* body = llvm::dyn_cast_or_null<clang::CompoundStmt>(
      definition != nullptr ? definition->getBody() : nullptr);
  return body == nullptr || !body->body_empty();
}

std::optional<Kind> Types::kind_of(QualType type) const {
  if (type.isNull() || type.isVolatileQualified()) return std::nullopt;
  if (const clang::EnumDecl* enumeration = type->getAsEnumDecl()) {
    return kind_of(enumeration->getIntegerType());
  }
  const auto* builtin = type->getAs<clang::BuiltinType>();
  if (builtin == nullptr) return std::nullopt;
  if (builtin->getKind() == clang::BuiltinType::Bool) return Kind::kBool;
  if (builtin->getKind() == clang::BuiltinType::Float) return Kind::kF32;
  if (builtin->getKind() == clang::BuiltinType::Double) return Kind::kF64;
  if (!builtin->isInteger() || size_of(type) > 8) return std::nullopt;
  return static_cast<Kind>((2 * std::bit_width(static_cast<uint64_t>(size_of(type)))) -
                           (builtin->isSignedInteger() ? 1 : 0));
}

int64_t Types::size_of(QualType type) const {
  return type->isIncompleteType() || type->isFunctionType()
             ? 0
             : context_.getTypeSizeInChars(type).getQuantity();
}

unsigned Types::reachable_kinds(QualType type) const {
  unsigned kinds = 0;
  llvm::DenseSet<const clang::Type*> seen;
  explore(type, seen, [&](QualType part) {
    if (const auto kind = kind_of(part.getUnqualifiedType())) {
      kinds |= 1U << static_cast<unsigned>(*kind);
    }
    const CXXRecordDecl* record = part->getAsCXXRecordDecl();
    if (record == nullptr) {
      if (part->isVoidPointerType()) kinds = kAllKinds;
      return true;
    }
    // What a base class or an incomplete one leads to cannot be known.
    if (!in_std(record) && (!record->hasDefinition() || record->isPolymorphic())) kinds = kAllKinds;
    if (is_std(part, {"vector", "deque", "stack", "queue"})) kinds |= staged::kListBit;
    if (is_std(part, {"optional"})) kinds |= 1U << static_cast<unsigned>(Kind::kBool);
    return !in_library(record);
  });
  return kinds;
}

void Types::add_tuple_members(const CXXRecordDecl* record, int64_t offset,
                              std::vector<Member>& members) const {
  // In libstdc++, each level derives from the level of the later elements, then from its own head.
  const clang::ASTRecordLayout& layout = context_.getASTRecordLayout(record);
  for (const auto& base : llvm::reverse(record->bases())) {
    const CXXRecordDecl* part = base.getType()->getAsCXXRecordDecl();
    const int64_t at = offset + layout.getBaseClassOffset(part).getQuantity();
    if (name_of(part) == "_Head_base") {
      members.push_back({type_arguments(base.getType()).front(), at});
    } else {
      add_tuple_members(part, at, members);
    }
  }
}

std::vector<Member> Types::members_of(QualType type) const {
  std::vector<Member> members;
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (is_std(type, {"optional"})) return {{type_arguments(type).front(), 0}};
  if (is_std(type, {"tuple"})) {
    add_tuple_members(record, 0, members);
    return members;
  }
  const clang::ASTRecordLayout& layout = context_.getASTRecordLayout(record);
  for (const auto& base : record->bases()) {
    if (is_std(type, {"pair"}) || base.isVirtual()) continue;
    members.push_back(
        {base.getType(),
         layout.getBaseClassOffset(base.getType()->getAsCXXRecordDecl()).getQuantity()});
  }
  for (const auto* field : record->fields()) {
    if (field->isUnnamedBitField()) continue;
    members.push_back({field->getType(),
                       static_cast<int64_t>(layout.getFieldOffset(field->getFieldIndex()) / 8)});
  }
  return members;
}

uint64_t Types::type_print(QualType type) const {
  using staged::mix;
  using staged::TypeForm;
  type = type.getCanonicalType();
  if (type->isReferenceType()) {
    return mix(type->isLValueReferenceType() ? TypeForm::kReference : TypeForm::kRvalue,
               type_print(type->getPointeeType()));
  }
  if (type.isConstQualified()) {
    clang::Qualifiers qualifiers;
    return mix(TypeForm::kConst, type_print(context_.getUnqualifiedArrayType(type, qualifiers)));
  }
  if (type->isPointerType()) return mix(TypeForm::kPointer, type_print(type->getPointeeType()));
  if (const clang::TagDecl* tag = type->getAsTagDecl(); tag != nullptr && !tag->isUnion()) {
    uint64_t arguments = 0;
    const auto* instance = specialization(type);
    if (instance != nullptr &&
        std::ranges::all_of(*instance->getSpecializedTemplate()->getTemplateParameters(),
                            llvm::IsaPred<clang::TemplateTypeParmDecl>)) {
      for (const QualType argument : type_arguments(type)) {
        arguments = mix(arguments, type_print(argument));
      }
    }
    return mix(mix(TypeForm::kNamed, arguments), std::string_view(name_of(tag)));
  }
  const std::optional<Kind> kind = kind_of(type);
  if (!kind) return 0;
  const bool is_long_long = type->isSpecificBuiltinType(clang::BuiltinType::LongLong) ||
                            type->isSpecificBuiltinType(clang::BuiltinType::ULongLong);
  return mix(TypeForm::kNumber, (2 * static_cast<uint64_t>(*kind)) + (is_long_long ? 1 : 0));
}

uint64_t Types::fingerprint(QualType type) const {
  const QualType value = type.getNonReferenceType();
  const CXXRecordDecl* record = value->getAsCXXRecordDecl();
  if (record == nullptr || record->isUnion() || name_of(record).empty() || size_of(value) == 0) {
    return type_print(type);
  }
  return staged::mix(type_print(type), static_cast<uint64_t>(size_of(value)));
}

}  // namespace dy2st::rewriter
