#pragma once

#include "meter/ptx/Module.h"

#include <algorithm>
#include <functional>

/// A multiprocessor has four banks of 16,384 registers, and a warp takes its own from one, in steps of 256.
namespace fuelscope::meter {

constexpr unsigned warpsInBanks(unsigned registers) {
    return 16384 / ((std::max(registers, 1U) + 7) / 8 * 256) * 4;
}

constexpr unsigned largestBlock(unsigned registers) {
    return std::min(1024U, warpsInBanks(registers) * 32);
}

/// The most registers that a thread may have, if a block of so many is to fit.
constexpr unsigned registersForBlock(std::uint64_t threads) {
    const std::uint64_t warpsInABank = std::max<std::uint64_t>((threads + 127) / 128, 1);
    return static_cast<unsigned>(std::min<std::uint64_t>(16384 / 256 / warpsInABank * 8, 255));
}

/// A kernel, once it is assembled.
struct Footprint {
    unsigned registers = 0;
    std::uint64_t localBytes = 0;
    std::uint64_t sharedBytes = 0;
};

/// What the probes should leave to a kernel.
struct Room {
    Footprint plain;
    std::uint64_t largestBlock = 0; ///< It must still launch.
    std::uint64_t usualBlock = 0;   ///< As many of these should still share a multiprocessor, unless it is 0.
};

/// For a kernel whose launches are not known: every block that fits, and the one that its directives suggest.
Room roomForAnyLaunch(const ptx::Function& kernel, const Footprint& plain);

/// These are by kernel.
using RegisterCaps = std::map<std::string, unsigned>;
using Footprints = std::map<std::string, Footprint>;

/// Probes take a few registers, and ptxas takes many more once it has given up one step of occupancy. So a kernel is
/// capped where it would lose a block size, and also where it would lose occupancy and the cap spills little.
/// `assemble` builds the metered module with some caps. It is called once or twice. `capability` is 90 for sm_90.
Result<RegisterCaps> chooseRegisterCaps(const std::map<std::string, Room>& rooms, unsigned capability,
                                        const std::function<Result<Footprints>(const RegisterCaps&)>& assemble);

} // namespace fuelscope::meter
