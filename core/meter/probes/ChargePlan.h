#pragma once

#include "meter/analysis/Analysis.h"

namespace fuelscope::meter {

/// What a block's entry adds to the thread's fuel and signature.
///
/// Where branches part and join again, with no loop, call or way out between, the block that joins them runs exactly
/// when the one that parted them did. That one, the *leader*, then pays for both, and the other needs no probe.
struct Charge {
    std::uint64_t fuel = 0;
    SignatureStep step = {};
    std::uint32_t leader = 0;       ///< The block itself, unless another pays for it.
    std::uint32_t next = ptx::none; ///< The next block with the same leader.
};

/// By block.
std::vector<Charge> planCharges(const Analysis& analysis, std::size_t function);

/// "B1", "B1, B3 and B5" or "B1, B3 and 7 more": a leader and those that it pays for.
std::string blocksOfCharge(std::span<const Charge> charges, std::uint32_t leader);

} // namespace fuelscope::meter
