#include "meter/probes/GuardWriter.h"

#include "meter/probes/Layout.h"

#include <format>

namespace fuelscope::meter {
namespace {

/// Stores of at most this length have no 32-bit product that wraps around.
constexpr std::uint64_t longestSpan = 1ULL << 31;
/// No thread has more local memory, so a stack pointer that has moved less has not wrapped round.
constexpr std::uint64_t largestStack = 512 << 10;

/// Bits 16 to 47 of an address are all that tells granules apart. ptxas joins the shift and the sum.
std::string granuleCheckCode(const ProbeStyle& style, std::string_view address, bool inRegister) {
    return std::format("mov.b64 {{%fs_a, %fs_b}}, {};\n{}\nadd.u32 %fs_a, %fs_a, %fs_zone;\n"
                       "#0{} ## does this store hit the meter?",
                       address, funnelShiftCode(style, "%fs_a", "%fs_b", 32 - layout::granuleBits),
                       inRegister
                           ? "min.u32 %fs_nearest, %fs_nearest, %fs_a;"
                           : std::format("setp.lt.or.u32 %fs_wild, %fs_a, {}, %fs_wild;", layout::guardedGranules));
}

/// Clears %fs_p if a store of #0 bytes at the local address %fs_a lies between the two registers.
std::string allowRangeCode(std::string_view begin, std::string_view end, std::string_view what) {
    return std::format(R"(sub.s32 %fs_b, {}, #0;
        setp.lt.s32 %fs_q, %fs_a, {};
        setp.gt.or.s32 %fs_q, %fs_a, %fs_b, %fs_q;
        and.pred %fs_p, %fs_p, %fs_q; ## outside {}?)",
                       end, begin, what);
}

std::string spanCheckCode(bool inRegister) {
    return std::format(R"(mov.u32 %fs_a, #1;
        mul.wide.u32 %fs_y, %fs_a, #2; ## how far the store reaches
        setp.gt.u64 %fs_q, %fs_y, {};
        add.u64 %fs_y, %fs_y, {};
        mov.u64 %fs_z, __fuelscope_meter;
        sub.u64 %fs_x, %fs_z, %fs_x;
        add.u64 %fs_x, %fs_x, {};
        and.b64 %fs_x, %fs_x, 0xffffffffffff; ## how far it starts before the counters' end
        setp.lt.or.u64 %fs_q, %fs_x, %fs_y, %fs_q; ## does it hit the meter?
        #0{})",
                       longestSpan, layout::end - layout::hostLimit + layout::reach, layout::end,
                       inRegister ? "selp.b32 %fs_nearest, 0, %fs_nearest, %fs_q;"
                                  : "or.pred %fs_wild, %fs_wild, %fs_q;");
}

} // namespace

GuardWriter::GuardWriter(const ProbeStyle& style) {
    const SnippetMaker maker(style);
    const auto make = [&](std::string code) { return maker(Purpose::Guard, std::move(code)); };
    m_trap = make(std::format(R"(ld.global.u64 %fs_x, [__fuelscope_alarm];
        st.global.u64 [%fs_x], {:#x};
        setp.eq.u32 %fs_p, 0, 0;
        @%fs_p membar.sys; ## tell the host why
        trap;
        $fs_past_trap:)",
                              layout::wildStoreAlarm));
    m_openHandler = make("bra $fs_begin;\n$fs_caught:");
    m_closeHandler = make("$fs_begin:");
    m_findZone = make(std::format(R"(mov.u64 %fs_x, __fuelscope_meter;
        shr.u64 %fs_x, %fs_x, {};
        cvt.u32.u64 %fs_zone, %fs_x;
        sub.u32 %fs_zone, -{}, %fs_zone; ## minus the first guarded granule)",
                                  layout::granuleBits, layout::firstGuardedGranule));
    m_declareNearest = make(".reg .u32 %fs_nearest; ## the granule nearest to the meter's that a store has hit");
    for (const bool inRegister : {false, true})
        m_notes[inRegister ? 1 : 0] = {
            make(inRegister ? "mov.u32 %fs_nearest, 0xffffffff;" : "setp.ne.u32 %fs_wild, 0, 0;"),
            make((inRegister ? std::format("setp.lt.u32 %fs_wild, %fs_nearest, {};\n", layout::guardedGranules) : "") +
                 "@%fs_wild bra $fs_caught; ## a store has hit the meter"),
            make(granuleCheckCode(style, "#1", inRegister)), make(granuleCheckCode(style, "%fs_x", inRegister)),
            make(spanCheckCode(inRegister))};
    m_trapIf = make("@%fs_p bra $fs_caught; ## it would write outside the program's variables");
    m_trapNow = make("#0bra $fs_caught; ## there is no telling where this writes");

    m_move = make("mov.u64 %fs_x, #0;");
    m_widen = make("cvt.u64.u32 %fs_x, #0;");
    m_offset = make("add.s64 %fs_x, %fs_x, #0;");
    m_checkTable = make(R"(setp.ne.u32 %fs_p, 0, 0;
        #0setp.ge.u32 %fs_p, #1, #2;
        @%fs_p bra $fs_caught; ## past the table's end, it could jump over probes)");

    m_assumeLocal = make("setp.ne.u32 %fs_p, 0, 0;\n#0setp.eq.u32 %fs_p, 0, 0;\ncvt.u32.u64 %fs_a, %fs_x;");
    m_askLocal = make(R"(setp.ne.u32 %fs_p, 0, 0;
        #0isspacep.local %fs_p, %fs_x; ## does this store go to local memory?
        cvta.to.local.u64 %fs_x, %fs_x;
        cvt.u32.u64 %fs_a, %fs_x;)");
    m_allowVariable = make(R"(mov.u64 %fs_y, #0;
        cvt.u32.u64 %fs_b, %fs_y;
        sub.u32 %fs_b, %fs_a, %fs_b;
        setp.gt.and.u32 %fs_p, %fs_b, #1, %fs_p; ## outside this variable?)");
    m_allowCallers = make(allowRangeCode("%fs_low", "%fs_high", "the callers' variables"));

    // None of this depends on the direction in which the stack grows.
    m_noteStack = make(R"(.reg .b32 %fs_frameEnd, %fs_frameStack, %fs_first, %fs_last;
        alloca.u64 %fs_z, 0; ## where the function's own allocations start
        cvt.u32.u64 %fs_frameEnd, %fs_z;
        stacksave.u64 %fs_z;
        cvt.u32.u64 %fs_frameStack, %fs_z;)");
    m_findAllocated = make(R"(alloca.u64 %fs_z, 0; ## where they end
        cvt.u32.u64 %fs_last, %fs_z;
        min.u32 %fs_first, %fs_last, %fs_frameEnd;
        max.u32 %fs_last, %fs_last, %fs_frameEnd;)");
    m_allowAllocated = make(allowRangeCode("%fs_first", "%fs_last", "what it has allocated"));
    m_checkAllocation = make(std::format(R"(min.u64 %fs_x, %fs_x, {0};
        cvt.u32.u64 %fs_a, %fs_x;
        add.u32 %fs_a, %fs_a, #1;
        add.u32 %fs_a, %fs_a, %fs_last;
        sub.u32 %fs_a, %fs_a, %fs_first;
        setp.ne.u32 %fs_p, 0, 0;
        #0setp.ge.u32 %fs_p, %fs_a, {0};
        @%fs_p bra $fs_caught; ## more than a stack holds, so it could wrap round into the frame)",
                                         largestStack));
    m_checkStackPointer = make(R"(stacksave.u64 %fs_z;
        cvt.u32.u64 %fs_a, %fs_z;
        min.u32 %fs_b, %fs_a, %fs_frameStack;
        max.u32 %fs_a, %fs_a, %fs_frameStack;
        cvt.u32.u64 %fs_c, %fs_x;
        setp.lt.u32 %fs_q, %fs_c, %fs_b;
        setp.ne.u32 %fs_p, 0, 0;
        #0setp.gt.or.u32 %fs_p, %fs_c, %fs_a, %fs_q;
        @%fs_p bra $fs_caught; ## the stack has never been there in this call)");
}

void GuardWriter::writeSetUp(Splicer& out, const GuardPlan& plan) const {
    if (plan.checks.empty())
        return;
    out.add(m_openHandler);
    out.add(m_trap);
    out.add(m_closeHandler);
    if (plan.movesStack)
        out.add(m_noteStack);
    if (plan.checksGlobal) {
        out.add(m_findZone);
        if (plan.notesInRegister)
            out.add(m_declareNearest);
        writeRestart(out, plan);
    }
}

void GuardWriter::writeCheck(Splicer& out, const GuardPlan& plan, const StoreCheck& check, std::string_view guard,
                             bool knowsFrames) const {
    if (check.kind == StoreCheck::Kind::Hopeless) {
        out.add(m_trapNow, {guard});
    } else if (check.kind == StoreCheck::Kind::TableIndex) {
        out.add(m_checkTable, {guard, check.base, Literal(check.end)});
    } else if (check.kind == StoreCheck::Kind::Allocation) {
        writeFindAllocated(out);
        writeAddress(out, check, 0);
        out.add(m_checkAllocation, {guard, Literal(std::min<std::uint64_t>(check.begin, largestStack))});
    } else if (check.kind == StoreCheck::Kind::StackPointer) {
        writeAddress(out, check, 0);
        out.add(m_checkStackPointer, {guard});
    } else {
        if (check.mayBeGlobal)
            writeGlobalCheck(out, notesOf(plan), check, guard);
        if (check.mayBeLocal)
            writeLocalCheck(out, plan, check, guard, knowsFrames);
    }
}

void GuardWriter::writeAddress(Splicer& out, const StoreCheck& check, std::int64_t offset) const {
    out.add(check.form == StoreCheck::Base::Register32 ? m_widen : m_move, {check.base});
    if (offset != 0)
        out.add(m_offset, {Literal(offset)});
}

void GuardWriter::writeGlobalCheck(Splicer& out, const Notes& notes, const StoreCheck& check,
                                   std::string_view guard) const {
    constexpr auto reach = static_cast<std::int64_t>(layout::reach);
    const bool isNear = check.begin >= -reach && check.end <= reach && check.begin < check.end;
    if (!check.length.empty()) {
        writeAddress(out, check, check.begin);
        out.add(notes.checkSpan, {guard, check.length, Literal(check.scale)});
    } else if (isNear && check.form == StoreCheck::Base::Register64) {
        out.add(notes.checkRegister, {guard, check.base});
    } else {
        writeAddress(out, check, check.begin);
        out.add(notes.checkAddress, {guard});
    }
}

void GuardWriter::writeLocalCheck(Splicer& out, const GuardPlan& plan, const StoreCheck& check, std::string_view guard,
                                  bool knowsFrames) const {
    writeAddress(out, check, check.begin);
    out.add(check.mayBeGlobal ? m_askLocal : m_assumeLocal, {guard});
    const std::uint64_t bytes = static_cast<std::uint64_t>(check.end) - static_cast<std::uint64_t>(check.begin);
    // Only `st` may write to local memory at all, and it has no length.
    if (check.length.empty()) {
        for (const LocalRange& variable : check.locals)
            if (variable.bytes >= bytes)
                out.add(m_allowVariable, {variable.name, Literal(variable.bytes - bytes)});
        if (knowsFrames)
            out.add(m_allowCallers, {Literal(bytes)});
        if (plan.movesStack) {
            writeFindAllocated(out);
            out.add(m_allowAllocated, {Literal(bytes)});
        }
    }
    out.add(m_trapIf);
}

} // namespace fuelscope::meter
