// Everything but the GoogleTest helpers, which are in <dy2st/testing.h>.
#pragma once

// IWYU pragma: begin_exports
#include "dy2st/check.h"
#include "dy2st/creation.h"
#include "dy2st/dtype.h"
#include "dy2st/error.h"
#include "dy2st/index.h"
#include "dy2st/linalg.h"
#include "dy2st/nn.h"
#include "dy2st/npy.h"
#include "dy2st/ops.h"
#include "dy2st/print.h"
#include "dy2st/ragged.h"
#include "dy2st/random.h"
#include "dy2st/shape.h"
#include "dy2st/staged/staged.h"
#include "dy2st/strings.h"
#include "dy2st/summary.h"
#include "dy2st/tensor.h"
#include "dy2st/threads.h"
#include "dy2st/to_static.h"
// IWYU pragma: end_exports
