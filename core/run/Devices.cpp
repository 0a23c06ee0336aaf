#include "run/Devices.h"

#include "run/gpu/Driver.h"
#include "run/gpu/GpuRun.h"
#include "run/replay/Replay.h"

namespace fuelscope::run {

Result<RunResult> runOnDevice(RunJob job) {
    if (job.device == defaultDevice)
        job.device = gpu::Driver::get() ? 0 : cpuDevice;
    return job.device == cpuDevice ? replay::runOnCpu(job) : gpu::runOnGpu(job);
}

} // namespace fuelscope::run
