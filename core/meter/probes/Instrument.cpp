#include "meter/probes/Instrument.h"

#include "base/Parallel.h"
#include "meter/probes/CallWriter.h"
#include "meter/probes/FunctionWriter.h"
#include "meter/probes/Layout.h"
#include "meter/ptx/BodyParser.h"
#include "meter/ptx/Calls.h"
#include "meter/ptx/Parser.h"
#include "meter/ptx/Scanner.h"
#include "meter/tig/TigProtocol.h"

#include <algorithm>
#include <format>
#include <ranges>

namespace fuelscope::meter {
namespace {

WarpSum warpSumFor(const ptx::Header& header) {
    if (header.version >= 70 && header.architecture >= 80)
        return WarpSum::Redux;
    return header.version >= 62 ? WarpSum::Shuffle : WarpSum::None;
}

/// Probes read a hidden special register before the body hides it. Nothing comes before a parameter or a global.
Result<void> refuseHiddenRegisters(const ptx::Module& module, const std::vector<ptx::Variable>& variables) {
    for (const ptx::Variable& variable : variables)
        if (ptx::isSpecialRegister(variable.name))
            return badInput(std::format("{} hides the special register of that name from the probes", variable.name),
                            module.placeOf(variable.offset), "Rename it.");
    return {};
}

Result<void> refuseHiddenRegisters(const ptx::Module& module, const CallPlan& calls) {
    FS_TRY(refuseHiddenRegisters(module, module.variables));
    for (std::size_t index = 0; index < module.functions.size(); ++index) {
        if (calls.holdsState[index]) {
            FS_TRY(refuseHiddenRegisters(module, module.functions[index].parameters));
            FS_TRY(refuseHiddenRegisters(module, module.functions[index].results));
        }
    }
    return {};
}

std::vector<ProfilePlan> planProfiles(const ptx::Module& module, const std::vector<bool>& profiled) {
    std::vector<ProfilePlan> plans(profiled.size());
    forEachInParallel(plans.size(), [&](std::size_t index) {
        if (profiled[index])
            plans[index] = planProfile(module, module.functions[index]);
    });
    return plans;
}

Counters countersFor(const ptx::Module& module, const Names& names, Scheme scheme, std::uint64_t limit,
                     std::span<const ProfilePlan> profiles) {
    Counters counters{.scheme = scheme,
                      .fuelLimit = limit,
                      .regions = {{names.global("meter"), layout::total, layout::end - layout::total}},
                      .alarm = names.global("alarm"),
                      .counterOfBlock = numberCounters(module, profiles)};
    if (counters.isProfile()) {
        const std::uint64_t count = std::ranges::max(counters.counterOfBlock);
        counters.regions.push_back(
            {names.global("counts"), 0, layout::profileRows(count) * layout::profileRowBytes(count)});
    }
    return counters;
}

/// Where no caller has local variables, a callee may write to none, and need not be told.
std::vector<bool> findFrameKnowers(const Analysis& analysis, const ModulePlan& plan) {
    const ptx::Module& module = *analysis.module;
    std::vector<bool> knowers;
    bool anyFrames = false;
    for (std::size_t index = 0; index < module.functions.size(); ++index) {
        const bool isCallee = plan.calls.holdsState[index] && !module.functions[index].isKernel;
        knowers.push_back(isCallee && plan.guards[index].checksLocal);
        anyFrames |= !plan.guards[index].localsAtCall.empty() || plan.guards[index].movesStack ||
                     (isCallee && plan.calls.needsShim[index]);
    }
    // Those that one pointer can lead to must agree.
    const ptx::CallReach reachesWriter(module, knowers);
    bool throughPointer = false;
    for (std::size_t index = 0; index < knowers.size(); ++index)
        throughPointer |= analysis.calls.isAddressTaken[index] && reachesWriter.from(index);
    for (std::size_t index = 0; index < knowers.size(); ++index)
        knowers[index] = knowers[index] || (throughPointer && analysis.calls.isAddressTaken[index]);
    const ptx::CallReach reach(module, knowers);
    for (std::size_t index = 0; index < knowers.size(); ++index)
        knowers[index] = anyFrames && !module.functions[index].isKernel && reach.from(index);
    return knowers;
}

Result<ModulePlan> planModule(const Analysis& analysis, bool profile) {
    const ptx::Module& module = *analysis.module;
    ModulePlan plan;
    plan.calls = FS_TRY(planCalls(analysis));
    FS_TRY(refuseHiddenRegisters(module, plan.calls));

    std::vector<StoreForm> forms(module.opcodes.size());
    std::ranges::transform(module.opcodes, forms.begin(), storeFormOf);
    std::vector<const ptx::Variable*> moduleLocals;
    for (const ptx::Variable& variable : module.variables)
        if (variable.space == "local")
            moduleLocals.push_back(&variable);
    plan.guards.resize(module.functions.size());
    plan.charges.resize(module.functions.size());
    forEachInParallel(module.functions.size(), [&](std::size_t index) {
        if (plan.calls.holdsState[index])
            plan.guards[index] = planGuard(module, module.functions[index], forms, moduleLocals);
        if (analysis.functions[index].metered)
            plan.charges[index] = planCharges(analysis, index);
    });

    plan.knowsFrames = findFrameKnowers(analysis, plan);

    // A caller's registers may wait in local memory, and code outside the module may end the thread.
    const auto mayLeave = [&](const ptx::Call& call) {
        return call.kind == ptx::CallKind::Indirect ? analysis.calls.pointersMayLeave
                                                    : call.kind == ptx::CallKind::External && !ptx::isRuntimeCall(call);
    };
    std::vector<bool> endangersLaps;
    std::vector<bool> profiled;
    for (std::size_t index = 0; index < module.functions.size(); ++index) {
        endangersLaps.push_back(plan.guards[index].checksLocal ||
                                std::ranges::any_of(module.functions[index].calls, mayLeave));
        if (profile)
            profiled.push_back(analysis.functions[index].metered);
    }
    plan.loops = planLoops(analysis, plan.charges, endangersLaps, profile);
    plan.profiles = planProfiles(module, profiled);
    plan.firstCounters = {0};
    for (std::size_t index = 0; index < plan.profiles.size(); ++index) {
        chooseTallies(plan.profiles[index], module, module.functions[index], plan.loops[index],
                      warpSumFor(module.header) == WarpSum::Redux);
        plan.firstCounters.push_back(plan.firstCounters.back() + plan.profiles[index].countedBlocks.size());
    }
    return plan;
}

ProbeStyle chooseStyle(const Analysis& analysis, const ProbeOptions& options, const ModulePlan& plan) {
    const ptx::Module& module = *analysis.module;
    std::uint64_t untested = 0;
    bool calleeExits = false;
    for (std::size_t index = 0; index < module.functions.size(); ++index) {
        const bool isCallee = plan.calls.holdsState[index] && !module.functions[index].isKernel;
        untested = std::max(untested, plan.loops[index].untestedFuel);
        calleeExits |= isCallee && module.functions[index].hasExit;
    }
    const std::size_t firstBreak = module.text.find('\n');
    return {
        .names = options.names ? *options.names : Names::unusedIn(module.text),
        .isTigModule = analysis.isTigModule,
        .scheme = analysis.scheme,
        .warpSum = warpSumFor(module.header),
        .hasFunnelShift = module.header.architecture >= 32,
        .hasWeakLinkage = module.header.version >= 31,
        // Between two tests lie at most a callee, a stack of cheap frames that return, and their caller.
        .wideFuel = untested > (largestNarrowFuel - largestBudget - mostUnwoundFuel) / 2,
        .passesLinked = calleeExits,
        .limit = options.fuelLimit.value_or(analysis.isTigModule ? tig::limitPlaceholder : ~0ULL),
        .limitIsPlaceholder = analysis.isTigModule && !options.fuelLimit,
        .profileCounters = plan.firstCounters.back(),
        .lineBreak =
            firstBreak != std::string::npos && module.text.substr(0, firstBreak).ends_with('\r') ? "\r\n" : "\n",
    };
}

std::string describe(const Analysis& analysis, const ProbeOptions& options) {
    return std::format("Metered by Fuelscope. probes={} costs={} scheme={}{}", probeVersion,
                       analysis.costs.portableName(), nameOf(analysis.scheme),
                       options.fuelLimit ? std::format(" limit={}", *options.fuelLimit) : "");
}

void goAfter(const ptx::Module& module, std::uint32_t tokenEnd, Splicer& out) {
    out.between(tokenEnd, ptx::Scanner(module.text, tokenEnd).offset());
}

void writeProtocolKernel(const ProbeKit& kit, const ptx::Function& function, Splicer& out) {
    const ptx::Module& module = *kit.analysis.module;
    goAfter(module, function.bodyBegin + 1, out);
    out.add(function.name == tig::initialiseKernel ? kit.probes.tigInitialise : kit.probes.tigFinalise);
    if (function.name == tig::initialiseKernel)
        return;
    for (const ptx::Block& block : function.blocks) {
        const ptx::Statement& last = function.statements[block.end - 1];
        if (const ptx::Flow flow = module.opcodeOf(last).flow; flow == ptx::Flow::Return || flow == ptx::Flow::Exit) {
            out.before(last.span.begin);
            out.add(kit.probes.tigTakeFuel);
        }
    }
    out.before(function.span.end - 1);
    if (function.fallsOffEnd())
        out.add(kit.probes.tigTakeFuel);
}

void writeFunction(const ProbeKit& kit, const ProbeOptions& options, std::size_t index, Splicer& out) {
    const ptx::Function& function = kit.analysis.module->functions[index];
    out.before(function.bodyBegin);
    if (const auto cap = options.registerCaps.find(function.name); cap != options.registerCaps.end())
        out.add(kit.probes.registerCap, {Literal(cap->second)});
    if (kit.plan.calls.holdsState[index]) {
        if (!function.isKernel)
            writeTwinHeader(kit, index, out);
        writeProbes(kit, index, out);
    } else if (kit.analysis.isTigModule && tig::isProtocolKernel(function)) {
        writeProtocolKernel(kit, function, out);
    }
}

void writeFunctions(const ProbeKit& kit, const ProbeOptions& options, Splicer& out) {
    constexpr std::uint32_t stretchBytes = 1 << 19;
    const std::vector<ptx::Function>& functions = kit.analysis.module->functions;
    std::vector<std::size_t> firsts{0};
    std::vector<std::uint32_t> ends;
    for (std::size_t index = 0; index < functions.size(); ++index) {
        if (index + 1 == functions.size() ||
            functions[index].span.end - functions[firsts.back()].span.begin >= stretchBytes) {
            firsts.push_back(index + 1);
            ends.push_back(functions[index].span.end);
        }
    }
    out.addInParallel(ends, [&](std::size_t stretch, Splicer& part) {
        for (std::size_t index = firsts[stretch]; index < firsts[stretch + 1]; ++index)
            writeFunction(kit, options, index, part);
    });
}

} // namespace

Counters countersOf(const ptx::Module& module, const Names& names, Scheme scheme, std::uint64_t limit,
                    const std::vector<bool>& profiled) {
    return countersFor(module, names, scheme, limit, planProfiles(module, profiled));
}

Result<std::string> withRegisterCaps(std::string metered, const std::map<std::string, unsigned>& caps) {
    if (caps.empty())
        return metered;
    ptx::Module module = FS_TRY(ptx::parse(std::move(metered)));
    // Of two such directives, ptxas obeys the last.
    for (const ptx::Function& function : module.functions | std::views::reverse)
        if (const auto cap = caps.find(function.name); cap != caps.end())
            module.text.insert(function.bodyBegin, std::format(" .maxnreg {} ", cap->second));
    return std::move(module.text);
}

Result<MeteredPtx> instrument(const Analysis& analysis, const ProbeOptions& options, TextSink sink) {
    const ptx::Module& module = *analysis.module;
    const ModulePlan plan = FS_TRY(planModule(analysis, options.profile));
    const ProbeStyle style = chooseStyle(analysis, options, plan);
    const ProbeKit kit(analysis, plan, style);
    Splicer out(module.text, kit.probes.split, style.lineBreak, std::move(sink));
    goAfter(module, module.header.end, out);
    out.add(kit.probes.banner, {describe(analysis, options)});
    out.add(kit.probes.counters, {Literal(probeVersion)});
    if (options.profile)
        kit.profile.writeGlobal(out);
    writePrototypes(kit, out);
    if (!module.functions.empty()) {
        writeFunctions(kit, options, out);
        goAfter(module, module.functions.back().span.end, out);
    }
    writeDispatchers(kit, out);
    auto [text, insertions] = std::move(out).finish();
    return MeteredPtx{std::move(text), std::move(insertions), style.names, style.limit,
                      countersFor(module, style.names, style.scheme, style.limit, plan.profiles)};
}

} // namespace fuelscope::meter
