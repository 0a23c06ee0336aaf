#pragma once

#include "meter/probes/CallPlan.h"
#include "meter/probes/Convention.h"
#include "meter/probes/GuardWriter.h"
#include "meter/probes/LapWriter.h"
#include "meter/probes/Probes.h"
#include "meter/probes/ProfileWriter.h"

namespace fuelscope::meter {

/// Where a module's probes go. The vectors are by function.
struct ModulePlan {
    CallPlan calls;
    std::vector<GuardPlan> guards;
    /// It is told which local memory its callers' variables take up, because it or a callee may write there.
    std::vector<bool> knowsFrames;
    std::vector<std::vector<Charge>> charges;
    std::vector<LoopPlan> loops;
    std::vector<ProfilePlan> profiles; ///< Empty unless this is a profiling build.
    std::vector<std::uint32_t> firstCounters;
};

/// All that writing a module's probes takes. It does not change, so functions can be written side by side.
struct ProbeKit {
    ProbeKit(const Analysis& analysed, const ModulePlan& planned, const ProbeStyle& chosen)
        : analysis(analysed), plan(planned), style(chosen), probes(chosen), laps(chosen), guard(chosen),
          profile(chosen), convention(chosen, false), conventionWithFrames(chosen, true) {}

    /// The two differ only in what goes in.
    const Convention& conventionFor(bool frames) const { return frames ? conventionWithFrames : convention; }

    const Analysis& analysis;
    const ModulePlan& plan;
    const ProbeStyle& style;
    Probes probes;
    LapWriter laps;
    GuardWriter guard;
    ProfileWriter profile;
    Convention convention;
    Convention conventionWithFrames;
};

} // namespace fuelscope::meter
