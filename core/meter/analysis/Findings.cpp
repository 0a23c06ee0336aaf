#include "meter/analysis/Findings.h"

#include "base/Parallel.h"
#include "meter/analysis/Races.h"
#include "meter/analysis/Stores.h"
#include "meter/ptx/Operands.h"
#include "meter/tig/TigProtocol.h"

#include <algorithm>
#include <format>

namespace fuelscope::meter {
namespace {

bool differsBetweenRuns(std::string_view name) {
    constexpr auto unstable = std::to_array<std::string_view>({"%clock", "%clock_hi", "%clock64", "%globaltimer",
                                                               "%globaltimer_lo", "%globaltimer_hi", "%smid", "%nsmid",
                                                               "%warpid", "%gridid", "%current_graph_exec"});
    const bool isPerformanceCounter = name.starts_with("%pm") && name.size() > 3 && name[3] >= '0' && name[3] <= '7' &&
                                      (name.size() == 4 || name.substr(4) == "_64");
    return isPerformanceCounter || std::ranges::contains(unstable, name);
}

/// The head of each loop that a thread can go round without spending anything.
std::vector<std::uint32_t> findFreeLoops(const Analysis& analysis, std::size_t index) {
    const ptx::Function& function = analysis.module->functions[index];
    const auto isFree = [&](std::uint32_t block) {
        if (block == ptx::none || !function.blocks[block].reachable ||
            analysis.functions[index].blocks[block].fuel != 0)
            return false;
        const ptx::Call* call =
            function.blocks[block].call == ptx::none ? nullptr : &function.calls[function.blocks[block].call];
        return call == nullptr || call->kind != ptx::CallKind::Direct || function.statements[call->statement].guarded ||
               analysis.functions[call->callee].blocks.empty() || analysis.functions[call->callee].blocks[0].fuel == 0;
    };
    std::vector<std::uint32_t> heads;
    if (std::ranges::none_of(function.loops, isFree, &ptx::Loop::header))
        return heads;
    // A depth-first search of the free blocks alone.
    enum class Mark : std::uint8_t { New, Open, OpenHead, Done };
    std::vector<Mark> marks(function.blocks.size());
    std::vector<std::pair<std::uint32_t, std::uint32_t>> path;
    for (const ptx::Loop& loop : function.loops) {
        if (isFree(loop.header) && marks[loop.header] == Mark::New) {
            marks[loop.header] = Mark::Open;
            path.emplace_back(loop.header, 0);
        }
        while (!path.empty()) {
            const std::span<const ptx::Edge> edges = function.edgesOf(function.blocks[path.back().first]);
            if (path.back().second == edges.size()) {
                marks[path.back().first] = Mark::Done;
                path.pop_back();
            } else if (const std::uint32_t next = edges[path.back().second++].target; !isFree(next)) {
                continue;
            } else if (marks[next] == Mark::New) {
                marks[next] = Mark::Open;
                path.emplace_back(next, 0);
            } else if (marks[next] == Mark::Open) {
                marks[next] = Mark::OpenHead;
                heads.push_back(next);
            }
        }
    }
    return heads;
}

class Collector {
public:
    explicit Collector(const Analysis& analysis)
        : m_analysis(analysis), m_module(*analysis.module), m_uses(m_module.opcodes.size()),
          m_races(m_module.functions.size()) {
        for (const ptx::Opcode& opcode : m_module.opcodes) {
            const StoreForm form = storeFormOf(opcode);
            m_escapesGuard.push_back(form.extent == StoreForm::Extent::Opaque && form.space != StoreForm::Space::None);
        }
    }

    std::vector<Finding> run() {
        const RaceFinder races(m_module);
        forEachInParallel(m_races.size(),
                          [&](std::size_t index) { m_races[index] = races.find(m_module.functions[index]); });
        for (m_function = 0; m_function < m_module.functions.size(); ++m_function) {
            const ptx::Function& function = m_module.functions[m_function];
            if (function.isKernel && m_analysis.calls.recurses[m_function] && m_analysis.functions[m_function].metered)
                add(FindingKind::Recursion, function.span.begin,
                    "this kernel can recurse, and probes enlarge each stack frame: a host of your own may need a "
                    "larger stack");
            if (m_analysis.functions[m_function].metered)
                visitMetered(function);
            else if (!m_analysis.isTigModule || !tig::isProtocolKernel(function))
                add(FindingKind::UnmeteredFunction, function.span.begin,
                    demangled(function.name) + " is skipped: it costs nothing, and its loops cannot be stopped");
        }
        reportOpcodes();
        std::ranges::stable_sort(m_findings, {}, &Finding::offset);
        return std::move(m_findings);
    }

private:
    /// An opcode is reported once, at its first use.
    struct Uses {
        std::uint64_t count = 0;
        std::uint32_t function = 0;
        std::uint32_t offset = 0;
    };

    void add(FindingKind kind, std::uint32_t offset, std::string message) {
        m_findings.push_back({kind, m_function, offset, std::move(message)});
    }

