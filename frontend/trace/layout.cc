#include "frontend/trace/layout.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <deque>
#include <functional>
#include <span>
#include <sstream>
#include <utility>
#include <vector>

#include "absl/container/node_hash_map.h"

namespace dy2st::trace {
namespace {

using Form = Layout::Form;

Layout parse(std::istream& in) {
  char letter = 0;
  in >> letter;
  if (letter == '!') {
    Layout layout = parse(in);
    layout.has_effects = true;
    return layout;
  }
  Layout layout;
  layout.is_deque = letter == 'd';
  layout.is_listable = letter == 'l' || layout.is_deque;
  layout.form = layout.is_listable ? Form::kVector : static_cast<Form>(letter);
  switch (layout.form) {
    case Form::kTensor:
      break;
    case Form::kString:
      layout.has_blocks = true;
      break;
    case Form::kNumber:
      in >> layout.count;
      layout.kind = static_cast<Kind>(layout.count);
      break;
    case Form::kPlain:
      in >> layout.size;
      break;
    case Form::kOpaque:
      in >> layout.hidden_kinds;
      layout.has_blocks = layout.has_opaque_part = true;
      break;
    case Form::kClass:
      in >> layout.count;
      for (size_t offset = 0; layout.parts.size() < layout.count && in >> offset;) {
        layout.parts.emplace_back(parse(in)).offset = offset;
      }
      break;
    default:
      if (layout.form == Form::kArray) in >> layout.count;
      in >> layout.size;
      layout.parts.push_back(parse(in));
      layout.has_blocks = layout.form != Form::kArray && layout.form != Form::kOptional;
  }
  layout.has_references = layout.form == Form::kReference;
  for (const Layout& part : layout.parts) {
    layout.has_blocks |= part.has_blocks;
    layout.has_references |= part.has_references;
    if (layout.form == Form::kReference) continue;
    layout.hidden_kinds |= part.hidden_kinds;
    layout.has_opaque_part |= part.has_opaque_part;
    layout.has_effects |= part.has_effects;
  }
  return layout;
}

std::byte* pointer_at(const std::byte* address) {
  std::byte* pointer = nullptr;
  std::memcpy(static_cast<void*>(&pointer), address, sizeof(pointer));
  return pointer;
}

/// libstdc++'s deque: a map of nodes, and then iterators to its first element and past its last.
struct Deque {
  struct Iterator {
    std::byte* at;
    std::byte* node_begin;
    std::byte* node_end;
    std::byte** node;
  };

  explicit Deque(const std::byte* object) {
    std::memcpy(static_cast<void*>(this), object, sizeof(Deque));
  }
  ptrdiff_t node_bytes() const { return first.node_end - first.node_begin; }

