#include "meter/probes/LoopPlan.h"

#include "base/Parallel.h"
#include "meter/ptx/Calls.h"

#include <algorithm>

namespace fuelscope::meter {
namespace {

using ptx::none;

/// How much a tight loop may spend before the general test runs.
constexpr std::uint64_t fuelBetweenTests = 8192;
constexpr std::uint64_t fewestWorthwhileLaps = 4;
/// The most that a loop without any test may spend, and all of a kernel's, if it is to count as straight code.
constexpr std::uint64_t mostUntestedLoopFuel = 1 << 15;
constexpr std::uint64_t mostStraightLoopFuel = 1 << 12;
constexpr std::uint64_t mostLightFuel = 1 << 15;
/// A stack holds at most 2^16 frames, and ptxas may inline a few calls into each.
constexpr std::uint64_t mostUnwindingFuel = mostUnwoundFuel >> 18;
constexpr std::uint64_t saturatedFuel = 1ULL << 62;

struct LoopShape {
    bool tight = true;
    bool stirsInside = false; ///< Other than at its header.
    bool keepsRegisters = true;
    bool holdsTestedLoop = false;
    std::uint32_t latch = none;
    std::uint32_t backEdges = 0;
    std::uint32_t firstBlock = none; ///< With its inner loops, like the next two.
    std::uint32_t lastBlock = 0;
    std::uint64_t fuel = 0;
    std::vector<std::uint32_t> sideExits;

    /// `wholeFuel` is known if the inner loop needs no test.
    void include(const LoopShape& inner, std::optional<std::uint64_t> wholeFuel) {
        keepsRegisters &= inner.keepsRegisters;
        holdsTestedLoop |= !wholeFuel;
        firstBlock = std::min(firstBlock, inner.firstBlock);
        lastBlock = std::max(lastBlock, inner.lastBlock);
        fuel = std::min(fuel + wholeFuel.value_or(0), saturatedFuel);
    }
};

/// What a call can add to the thread's fuel without a test.
struct CallCost {
    bool isLight = true;
    bool keepsLaps = true; ///< It comes back, and leaves the caller's registers alone.
    std::uint64_t fuel = 0;

    void include(const CallCost& other) {
        *this = {isLight && other.isLight, keepsLaps && other.keepsLaps, std::max(fuel, other.fuel)};
    }
};

void noteEdge(const ptx::Function& function, std::uint32_t source, const ptx::Edge& edge,
              std::vector<LoopShape>& shapes) {
    const std::uint32_t from = function.blocks[source].loop;
    const std::uint32_t to = edge.target == none ? none : function.blocks[edge.target].loop;
    if (edge.isBack) {
        shapes[to].tight &= shapes[to].latch == none && edge.kind == ptx::EdgeKind::Taken;
        shapes[to].latch = source;
        ++shapes[to].backEdges;
    }
    // A block's taken edge comes first, so the latch is known by the time that its fall-through is seen.
    if (from != none && to != from && source != shapes[from].latch) {
        shapes[from].tight &= edge.target != none;
        shapes[from].sideExits.push_back(edge.target);
    }
}

bool staysRolled(const ptx::Module& module, const ptx::Function& function, const ptx::Block& header) {
    return std::ranges::any_of(
        std::span(function.statements).subspan(header.begin, header.entry - header.begin), [&](const auto& statement) {
            return statement.kind == ptx::StatementKind::Pragma && module.textOf(statement.span).contains("nounroll");
        });
}

class LoopPlanner {
public:
    LoopPlanner(const Analysis& analysis, std::span<const std::vector<Charge>> charges,
                const std::vector<bool>& endangersLaps, bool profile)
        : m_analysis(analysis), m_module(*analysis.module), m_charges(charges),
          m_endangersLaps(m_module, endangersLaps), m_profile(profile), m_plans(m_module.functions.size()) {}

    std::vector<LoopPlan> run() && {
        const auto hasCalls = [&](std::size_t index) { return !m_module.functions[index].calls.empty(); };
        forEachInParallel(m_plans.size(), [&](std::size_t index) {
            if (!hasCalls(index))
                plan(index);
        });
        for (const std::uint32_t index : m_analysis.calls.calleesFirst)
            if (hasCalls(index))
                plan(index);
        for (std::size_t index = 0; index < m_plans.size(); ++index)
            if (m_analysis.calls.recurses[index])
                plan(index);
        return std::move(m_plans);
    }

private:
    CallCost costOfFunction(std::size_t index) const {
        const LoopPlan& callee = m_plans[index];
        return {callee.isLight, callee.isLight && !m_endangersLaps.from(index),
                callee.isLight ? callee.untestedFuel : 0};
    }

