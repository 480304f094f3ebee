// Prints the staged copy of one function, or of one instantiation of it.
#pragma once

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "frontend/rewriter/unit.h"

namespace dy2st::rewriter {

/// Starts every name from <dy2st/staged/staged.h>.
inline const std::string kStaged = "::dy2st::staged::";

/// A statement that comes before code that may reach any list.
inline const std::string kListGuard =
    kStaged + "observe_kinds(" + kStaged + "kListBit, \"reading a container\"); ";

/// Where the unknown numbers of a value are to go; without a carry, to the host.
struct Place {
  std::string carry;
  int index = 0;
  int64_t offset = 0;

  Place shifted(int64_t bytes) const { return {carry, index, offset + bytes}; }
  std::string text() const;
};

class Printer {
 public:
  /// `frame` names the function's Frame. Text for a macro's definition must stay on one line.
  Printer(Unit& unit, const clang::FunctionDecl* function, std::string frame, bool on_one_line);

  /// Statements that run the staged copy and return its result.
  std::string print();

 private:
  using Expr = clang::Expr;
  using Stmt = clang::Stmt;
  using QualType = clang::QualType;
  using Text = llvm::function_ref<std::string()>;

  // Statements (statements.cc).
  struct Target {
    std::string name;
    bool is_loop;
  };
  std::string statement(const Stmt* node);
  std::string block(const clang::CompoundStmt* node);
  std::string guarded(const std::string& construct, Text body);
  std::string evaluate(Text text);
  std::string condition(const Expr* node, const std::string& name);
  std::string branch(const clang::IfStmt* node);
  std::string choice(const clang::SwitchStmt* node);
  std::string attempt(const clang::CXXTryStmt* node);
  std::string give(const clang::ReturnStmt* node);
  std::string give(const std::string& result, const std::string& type, const Expr* node,
                   bool copies = false);
  std::string if_statement(const std::string& name, const std::string& test, int way,
                           const std::string& then, const std::string& otherwise) const;
  std::string leave() const { return "goto " + exits_.back() + ";"; }
  std::string leave_if_dead() const { return "if (" + frame_ + ".dead) " + leave(); }
  std::string mark(const Stmt* node) const;
  std::string result_type(std::string& preamble);

  // Loops (loops.cc).
  struct LoopText {
    std::string setup;
    std::string test;
    std::string step;
    std::string traits;
    std::string entry;
    std::string element;  // How to spell the current one,
    std::string trip;     // and what has to come before that.
  };
  std::string loop(const Stmt* node);
  std::string staged_loop(const Stmt* node);
  LoopText range_parts(const clang::CXXForRangeStmt* node, const std::string& name);
  std::string counters(const Stmt* node, const std::string& name);
  int64_t fixed_trips(const Stmt* node) const;

  // Branches and loop exits (ways.cc). A way is a staged::Way, and may be none.
  struct WayTable {
    std::string text;
    int count = 0;
    std::string file;  // Of the last way.
    llvm::DenseMap<const Stmt*, int> firsts;
    llvm::DenseMap<std::pair<unsigned, unsigned>, int> in_column;
  };
  /// The first of the node's ways. Each description is a string literal.
  int way(const Stmt* node, clang::SourceLocation at, llvm::ArrayRef<std::string> descriptions);
  int sides(const Stmt* node, clang::SourceLocation at, const Expr* test, const char* subject);
  int sides(const clang::ConditionalOperator* node);
  /// A statement that says that the way of this jump is taken.
  std::string take(const Stmt* node, const char* description);
  /// A statement with the table of all the ways printed so far.
  std::string declare_ways() const;

  // Declarations (declarations.cc).
  std::string declarations(const clang::DeclStmt* node);
  std::string declaration(const clang::VarDecl* variable, const std::string& specifiers,
                          Span tokens);
  std::string initialiser(const clang::VarDecl* variable, const std::string& carry);
  std::string track(const clang::VarDecl* variable, const std::string& name,
                    const std::string& carry, int index = 0);
  std::string parameters();

