#include "tune/Workshop.h"

#include "build/Registers.h"
#include "compile/Toolkit.h"
#include "system/Files.h"

#include <QThread>

#include <format>

namespace fuelscope::tune {

Workshop::Workshop(device::Devices& devices, DeviceGroup target, Product product)
    : m_devices(devices), m_target(std::move(target)), m_product(product), m_cores(QThread::idealThreadCount()) {}

Result<CodePointer> Workshop::make(project::Project project, const std::stop_token& stop) {
    project.launch = {.kernel = project.launch.kernel, .then = project.launch.then};
    project.tuning = {};
    std::packaged_task<Result<CodePointer>()> task([&] { return makeAfresh(project, stop); });
    std::unique_lock lock(m_mutex);
    const auto earlier = std::ranges::find_if(m_recent, [&](const auto& entry) { return entry.first == project; });
    const bool isNew = earlier == m_recent.end();
    const auto code = isNew ? m_recent.emplace_back(project, task.get_future()).second : earlier->second;
    constexpr std::size_t mostKept = 64;
    if (m_recent.size() > mostKept)
        m_recent.pop_front();
    lock.unlock();
    if (isNew)
        task();
    return code.get();
}

/// For a GPU, those with which its driver would compile the PTX.
Result<compile::Options> Workshop::assemblyOptions(const project::Project& project, const ptx::Module& module,
                                                   const std::stop_token& stop) const {
    if (m_product == Product::Figures)
        return build::assemblyOptions(project.compile, module);
    const std::string own = m_devices.architectureOf(m_target.members[0], stop);
    // Only sm_90a assembles PTX for sm_90a.
    const bool isForThisGpu = std::format("sm_{}", module.header.architecture) == own;
    return compile::Options{.architecture = isForThisGpu ? module.header.target : own,
                            .timeLimit = project.compile.timeLimit,
                            .toolkit = project.compile.toolkit.empty()
                                           ? compile::suitableRelease(own, m_target.driverVersion)
                                           : project.compile.toolkit};
}

Result<CodePointer> Workshop::makeAfresh(const project::Project& project, const std::stop_token& stop) {
    const Permit core(m_cores);
    if (stop.stop_requested())
        return cancelled();
    Code code{FS_TRY(build::make(project, m_devices, {m_target.members[0]}, stop))};
    const ptx::Module& module = code.build.module();
    const std::size_t kernel = FS_TRY(code.build.findKernel(project.launch.kernel));
    const std::string& name = module.functions[kernel].name;
    const bool launchesOthers = !project.launch.then.empty() || code.build.program.generated;
    compile::Assembly assembly{module.text, module.fileName, {}, launchesOthers ? "" : name, module.needsLinking};
    assembly.options = FS_TRY(assemblyOptions(project, module, stop));
    compile::Assembled plain = FS_TRY(m_devices.assemble(assembly, stop, m_target.members[0]));

    code.ptxSha256 = sha256(module.text);
    code.resources = plain.kernels[name];
    code.staticFuel = code.build.analysis.functions[kernel].fuel;
    code.seconds = code.build.program.compileSeconds + plain.seconds;
    if (m_product == Product::Cubins && !module.needsLinking) {
        assembly.ptx = code.build.metered.text;
        const auto assemble = [&](const compile::Assembly& one) {
            return m_devices.assemble(one, stop, m_target.members[0]);
        };
        code.meteredCubin = FS_TRY(build::assembleFitted(assembly, module.functions[kernel], plain, assemble)).cubin;
        code.plainCubin = std::move(plain.cubin);
        if (stop.stop_requested())
            return cancelled();
    }
    return std::make_shared<const Code>(std::move(code));
}

} // namespace fuelscope::tune