    void visitMetered(const ptx::Function& function) {
        for (const ptx::Statement& statement : function.statements)
            if (statement.isInstruction())
                visitInstruction(function, statement);
        for (const ptx::Call& call : function.calls)
            visitCall(call, function.statements[call.statement].span.begin);
        for (std::size_t index = 0; index < function.blocks.size(); ++index)
            if (const ptx::Block& block = function.blocks[index]; !block.reachable)
                add(FindingKind::UnreachableBlock,
                    static_cast<std::uint32_t>(m_module.lines.startOf(m_module.firstLineOf(function, block))),
                    std::format("no path reaches block B{}", index));
        for (const std::uint32_t head : findFreeLoops(m_analysis, m_function))
            add(FindingKind::FreeLoop,
                static_cast<std::uint32_t>(
                    m_module.lines.startOf(m_module.firstLineOf(function, function.blocks[head]))),
                "a round of this loop can cost nothing in this cost model, so no limit can stop it");
        if (m_analysis.calls.recurses[m_function] && !function.isKernel && m_analysis.functions[m_function].fuel == 0)
            add(FindingKind::FreeLoop, function.span.begin,
                "this function can recurse, and costs nothing in this cost model, so no limit can stop it");
        for (const std::uint32_t statement : m_races[m_function])
            add(FindingKind::UnstableValue, function.statements[statement].span.begin,
                std::format("what this {} gives depends on how threads are scheduled, and a branch can depend on it",
                            m_module.opcodeOf(function.statements[statement]).mnemonic()));
        if (function.isKernel && m_analysis.functions[m_function].stopsByTrap)
            add(FindingKind::StopsByTrap, function.span.begin,
                "this kernel recurses, or its threads need one another, so running out of fuel ends it with a trap");
    }

    void visitInstruction(const ptx::Function& function, const ptx::Statement& instruction) {
        Uses& uses = m_uses[instruction.opcode][instruction.guarded ? 1 : 0];
        if (uses.count++ == 0) {
            uses.function = m_function;
            uses.offset = instruction.span.begin;
        }
        if (m_analysis.isTigModule && m_module.opcodeOf(instruction).flow == ptx::Flow::Trap)
            add(FindingKind::Trap, instruction.span.begin,
                "this trap ends the run with a fault; if it is CHECK_FUEL_LIMIT, remove it: loops test the limit "
                "themselves");
        if (m_escapesGuard[instruction.opcode])
            add(FindingKind::UnguardedStore, instruction.span.begin,
                "a tensor map says where this copy writes, so the meter cannot check that it misses the counters");
        if (instruction.namesSpecialRegister)
            for (const std::string_view name : ptx::namesIn(m_module, instruction))
                if (differsBetweenRuns(name) && !std::ranges::contains(function.hiddenSpecialRegisters, name))
                    add(FindingKind::UnstableValue, instruction.span.begin,
                        std::format("{} can differ between runs, and so can any branch that depends on it", name));
    }

    void visitCall(const ptx::Call& call, std::uint32_t offset) {
        if (call.kind == ptx::CallKind::External)
            add(FindingKind::UnmeteredCall, offset,
                demangled(call.target) + " is outside the module, so its work is not metered");
        else if (call.kind == ptx::CallKind::Indirect && m_analysis.calls.pointersMayLeave)
            add(FindingKind::UnmeteredCall, offset,
                "this pointer can lead out of the module, where no work is metered");
        else if (call.kind == ptx::CallKind::Direct && !m_analysis.functions[call.callee].metered)
            add(FindingKind::UnmeteredCall, offset, demangled(call.target) + " is skipped, so its work is not metered");
    }

    void reportOpcodes() {
        for (std::size_t index = 0; index < m_uses.size(); ++index) {
            const ptx::Opcode& opcode = m_module.opcodes[index];
            for (const std::size_t guarded : {0UZ, 1UZ}) {
                const Uses& uses = m_uses[index][guarded];
                const Price& price = m_analysis.prices[index][guarded];
                if (uses.count == 0 || (opcode.known && !price.rule.empty()))
                    continue;
                m_function = uses.function;
                add(opcode.known ? FindingKind::UnpricedInstruction : FindingKind::UnknownInstruction, uses.offset,
                    std::format("{}{} {}, and is charged {} ({})", guarded != 0 ? "guarded " : "", opcode.spelling,
                                opcode.known ? "is unpriced in this cost model" : "is an unknown instruction",
                                price.fuel, counted(uses.count, "use")));
            }
        }
    }

    const Analysis& m_analysis;
    const ptx::Module& m_module;
    std::vector<std::array<Uses, 2>> m_uses;
    std::vector<bool> m_escapesGuard;                ///< By opcode.
    std::vector<std::vector<std::uint32_t>> m_races; ///< By function.
    std::vector<Finding> m_findings;
    std::uint32_t m_function = 0;
};

} // namespace

std::string_view nameOf(FindingKind kind) {
    constexpr auto names = std::to_array<std::string_view>(
        {"unknown-instruction", "unpriced-instruction", "unmetered-function", "unmetered-call", "unreachable-block",
         "unstable-value", "trap", "stops-by-trap", "recursion", "free-loop", "unguarded-store"});
    return names[std::to_underlying(kind)];
}

std::vector<Finding> collectFindings(const Analysis& analysis) {
    return Collector(analysis).run();
}

} // namespace fuelscope::meter
