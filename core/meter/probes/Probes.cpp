#include "meter/probes/Probes.h"

#include "meter/probes/Layout.h"

#include <algorithm>
#include <format>

namespace fuelscope::meter {
namespace {

/// A full GPU holds about 2^18 threads, so with this share each it overshoots the limit about fourfold, and a run
/// that stays within the limit makes at most 2^16 flushes.
constexpr unsigned budgetShift = 16;
constexpr std::uint64_t smallestBudget = 1024;

std::string budgetCode(const ProbeStyle& style) {
    if (!style.limitIsPlaceholder)
        return std::format("mov.<fuel> %fs_budget, {}; ## fuel between two looks at the total\n",
                           std::clamp(style.limit >> budgetShift, smallestBudget, largestBudget));
    return std::format(R"(mov.u64 %fs_x, <limit>; ## TIG's runtime puts the limit here
        shr.u64 %fs_x, %fs_x, {};
        max.u64 %fs_x, %fs_x, {};
        min.u64 %fs_x, %fs_x, {};
        cvt.<fuel>.u64 %fs_budget, %fs_x; ## fuel between two looks at the total
    )",
                       budgetShift, smallestBudget, largestBudget);
}

std::string positionCode() {
    std::string code = "mov.u32 %fs_place, %tid.x; ## the thread's position in the grid\n";
    const auto* weight = path::positionWeights.begin();
    for (const char* coordinate : {"%tid.y", "%tid.z", "%ctaid.x", "%ctaid.y", "%ctaid.z"})
        code +=
            std::format("mov.u32 %fs_a, {};\nmad.lo.u32 %fs_place, %fs_a, {:#x}, %fs_place;\n", coordinate, *weight++);
    return code + "mov.u32 %fs_below, %lanemask_lt;";
}

/// Leaves the warp's sums in %fs_a, %fs_b and %fs_fuel of every lane. Any grouping of lanes gives the same totals.
std::string warpSumCode(const ProbeStyle& style) {
    const std::string_view merge = style.scheme == Scheme::Tig ? "xor.b32" : "add.u32";
    std::vector<std::pair<std::string_view, std::string_view>> sums{{"%fs_a", merge}, {"%fs_b", merge}};
    if (!style.wideFuel)
        sums.emplace_back("%fs_fuel", "add.u32");

    std::string code = "activemask.b32 %fs_lanes; ## sum over the lanes that end together\n";
    if (style.warpSum == WarpSum::Redux) {
        for (const auto& [value, operation] : sums)
            code += std::format("redux.sync.{1} {0}, {0}, %fs_lanes;\n", value, operation);
    } else {
        code +=
            "setp.ne.u32 %fs_p, %fs_lanes, 0xffffffff;\n@%fs_p bra $fs_add; ## part of a warp: each lane for itself\n";
        for (unsigned distance = 16; distance > 0; distance /= 2)
            for (const auto& [value, operation] : sums)
                code += std::format("shfl.sync.bfly.b32 %fs_c, {0}, {2}, 31, 0xffffffff;\n{1} {0}, {0}, %fs_c;\n",
                                    value, operation, distance);
    }
    return code;
}

std::string resultsCode(const ProbeStyle& style, bool inCallee) {
    std::string code =
        style.scheme == Scheme::Tig
            ? "mov.b64 {%fs_a, %fs_b}, %fs_state;\n"
            : std::format(R"({} %fs_a, %fs_state, %fs_place; ## mix the path with the position
        mul.wide.u32 %fs_x, %fs_a, {:#x};
        mov.b64 {{%fs_a, %fs_b}}, %fs_x;
        xor.b32 %fs_b, %fs_a, %fs_b;
        mul.wide.u32 %fs_x, %fs_a, %fs_b;
        mov.b64 {{%fs_a, %fs_b}}, %fs_x;
        and.b32 %fs_a, %fs_a, {:#x};
    )",
                          style.scheme == Scheme::Path ? "xor.b32" : "add.u32", path::mixMultiplier, path::lowWordMask);
    if (inCallee)
        code += R"(and.b32 %fs_a, %fs_a, %fs_linked; ## no signature under a kernel that keeps none
            and.b32 %fs_b, %fs_b, %fs_linked;
        )";
    if (style.wideFuel)
        code += "mov.u64 %fs_x, %fs_fuel;\n" + flushCode(style, false, "$fs_flushed") + "$fs_flushed:\n";
    if (style.warpSum != WarpSum::None)
        code += warpSumCode(style);
    return code;
}

std::string reportCode(const ProbeStyle& style) {
    std::string code;
    if (style.warpSum != WarpSum::None)
        code = R"(and.b32 %fs_c, %fs_below, %fs_lanes;
            setp.ne.u32 %fs_p, %fs_c, 0;
            @%fs_p bra $fs_done; ## the lowest lane reports for all
        )";
    if (style.warpSum == WarpSum::Shuffle)
        code += "$fs_add:\n";
    // An address that ptxas knows to be the same in all lanes would make it sum over the warp a second time.
    code += std::format("and.b32 %fs_c, %fs_place, {:#x}; ## pick a stripe\n", (layout::stripeCount - 1) * 32);
    static_assert(layout::stripeBytes == 32 * 4);
    code += R"(mov.u64 %fs_y, __fuelscope_meter;
        mad.wide.u32 %fs_y, %fs_c, 4, %fs_y;
        mov.b64 %fs_x, {%fs_a, %fs_b};
        red.global.<merge> [%fs_y+<signature at>], %fs_x; ## signature
    )";
    if (!style.wideFuel)
        code += "cvt.u64.u32 %fs_x, %fs_fuel;\nred.global.add.u64 [%fs_y+<fuel at>], %fs_x; ## fuel\n";
    return code;
}