  // Numbers (numbers.cc).
  /// An expression of type staged::Num, for a number or for an lvalue of one.
  std::string value(const Expr* node);
  std::string read(const Expr* lvalue);
  std::string converted(const clang::CastExpr* node);
  std::string unary(const clang::UnaryOperator* node);
  std::string binary(const clang::BinaryOperator* node);
  std::optional<std::string> math(const clang::CallExpr* node);
  std::string known(const std::string& text, QualType type) const;
  std::string as(const std::string& number, QualType from, QualType to) const;
  /// A native number: `suffix` is the call that makes it one.
  std::string number(const Expr* node, const std::string& suffix);
  std::string host(const Expr* node, const char* use, bool is_index = false);
  std::string lazy(const std::string& result, Text text);
  bool is_constant(const Expr* node) const;
  bool is_staged_lvalue(const Expr* node) const;

  // Everything else, with its own type and category (expressions.cc).
  std::string native(const Expr* node);
  std::string native_parts(const Expr* node);
  std::string discarded(const Expr* node);
  std::string assignment(const Expr* node, const Expr* target);
  std::string subscript(const clang::ArraySubscriptExpr* node);
  std::string pointer(const Expr* node);
  std::string conditional(const clang::ConditionalOperator* node);
  /// An `if` statement with the condition of `node`, and its two sides.
  std::string either(const clang::ConditionalOperator* node,
                     llvm::function_ref<std::string(const Expr*)> side);
  /// A class prvalue as a temporary that may hold unknown numbers.
  std::string tracked(const Expr* node);
  std::string closure(const clang::LambdaExpr* node);
  std::string temporary(const clang::MaterializeTemporaryExpr* node, bool is_tracked);
  std::string with(const Stmt* node, std::vector<Piece> pieces) const;
  Piece piece(const Expr* node, std::string text) const;
  std::string verbatim(const Stmt* node) const;
  /// The fold or pack expansion that the node is part of; empty if there is none.
  Span expansion_of(const Stmt* node) const;
  std::string what(const char* verb, const Expr* node) const;
  void untraced_callee(const clang::FunctionDecl* callee, Callee kind);
  void untraced(Impact impact, const std::string& description);

  // Exceptions (throws.cc).
  std::string thrown(const clang::CXXThrowExpr* node);

  // Class values (objects.cc).
  /// A prvalue, or a number, that is on its way to `place`.
  std::string object(const Expr* node, const Place& place);
  std::string construct(const clang::CXXConstructExpr* node, const Place& place);
  void aggregate(const clang::InitListExpr* node, const Place& place, std::vector<Piece>& pieces);
  std::string copied(const Expr* source, QualType type, const Place& place);
  std::string merged(const clang::ConditionalOperator* node, const Place& place);
  std::optional<std::string> memberwise(const clang::CXXOperatorCallExpr* node);
  std::string assign(const std::string& target, const Expr* shown, QualType type,
                     const std::string& source, QualType source_type, const char* kind);
  bool forward_elements(QualType type, llvm::ArrayRef<const Expr*> arguments, const Place& place,
                        std::vector<Piece>& pieces);
  bool is_moved(const Expr* node) const;
  void note_aliases(const Stmt* node);
  /// Whether exchanging an object's elements cannot be told from exchanging its buffers.
  bool is_unaliased(const Expr* node);
  bool construct_with_token(const clang::CXXConstructExpr* node, const Place& place,
                            std::vector<Piece>& pieces);
  std::string layout(QualType type);

  // Calls (calls.cc).
  std::string call(const clang::CallExpr* node, const Place& result);
  std::string staged_call(const clang::CallExpr* node, const Place& result);
  std::string untraced_call(const clang::CallExpr* node, Callee kind);

  /// The object of a member call as it is written, as a raw pointer, and as an lvalue.
  std::string receiver(const Expr* object);
  std::string smart_pointer(const Expr* object);
  Piece object_piece(const Expr* object, std::string text) const;

  std::string referent(const Expr* object);
  std::string argument(const Expr* node, QualType parameter, Callee kind,
                       const std::string& callee);
  std::string view(const Expr* node, Callee kind, const std::string& callee);
  std::string plain_call(const clang::CallExpr* node, const Place& result);
  std::string read_only(const Expr* node);
  std::string pick(const clang::ConditionalOperator* node);
  bool calls_untraced(const Expr* function);

  bool takes_token(const clang::CallExpr* node);
  bool may_call_back(const Expr* node);

