// What the built program does with one case.
#pragma once

#include "dy2st/parity/parity.h"
#include "tools/check/runner/protocol.h"

namespace dy2st::checker {

void send(const Event& event);

/// Does the request's kCheck, kSave or kBench. Throws if the case cannot be checked.
void do_job(parity::Subject& subject, const Request& request);

}  // namespace dy2st::checker
