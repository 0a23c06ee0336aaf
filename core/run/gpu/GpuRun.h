#pragma once

#include "run/RunJob.h"
#include "run/RunResult.h"

namespace fuelscope::run::gpu {

/// Launches the metered and the plain kernel on equal inputs, in this process.
Result<RunResult> runOnGpu(const RunJob& job);

} // namespace fuelscope::run::gpu
