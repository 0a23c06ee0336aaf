#pragma once

#include "meter/probes/LoopPlan.h"

namespace fuelscope::meter {

/// How a thread keeps a count for a while. Asking which lanes are active stops ptxas from predicating a
/// block, so most ways ask only later, and take the lanes that meet there to have run together.
enum class Tally : std::uint8_t {
    Memory,    ///< It does not: the warp adds to the counter at once.
    Bit,       ///< In one bit, for a block outside all loops.
    Registers, ///< In two registers, of threads and of warps, like the next two.
    Laps,      ///< A tight loop's laps are its header's count.
    LapBits,   ///< Its other blocks have a bit for each lap.
};

/// Bits are kept for a function's first so many counters.
inline constexpr std::uint32_t mostBitCounters = 512;

/// A counter in registers.
struct KeptCounter {
    std::uint32_t counter = 0;
    std::uint32_t tightLoop = ptx::none; ///< The one whose laps it goes by.
    /// The outermost loop round it. Leaving that moves it to memory, which frees its registers for the rest of the
    /// function. `none` if it waits for the function's end.
    std::uint32_t nest = ptx::none;
};

/// Which blocks of a function a profiling build counts. Blocks that every path enters equally often share a counter.
struct ProfilePlan {
    std::vector<std::uint32_t> counterOfBlock;
    std::vector<std::uint32_t> countedBlocks; ///< By counter: the first block that has it.

    std::vector<Tally> tallies; ///< By counter.
    std::vector<KeptCounter> inRegisters;
    /// A block, and a nest that leads out to it. Sorted.
    std::vector<std::pair<std::uint32_t, std::uint32_t>> nestExits;
};

/// Shares out the counters, which is all that a reader of the counts needs.
ProfilePlan planProfile(const ptx::Module& module, const ptx::Function& function);
/// Fills in the rest. It shortens the inner loops whose laps need a bit each.
void chooseTallies(ProfilePlan& plan, const ptx::Module& module, const ptx::Function& function, LoopPlan& loops,
                   bool hasRedux);

/// `Counters::counterOfBlock` for a module whose functions have these plans. A skipped function's is empty.
std::vector<std::uint32_t> numberCounters(const ptx::Module& module, std::span<const ProfilePlan> plans);

} // namespace fuelscope::meter
