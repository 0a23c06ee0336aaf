#include "meter/probes/Occupancy.h"

namespace fuelscope::meter {
namespace {

/// On CUB's kernels, a cap that spilled up to about this much was faster than fewer warps.
constexpr std::uint64_t mostSpilledBytes = 96;
constexpr unsigned registerStep = 8;

/// From the table of compute capabilities in the CUDA C++ Programming Guide.
struct Multiprocessor {
    std::uint64_t warps = 0;
    std::uint64_t sharedKilobytes = 0;
};

Multiprocessor multiprocessorOf(unsigned capability) {
    switch (capability) {
    case 75: return {32, 64};
    case 80: return {64, 164};
    case 87: return {48, 164};
    case 90:
    case 100:
    case 103: return {64, 228};
    case 110: return {48, 228};
    default: return {capability < 75 ? 64U : 48U, 100};
    }
}

std::uint64_t residentBlocks(const Multiprocessor& multiprocessor, const Room& room, unsigned registers) {
    const auto warps = std::min<std::uint64_t>(warpsInBanks(registers), multiprocessor.warps);
    return std::min({warps / ((room.usualBlock + 31) / 32),
                     multiprocessor.sharedKilobytes * 1024 / (room.plain.sharedBytes + 1024), 32UL});
}

} // namespace

Room roomForAnyLaunch(const ptx::Function& kernel, const Footprint& plain) {
    const std::vector<std::uint64_t>& sizes = kernel.requiredBlock.empty() ? kernel.largestBlock : kernel.requiredBlock;
    std::uint64_t bound = sizes.empty() ? 1024 : 1;
    for (const std::uint64_t size : sizes)
        bound = std::min(bound * std::min(size, 1024UL), 1024UL);
    bound = std::min<std::uint64_t>(bound, largestBlock(plain.registers));
    return {plain, bound, sizes.empty() ? std::min(bound, 256UL) : bound};
}

Result<RegisterCaps> chooseRegisterCaps(const std::map<std::string, Room>& rooms, unsigned capability,
                                        const std::function<Result<Footprints>(const RegisterCaps&)>& assemble) {
    const Multiprocessor multiprocessor = multiprocessorOf(capability);
    Footprints uncapped = FS_TRY(assemble({}));
    RegisterCaps needed;
    RegisterCaps wanted;
    for (const auto& [name, room] : rooms) {
        unsigned registers = uncapped[name].registers;
        if (largestBlock(registers) < room.largestBlock)
            registers = wanted[name] = needed[name] = registersForBlock(room.largestBlock);
        if (room.usualBlock == 0)
            continue;
        const std::uint64_t blocks = residentBlocks(multiprocessor, room, room.plain.registers);
        while (residentBlocks(multiprocessor, room, registers) < blocks)
            registers = wanted[name] = (registers - 1) / registerStep * registerStep;
    }
    if (wanted == needed)
        return needed;
    // A callee that was compiled apart can need more than the cap allows.
    Result<Footprints> capped = assemble(wanted);
    for (const auto& [name, cap] : wanted)
        if (capped && (*capped)[name].localBytes <= uncapped[name].localBytes + mostSpilledBytes)
            needed[name] = cap;
    return needed;
}

} // namespace fuelscope::meter
