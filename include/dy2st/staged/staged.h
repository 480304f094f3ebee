// What the frontend's staged copies are written in. Programs do not use these names themselves.
#pragma once

#include "dy2st/staged/algorithms.h"
#include "dy2st/staged/arithmetic.h"
#include "dy2st/staged/control.h"
#include "dy2st/staged/fingerprint.h"
#include "dy2st/staged/frame.h"
#include "dy2st/staged/guards.h"
#include "dy2st/staged/lists.h"
#include "dy2st/staged/message.h"
#include "dy2st/staged/objects.h"
#include "dy2st/staged/registry.h"
#include "dy2st/staged/result.h"
