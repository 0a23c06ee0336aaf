#pragma once

#include "run/RunJob.h"
#include "run/RunResult.h"

namespace fuelscope::run::replay {

DeviceInfo describeCpu();

/// Interprets the original module, and meters it by the definitions. If the job's probes came with its file, it
/// interprets those as they are and reports what they count; the original then only supplies buffers to compare.
Result<RunResult> runOnCpu(const RunJob& job);

} // namespace fuelscope::run::replay
