#include "meter/probes/FunctionWriter.h"

#include "meter/probes/CallWriter.h"
#include "meter/ptx/Calls.h"
#include "meter/ptx/Operands.h"

#include <algorithm>

namespace fuelscope::meter {
namespace {

using ptx::Flow;
using ptx::none;

class FunctionWriter {
public:
    FunctionWriter(const ProbeKit& kit, std::size_t index, Splicer& out)
        : m_kit(kit), m_index(index), m_out(out), m_probes(kit.probes), m_module(*kit.analysis.module),
          m_function(m_module.functions[index]), m_meter(kit.analysis.functions[index]), m_loops(kit.plan.loops[index]),
          m_charges(kit.plan.charges[index]), m_guard(kit.plan.guards[index]),
          m_profile(kit.plan.profiles.empty() || !m_meter.metered ? nullptr : &kit.plan.profiles[index]),
          m_calls(kit, index, out), m_check(m_guard.checks.begin()), m_sideExit(m_loops.sideExits.begin()),
          m_stopForm(m_meter.stopsByTrap ? 1 : 0), m_readsEarly(!m_function.hiddenSpecialRegisters.empty()),
          m_tests(!m_function.isKernel || m_loops.hasLongLoops ||
                  !std::ranges::all_of(m_function.calls, ptx::isRuntimeCall)) {
        const auto ends =
            std::ranges::count_if(m_function.blocks, [&](const auto& block) { return endsThread(lastOf(block)); });
        const bool endsAtBrace = m_function.isKernel && m_function.fallsOffEnd();
        // Compilers give a kernel one plain `ret`. The report reads best right before it.
        m_reportsInPlace = ends == 1 && !endsAtBrace && std::ranges::none_of(m_function.blocks, [&](const auto& block) {
                               return endsThread(lastOf(block)) && lastOf(block).guarded;
                           });
        m_reportsAtEnd = !m_reportsInPlace && (ends > 0 || endsAtBrace);
    }

    void write() {
        writeSetUp();
        for (std::uint32_t block = 0; block < m_function.blocks.size(); ++block) {
            writeEntry(block);
            writeEnd(block);
        }
        m_out.before(m_function.span.end - 1);
        if (!m_function.isKernel && m_function.fallsOffEnd()) {
            writeReturn();
            if (m_reportsAtEnd)
                m_out.add(m_probes.returnAtEnd);
        }
        if (m_reportsAtEnd) {
            m_out.add(m_probes.reportLabel);
            writeReport();
            m_out.add(m_probes.endThread);
        }
    }

private:
    const ptx::Statement& lastOf(const ptx::Block& block) const { return m_function.statements[block.end - 1]; }
    bool endsThread(const ptx::Statement& instruction) const {
        const Flow flow = m_module.opcodeOf(instruction).flow;
        return flow == Flow::Exit || (flow == Flow::Return && m_function.isKernel);
    }
    std::string guardOf(const ptx::Statement& instruction) const {
        return instruction.guarded ? "@" + ptx::guardOf(m_module, instruction).condition() + " " : "";
    }
    Literal newLabel() { return Literal(m_labels++); }

    std::uint32_t startOf(std::uint32_t statement) const {
        return statement < m_function.statements.size() ? m_function.statements[statement].span.begin
                                                        : m_function.span.end - 1;
    }
    bool isPragmaWith(std::uint32_t statement, std::string_view word) const {
        return m_function.statements[statement].kind == ptx::StatementKind::Pragma &&
               m_module.textOf(m_function.statements[statement].span).contains(word);
    }
    /// Just after the previous statement, and so before any label that this one starts with.
    void goToGapBefore(std::uint32_t statement) {
        m_out.between(statement == 0 ? m_function.bodyBegin + 1 : m_function.statements[statement - 1].span.end,
                      startOf(statement));
    }

    /// ptxas crashes on an instruction between a `#line` and a `.loc`, and a mask belongs to the load after it.
    void goToEntry(const ptx::Block& block) {
        std::uint32_t entry = block.entry;
        while (entry < block.end && m_function.statements[entry].kind == ptx::StatementKind::Declaration)
            ++entry;
        for (std::uint32_t at = entry; at > block.begin && !m_function.statements[at - 1].isInstruction(); --at) {
            if (isPragmaWith(at - 1, "used_bytes_mask")) {
                entry = at - 1;
                break;
            }
            if (m_function.statements[at - 1].kind != ptx::StatementKind::Location)
                break;
        }
        if (entry > 0 && m_module.text[startOf(entry - 1)] == '#')
            while (entry < block.end && m_function.statements[entry].kind == ptx::StatementKind::Location)
                ++entry;
        m_out.before(startOf(entry));
    }

    /// The last block that every thread passes before any loop or call. Looking at the flag only there hides its load.
    std::uint32_t lastBlockOfPrologue() const {
        std::uint32_t found = none;
        std::uint32_t furthest = 0;
        for (std::uint32_t index = 0; index < m_function.blocks.size(); ++index) {
            const ptx::Block& block = m_function.blocks[index];
            if (block.loop != none || block.call != none || m_function.irreducible)
                break;
            found = furthest <= index && block.reachable ? index : found;
            for (const ptx::Edge& edge : m_function.edgesOf(block))
                furthest = std::max(furthest, edge.target);
        }
        return found;
    }

