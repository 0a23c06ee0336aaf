#include "compile/CInterface.h"
#include "compile/Diagnostics.h"
#include "compile/Frontends.h"
#include "compile/Toolkit.h"
#include "support/Files.h"
#include "support/SharedLibrary.h"

#include <nvrtc.h>

#include <filesystem>
#include <format>
#include <memory>

namespace fuelscope::compile {
namespace {

struct Nvrtc {
    SharedLibrary library;
    FS_IMPORT(nvrtcVersion);
    FS_IMPORT(nvrtcCreateProgram);
    FS_IMPORT(nvrtcDestroyProgram);
    FS_IMPORT(nvrtcCompileProgram);
    FS_IMPORT(nvrtcGetProgramLogSize);
    FS_IMPORT(nvrtcGetProgramLog);
    FS_IMPORT(nvrtcGetPTXSize);
    FS_IMPORT(nvrtcGetPTX);
    FS_IMPORT(nvrtcGetErrorString);
};

Result<Nvrtc> loadNvrtc() {
    // NVRTC looks for its built-ins by name, and need not find them in its own folder.
    if (const auto builtIns = findInToolkit("lib/libnvrtc-builtins.so"))
        FS_TRY(SharedLibrary::open(*builtIns));
    const SharedLibrary library = FS_TRY(SharedLibrary::open(FS_TRY(findInToolkit("lib/libnvrtc.so"))));
    Nvrtc nvrtc{library};
    if (!nvrtc.library.firstMissing().empty())
        return missing("this NVRTC lacks " + nvrtc.library.firstMissing(), "Install CUDA 13 or later.");
    return nvrtc;
}

std::vector<std::string> nvrtcArguments(const Source& source, const Options& options) {
    std::vector<std::string> arguments{"--gpu-architecture=compute_" + options.architecture.substr(3),
                                       "-I" + std::filesystem::absolute(source.path).parent_path().string()};
    for (const std::string& folder : options.includeFolders)
        arguments.push_back("-I" + folder);
    if (const auto header = findInToolkit("include/cuda_fp16.h")) {
        const std::string folder = std::filesystem::path(*header).parent_path();
        arguments.insert(arguments.end(), {"-I" + folder, "-I" + folder + "/cccl"});
    }
    for (const std::string& define : options.defines)
        arguments.push_back("--define-macro=" + define);
    for (const auto& [wanted, flag] : {std::pair{options.debug, "--device-debug"},
                                       {options.lineInfo && !options.debug, "--generate-line-info"},
                                       {options.fastMath, "--use_fast_math"},
                                       {options.optimisation == 0, "--Ofast-compile=max"}})
        if (wanted)
            arguments.emplace_back(flag);
    for (const auto& [value, flag] : {std::pair{options.flushDenormals, "ftz"},
                                      {options.preciseDivision, "prec-div"},
                                      {options.preciseSquareRoot, "prec-sqrt"},
                                      {options.contractToFma, "fmad"}})
        if (value)
            arguments.push_back(std::format("--{}={}", flag, *value));
    return arguments;
}

/// NVRTC has no standard headers. Ours serve under their C name and their C++ name.
std::pair<std::vector<std::string>, std::vector<std::string>> standardHeaders() {
    std::vector<std::string> names;
    std::vector<std::string> texts;
    for (const std::string& name : listResources("nvrtc")) {
        names.insert(names.end(), {name, "c" + name.substr(0, name.rfind('.'))});
        texts.insert(texts.end(), {readResource("nvrtc/" + name), std::format("#include <{}>\n", name)});
    }
    return {names, texts};
}

} // namespace

Result<Compiled> compileWithNvrtc(const Source& source, const Options& options) {
    static const Result<Nvrtc> loaded = loadNvrtc();
    const Nvrtc nvrtc = FS_TRY(loaded);
    const auto [names, texts] = standardHeaders();

    nvrtcProgram program = nullptr;
    nvrtcResult status =
        nvrtc.nvrtcCreateProgram(&program, source.text.c_str(), source.path.c_str(), static_cast<int>(names.size()),
                                 pointersTo(texts).data(), pointersTo(names).data());
    if (status != NVRTC_SUCCESS)
        return badInput(nvrtc.nvrtcGetErrorString(status), {source.path});
    const std::unique_ptr<nvrtcProgram, decltype(nvrtc.nvrtcDestroyProgram)> owner(&program, nvrtc.nvrtcDestroyProgram);

    const std::vector<std::string> arguments = nvrtcArguments(source, options);
    status = nvrtc.nvrtcCompileProgram(program, static_cast<int>(arguments.size()), pointersTo(arguments).data());
    const std::string log = fetchText(program, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog);
    if (status != NVRTC_SUCCESS)
        return std::unexpected(errorFromLog(log.empty() ? nvrtc.nvrtcGetErrorString(status) : log, source.path));
    int major = 0;
    int minor = 0;
    nvrtc.nvrtcVersion(&major, &minor);
    return Compiled{fetchText(program, nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX),
                    std::format("NVRTC {}.{}", major, minor), log};
}

} // namespace fuelscope::compile
