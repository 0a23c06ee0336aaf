#pragma once

#include "meter/analysis/LoopForms.h"
#include "meter/probes/ChargePlan.h"

namespace fuelscope::meter {

/// Every cycle must pass a test of the thread's fuel, unless its form shows that it soon ends. The general test is an
/// if-then at the loop's header. A *tight* loop gets a cheaper one. It is innermost and cheap, and has one latch, which
/// ends in the `bra` back. It becomes two nested loops:
///
///     HEADER:  laps = 0
///     $fs_lap: ...
///              laps += 1
///              @p and laps is small: bra $fs_lap
///              fuel += laps * the fuel of the header and the latch
///              if p, the general test
///              @p bra HEADER           the original branch
///
/// `laps` is the same in all lanes that run the loop together, so the inner test costs one comparison and never splits
/// a warp at a barrier. Two branches to the one header would do too, but ptxas then reconverges in every round.
///
/// Where the loop counts for itself, the inner one goes by that counter, with the bound pulled in. Then nothing of the
/// meter's is left in it.
///
/// A lap is the latch and then the header again. So a loop with side exits also charges the header once on the way in,
/// which makes the sum right there, and takes that back if the thread leaves by the latch.
struct TightLoop {
    std::uint32_t header = ptx::none;
    std::uint32_t latch = ptx::none;
    std::uint32_t tail = ptx::none; ///< The block that pays for the latch, if that is not the header.
    std::uint64_t mostLaps = 0;
    std::uint64_t lapFuel = 0;
    bool hasSideExits = false;
    /// Nothing in the loop stirs the signature, so the header's and the tail's constants are added by laps too.
    bool signsByLaps = false;
    bool staysRolled = false; ///< Its `nounroll` pragma would now bind only the outer loop.
    std::optional<CountedLoop> counted = {};
};

/// Cheap recursive functions do not test after a call. This bounds what returning through a whole stack of them
/// gathers.
inline constexpr std::uint64_t mostUnwoundFuel = 1 << 26;

struct BlockPlan {
    bool testsAtEntry = false;
    bool testsAfterCall = false;
    std::uint32_t loop = ptx::none; ///< The tight loop that it is in.
};

struct LoopPlan {
    std::vector<BlockPlan> blocks;
    std::vector<TightLoop> loops;
    /// A block, and a tight loop that has a side exit to it. Sorted.
    std::vector<std::pair<std::uint32_t, std::uint32_t>> sideExits;
    /// The most fuel that a thread can gather here, and in light callees, between two general tests.
    std::uint64_t untestedFuel = 0;
    /// False if its loops are all so short by their form that they count as straight code.
    bool hasLongLoops = false;
    /// A light function is cheap and cannot recurse. Its caller answers for its fuel. Any other tests when it starts.
    bool isLight = false;
};

/// One plan for each function. `endangersLaps` marks those that a count of laps might not survive in a caller. A
/// profile counts blocks by laps, so there even a short loop keeps them.
std::vector<LoopPlan> planLoops(const Analysis& analysis, std::span<const std::vector<Charge>> charges,
                                const std::vector<bool>& endangersLaps, bool profile);

} // namespace fuelscope::meter