    void writeSetUp() {
        goToGapBefore(0);
        if (m_meter.metered)
            m_out.add(m_probes.markMetered);
        m_out.add(m_probes.declare);
        m_kit.laps.writeSetUp(m_out, m_loops);
        if (m_function.isKernel)
            m_out.add(m_probes.startThread);
        m_calls.writeSetUp();
        m_kit.guard.writeSetUp(m_out, m_guard);
        if (m_tests)
            m_out.add(m_probes.setBudget);
        // A trap ends the threads that have not started too.
        if (m_function.isKernel && m_tests && !m_meter.stopsByTrap) {
            m_out.add(m_probes.readStopped);
            m_leavesAfter = lastBlockOfPrologue();
            if (m_leavesAfter == none)
                m_out.add(m_probes.leaveIfStopped);
        }
        if (m_readsEarly)
            m_out.add(m_probes.readPosition);
        if (m_profile != nullptr)
            m_kit.profile.writeSetUp(m_out, *m_profile);
        if (!m_function.isKernel && !m_loops.isLight)
            writeTest();
    }

    void writeTrapIfWild() {
        if (m_guard.checksGlobal)
            m_kit.guard.writeTrapIfWild(m_out, m_guard);
    }

    void writeTest() {
        const Literal label = newLabel();
        m_out.add(m_probes.skipIfWithin, {label});
        writeTrapIfWild();
        m_out.add(m_probes.flush[m_stopForm], {label});
    }

    void writeSignature(std::uint32_t block) {
        const SignatureStep step = m_charges[block].step;
        if (step.stirs)
            m_out.add(m_probes.stir);
        if (step.constant != 0)
            m_out.add(m_probes.sign, {Literal(step.constant, 16), m_kit.style.scheme == Scheme::Path
                                                                      ? "B" + std::to_string(block)
                                                                      : blocksOfCharge(m_charges, block)});
    }

    void writeFuel(std::uint32_t block) {
        if (m_charges[block].fuel != 0)
            m_out.add(m_probes.charge, {Literal(m_charges[block].fuel), blocksOfCharge(m_charges, block)});
    }

    void writeCharge(std::uint32_t block) {
        const std::uint32_t number = m_loops.blocks[block].loop;
        if (number == none || (block != m_loops.loops[number].header && block != m_loops.loops[number].tail)) {
            writeSignature(block);
            writeFuel(block);
            return;
        }
        const TightLoop& loop = m_loops.loops[number];
        if (block == loop.header) {
            if (loop.hasSideExits && loop.signsByLaps)
                writeSignature(block);
            if (loop.hasSideExits)
                writeFuel(block);
            if (m_profile != nullptr)
                m_kit.profile.writeLoopStart(m_out, *m_profile, number);
            m_kit.laps.writeOpening(m_out, loop, number);
        }
        if (!loop.signsByLaps)
            writeSignature(block);
    }

    void writeEntry(std::uint32_t index) {
        const ptx::Block& block = m_function.blocks[index];
        goToEntry(block);
        for (; m_sideExit != m_loops.sideExits.end() && m_sideExit->first == index; ++m_sideExit)
            m_kit.laps.writeCharge(m_out, m_loops.loops[m_sideExit->second], m_sideExit->second, m_charges);
        if (m_meter.metered)
            writeCharge(index);
        if (m_profile != nullptr) {
            m_kit.profile.writeLeavingNests(m_out, *m_profile, m_kit.plan.firstCounters[m_index], index);
            m_kit.profile.writeCount(m_out, *m_profile, m_kit.plan.firstCounters[m_index], index);
        }
        if (m_loops.blocks[index].testsAtEntry)
            writeTest();
        // The thread may end out there. The fuel does not change inside a block, and this is outside the call sequence.
        if (block.call != none && !m_calls.isRedirected(block.call) &&
            !ptx::isRuntimeCall(m_function.calls[block.call])) {
            writeTrapIfWild();
            m_out.add(m_probes.flush[m_stopForm], {newLabel()});
        }
    }

    /// Those before the statement, and its own.
    void writeChecksUpTo(std::uint32_t statement) {
        for (; m_check != m_guard.checks.end() && m_check->statement <= statement; ++m_check) {
            m_out.before(startOf(m_check->statement));
            m_kit.guard.writeCheck(m_out, m_guard, *m_check, guardOf(m_function.statements[m_check->statement]),
                                   m_kit.plan.knowsFrames[m_index]);
        }
    }