  // Calls with a staged form (special_calls.cc). Each gives nothing for any other call.
  std::optional<std::string> special_call(const clang::CallExpr* node, const Place& result);
  std::optional<std::string> special_number(const clang::CallExpr* node);
  std::optional<std::string> algorithm(const Expr* node);
  std::optional<std::string> counted(const clang::CallExpr* node);
  std::optional<std::string> listed_tensor(const clang::CallExpr* node);
  bool is_staged_optional(QualType type);

  // Containers that may be lists (lists.cc).
  /// A loop over a whole container, from one end to the other.
  struct Walk {
    const Expr* container;
    bool is_reversed = false;
    bool is_read_only = false;
    const clang::VarDecl* iterator = nullptr;  // Null for a range-for.
  };
  bool is_list(const Expr* container) const;
  std::string list(const Expr* container);
  std::string list(const std::string& container, QualType type, const std::string& name);
  std::optional<std::string> list_call(const clang::CallExpr* node);
  std::optional<std::string> list_number(const clang::CallExpr* node);
  std::optional<std::string> list_tensor(const clang::CallExpr* node);

  std::optional<std::string> list_change(const clang::CallExpr* node);
  std::optional<std::string> list_declaration(const clang::VarDecl* variable,
                                              const std::string& specifiers, Span tokens);
  /// The list that two iterators are the ends of; null if there is none.
  const Expr* list_between(const Expr* first, const Expr* last) const;
  /// A new element as a temporary, from one value or from its members. `container` names its type.
  std::optional<std::string> new_element(const std::string& container, QualType type,
                                         llvm::ArrayRef<const Expr*> arguments);
  /// For any other use of a container. Gives the expression that `native` is to guard, if any.
  const Expr* guard_list(const Expr* node);
  std::optional<Walk> walk_of(const Stmt* loop);
  LoopText walk_parts(const Stmt* loop, const Walk& walk, const std::string& name);

  std::string fresh(const char* kind) { return frame_ + "_" + kind + std::to_string(++names_); }
  std::string new_carry();

  Unit& unit_;
  const clang::FunctionDecl* function_;
  std::string frame_;
  std::string result_;
  bool on_one_line_;
  std::vector<Span> expansions_;
  bool spans_files_ = false;  // As `#line` can make it.
  WayTable ways_;
  int names_ = 0;
  std::string prelude_;             // What must come before the statement being printed.
  std::vector<std::string> exits_;  // Labels at the ends of the open constructs' parts.
  std::vector<Target> targets_;     // Of break and continue.
  llvm::DenseSet<const clang::Decl*> pointed_to_;  // Numbers that are more than read and written.
  llvm::DenseSet<const clang::Decl*>
      aliased_;                      // Variables that a reference or a view was made from.
  std::string eager_;                // Names the guard of a statement that starts a thread.
  const Stmt* outermost_ = nullptr;  // The statement of the function's own block being printed.
  const Expr* element_ = nullptr;    // A range-for's implicit `*iterator`,
  std::string element_text_;         // and how to spell it.
  const Expr* addressed_ = nullptr;  // The operand of the `&` being printed.
  bool copies_returned_ = false;     // A local that would be moved into the result is copied.
  const Expr* whole_ = nullptr;      // A container that has to be on the host.
  bool is_picking_ = false;      // A reference to an element may leave the lambda being printed,
  std::string picked_elements_;  // so its stand-in is declared outside.
  bool in_host_loop_ = false;
  bool in_stop_ = false;  // In a lambda that captures nothing.
  std::string spare_;     // Holds the tensor that the `?:` being printed chooses.
};

/// Without what Clang wraps an expression in for its lifetime or its constant value.
const clang::Expr* bare(const clang::Expr* node);
const clang::Expr* without_no_ops(const clang::Expr* node);
bool is_temporary(const clang::Expr* node);
/// The object of a member call, or a pointer to it; null for other calls.
const clang::Expr* object_of(const clang::CallExpr* node);
clang::QualType object_type(const clang::CallExpr* node);
/// The arguments that go to parameters, without the dummy of a postfix operator.
llvm::ArrayRef<const clang::Expr*> arguments_of(const clang::CallExpr* node);
std::string spelled(clang::QualType builtin);
/// The expression as the user wrote it; null if the compiler made up the value or its type.
const clang::Expr* as_written(const clang::Expr* node);

}  // namespace dy2st::rewriter
