#pragma once

#include "run/RunJob.h"
#include "run/RunResult.h"

namespace fuelscope::run {

/// Runs the job on the device that it names, in this process. Only the worker does.
Result<RunResult> runOnDevice(RunJob job);

} // namespace fuelscope::run
