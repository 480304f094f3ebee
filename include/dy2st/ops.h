// Functions of tensors, with NumPy's meanings. docs/operators.md lists them, and docs/tensors.md
// has the rules of promotion.
#pragma once

// IWYU pragma: begin_exports
#include "dy2st/ops/elementwise.h"
#include "dy2st/ops/gathering.h"
#include "dy2st/ops/manipulation.h"
#include "dy2st/ops/products.h"
#include "dy2st/ops/reductions.h"
#include "dy2st/ops/sorting.h"
// IWYU pragma: end_exports
