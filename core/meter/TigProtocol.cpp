#include "meter/TigProtocol.h"

#include "ptx/Operands.h"

#include <algorithm>
#include <format>

namespace fuelscope::meter::tig {
namespace {

constexpr std::array globals{signatureGlobal, fuelGlobal, errorGlobal};

Result<void> refuseUseOfGlobals(const ptx::Module& module, const ptx::Function& function) {
    if (!module.textOf(function.span).contains("gbl_"))
        return {};
    for (const ptx::Statement& statement : function.statements) {
        if (!statement.isInstruction() && statement.kind != ptx::StatementKind::Declaration)
            continue;
        // A declaration counts too: it would hide the global from the probes.
        ptx::Statement whole = statement;
        whole.operands = statement.span.begin;
        for (const std::string_view name : ptx::namesIn(module, whole))
            if (std::ranges::contains(globals, name))
                return badInput(std::format("the metered function {} names {}, which belongs to TIG's meter",
                                            demangled(function.name), name),
                                module.placeOf(statement.span.begin), "Remove that, or skip the function.");
    }
    return {};
}

} // namespace

bool isProtocolKernel(const ptx::Function& function) {
    return function.isKernel && (function.name == initialiseKernel || function.name == finaliseKernel);
}

bool followsProtocol(const ptx::Module& module) {
    return std::ranges::count_if(module.functions, isProtocolKernel) == 2 &&
           std::ranges::all_of(globals, [&](auto name) { return module.findVariable(name) != nullptr; });
}

Result<void> applyProtocol(Analysis& analysis) {
    const ptx::Module& module = *analysis.module;
    analysis.isTigModule = followsProtocol(module);
    if (!analysis.isTigModule)
        return {};
    for (const std::string_view name : globals) {
        const ptx::Variable& variable = *module.findVariable(name);
        if (variable.space != "global" || variable.bytes != 8 || variable.offset > module.functions[0].span.begin)
            return badInput(
                std::format("TIG's {} must be a .global .u64 that is declared before the first function's body", name),
                module.placeOf(variable.offset));
    }
    for (std::size_t index = 0; index < module.functions.size(); ++index) {
        if (isProtocolKernel(module.functions[index]))
            analysis.functions[index].metered = false;
        if (analysis.functions[index].metered)
            FS_TRY(refuseUseOfGlobals(module, module.functions[index]));
    }
    return {};
}

std::optional<std::uint32_t> findScriptProbes(const ptx::Module& module) {
    if (module.findVariable(fuelGlobal) == nullptr)
        return std::nullopt;
    for (const ptx::Function& function : module.functions) {
        const auto declares = [&](std::string_view name) {
            return std::ranges::any_of(function.statements, [&](const ptx::Statement& statement) {
                return statement.kind == ptx::StatementKind::Declaration &&
                       module.textOf(statement.span).ends_with(name);
            });
        };
        if (declares("r_sig_addr;") && declares("r_fuel_addr;") &&
            (declares("r_fuelusage;") || declares("r_fuel_usage;")))
            return function.statements[0].span.begin;
    }
    return std::nullopt;
}

} // namespace fuelscope::meter::tig
