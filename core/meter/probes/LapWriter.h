#pragma once

#include "meter/probes/LoopPlan.h"
#include "meter/probes/ProbeStyle.h"
#include "meter/probes/Splicer.h"
#include "meter/ptx/Operands.h"

namespace fuelscope::meter {

/// The code that makes the inner loop of a tight one, and charges its laps. `number` is the loop's, in its function.
class LapWriter {
public:
    explicit LapWriter(const ProbeStyle& style);

    void writeSetUp(Splicer& out, const LoopPlan& plan) const;
    void writeOpening(Splicer& out, const TightLoop& loop, std::uint32_t number) const;
    /// The branch back, if the latch's own `guard` holds. After it, %fs_laps and the number holds the laps.
    void writeAgain(Splicer& out, const TightLoop& loop, std::uint32_t number,
                    const std::optional<ptx::Guard>& guard) const;
    void writeCharge(Splicer& out, const TightLoop& loop, std::uint32_t number, std::span<const Charge> charges) const;
    /// For a thread that leaves by the latch a loop which has side exits.
    void writeRefund(Splicer& out, const TightLoop& loop, std::span<const Charge> charges) const;
    /// These go round the general test, which a thread that leaves does not need.
    void writeSkip(Splicer& out, std::uint32_t number, const ptx::Guard& guard) const;
    void writeAfter(Splicer& out, std::uint32_t number) const { out.add(m_after, {Literal(number)}); }

private:
    /// For counters of one width.
    struct CountedCode {
        Snippet noteStart, signBound, widenBound, pullBoundIn, again, decide, lapsUp, lapsDown;
    };

    Snippet m_declare, m_declareStops, m_clear, m_label, m_again, m_keepRolled, m_againIf, m_halve, m_divide;
    Snippet m_charge, m_sign, m_refund, m_unsign, m_skip, m_after;
    std::array<CountedCode, 2> m_counted;
};

} // namespace fuelscope::meter
