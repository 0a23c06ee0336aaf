#pragma once

#include "support/Fixtures.h"
#include "support/Suite.h"

namespace fuelscope::test {

inline void skipSuiteWithoutGpu() {
    if (const auto devices = sharedWorker().devices(); !devices) {
        skipSuite();
        QSKIP(devices.error().cause.c_str());
    }
}

inline run::Launch smallLaunch(std::string kernel = "k", std::uint32_t threads = 64) {
    return {.kernel = std::move(kernel), .block = {threads}, .arguments = {"u32[1024]=zeros"}, .repeats = 1};
}

inline Result<run::RunResult> tryRun(std::string ptx, const project::MeterSettings& settings,
                                     const run::Launch& launch = smallLaunch(), const std::stop_token& stop = {}) {
    const project::Program program = must(project::loadProgram({"test.ptx", std::move(ptx)}, sharedWorker()));
    const meter::Analysis analysis = must(project::analyse(program, settings));
    const meter::MeteredPtx metered = must(project::meteredPtx(program, analysis, settings));
    return sharedWorker().run(FS_TRY(run::prepareRun(analysis, metered, launch)), stop);
}

/// Runs it, and requires that it ends `ok` with the plain kernel's buffers, the same way each time.
inline run::RunResult runOk(std::string ptx, const project::MeterSettings& settings,
                            const run::Launch& launch = smallLaunch()) {
    run::RunResult result = must(tryRun(std::move(ptx), settings, launch));
    QVERIFY2(result.status == run::Status::Ok, result.message.c_str());
    QVERIFY(result.buffersMatch());
    QVERIFY(result.stable);
    return result;
}

} // namespace fuelscope::test