/// Threads that end within their budget never look at the total, so a huge grid of them would never stop. With a
/// chance that grows with its fuel, a warp moves its stripe into the total: up to 1/16 of the limit stays unseen.
std::string auditCode(const ProbeStyle& style, bool trap) {
    if (style.wideFuel)
        return "";
    return R"(clz.b32 %fs_c, %fs_budget; ## now and then, move the stripe into the total
        sub.u32 %fs_c, %fs_c, 3;
        shr.u32 %fs_c, %fs_place, %fs_c;
        setp.le.u32 %fs_p, %fs_fuel, %fs_c;
        @%fs_p bra $fs_done;
        atom.global.exch.b64 %fs_x, [%fs_y+<fuel at>], 0;
    )" + flushCode(style, trap, "$fs_done");
}

/// One thread visits every stripe, with `body` seeing its address in %fs_y.
std::string overStripes(std::string_view body) {
    return std::format(R"(mov.u64 %fs_y, __fuelscope_meter;
        mov.u32 %fs_a, 0;
        $fs_next:
        {}
        add.u64 %fs_y, %fs_y, <stripe bytes>;
        add.u32 %fs_a, %fs_a, 1;
        setp.lt.u32 %fs_p, %fs_a, <stripes>;
        @%fs_p bra $fs_next;
    )",
                       body);
}

