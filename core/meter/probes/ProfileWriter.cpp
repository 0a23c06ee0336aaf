#include "meter/probes/ProfileWriter.h"

#include "meter/probes/Layout.h"

#include <format>
#include <ranges>

namespace fuelscope::meter {
namespace {

constexpr std::uint32_t wordBits = 32;
/// A warp sums four bits at once, each in a byte of its own. So a word takes eight sums, and its counter n is byte
/// n % 4 of sum n / 4.
constexpr std::uint32_t bitsInASum = 4;

std::uint32_t bitOf(std::uint32_t counter) {
    return 1U << (counter % bitsInASum * 8 + counter % wordBits / bitsInASum);
}

/// For each word of bits, one past its last counter that has one. 0 if it is not used.
std::array<std::uint32_t, mostBitCounters / wordBits> bitsInWords(const ProfilePlan& plan) {
    std::array<std::uint32_t, mostBitCounters / wordBits> used{};
    for (std::uint32_t counter = 0; counter < std::min<std::size_t>(plan.tallies.size(), mostBitCounters); ++counter)
        if (plan.tallies[counter] == Tally::Bit)
            used[counter / wordBits] = counter % wordBits + 1;
    return used;
}

bool hasLapBits(const ProfilePlan& plan, std::uint32_t loop) {
    return std::ranges::any_of(plan.inRegisters, [&](const KeptCounter& kept) {
        return kept.tightLoop == loop && plan.tallies[kept.counter] == Tally::LapBits;
    });
}

} // namespace

ProfileWriter::ProfileWriter(const ProbeStyle& style) : m_sumsWarps(style.warpSum == WarpSum::Redux) {
    const SnippetMaker maker(style);
    const auto make = [&](std::string code) { return maker(Purpose::Profile, std::move(code)); };
    const std::uint64_t rows = layout::profileRows(style.profileCounters);
    const std::uint64_t rowBytes = layout::profileRowBytes(style.profileCounters);
    m_global = make(std::format(".global .align 128 .u64 __fuelscope_counts[{}];", rows * rowBytes / 8));
    m_setUp = make(std::format(R"(.reg .b64 %fs_row;
        .reg .b32 %fs_mark;
        mov.u32 %fs_a, %tid.x; ## spread the warps over the copies of the counters
        shr.u32 %fs_a, %fs_a, 5;
        mov.u32 %fs_b, %ctaid.x;
        mad.lo.u32 %fs_a, %fs_b, 37, %fs_a;
        and.b32 %fs_a, %fs_a, {};
        mov.u64 %fs_row, __fuelscope_counts;
        mad.wide.u32 %fs_row, %fs_a, {}, %fs_row;
        mov.u32 %fs_below, %lanemask_lt;)",
                               rows - 1, rowBytes));
    m_declare = make(".reg .u32 %fs_threads#0, %fs_warps#0;");
    m_clear = make("mov.u32 %fs_threads#0, 0;\nmov.u32 %fs_warps#0, 0;");
    const std::string findFirstLane = R"(<lanes>
        and.b32 %fs_c, %fs_below, %fs_lanes;
        setp.eq.u32 %fs_p, %fs_c, 0; ## the lowest active lane?
    )";
    m_countInRegisters = make(findFirstLane + R"(add.u32 %fs_threads#0, %fs_threads#0, 1; ## B#1
        @%fs_p add.u32 %fs_warps#0, %fs_warps#0, 1;)");
    m_countInMemory = make(findFirstLane + R"(popc.b32 %fs_a, %fs_lanes;
        cvt.u64.u32 %fs_x, %fs_a;
        @%fs_p red.global.add.u64 [%fs_row+#0], %fs_x; ## B#2
        setp.ne.and.u32 %fs_p, %fs_a, 32, %fs_p;
        sub.u32 %fs_a, 32, %fs_a;
        cvt.u64.u32 %fs_x, %fs_a;
        @%fs_p red.global.add.u64 [%fs_row+#1], %fs_x; ## idle lanes)");

    m_declareLapBits = make(".reg .b32 %fs_marks#0;");
    m_clearLapBits = make("mov.b32 %fs_marks#0, 0;");
    m_firstLap = make("mov.b32 %fs_mark, 1; ## each lap has a bit");
    m_nextLap = make("shl.b32 %fs_mark, %fs_mark, 1;");
    m_markLap = make("or.b32 %fs_marks#0, %fs_marks#0, %fs_mark; ## B#1");
    m_findFirstLane = make(findFirstLane);
    m_addLaps = make(R"(add.u32 %fs_threads#0, %fs_threads#0, %fs_laps#2; ## B#1
        redux.sync.max.u32 %fs_a, %fs_laps#2, %fs_lanes; ## the warp went round as often as its last lane
        @%fs_p add.u32 %fs_warps#0, %fs_warps#0, %fs_a;)");
    m_addLapBits = make(R"(popc.b32 %fs_a, %fs_marks#0;
        add.u32 %fs_threads#0, %fs_threads#0, %fs_a; ## B#1
        redux.sync.or.b32 %fs_a, %fs_marks#0, %fs_lanes; ## the laps in which any lane entered it
        popc.b32 %fs_a, %fs_a;
        @%fs_p add.u32 %fs_warps#0, %fs_warps#0, %fs_a;)");

    m_declareBits = make(std::format(".reg .b32 %fs_bits<{}>, %fs_sum<8>;", mostBitCounters / wordBits));
    m_clearBits = make("mov.b32 %fs_bits#0, 0;");
    m_setBit = make("or.b32 %fs_bits#0, %fs_bits#0, #1; ## B#2");
    m_rankLanes = make(R"(activemask.b32 %fs_lanes;
        and.b32 %fs_a, %fs_below, %fs_lanes;
        popc.b32 %fs_a, %fs_a; ## each lane adds to another counter)");
    m_skipWord = make(R"(setp.ne.u32 %fs_p, %fs_bits#1, 0;
        vote.sync.any.pred %fs_p, %fs_p, %fs_lanes;
        @!%fs_p bra $fs_spread#0; ## no lane has been in these blocks)");
    m_sumBits = make(R"(shr.b32 %fs_c, %fs_bits#0, #1;
        and.b32 %fs_c, %fs_c, 0x01010101;
        redux.sync.add.u32 %fs_sum#1, %fs_c, %fs_lanes; ## the threads in four counters)");
    m_openSpread = make(R"(setp.ge.u32 %fs_p, %fs_a, #1;
        @%fs_p bra $fs_spread#0;
        $fs_spreading#0:
        and.b32 %fs_b, %fs_a, 7;
        prmt.b32 %fs_c, %fs_sum0, %fs_sum#2, %fs_b;)");
    m_pickSum = make("setp.ge.u32 %fs_p, %fs_a, #0;\n@%fs_p prmt.b32 %fs_c, %fs_sum#1, %fs_sum#2, %fs_b;");
    m_closeSpread = make(std::format(R"(and.b32 %fs_c, %fs_c, 0xff;
        mad.wide.u32 %fs_y, %fs_a, {}, %fs_row;
        cvt.u64.u32 %fs_x, %fs_c;
        red.global.add.u64 [%fs_y+#2], %fs_x;
        neg.s32 %fs_c, %fs_c;
        and.b32 %fs_c, %fs_c, 31;
        cvt.u64.u32 %fs_x, %fs_c;
        setp.ne.u32 %fs_p, %fs_c, 0;
        @%fs_p red.global.add.u64 [%fs_y+#3], %fs_x; ## idle lanes
        popc.b32 %fs_c, %fs_lanes;
        add.u32 %fs_a, %fs_a, %fs_c;
        setp.lt.u32 %fs_p, %fs_a, #1;
        @%fs_p bra $fs_spreading#0; ## more counters than lanes
        $fs_spread#0:)",
                                     layout::counterBytes));

    m_openFlush = make("mov.u32 %fs_a, 0;");
    m_gather = make("or.b32 %fs_a, %fs_a, %fs_threads#0;");
    m_skipSums = make(R"(setp.ge.u32 %fs_p, %fs_a, 0x8000000;
        @%fs_p bra $fs_counts#0; ## too many for a warp's sum: this lane adds its own
        activemask.b32 %fs_lanes;)");
    m_sum = make(R"(redux.sync.add.u32 %fs_threads#0, %fs_threads#0, %fs_lanes;
        redux.sync.add.u32 %fs_warps#0, %fs_warps#0, %fs_lanes;)");
    m_pickLane = make(R"(and.b32 %fs_c, %fs_below, %fs_lanes;
        setp.ne.u32 %fs_p, %fs_c, 0;
        @%fs_p bra $fs_counted#0; ## the lowest lane adds for all
        $fs_counts#0:)");
    m_add = make(R"(cvt.u64.u32 %fs_x, %fs_threads#0;
        red.global.add.u64 [%fs_row+#1], %fs_x;
        mul.wide.u32 %fs_y, %fs_warps#0, 32;
        sub.u64 %fs_y, %fs_y, %fs_x;
        red.global.add.u64 [%fs_row+#2], %fs_y; ## idle lanes)");
    m_closeFlush = make("$fs_counted#0:");
}

void ProfileWriter::writeSetUp(Splicer& out, const ProfilePlan& plan) const {
    out.add(m_setUp);
    for (const auto& [counter, loop, nest] : plan.inRegisters) {
        out.add(m_declare, {Literal(counter)});
        out.add(m_clear, {Literal(counter)});
        if (plan.tallies[counter] == Tally::LapBits)
            out.add(m_declareLapBits, {Literal(counter)});
    }
    if (std::ranges::contains(plan.tallies, Tally::Bit))
        out.add(m_declareBits);
    for (const auto [word, count] : std::views::enumerate(bitsInWords(plan)))
        if (count != 0)
            out.add(m_clearBits, {Literal(word)});
}

void ProfileWriter::writeCount(Splicer& out, const ProfilePlan& plan, std::uint32_t first, std::uint32_t block) const {
    const std::uint32_t counter = plan.counterOfBlock[block];
    const std::uint64_t offset = (first + counter) * layout::counterBytes;
    if (plan.countedBlocks[counter] != block)
        return;
    switch (plan.tallies[counter]) {
    case Tally::Memory:
        out.add(m_countInMemory, {Literal(offset), Literal(offset + sizeof offset), Literal(block)});
        break;
    case Tally::Bit:
        out.add(m_setBit, {Literal(counter / wordBits), Literal(bitOf(counter), 16), Literal(block)});
        break;
    case Tally::Registers: out.add(m_countInRegisters, {Literal(counter), Literal(block)}); break;
    case Tally::LapBits: out.add(m_markLap, {Literal(counter), Literal(block)}); break;
    case Tally::Laps: break;
    }
}

void ProfileWriter::writeLoopStart(Splicer& out, const ProfilePlan& plan, std::uint32_t loop) const {
    if (hasLapBits(plan, loop))
        out.add(m_firstLap);
    for (const auto& [counter, own, nest] : plan.inRegisters)
        if (own == loop && plan.tallies[counter] == Tally::LapBits)
            out.add(m_clearLapBits, {Literal(counter)});
}

void ProfileWriter::writeLapEnd(Splicer& out, const ProfilePlan& plan, std::uint32_t loop) const {
    if (hasLapBits(plan, loop))
        out.add(m_nextLap);
}

void ProfileWriter::writeLoopEnd(Splicer& out, const ProfilePlan& plan, std::uint32_t loop) const {
    if (std::ranges::contains(plan.inRegisters, loop, &KeptCounter::tightLoop))
        out.add(m_findFirstLane);
    for (const auto& [counter, own, nest] : plan.inRegisters)
        if (own == loop)
            out.add(plan.tallies[counter] == Tally::Laps ? m_addLaps : m_addLapBits,
                    {Literal(counter), Literal(plan.countedBlocks[counter]), Literal(loop)});
}

void ProfileWriter::writeBitFlush(Splicer& out, const ProfilePlan& plan, std::uint32_t first,
                                  std::string_view labelNumber) const {
    for (const auto [word, count] : std::views::enumerate(bitsInWords(plan))) {
        if (count == 0)
            continue;
        const std::uint32_t lastSum = (count - 1) / bitsInASum;
        const std::string label = std::format("{}_{}", labelNumber, word);
        out.add(m_rankLanes);
        if (word != 0)
            out.add(m_skipWord, {label, Literal(word)});
        for (std::uint32_t sum = 0; sum <= lastSum; ++sum)
            out.add(m_sumBits, {Literal(word), Literal(sum)});
        out.add(m_clearBits, {Literal(word)});
        out.add(m_openSpread, {label, Literal(count), Literal(std::min(1U, lastSum))});
        for (std::uint32_t sum = 2; sum <= lastSum; sum += 2)
            out.add(m_pickSum, {Literal(sum * bitsInASum), Literal(sum), Literal(std::min(sum + 1, lastSum))});
        const std::uint64_t offset = (first + word * wordBits) * layout::counterBytes;
        out.add(m_closeSpread, {label, Literal(count), Literal(offset), Literal(offset + sizeof offset)});
    }
}

void ProfileWriter::writeFlush(Splicer& out, const ProfilePlan& plan, std::uint32_t first,
                               std::string_view labelNumber) const {
    writeBitFlush(out, plan, first, labelNumber);
    writeNestFlush(out, plan, first, ptx::none, labelNumber);
}

void ProfileWriter::writeLeavingNests(Splicer& out, const ProfilePlan& plan, std::uint32_t first,
                                      std::uint32_t block) const {
    for (const auto& [exit, nest] :
         std::ranges::equal_range(plan.nestExits, block, {}, &decltype(plan.nestExits)::value_type::first))
        writeNestFlush(out, plan, first, nest, std::format("{}_{}", block, nest));
}

void ProfileWriter::writeNestFlush(Splicer& out, const ProfilePlan& plan, std::uint32_t first, std::uint32_t nest,
                                   std::string_view label) const {
    if (!std::ranges::contains(plan.inRegisters, nest, &KeptCounter::nest))
        return;
    const auto forEachCounter = [&](const Snippet& snippet) {
        for (const KeptCounter& kept : plan.inRegisters) {
            const std::uint64_t offset = (first + kept.counter) * layout::counterBytes;
            if (kept.nest == nest)
                out.add(snippet, {Literal(kept.counter), Literal(offset), Literal(offset + sizeof offset)});
        }
    };
    if (m_sumsWarps) {
        out.add(m_openFlush);
        forEachCounter(m_gather);
        out.add(m_skipSums, {label});
        forEachCounter(m_sum);
        out.add(m_pickLane, {label});
    }
    forEachCounter(m_add);
    out.add(m_closeFlush, {label});
    forEachCounter(m_clear);
}

} // namespace fuelscope::meter
