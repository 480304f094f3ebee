// Where a host object keeps its tensors and numbers. The rewriter, which knows every type, writes
// this as text, so private members are reached and staged copies instantiate no reflection.
//
//   T                 a tensor
//   n KIND            a number
//   p SIZE            other plain bytes, such as a pointer
//   s                 a std::string
//   x KINDS           anything else, which may own numbers of these kinds (a bit each) on the heap
//   v STRIDE L        a std::vector
//   l STRIDE L        a std::vector that can become a list
//   d STRIDE L        a std::deque that can become a list
//   a COUNT STRIDE L  an array
//   u SIZE L          a std::unique_ptr
//   r SIZE L          a reference
//   o OFFSET L        a std::optional of tensors and numbers, whose flag is at OFFSET
//   { COUNT (OFFSET L)...   a class
//   ! L               an object whose destructor does more than release memory and tensors
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "dy2st/staged/frame.h"
#include "frontend/trace/kind.h"

namespace dy2st::trace {

struct Layout {
  enum class Form : char {
    kTensor = 'T',
    kNumber = 'n',
    kPlain = 'p',
    kString = 's',
    kOpaque = 'x',
    kVector = 'v',
    kArray = 'a',
    kOwner = 'u',
    kReference = 'r',
    kOptional = 'o',
    kClass = '{',
  };

  Form form = Form::kPlain;
  Kind kind = Kind::kBool;
  bool is_deque = false;  // Of a kVector.
  bool is_listable = false;
  size_t offset = 0;  // In the enclosing class.
  size_t size = 0;    // Or the stride, or the flag's offset.
  size_t count = 0;
  std::vector<Layout> parts;

  // These take in the parts.
  unsigned hidden_kinds = 0;
  bool has_blocks = false;
  bool has_effects = false;
  bool has_references = false;
  bool has_opaque_part = false;
};

/// `text` is a literal. The result lasts as long as the thread.
const Layout& parse_layout(const char* text);

/// Visits the memory outside the object itself that it owns and, if asked, refers to.
void for_each_block(const Layout& layout, std::byte* object, bool references,
                    absl::FunctionRef<void(std::byte*, size_t)> visit);
bool any_block(const Layout& layout, std::byte* object, bool references,
               absl::FunctionRef<bool(std::byte*, size_t)> test);

// For a kVector.
size_t length_of(const Layout& layout, std::byte* container);
std::byte* element_of(const Layout& layout, std::byte* container, size_t index);
/// How many bytes of elements come before the address; nothing if it is in none.
std::optional<size_t> offset_in(const Layout& layout, std::byte* container, const void* address);

/// Whether the address is in what a vector has reserved after its elements.
bool is_spare_room(const Layout& layout, std::byte* container, const void* address);

/// An indivisible part. A vector is a leaf for its length and an optional is one for its flag;
/// their contents follow them.
struct Leaf {
  const Layout* layout;
  std::byte* address;
  size_t length = 0;  // A vector's elements, or the leaves that follow an optional.
  staged::ChangeEnd change = nullptr;  // Set where a vector is taken whole, as a list.
};
using Leaves = absl::InlinedVector<Leaf, 8>;
/// A reference is a leaf itself, unless `references` asks for its target's.
Leaves leaves_of(const Layout& layout, std::byte* object, bool references = false);

}  // namespace dy2st::trace
