#include "frontend/driver/float_flags.h"

namespace dy2st::driver {
namespace {

bool is_inexact(const Argument& argument) {
  using namespace options;
  if (argument.is({OPT_ffp_contract})) return argument.value != "off";
  if (argument.is({OPT_ffp_model_EQ})) return argument.value != "strict";
  return argument.is({OPT_Ofast, OPT_ffast_math, OPT_funsafe_math_optimizations,
                      OPT_fassociative_math, OPT_freciprocal_math, OPT_ffinite_math_only,
                      OPT_fno_signed_zeros, OPT_fno_honor_nans, OPT_fno_honor_infinities,
                      OPT_fapprox_func});
}

}  // namespace

Words inexact_float_flags(const Arguments& arguments) {
  Words flags;
  for (const Argument& argument : arguments) {
    if (is_inexact(argument)) flags.push_back(argument.words.front());
  }
  return flags;
}

Arguments with_exact_floats(const Arguments& arguments) {
  Arguments exact = parse_arguments({kNoContraction});
  for (const Argument& argument : arguments) {
    if (argument.is({options::OPT_Ofast})) {
      exact.push_back(parse_arguments({"-O3"}).front());
    } else if (!is_inexact(argument) && !argument.is({options::OPT_ffp_contract})) {
      exact.push_back(argument);
    }
  }
  return exact;
}

}  // namespace dy2st::driver
