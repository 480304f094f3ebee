#include "ops/rows.h"
using namespace dy2st;
