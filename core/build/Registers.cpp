#include "build/Registers.h"

#include "compile/Toolkit.h"
#include "meter/probes/Occupancy.h"

#include <format>

namespace fuelscope::build {

namespace {

meter::Footprints footprintsOf(const compile::Assembled& assembled) {
    meter::Footprints footprints;
    for (const auto& [name, kernel] : assembled.kernels)
        footprints[name] = {kernel.registers, kernel.stackBytes, kernel.sharedBytes};
    return footprints;
}

} // namespace

Result<compile::Options> assemblyOptions(compile::Options options, const ptx::Module& module) {
    if (options.architecture.empty())
        options.architecture = module.header.architecture < compile::oldestArchitecture
                                   ? std::format("sm_{}", compile::oldestArchitecture)
                                   : module.header.target;
    options.architecture = FS_TRY(compile::normalisedArchitecture(options.architecture));
    return options;
}

Result<compile::Assembled> assembleFitted(compile::Assembly metered, const ptx::Function& kernel,
                                          const compile::Assembled& plain, const Assembler& assemble) {
    // A device caps it further for a block that needs that.
    meter::Room room = meter::roomForAnyLaunch(kernel, footprintsOf(plain)[kernel.name]);
    room.largestBlock = 0;
    const std::string uncapped(metered.ptx);
    std::map<meter::RegisterCaps, compile::Assembled> tried;
    const auto assembleWith = [&](const meter::RegisterCaps& caps) -> Result<meter::Footprints> {
        const std::string text = FS_TRY(meter::withRegisterCaps(uncapped, caps));
        metered.ptx = text;
        compile::Assembled assembled = FS_TRY(assemble(metered));
        return footprintsOf(tried[caps] = std::move(assembled));
    };
    const unsigned capability = compile::capabilityOf(metered.options.architecture);
    return std::move(tried.at(FS_TRY(meter::chooseRegisterCaps({{kernel.name, room}}, capability, assembleWith))));
}

Result<meter::ProbeOptions> fitRegisters(const meter::Analysis& analysis, meter::ProbeOptions probes,
                                         const compile::Options& options, device::Devices& devices,
                                         const device::DeviceId& target, const std::stop_token& stop) {
    const ptx::Module& module = *analysis.module;
    compile::Options assembly = FS_TRY(assemblyOptions(options, module));
    // TIG's target may be named where only CUDA 13 is installed.
    if (compile::capabilityOf(assembly.architecture) < compile::oldestArchitecture &&
        !compile::toolkitWith("bin/ptxas", "12"))
        assembly.architecture = std::format("sm_{}", compile::oldestArchitecture);
    const auto footprints = [&](std::string_view ptx, const std::string& name) {
        const compile::Assembly job{
            .ptx = ptx, .fileName = name, .options = assembly, .relocatable = module.needsLinking};
        return devices.assemble(job, stop, target).transform(footprintsOf);
    };
    meter::Footprints plain = FS_TRY(footprints(module.text, module.fileName));
    std::map<std::string, meter::Room> rooms;
    for (const ptx::Function& function : module.functions)
        if (function.isKernel)
            rooms[function.name] = meter::roomForAnyLaunch(function, plain[function.name]);
    const auto metered = [&](const meter::RegisterCaps& caps) -> Result<meter::Footprints> {
        probes.registerCaps = caps;
        return footprints(FS_TRY(meter::instrument(analysis, probes)).text, module.fileName + " (metered)");
    };
    probes.registerCaps =
        FS_TRY(meter::chooseRegisterCaps(rooms, compile::capabilityOf(assembly.architecture), metered));
    if (stop.stop_requested())
        return cancelled();
    return probes;
}

} // namespace fuelscope::build
