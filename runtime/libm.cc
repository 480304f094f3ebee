#include "runtime/libm.h"

#include <array>
#include <cmath>
#include <span>
#include <string_view>

namespace dy2st::runtime {
namespace {

template <float (*OnFloat)(float), double (*OnDouble)(double)>
constexpr LibmFunction unary(std::string_view name) {
  return {.name = name,
          .arity = 1,
          .on_float = [](float x, float /*unused*/) { return OnFloat(x); },
          .on_double = [](double x, double /*unused*/) { return OnDouble(x); }};
}

template <float (*OnFloat)(float, float), double (*OnDouble)(double, double)>
constexpr LibmFunction binary(std::string_view name) {
  return {.name = name, .arity = 2, .on_float = OnFloat, .on_double = OnDouble};
}

// Graphs refer to these by index, so add new ones at the end.
constexpr std::array kFunctions = {
    unary<::fabsf, ::fabs>("fabs"),
    unary<::sqrtf, ::sqrt>("sqrt"),
    unary<::cbrtf, ::cbrt>("cbrt"),
    unary<::expf, ::exp>("exp"),
    unary<::exp2f, ::exp2>("exp2"),
    unary<::expm1f, ::expm1>("expm1"),
    unary<::logf, ::log>("log"),
    unary<::log2f, ::log2>("log2"),
    unary<::log10f, ::log10>("log10"),
    unary<::log1pf, ::log1p>("log1p"),
    unary<::floorf, ::floor>("floor"),
    unary<::ceilf, ::ceil>("ceil"),
    unary<::truncf, ::trunc>("trunc"),
    unary<::roundf, ::round>("round"),
    unary<::rintf, ::rint>("rint"),
    unary<::nearbyintf, ::nearbyint>("nearbyint"),
    unary<::sinf, ::sin>("sin"),
    unary<::cosf, ::cos>("cos"),
    unary<::tanf, ::tan>("tan"),
    unary<::asinf, ::asin>("asin"),
    unary<::acosf, ::acos>("acos"),
    unary<::atanf, ::atan>("atan"),
    unary<::sinhf, ::sinh>("sinh"),
    unary<::coshf, ::cosh>("cosh"),
    unary<::tanhf, ::tanh>("tanh"),
    unary<::asinhf, ::asinh>("asinh"),
    unary<::acoshf, ::acosh>("acosh"),
    unary<::atanhf, ::atanh>("atanh"),
    unary<::erff, ::erf>("erf"),
    unary<::erfcf, ::erfc>("erfc"),
    unary<::tgammaf, ::tgamma>("tgamma"),
    binary<::powf, ::pow>("pow"),
    binary<::hypotf, ::hypot>("hypot"),
    binary<::fmodf, ::fmod>("fmod"),
    binary<::remainderf, ::remainder>("remainder"),
    binary<::fminf, ::fmin>("fmin"),
    binary<::fmaxf, ::fmax>("fmax"),
    binary<::fdimf, ::fdim>("fdim"),
    binary<::copysignf, ::copysign>("copysign"),
    binary<::atan2f, ::atan2>("atan2"),
    binary<::nextafterf, ::nextafter>("nextafter"),
};

}  // namespace

std::span<const LibmFunction> libm_functions() { return kFunctions; }

}  // namespace dy2st::runtime
