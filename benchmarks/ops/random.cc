#include "ops/rows.h"
using namespace dy2st;

OP(uniform) { return random_uniform(x.shape()); }
OP(normal) { return random_normal(x.shape()); }
