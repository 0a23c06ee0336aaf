#include "meter/probes/ProbeStyle.h"

#include "meter/probes/Layout.h"

#include <format>

namespace fuelscope::meter {

SnippetMaker::SnippetMaker(const ProbeStyle& style) : m_style(style) {
    const bool isTig = style.scheme == Scheme::Tig;
    const auto inMeter = [](std::uint64_t offset) { return std::format("__fuelscope_meter+{}", offset); };
    m_words = {
        {"<fuel>", style.wideFuel ? "u64" : "u32"},
        {"<state>", isTig ? "b64" : "b32"},
        {"<merge>", isTig ? "xor.b64" : "add.u64"},
        {"<seed>", std::format("{:#x}", seedOf(style.scheme))},
        {"<K>", std::format("{:#x}", path::multiplier)},
        {"<limit>", hex64(style.wideFuel ? style.limit : std::min(style.limit, largestNarrowLimit))},
        {"<total>", inMeter(layout::total)},
        {"<stopped>", inMeter(layout::stopped)},
        {"<host limit>", inMeter(layout::hostLimit)},
        {"<seen>", inMeter(layout::tigFuelSeen)},
        {"<stripes>", std::to_string(layout::stripeCount)},
        {"<stripe bytes>", std::to_string(layout::stripeBytes)},
        {"<total at>", std::to_string(layout::total)},
        {"<fuel at>", std::to_string(layout::stripes + layout::stripeFuel)},
        {"<signature at>", std::to_string(layout::stripes + layout::stripeSignature)},
        {"<weak>", style.hasWeakLinkage ? ".weak " : ""},
        {"<lanes>", style.warpSum == WarpSum::None ? "setp.eq.u32 %fs_p, 0, 0;\nvote.ballot.b32 %fs_lanes, %fs_p;"
                                                   : "activemask.b32 %fs_lanes;"},
    };
}

Snippet SnippetMaker::operator()(Purpose purpose, std::string code) const {
    for (const auto& [word, meaning] : m_words)
        if (code.contains(word))
            code = replaced(code, word, meaning);
    return {purpose, code, m_style.names, m_style.lineBreak};
}

std::string funnelShiftCode(const ProbeStyle& style, std::string_view low, std::string_view high, unsigned left) {
    return style.hasFunnelShift
               ? std::format("shf.l.wrap.b32 {0}, {0}, {1}, {2};", low, high, left)
               : std::format("shl.b32 %fs_c, {1}, {2};\nshr.u32 {0}, {0}, {3};\nor.b32 {0}, {0}, %fs_c;", low, high,
                             left, 32 - left);
}

std::string flushCode(const ProbeStyle& style, bool byTrap, std::string_view goOn) {
    // `atom` or a volatile load would make ptxas take the loop for a spin lock and let its lanes drift apart, which
    // cost up to 50%. A plain load after our own `red` to the same address has to come from L2 anyway.
    std::string code = style.wideFuel ? R"(atom.global.add.u64 %fs_y, [<total>], %fs_x;
        add.u64 %fs_y, %fs_y, %fs_x;
        setp.lt.u64 %fs_p, %fs_y, %fs_x; ## past 2^64?
    )"
                                      : R"(shr.u64 %fs_y, %fs_x, 63; ## 0, but it keeps the address out of the hot code
        mov.u64 %fs_z, __fuelscope_meter;
        mad.lo.u64 %fs_y, %fs_y, 8, %fs_z;
        red.global.add.u64 [%fs_y+<total at>], %fs_x;
        ld.global.u64 %fs_y, [%fs_y+<total at>];
    )";
    code += std::format(R"(setp.gt{}.u64 %fs_p, %fs_y, <limit>{}; ## past the limit?
        ld.global.u64 %fs_x, [<host limit>];
        not.b64 %fs_x, %fs_x;
        setp.le.and.u64 %fs_p, %fs_y, %fs_x, !%fs_p; ## and within the host's, if it has set a lower one?
        @%fs_p bra {};
        st.global.u32 [<stopped>], 1;
        ld.global.u64 %fs_x, [__fuelscope_alarm];
        st.global.u64 [%fs_x], {:#x};
    )",
                        style.wideFuel ? ".or" : "", style.wideFuel ? ", %fs_p" : "", goOn, layout::outOfFuelAlarm);
    if (style.isTigModule)
        code += "@!%fs_p st.global.u64 [gbl_ERRORSTAT], 1;\n";
    return code + (byTrap ? "@!%fs_p membar.sys;\n@!%fs_p trap; ## out of fuel\n" : "@!%fs_p exit; ## out of fuel\n");
}

} // namespace fuelscope::meter