    void writeCall(std::uint32_t index) {
        const std::uint32_t number = m_function.blocks[index].call;
        const ptx::Call& call = m_function.calls[number];
        writeChecksUpTo(call.statement);
        m_out.before(startOf(call.statement));
        if (!ptx::isRuntimeCall(call))
            writeTrapIfWild();
        if (m_calls.isRedirected(number)) {
            m_calls.writeCall(number);
            goToGapBefore(call.statement + 1);
            m_calls.writeAfterCall(number);
            if (m_guard.checksGlobal)
                m_kit.guard.writeRestart(m_out, m_guard);
        }
        for (std::uint32_t at = call.statement + 1; at < call.sequenceEnd; ++at) {
            writeChecksUpTo(at);
            if (m_calls.isRedirected(number) && m_calls.loadsResult(number, m_function.statements[at])) {
                goToGapBefore(at + 1);
                m_calls.writeLoadAgain(number, m_function.statements[at]);
            }
        }
        if (m_loops.blocks[index].testsAfterCall) {
            goToGapBefore(call.sequenceEnd);
            writeTest();
        }
    }

    void writeEnd(std::uint32_t index) {
        const ptx::Block& block = m_function.blocks[index];
        if (block.call != none) {
            writeCall(index);
            return;
        }
        writeChecksUpTo(block.end - 1);
        const ptx::Statement& last = lastOf(block);
        const std::uint32_t loop = m_loops.blocks[index].loop;
        m_out.before(last.span.begin);
        if (index == m_leavesAfter) {
            if (m_module.opcodeOf(last).flow == Flow::Next)
                goToGapBefore(block.end);
            if (m_check != m_guard.checks.begin())
                writeTrapIfWild();
            m_out.add(m_probes.leaveIfStopped);
        }
        if (loop != none && m_loops.loops[loop].latch == index)
            writeLatch(loop);
        else if (endsThread(last) && m_reportsInPlace)
            writeReport();
        else if (endsThread(last))
            m_out.add(m_probes.jumpToReport, {guardOf(last)});
        else if (m_module.opcodeOf(last).flow == Flow::Return)
            writeReturn();
    }

    void writeLatch(std::uint32_t number) {
        const TightLoop& loop = m_loops.loops[number];
        const ptx::Statement& branch = lastOf(m_function.blocks[loop.latch]);
        const auto guard = branch.guarded ? std::optional(ptx::guardOf(m_module, branch)) : std::nullopt;
        if (m_profile != nullptr)
            m_kit.profile.writeLapEnd(m_out, *m_profile, number);
        m_kit.laps.writeAgain(m_out, loop, number, guard);
        if (m_profile != nullptr)
            m_kit.profile.writeLoopEnd(m_out, *m_profile, number);
        m_kit.laps.writeCharge(m_out, loop, number, m_charges);
        if (loop.hasSideExits)
            m_kit.laps.writeRefund(m_out, loop, m_charges);
        if (guard)
            m_kit.laps.writeSkip(m_out, number, *guard);
        writeTest();
        if (guard) {
            goToGapBefore(m_function.blocks[loop.latch].end);
            m_kit.laps.writeAfter(m_out, number);
        }
    }

    void writeProfileFlush() {
        if (m_profile != nullptr)
            m_kit.profile.writeFlush(m_out, *m_profile, m_kit.plan.firstCounters[m_index], newLabel());
    }

    void writeReturn() {
        writeTrapIfWild();
        writeProfileFlush();
        m_kit.convention.returnState(m_out, m_function.results);
    }

    void writeReport() {
        // Without a branch before them, the sums overlap with the kernel's last loads. Every lane must get past them.
        const bool trapsLate = m_kit.style.warpSum == WarpSum::Redux && !m_kit.style.wideFuel;
        if (!trapsLate)
            writeTrapIfWild();
        writeProfileFlush();
        if (!m_readsEarly)
            m_out.add(m_probes.readPosition);
        m_out.add(m_function.isKernel ? m_probes.sumResults : m_probes.sumResultsInCallee);
        if (trapsLate)
            writeTrapIfWild();
        m_out.add(m_probes.report);
        if (m_tests)
            m_out.add(m_probes.audit[m_stopForm]);
        m_out.add(m_probes.reportEnd);
    }

    const ProbeKit& m_kit;
    std::size_t m_index;
    Splicer& m_out;
    const Probes& m_probes;
    const ptx::Module& m_module;
    const ptx::Function& m_function;
    const FunctionMeter& m_meter;
    const LoopPlan& m_loops;
    std::span<const Charge> m_charges;
    const GuardPlan& m_guard;
    const ProfilePlan* m_profile;
    CallWriter m_calls;
    std::vector<StoreCheck>::const_iterator m_check;
    std::vector<std::pair<std::uint32_t, std::uint32_t>>::const_iterator m_sideExit;
    std::size_t m_stopForm;
    bool m_readsEarly; ///< Special registers must be read before the body's declarations hide them.
    bool m_tests;
    bool m_reportsInPlace = false;
    bool m_reportsAtEnd = false;
    std::uint32_t m_leavesAfter = none;
    std::uint64_t m_labels = 0;
};

} // namespace

void writeProbes(const ProbeKit& kit, std::size_t function, Splicer& out) {
    FunctionWriter(kit, function, out).write();
}

} // namespace fuelscope::meter