    CallCost costOf(const ptx::Call& call) {
        if (call.kind == ptx::CallKind::Indirect && !m_throughPointer) {
            m_throughPointer = {.keepsLaps = !m_analysis.calls.pointersMayLeave};
            for (std::size_t index = 0; index < m_plans.size(); ++index)
                if (m_analysis.calls.isAddressTaken[index])
                    m_throughPointer->include(costOfFunction(index));
        }
        CallCost cost = call.kind == ptx::CallKind::Direct     ? costOfFunction(call.callee)
                        : call.kind == ptx::CallKind::Indirect ? *m_throughPointer
                                                               : CallCost{.keepsLaps = false};
        cost.keepsLaps &= !call.mayExit;
        return cost;
    }

    std::vector<LoopShape> findShapes(const ptx::Function& function, const FunctionMeter& meter) {
        std::vector<LoopShape> shapes(function.loops.size());
        for (const ptx::Loop& loop : function.loops)
            if (loop.parent != none)
                shapes[loop.parent].tight = false;
        for (std::uint32_t index = 0; index < function.blocks.size(); ++index) {
            const ptx::Block& block = function.blocks[index];
            if (!block.reachable)
                continue;
            for (const ptx::Edge& edge : function.edgesOf(block))
                noteEdge(function, index, edge, shapes);
            if (block.loop == none)
                continue;
            LoopShape& shape = shapes[block.loop];
            shape.firstBlock = std::min(shape.firstBlock, index);
            shape.lastBlock = index;
            const bool isHeader = function.loops[block.loop].header == index;
            // The latch could not see a label that we put inside a scope of the header's.
            if (isHeader && block.label < block.entry)
                shape.tight &= !std::ranges::contains(
                    std::span(function.statements).subspan(block.label, block.entry - block.label),
                    ptx::StatementKind::ScopeOpen, &ptx::Statement::kind);
            const ptx::Flow flow = m_module.opcodeOf(function.statements[block.end - 1]).flow;
            const CallCost call = block.call == none ? CallCost() : costOf(function.calls[block.call]);
            shape.fuel = std::min(shape.fuel + meter.blocks[index].fuel + call.fuel, saturatedFuel);
            shape.keepsRegisters &= call.keepsLaps;
            shape.tight &=
                call.keepsLaps && (flow == ptx::Flow::Next || flow == ptx::Flow::Branch || flow == ptx::Flow::Call);
            shape.stirsInside |= block.call != none || (!isHeader && meter.blocks[index].step.stirs);
        }
        return shapes;
    }

    TightLoop makeTight(std::uint32_t header, const LoopShape& shape, std::span<const Charge> charges) const {
        const std::uint32_t tail = charges[shape.latch].leader == header ? none : charges[shape.latch].leader;
        return {.header = header,
                .latch = shape.latch,
                .tail = tail,
                .mostLaps = fuelBetweenTests / std::max<std::uint64_t>(shape.fuel, 1),
                .lapFuel = charges[header].fuel + (tail == none ? 0 : charges[tail].fuel),
                .hasSideExits = !shape.sideExits.empty(),
                .signsByLaps = m_analysis.scheme == Scheme::Trail && !shape.stirsInside && !charges[header].step.stirs};
    }

