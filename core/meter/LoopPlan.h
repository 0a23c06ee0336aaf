#pragma once

#include "meter/Analysis.h"

namespace fuelscope::meter {

/// Where a function tests its fuel, so that every cycle passes a test.
///
/// The general test is an if-then at the loop's header. A *tight* loop gets a cheaper one. It is innermost, calls
/// nothing, and has one latch that ends in the `bra` back. Its header and latch add their fuel to a register of their
/// own, `lap`, which is 0 outside the loop, and a copy of that `bra` loops only while `lap` is small. `lap` is the
/// same in all lanes that run the loop together, so this costs one comparison and never splits a warp at a barrier.
/// The general test runs when the copy is not taken.
struct BlockPlan {
    bool testsAtEntry = false;
    bool chargesLap = false;    ///< It is the header or the latch of a tight loop.
    bool settlesLap = false;    ///< A tight loop's side exit leads here.
    bool opensLap = false;      ///< It heads a tight loop that the previous block falls into.
    std::uint64_t lapLimit = 0; ///< Set on a tight loop's latch.
    /// The header that this latch signs along with itself, in one instruction. That header signs only on the way in.
    std::uint32_t signsHeader = ptx::none;
    bool signedByLatch = false;
};

struct LoopPlan {
    std::vector<BlockPlan> blocks;
    bool hasTightLoops = false;
    /// The most fuel that a thread can gather in this function between two general tests.
    std::uint64_t untestedFuel = 0;
};

LoopPlan planLoops(const Analysis& analysis, std::size_t function);

} // namespace fuelscope::meter
