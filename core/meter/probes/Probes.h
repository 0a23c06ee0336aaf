#pragma once

#include "meter/probes/ProbeStyle.h"

#include <array>

namespace fuelscope::meter {

/// The code that counts, signs, tests and reports. Tight loops, the guard, calls and profiles have theirs in their own
/// files. No probe touches the carry flag. The comments name each one's arguments.
///
/// Every inserted statement uses one of the meter's names, or is followed by a label that starts with `$fs_past`.
/// That is how `strip` knows it without trusting a comment.
struct Probes {
    explicit Probes(const ProbeStyle& style);

    Snippet banner;   ///< description
    Snippet counters; ///< version
    Snippet split;
    Snippet registerCap; ///< registers

    Snippet markMetered;
    Snippet declare;
    Snippet startThread;
    Snippet setBudget;
    Snippet readStopped;
    Snippet leaveIfStopped;
    Snippet readPosition;

    Snippet stir;
    Snippet sign;   ///< constant, blocks
    Snippet charge; ///< fuel, blocks

    Snippet skipIfWithin; ///< label number
    /// These come in two forms, which stop by `exit` and by `trap`.
    std::array<Snippet, 2> flush; ///< label number
    std::array<Snippet, 2> audit;

    Snippet returnAtEnd;
    Snippet jumpToReport; ///< guard
    Snippet reportLabel;
    Snippet sumResults;
    Snippet sumResultsInCallee;
    Snippet report;
    Snippet reportEnd;
    Snippet endThread;

    Snippet tigInitialise;
    Snippet tigFinalise;
    Snippet tigTakeFuel;
};

} // namespace fuelscope::meter