    void planTests(std::size_t index, LoopPlan& plan) {
        const ptx::Function& function = m_module.functions[index];
        std::vector<LoopShape> shapes = findShapes(function, m_analysis.functions[index]);
        std::vector<std::uint32_t> tightOfLoop(shapes.size(), none);
        LoopForms forms(m_module, function);
        std::uint64_t shortFuel = 0;
        for (std::size_t loop = 0; loop < shapes.size(); ++loop) {
            const LoopShape& shape = shapes[loop];
            const std::uint32_t header = function.loops[loop].header;
            const bool isReadable = !function.irreducible && !m_sharesRegisters && shape.keepsRegisters &&
                                    !shape.holdsTestedLoop && shape.backEdges == 1 && shape.firstBlock == header &&
                                    shape.lastBlock == shape.latch && function.blocks[shape.latch].loop == loop;
            LoopForm form =
                isReadable && shape.fuel <= mostUntestedLoopFuel ? forms.of(header, shape.latch) : LoopForm();
            const std::uint64_t wholeFuel = form.mostLaps.value_or(0) * shape.fuel;
            const bool isShort = form.mostLaps && wholeFuel <= mostUntestedLoopFuel && !(m_profile && shape.tight);
            if (function.loops[loop].parent != none)
                shapes[function.loops[loop].parent].include(shape, isShort ? std::optional(wholeFuel) : std::nullopt);
            plan.hasLongLoops |= !isShort;
            if (isShort) {
                shortFuel += wholeFuel;
            } else if (function.irreducible || !shape.tight || shape.fuel > fuelBetweenTests / fewestWorthwhileLaps) {
                plan.blocks[header].testsAtEntry = true;
            } else {
                tightOfLoop[loop] = static_cast<std::uint32_t>(plan.loops.size());
                plan.loops.push_back(makeTight(header, shape, m_charges[index]));
                plan.loops.back().staysRolled = staysRolled(m_module, function, function.blocks[header]);
                if (shape.sideExits.empty())
                    plan.loops.back().counted = std::move(form.counted);
                plan.untestedFuel += fuelBetweenTests;
                for (const std::uint32_t exit : shape.sideExits)
                    plan.sideExits.emplace_back(exit, tightOfLoop[loop]);
            }
        }
        plan.untestedFuel += shortFuel;
        plan.hasLongLoops |= shortFuel > mostStraightLoopFuel;
        for (std::size_t block = 0; block < function.blocks.size(); ++block)
            if (function.blocks[block].loop != none)
                plan.blocks[block].loop = tightOfLoop[function.blocks[block].loop];
        std::ranges::sort(plan.sideExits);
        plan.sideExits.erase(std::ranges::unique(plan.sideExits).begin(), plan.sideExits.end());
    }

    void plan(std::size_t index) {
        const ptx::Function& function = m_module.functions[index];
        const FunctionMeter& meter = m_analysis.functions[index];
        const bool recurses = m_analysis.calls.recurses[index];
        LoopPlan& plan = m_plans[index] = {};
        plan.blocks.resize(function.blocks.size());
        plan.untestedFuel = meter.fuel;
        if (meter.metered && !function.loops.empty())
            planTests(index, plan);
        plan.hasLongLoops |= !meter.metered && !function.loops.empty();
        bool callsAreLight = true;
        for (const ptx::Call& call : function.calls) {
            const CallCost cost = costOf(call);
            plan.untestedFuel = std::min(plan.untestedFuel + cost.fuel, saturatedFuel);
            callsAreLight &= cost.isLight;
        }
        plan.isLight = !recurses && callsAreLight && plan.untestedFuel <= mostLightFuel;
        for (std::size_t block = 0; block < function.blocks.size(); ++block) {
            if (function.blocks[block].call == none)
                continue;
            const CallCost cost = costOf(function.calls[function.blocks[block].call]);
            plan.blocks[block].testsAfterCall = !cost.isLight && (!recurses || plan.untestedFuel > mostUnwindingFuel);
            // A skipped function's loops have no tests of their own.
            if (!meter.metered && cost.fuel != 0)
                plan.blocks[block].testsAfterCall = true;
        }
    }

    const Analysis& m_analysis;
    const ptx::Module& m_module;
    std::span<const std::vector<Charge>> m_charges;
    ptx::CallReach m_endangersLaps;
    bool m_profile;
    /// Before PTX 3.0, functions can, and a callee could then change a loop's counter.
    bool m_sharesRegisters = std::ranges::contains(m_module.variables, "reg", &ptx::Variable::space);
    std::vector<LoopPlan> m_plans;
    std::optional<CallCost> m_throughPointer;
};

} // namespace

std::vector<LoopPlan> planLoops(const Analysis& analysis, std::span<const std::vector<Charge>> charges,
                                const std::vector<bool>& endangersLaps, bool profile) {
    return LoopPlanner(analysis, charges, endangersLaps, profile).run();
}

} // namespace fuelscope::meter
