// LLVM's builder, with structured control flow, vectors and calls into the runtime.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "compiler/codegen/index.h"
#include "compiler/codegen/target.h"
#include "dy2st/dtype.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/IR/IRBuilder.h"

namespace llvm {
class DICompileUnit;
}

namespace dy2st::codegen {

/// The lanes of a vector operation. One lane is a plain scalar.
struct Lanes {
  int count = 1;
  /// Null if all are active. The first always is.
  llvm::Value* mask = nullptr;
};

int lanes_of(const llvm::Value* value);

class Code : public llvm::IRBuilder<> {
 public:
  using Block = llvm::function_ref<void()>;
  using LoopBody = llvm::function_ref<void(const Index& counter)>;
  using RangeBody = llvm::function_ref<void(const Index& begin, const Index& end)>;

  Code(llvm::Module& module, const Target& target);

  const Target& target() const { return *target_; }
  /// Starts a function, and inserts into it from then on.
  llvm::Function* begin_function(std::string_view name, llvm::FunctionType* type);
  llvm::BasicBlock* new_block(const char* name);
  /// The line that new instructions get in the line table. It starts as 1.
  size_t line() const { return line_; }
  void set_line(size_t line);

  /// The type in registers, where a bool is one bit and a 16-bit float is an integer.
  llvm::Type* type(DType dtype, int lanes = 1);
  /// The same in memory, where it is a byte.
  llvm::Type* in_memory(llvm::Type* type);
  static llvm::Type* with_lanes(llvm::Type* type, int lanes);
  /// Leaves a vector as it is.
  llvm::Value* splat(llvm::Value* value, int lanes);
  llvm::Value* lane_range(llvm::Value* vector, int first, int count);
  llvm::Value* concatenate(llvm::ArrayRef<llvm::Value*> parts);

  /// A scalar, unless the index varies by lane.
  llvm::Value* evaluate(const Index& index, int lanes = 1);
  Index least(const Index& a, const Index& b);
  /// Rounds up; `count` is not negative.
  Index divide_up(const Index& count, int64_t divisor);
  /// The first `active` of `count` lanes.
  Lanes first_lanes(int count, const Index& active);

  /// Stack memory of the current function.
  llvm::AllocaInst* local(llvm::Type* type, int64_t count = 1);
  llvm::AllocaInst* variable(llvm::Value* initial);
  llvm::Value* get(llvm::AllocaInst* variable);
  /// The last read of a variable, which a later one may then reuse. LLVM walks the rest of the
  /// function once for each that it puts in registers.
  llvm::Value* retire(llvm::AllocaInst* variable);

  llvm::Value* address(llvm::Type* element, llvm::Value* base, const Index& index);
  /// Gives a scalar if every lane reads the same element.
  llvm::Value* load(llvm::Type* element, llvm::Value* base, const Index& index, Lanes lanes = {});
  /// Of lanes that write the same element, the last wins.
  void store(llvm::Value* value, llvm::Value* base, const Index& index, Lanes lanes = {});
  void copy(DType dtype, llvm::Value* to, llvm::Value* from, const Index& count);

  void branch(llvm::Value* condition, Block if_true, Block if_false = {});
  /// A constant number of trips, if it is at most `unroll`, is written out.
  void loop(const Index& begin, const Index& end, int64_t step, LoopBody body, int64_t unroll = 1);
  /// Outlines `body`, and runs it on parts of [0, count): on several threads if `threaded` holds.
  void parallel(const Index& count, llvm::Value* threaded, RangeBody body);

  /// Calls one of the functions of imports.h.
  llvm::CallInst* call(std::string_view name, llvm::Type* result,
                       llvm::ArrayRef<llvm::Value*> arguments);

 private:
  llvm::Value* load_lanes(llvm::Type* element, llvm::Value* base, const Index& index, Lanes lanes);
  llvm::Value* load_strided(llvm::Type* element, llvm::Value* first, int step, Lanes lanes);
  llvm::Value* pass_captures(llvm::Function& task);

  llvm::Module* module_;
  const Target* target_;
  llvm::DICompileUnit* unit_;
  size_t line_ = 1;

  absl::flat_hash_map<std::pair<llvm::Function*, llvm::Type*>, std::vector<llvm::AllocaInst*>>
      retired_;
};

}  // namespace dy2st::codegen