void makeSetUp(Probes& probes, const ProbeStyle& style, const SnippetMaker& make) {
    probes.banner = make(Purpose::SetUp, "## #0");
    // Weak, so that modules which are linked together share one total.
    probes.counters =
        make(Purpose::SetUp, std::format(R"(<weak>.global .align 128 .u64 __fuelscope_meter[{}]; ## counters in a moat
        <weak>.global .align 8 .u64 __fuelscope_alarm = __fuelscope_meter; ## a host may point this at its own memory
        <weak>.global .u8 __fuelscope_probes#0; ## their version)",
                                         layout::meterBytes / sizeof(std::uint64_t)));
    probes.split = make(Purpose::Split, "## the line goes on below");
    probes.registerCap = make(Purpose::SetUp, ".maxnreg #0 ## so that every block size of the original still fits");
    probes.markMetered = make(Purpose::SetUp, ".reg .pred %fs_metered; ## this function is not skipped");
    probes.declare = make(Purpose::SetUp, R"(.reg .<state> %fs_state;
        .reg .<fuel> %fs_fuel, %fs_budget;
        .reg .b32 %fs_a, %fs_b, %fs_c, %fs_place, %fs_below, %fs_lanes, %fs_zone, %fs_low, %fs_high, %fs_linked;
        .reg .b64 %fs_x, %fs_y, %fs_z;
        .reg .pred %fs_p, %fs_q, %fs_wild;)");
    probes.startThread = make(Purpose::SetUp, "mov.<state> %fs_state, <seed>;\nmov.<fuel> %fs_fuel, 0;");
    probes.setBudget = make(Purpose::SetUp, budgetCode(style));
    probes.readStopped = make(Purpose::SetUp, ".reg .u32 %fs_stopped;\nld.global.u32 %fs_stopped, [<stopped>];");
    probes.leaveIfStopped = make(Purpose::Limit, R"(setp.ne.u32 %fs_p, %fs_stopped, 0;
        @%fs_p exit; ## the run is already out of fuel)");
}

void makeBlockProbes(Probes& probes, const ProbeStyle& style, const SnippetMaker& make) {
    // ptxas joins the rotation and the sum that follows it in one instruction.
    probes.stir = make(Purpose::Signature, "mul.lo.u32 %fs_state, %fs_state, <K>; ## stir\n" +
                                               funnelShiftCode(style, "%fs_state", "%fs_state", trail::rotation));
    probes.sign =
        make(Purpose::Signature, style.scheme == Scheme::Tig    ? "xor.b64 %fs_state, %fs_state, #0; ## #1"
                                 : style.scheme == Scheme::Path ? "mad.lo.u32 %fs_state, %fs_state, <K>, #0; ## #1"
                                                                : "add.u32 %fs_state, %fs_state, #0; ## #1");
    probes.charge = make(Purpose::Fuel, "add.<fuel> %fs_fuel, %fs_fuel, #0; ## #1");
}

void makeTests(Probes& probes, const ProbeStyle& style, const SnippetMaker& make) {
    probes.skipIfWithin = make(Purpose::Limit, R"(setp.lt.<fuel> %fs_p, %fs_fuel, %fs_budget;
        @%fs_p bra $fs_on#0; ## within its budget)");
    for (const bool trap : {false, true}) {
        probes.flush[trap ? 1 : 0] = make(Purpose::Limit, "cvt.u64.<fuel> %fs_x, %fs_fuel;\nmov.<fuel> %fs_fuel, 0;\n" +
                                                              flushCode(style, trap, "$fs_on#0") + "$fs_on#0:");
        probes.audit[trap ? 1 : 0] = make(Purpose::Exit, auditCode(style, trap));
    }
}

void makeEnds(Probes& probes, const ProbeStyle& style, const SnippetMaker& make) {
    probes.readPosition = make(Purpose::Exit, positionCode());
    probes.returnAtEnd = make(Purpose::Call, "ret;\n$fs_past_return:");
    probes.jumpToReport = make(Purpose::Exit, "#0bra $fs_exit;");
    probes.reportLabel = make(Purpose::Exit, "$fs_exit:");
    probes.sumResults = make(Purpose::Exit, resultsCode(style, false));
    probes.sumResultsInCallee = make(Purpose::Exit, resultsCode(style, true));
    probes.report = make(Purpose::Exit, reportCode(style));
    probes.reportEnd = make(Purpose::Exit, "$fs_done:");
    probes.endThread = make(Purpose::Exit, "exit;\n$fs_past_exit:");
}

/// TIG's globals lie outside the guard, so the meter keeps the true total, and only ever lets them add to it.
/// Other launches may be running, so the stripes are emptied by atomics.
void makeTigProbes(Probes& probes, const SnippetMaker& make) {
    const std::string declare =
        ".reg .b64 %fs_fuel, %fs_state, %fs_x, %fs_y, %fs_z;\n.reg .b32 %fs_a;\n.reg .pred %fs_p;\n";
    probes.tigInitialise = make(Purpose::SetUp, declare + R"(st.global.u64 [<total>], 0;
        st.global.u64 [<stopped>], 0;
        st.global.u64 [<seen>], 0;
    )" + overStripes("st.global.v2.u64 [%fs_y+<fuel at>], {0, 0}; ## clear the stripes"));
    const std::string takeFuel = R"(ld.global.u64 %fs_x, [gbl_FUELUSAGE]; ## take in what others have added to it
        ld.global.u64 %fs_y, [<seen>];
        max.u64 %fs_x, %fs_x, %fs_y;
        st.global.u64 [<seen>], %fs_x;
        sub.u64 %fs_x, %fs_x, %fs_y;
        atom.global.add.u64 %fs_y, [<total>], %fs_x;
        add.u64 %fs_y, %fs_y, %fs_x;
        setp.lt.u64 %fs_p, %fs_y, %fs_x; ## past 2^64?
        @%fs_p st.global.u64 [<stopped>], 1;
    )";
    probes.tigTakeFuel = make(Purpose::Exit, takeFuel);
    probes.tigFinalise = make(Purpose::Exit, declare + takeFuel + R"(mov.u64 %fs_fuel, 0;
        ld.global.u64 %fs_state, [gbl_SIGNATURE];
    )" + overStripes(R"(atom.global.exch.b64 %fs_x, [%fs_y+<fuel at>], 0; ## move each stripe into TIG's globals
        atom.global.exch.b64 %fs_z, [%fs_y+<signature at>], 0;
        add.u64 %fs_fuel, %fs_fuel, %fs_x;
        <merge> %fs_state, %fs_state, %fs_z;)") +
                                                 R"(atom.global.add.u64 %fs_x, [<total>], %fs_fuel;
        add.u64 %fs_fuel, %fs_fuel, %fs_x;
        st.global.u64 [<seen>], %fs_fuel;
        st.global.u64 [gbl_FUELUSAGE], %fs_fuel;
        st.global.u64 [gbl_SIGNATURE], %fs_state;
        ld.volatile.global.u64 %fs_x, [<stopped>];
        setp.ne.u64 %fs_p, %fs_x, 0;
        setp.gt.or.u64 %fs_p, %fs_fuel, <limit>, %fs_p; ## past the limit?
        @%fs_p st.global.u64 [<stopped>], 1;
        @%fs_p st.global.u64 [gbl_ERRORSTAT], 1;)");
}

} // namespace

Probes::Probes(const ProbeStyle& style) {
    const SnippetMaker make(style);
    makeSetUp(*this, style, make);
    makeBlockProbes(*this, style, make);
    makeTests(*this, style, make);
    makeEnds(*this, style, make);
    if (style.isTigModule)
        makeTigProbes(*this, make);
}

} // namespace fuelscope::meter
