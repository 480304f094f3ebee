#include "frontend/trace/late_exception.h"

#include <exception>

#include "dy2st/staged/arithmetic.h"
#include "frontend/trace/tracer.h"

namespace dy2st {

void trace::LateException::throw_real() const {
  std::string text;
  for (const staged::MessagePart& part : parts) {
    const auto* number = std::get_if<Number>(&part);
    text += number == nullptr ? std::get<std::string>(part) : visit(number->kind(), [&](auto zero) {
      return std::to_string(number->as<decltype(zero)>());
    });
  }
  raise(text);
  std::terminate();
}

void trace::throw_recorded(const std::exception_ptr& thrown) {
  try {
    std::rethrow_exception(thrown);
  } catch (const LateException& late) {
    late.throw_real();
  }
}

void staged::throw_joined(std::initializer_list<MessagePart> parts,
                          void (*raise)(const std::string&)) {
  const trace::Tracer& tracer = trace::Tracer::current();
  if (tracer.flow.in_region() && tracer.open_tries == 0) throw trace::LateException{parts, raise};
  for (const MessagePart& part : parts) {
    const auto* number = std::get_if<Number>(&part);
    if (number != nullptr && !number->known()) need_value(*number, "a number in a message", false);
  }
  trace::LateException{parts, raise}.throw_real();
}

}  // namespace dy2st
