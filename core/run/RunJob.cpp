#include "run/RunJob.h"

#include "meter/TigProtocol.h"
#include "ptx/Calls.h"

#include <algorithm>
#include <format>

namespace fuelscope::run {
namespace {

Result<Argument> parseFor(const std::string& spec, const ptx::Variable& parameter) {
    Argument argument = FS_TRY(parseArgument(spec));
    const std::size_t size = argument.isBuffer() ? sizeof(std::uint64_t) : argument.bytes.size();
    if (parameter.bytes != 0 && size != parameter.bytes)
        return badInput(std::format("{} passes {}, but the parameter {} takes {}", spec, counted(size, "byte"),
                                    parameter.name, parameter.bytes));
    const bool givesFloat = !argument.isBuffer() && nameOf(argument.type).starts_with('f');
    const bool takesFloat = parameter.type.starts_with('f');
    if (!parameter.isArray && !parameter.type.starts_with('b') && givesFloat != takesFloat)
        return badInput(
            std::format("{} does not fit the parameter {}, which is .{}", spec, parameter.name, parameter.type));
    return argument;
}

Result<GlobalValue> parseGlobal(const ptx::Module& module, const std::string& setting) {
    const std::size_t equals = setting.find('=');
    const std::string name(trimmed(std::string_view(setting).substr(0, equals)));
    const auto variable = std::ranges::find_if(module.variables, [&](const ptx::Variable& candidate) {
        return candidate.name == name || demangled(candidate.name) == name;
    });
    if (variable == module.variables.end() || (variable->space != "global" && variable->space != "const"))
        return badInput(std::format("the module has no global or constant called '{}'", name), {module.fileName},
                        "Write NAME=SPEC, like scale=f32=2.");
    const Argument value = FS_TRY(parseArgument(setting.substr(equals + 1)));
    if (value.byteCount() != variable->bytes)
        return badInput(std::format("{} gives {}, but {} has {}", setting, counted(value.byteCount(), "byte"), name,
                                    variable->bytes));
    return GlobalValue{variable->name, value.isBuffer() ? initialBytes(value) : value.bytes};
}

Metering meteringOf(const meter::Analysis& analysis, std::size_t kernel, std::uint64_t fuelLimit) {
    Metering metering{analysis.scheme, fuelLimit, {}};
    std::vector<bool> metered;
    for (const meter::FunctionMeter& function : analysis.functions) {
        metered.push_back(function.metered);
        for (const meter::BlockMeter& block : function.blocks)
            metering.blocks.push_back(function.metered ? std::optional(block) : std::nullopt);
    }
    metering.signsThreads = ptx::CallReach(*analysis.module, std::move(metered)).from(kernel);
    return metering;
}

std::string listKernels(const ptx::Module& module, const std::vector<std::size_t>& kernels) {
    constexpr std::size_t most = 8;
    std::vector<std::string> names;
    for (std::size_t index = 0; index < std::min(kernels.size(), most); ++index)
        names.push_back(module.functions[kernels[index]].name);
    return "Choose one of: " + joined(names, ", ") + (kernels.size() > most ? ", ..." : "");
}

} // namespace

Result<std::size_t> findKernel(const meter::Analysis& analysis, const std::string& name) {
    const ptx::Module& module = *analysis.module;
    std::vector<std::size_t> kernels;
    std::vector<std::size_t> matching;
    for (std::size_t index = 0; index < module.functions.size(); ++index) {
        const ptx::Function& function = module.functions[index];
        if (!function.isKernel)
            continue;
        if (function.name == name)
            return index;
        kernels.push_back(index);
        if (name.empty() ? analysis.functions[index].metered : meter::isCalled(function, name))
            matching.push_back(index);
    }
    if (name.empty() && matching.empty())
        matching = kernels;
    if (matching.size() == 1)
        return matching[0];
    if (kernels.empty())
        return badInput("the module has no kernel", {module.fileName});
    if (matching.empty() && !name.empty())
        return badInput(std::format("the module has no kernel called '{}'", name), {module.fileName},
                        listKernels(module, kernels));
    return badInput("it is not clear which kernel to run", {module.fileName},
                    listKernels(module, matching.empty() ? kernels : matching));
}

Result<RunJob> prepareRun(const meter::Analysis& analysis, const meter::MeteredPtx& metered, const Launch& launch,
                          std::optional<std::vector<Argument>> given) {
    const ptx::Module& module = *analysis.module;
    const ptx::Function& kernel = module.functions[FS_TRY(findKernel(analysis, launch.kernel))];
    if (analysis.isTigModule && meter::tig::isProtocolKernel(kernel))
        return badInput(kernel.name + " belongs to TIG's runtime, and works on the meter itself", {module.fileName});
    if (!given && launch.arguments.size() != kernel.parameters.size()) {
        return badInput(std::format("{} takes {}, not {}", kernel.name, counted(kernel.parameters.size(), "argument"),
                                    launch.arguments.size()),
                        module.placeOf(kernel.span.begin),
                        kernel.parameters.empty()
                            ? ""
                            : "For example: " + joined(guessArguments(module, kernel, launch.threads()), " "));
    }

    RunJob job;
    job.launch = launch;
    job.launch.kernel = kernel.name;
    job.arguments = std::move(given).value_or(std::vector<Argument>());
    for (std::size_t index = 0; index < launch.arguments.size(); ++index) {
        job.arguments.push_back(
            FS_TRY(parseFor(launch.arguments[index], kernel.parameters[index]).transform_error([&](Error error) {
                error.cause = std::format("argument {}: {}", index, error.cause);
                return error;
            })));
    }
    for (const std::string& setting : launch.globals)
        job.globalValues.push_back(FS_TRY(parseGlobal(module, setting)));
    job.fileName = module.fileName;
    job.plainPtx = module.text;
    job.meteredPtx = metered.text;
    job.symbols = metered.symbols;
    job.meter = meteringOf(analysis, &kernel - module.functions.data(), metered.fuelLimit);
    for (const ptx::Variable& variable : module.variables)
        if (variable.space == "global")
            job.globals.push_back(variable.name);
    job.mayRecurse = std::ranges::any_of(
        module.functions, [](const ptx::Function& function) { return !function.isKernel && !function.calls.empty(); });
    return job;
}

} // namespace fuelscope::run
