#include "frontend/trace/staged/leaves.h"

#include <cstring>
#include <string>

namespace dy2st::staged {

using Form = trace::Layout::Form;
using trace::Leaf;

namespace {

bool same_host_value(const Leaf& a, const Leaf& b) {
  if (a.layout->form != b.layout->form) return false;
  switch (a.layout->form) {
    case Form::kTensor:
    case Form::kVector:
      return true;
    case Form::kOptional:
      return a.length == b.length;
    case Form::kNumber:
      return a.layout->kind == b.layout->kind;
    case Form::kPlain:
      return a.layout->size == b.layout->size &&
             std::memcmp(a.address, b.address, a.layout->size) == 0;
    case Form::kReference:
      return std::memcmp(a.address, b.address, sizeof(void*)) == 0;
    case Form::kString:
      return *reinterpret_cast<std::string*>(a.address) ==
             *reinterpret_cast<std::string*>(b.address);
    default:
      return false;
  }
}

}  // namespace

Difference compare_structure(const trace::Leaves& target, const trace::Leaves& source) {
  for (size_t i = 0; i < target.size() && i < source.size(); ++i) {
    if (!same_host_value(target[i], source[i])) return {Difference::What::kHostValue};
    if (target[i].length != source[i].length) {
      return {Difference::What::kLength, target[i].length, source[i].length};
    }
  }
  return {target.size() == source.size() ? Difference::What::kNone : Difference::What::kHostValue};
}

void copy_leaves(trace::Tracer& tracer, const trace::Leaves& target, const trace::Leaves& source) {
  for (size_t i = 0; i < target.size(); ++i) {
    const Leaf& to = target[i];
    const Leaf& from = source[i];
    if (to.layout->form == Form::kTensor) {
      handle_at(to) = handle_at(from);
    } else if (to.layout->form == Form::kNumber) {
      tracer.write(to.address, tracer.read(from.address, from.layout->kind));
    } else if (to.layout->form == Form::kOptional) {
      const Number engaged = tracer.read(from.address, Kind::kBool);
      tracer.write_entry(tracer.engage(to.address, *to.layout), engaged);
      if (engaged.known() && !engaged.as<bool>()) i += from.length;
    }
  }
}

}  // namespace dy2st::staged