  void* map;
  size_t map_size;
  Iterator first;
  Iterator last;
};
static_assert(sizeof(Deque) == sizeof(std::deque<int>));

/// The elements of an array or a vector, or the target of a pointer or a reference.
std::span<std::byte> contents(const Layout& layout, std::byte* object) {
  if (layout.form == Form::kArray) return {object, layout.count * layout.size};
  std::byte* first = pointer_at(object);
  // A vector starts with pointers to its first element and past its last.
  if (layout.form == Form::kVector) return {first, pointer_at(object + sizeof(first))};
  return {first, first == nullptr ? 0 : layout.size};
}

/// Tests each run of adjacent elements, in order.
bool any_run(const Layout& layout, std::byte* object,
             absl::FunctionRef<bool(std::span<std::byte>)> test) {
  if (!layout.is_deque) return test(contents(layout, object));
  const Deque deque(object);
  for (std::byte** node = deque.first.node; node <= deque.last.node; ++node) {
    if (test({node == deque.first.node ? deque.first.at : *node,
              node == deque.last.node ? deque.last.at : *node + deque.node_bytes()})) {
      return true;
    }
  }
  return false;
}

void collect(const Layout& layout, std::byte* object, bool references, Leaves& leaves) {
  if (layout.form == Form::kReference && !references) return leaves.push_back({&layout, object});
  switch (layout.form) {
    case Form::kClass:
      for (const Layout& part : layout.parts)
        collect(part, object + part.offset, references, leaves);
      break;
    case Form::kVector:
    case Form::kArray:
    case Form::kReference:
      if (layout.form == Form::kVector)
        leaves.push_back({&layout, object, length_of(layout, object)});
      any_run(layout, object, [&](std::span<std::byte> bytes) {
        for (size_t at = 0; at < bytes.size(); at += layout.size) {
          collect(layout.parts[0], &bytes[at], references, leaves);
        }
        return false;
      });
      break;
    case Form::kOptional: {
      const size_t flag = leaves.size();
      leaves.push_back({&layout, object + layout.size});
      collect(layout.parts[0], object, references, leaves);
      leaves[flag].length = leaves.size() - flag - 1;
      break;
    }
    default:
      leaves.push_back({&layout, object});
  }
}

}  // namespace

const Layout& parse_layout(const char* text) {
  thread_local absl::node_hash_map<const void*, Layout> layouts;
  // Every variable and result asks, so most answers come from here.
  [[gnu::tls_model("initial-exec")]] static constinit thread_local std::array<
      std::pair<const char*, const Layout*>, 8> recent{};
  auto& [recent_text, recent_layout] = recent[reinterpret_cast<uintptr_t>(text) % recent.size()];
  if (recent_text == text) return *recent_layout;
  const auto [it, added] = layouts.try_emplace(text);
  if (added) {
    std::istringstream in(text);
    it->second = parse(in);
  }
  recent_text = text;
  recent_layout = &it->second;
  return it->second;
}

bool any_block(const Layout& layout, std::byte* object, bool references,
               absl::FunctionRef<bool(std::byte*, size_t)> test) {
  if (!layout.has_blocks || layout.form == Form::kOpaque ||
      (layout.form == Form::kReference && !references)) {
    return false;
  }
  if (layout.form == Form::kClass) {
    return std::ranges::any_of(layout.parts, [&](const Layout& part) {
      return any_block(part, object + part.offset, references, test);
    });
  }
  if (layout.form == Form::kString) {
    auto& text = *reinterpret_cast<std::string*>(object);
    return test(reinterpret_cast<std::byte*>(text.data()), text.size());
  }
  return any_run(layout, object, [&](std::span<std::byte> bytes) {
    if (layout.form != Form::kArray && test(bytes.data(), bytes.size())) return true;
    for (size_t at = 0; layout.parts[0].has_blocks && at < bytes.size(); at += layout.size) {
      if (any_block(layout.parts[0], &bytes[at], references, test)) return true;
    }
    return false;
  });
}

void for_each_block(const Layout& layout, std::byte* object, bool references,
                    absl::FunctionRef<void(std::byte*, size_t)> visit) {
  any_block(layout, object, references, [&](std::byte* first, size_t size) {
    visit(first, size);
    return false;
  });
}

size_t length_of(const Layout& layout, std::byte* container) {
  if (!layout.is_deque) return contents(layout, container).size() / layout.size;
  const Deque deque(container);
  return (((deque.last.node - deque.first.node) * deque.node_bytes()) +
          (deque.last.at - deque.last.node_begin) - (deque.first.at - deque.first.node_begin)) /
         layout.size;
}

std::byte* element_of(const Layout& layout, std::byte* container, size_t index) {
  if (!layout.is_deque) return pointer_at(container) + (index * layout.size);
  const Deque deque(container);
  const size_t offset = (deque.first.at - deque.first.node_begin) + (index * layout.size);
  return deque.first.node[offset / deque.node_bytes()] + (offset % deque.node_bytes());
}

std::optional<size_t> offset_in(const Layout& layout, std::byte* container, const void* address) {
  size_t offset = 0;
  const bool is_inside = any_run(layout, container, [&](std::span<std::byte> bytes) {
    const size_t within =
        reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(bytes.data());
    offset += std::min(within, bytes.size());
    return within < bytes.size();
  });
  return is_inside ? std::optional(offset) : std::nullopt;
}

bool is_spare_room(const Layout& layout, std::byte* container, const void* address) {
  return !layout.is_deque &&
         std::less_equal<const void*>()(pointer_at(container + sizeof(void*)), address) &&
         std::less<const void*>()(address, pointer_at(container + (2 * sizeof(void*))));
}

Leaves leaves_of(const Layout& layout, std::byte* object, bool references) {
  Leaves leaves;
  collect(layout, object, references, leaves);
  return leaves;
}

}  // namespace dy2st::trace
