// Callees whose bodies the frontend cannot see while it compiles their callers.
#pragma once

#include <dy2st/dy2st.h>

dy2st::Tensor clamp_elsewhere(const dy2st::Tensor& x);
dy2st::Tensor counts_elsewhere(const dy2st::Tensor& x);
int take_count_elsewhere();
