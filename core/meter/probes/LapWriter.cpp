#include "meter/probes/LapWriter.h"

#include <algorithm>
#include <bit>
#include <format>

namespace fuelscope::meter {
namespace {

std::string_view typeOf(unsigned bits, bool isSigned) {
    return bits == 32 ? (isSigned ? "s32" : "u32") : (isSigned ? "s64" : "u64");
}

/// An unsigned counter that falls towards 0 would have a stop that wraps round, and leave the inner loop in each lap.
std::string_view innerTypeOf(const CountedLoop& loop) {
    return typeOf(loop.bits, loop.isSigned || loop.step < 0);
}

/// Modulo 2^32, by Newton's method. An odd number is its own inverse in 3 bits, and each round doubles that.
std::uint32_t inverseOf(std::uint32_t odd) {
    std::uint32_t inverse = odd;
    while (inverse * odd != 1)
        inverse *= 2 - inverse * odd;
    return inverse;
}

} // namespace

LapWriter::LapWriter(const ProbeStyle& style) {
    const SnippetMaker make(style);
    m_declare = make(Purpose::SetUp, ".reg .u32 %fs_laps<#0>;");
    m_declareStops = make(Purpose::SetUp, ".reg .b32 %fs_stop32;\n.reg .b64 %fs_stop64;");
    m_clear = make(Purpose::Limit, "mov.u32 %fs_laps#0, 0;");
    m_label = make(Purpose::Limit, "$fs_lap#0:");
    const auto again = [&](const std::string& test) {
        return make(Purpose::Limit, "add.u32 %fs_laps#0, %fs_laps#0, 1; ## laps are charged later, all at once\n" +
                                        test + "\n@%fs_p bra $fs_lap#0; ## most rounds need no more than this");
    };
    m_again = again("setp.lt.u32 %fs_p, %fs_laps#0, #1;");
    m_againIf = again("setp.lt.and.u32 %fs_p, %fs_laps#0, #1, #2;");
    m_keepRolled = make(Purpose::Limit, ".pragma \"nounroll\"; ## the inner loop stays as it is\n$fs_past_pragma#0:");
    m_halve = make(Purpose::Fuel, "shr.u32 %fs_laps#0, %fs_laps#0, #1; ## over its step");
    m_divide = make(Purpose::Fuel, "mul.lo.u32 %fs_laps#0, %fs_laps#0, #1; ## this divides a multiple of #2 by that");
    m_charge = make(Purpose::Fuel, std::format("mad.{}.u32 %fs_fuel, %fs_laps#0, #1, %fs_fuel; ## the laps",
                                               style.wideFuel ? "wide" : "lo"));
    m_sign = make(Purpose::Signature, "mad.lo.u32 %fs_state, %fs_laps#0, #1, %fs_state; ## the laps");
    m_refund = make(Purpose::Fuel, "sub.<fuel> %fs_fuel, %fs_fuel, #0; ## the last lap did not get to B#1");
    m_unsign = make(Purpose::Signature, "sub.u32 %fs_state, %fs_state, #0; ## the last lap did not get to B#1");
    m_skip = make(Purpose::Limit, "@#1 bra $fs_over#0; ## the loop is over");
    m_after = make(Purpose::Limit, "$fs_over#0:");

    // The counter meets the stop within the laps that are allowed even if the sums wrap round, and the inner loop goes
    // on only where the original would. The copies are for registers that were declared as floats.
    for (const bool isWide : {false, true}) {
        const auto sized = [&](Purpose purpose, std::string code) {
            for (const auto& [word, narrow, wide] :
                 {std::array{"<bits>", "32", "64"}, {"<value>", "%fs_a", "%fs_x"}, {"<bound>", "%fs_b", "%fs_y"}})
                code = replaced(code, word, isWide ? wide : narrow);
            return make(purpose, std::move(code));
        };
        const auto laps = [&](std::string_view operands) {
            return sized(Purpose::Fuel, std::format("mov.b<bits> <value>, #1;\ncvt.u32.u<bits> %fs_c, <value>;\n"
                                                    "sub.u32 %fs_laps#0, {}; ## how far the counter has come",
                                                    operands));
        };
        m_counted[isWide ? 1 : 0] = {
            .noteStart = sized(Purpose::Limit, R"(mov.b<bits> <value>, #1; ## the loop's own counter will tell its laps
                cvt.u32.u<bits> %fs_laps#0, <value>;
                mov.b<bits> <bound>, #2;)"),
            .signBound = sized(Purpose::Limit, "min.u<bits> <bound>, <bound>, #0; ## it is compared with a sign"),
            .widenBound = sized(Purpose::Limit, "add.s<bits> <bound>, <bound>, #0;"),
            .pullBoundIn = sized(Purpose::Limit, R"(add.s<bits> <value>, <value>, #0; ## where it is after #3 laps
                #1.#2 %fs_stop<bits>, <value>, <bound>;)"),
            .again = sized(Purpose::Limit, R"(mov.b<bits> <value>, #1;
                add.s<bits> <value>, <value>, #2;
                setp.#3#4.#5 %fs_p, <value>, %fs_stop<bits>#6;
                @%fs_p bra $fs_lap#0; ## in place of the loop's own test, for most rounds)"),
            // Without the first line, ptxas would find the original's test again, and keep that in the loop too.
            .decide = sized(Purpose::Limit, R"(#0.#1 <value>, <value>, %fs_stop<bits>;
                mov.b<bits> <bound>, #2;
                setp.#3#4.#7 #5, <value>, <bound>#6; ## the loop's own test)"),
            .lapsUp = laps("%fs_c, %fs_laps#0"),
            .lapsDown = laps("%fs_laps#0, %fs_c")};
    }
}

void LapWriter::writeSetUp(Splicer& out, const LoopPlan& plan) const {
    if (!plan.loops.empty())
        out.add(m_declare, {Literal(plan.loops.size())});
    if (std::ranges::any_of(plan.loops, [](const TightLoop& loop) { return loop.counted.has_value(); }))
        out.add(m_declareStops);
    for (std::size_t number = 0; number < plan.loops.size(); ++number)
        if (plan.loops[number].hasSideExits)
            out.add(m_clear, {Literal(number)});
}

void LapWriter::writeOpening(Splicer& out, const TightLoop& loop, std::uint32_t number) const {
    if (const std::optional<CountedLoop>& counted = loop.counted) {
        const CountedCode& code = m_counted[counted->bits / 64];
        out.add(code.noteStart, {Literal(number), counted->counter, counted->bound});
        const bool isInclusive = counted->goesOn == Relation::AtMost || counted->goesOn == Relation::AtLeast;
        if (!counted->isSigned && counted->step < 0)
            out.add(code.signBound, {Literal((1ULL << (counted->bits - 1)) - (isInclusive ? 0 : 1), 16)});
        if (isInclusive)
            out.add(code.widenBound, {counted->step > 0 ? "1" : "-1"});
        const auto reach = static_cast<std::int64_t>(loop.mostLaps * counted->step + counted->offset);
        out.add(code.pullBoundIn,
                {Literal(reach), counted->step > 0 ? "min" : "max", innerTypeOf(*counted), Literal(loop.mostLaps)});
    } else {
        out.add(m_clear, {Literal(number)});
    }
    out.add(m_label, {Literal(number)});
    // ptxas unrolls a counted loop wrongly if the distance from its start to its stop overflows.
    if (loop.staysRolled || loop.counted)
        out.add(m_keepRolled, {Literal(number)});
}

void LapWriter::writeAgain(Splicer& out, const TightLoop& loop, std::uint32_t number,
                           const std::optional<ptx::Guard>& guard) const {
    const Literal label(number);
    if (!guard) {
        out.add(m_again, {label, Literal(loop.mostLaps)});
        return;
    }
    if (!loop.counted) {
        out.add(m_againIf, {label, Literal(loop.mostLaps), guard->condition()});
        return;
    }
    const CountedLoop& counted = *loop.counted;
    const CountedCode& code = m_counted[counted.bits / 64];
    const bool rises = counted.step > 0;
    const std::string_view joined = counted.alsoNeeds.empty() ? "" : ".and";
    const std::string other = counted.alsoNeeds.empty() ? "" : ", " + counted.alsoNeeds;
    out.add(code.again, {label, counted.counter, Literal(counted.offset), rises ? "lt" : "gt", joined,
                         innerTypeOf(counted), other});
    out.add(code.decide, {rises ? "max" : "min", innerTypeOf(counted), counted.bound, nameOf(counted.computed), joined,
                          guard->predicate, other, typeOf(counted.bits, counted.isSigned)});
    out.add(rises ? code.lapsUp : code.lapsDown, {label, counted.counter});
    // ptxas would make a real division of a `div`.
    const auto stride = static_cast<std::uint32_t>(std::abs(counted.step));
    const int twos = std::countr_zero(stride);
    if (twos != 0)
        out.add(m_halve, {label, Literal(twos)});
    if (const std::uint32_t odd = stride >> twos; odd != 1)
        out.add(m_divide, {label, Literal(inverseOf(odd), 16), Literal(odd)});
}

void LapWriter::writeCharge(Splicer& out, const TightLoop& loop, std::uint32_t number,
                            std::span<const Charge> charges) const {
    out.add(m_charge, {Literal(number), Literal(loop.lapFuel)});
    const std::uint64_t constant =
        charges[loop.header].step.constant + (loop.tail == ptx::none ? 0 : charges[loop.tail].step.constant);
    if (loop.signsByLaps)
        out.add(m_sign, {Literal(number), Literal(static_cast<std::uint32_t>(constant), 16)});
    if (loop.hasSideExits)
        out.add(m_clear, {Literal(number)});
}

void LapWriter::writeRefund(Splicer& out, const TightLoop& loop, std::span<const Charge> charges) const {
    out.add(m_refund, {Literal(charges[loop.header].fuel), Literal(loop.header)});
    if (loop.signsByLaps)
        out.add(m_unsign, {Literal(charges[loop.header].step.constant, 16), Literal(loop.header)});
}

void LapWriter::writeSkip(Splicer& out, std::uint32_t number, const ptx::Guard& guard) const {
    out.add(m_skip, {Literal(number), guard.opposite().condition()});
}

} // namespace fuelscope::meter
