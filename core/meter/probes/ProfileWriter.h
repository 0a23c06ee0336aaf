#pragma once

#include "meter/probes/ProbeStyle.h"
#include "meter/probes/ProfilePlan.h"
#include "meter/probes/Splicer.h"

namespace fuelscope::meter {

/// The code of a profiling build. `first` is the module-wide number of the function's first counter, from 0.
class ProfileWriter {
public:
    explicit ProfileWriter(const ProbeStyle& style);

    void writeGlobal(Splicer& out) const { out.add(m_global); }
    void writeSetUp(Splicer& out, const ProfilePlan& plan) const;
    void writeCount(Splicer& out, const ProfilePlan& plan, std::uint32_t first, std::uint32_t block) const;
    /// These three go before a tight loop's first lap, at the end of each, and after the last, once its laps are known.
    void writeLoopStart(Splicer& out, const ProfilePlan& plan, std::uint32_t loop) const;
    void writeLapEnd(Splicer& out, const ProfilePlan& plan, std::uint32_t loop) const;
    void writeLoopEnd(Splicer& out, const ProfilePlan& plan, std::uint32_t loop) const;
    /// At a block's entry, moves the counters of the loops that end there to memory.
    void writeLeavingNests(Splicer& out, const ProfilePlan& plan, std::uint32_t first, std::uint32_t block) const;
    /// At the function's end, moves all the rest.
    void writeFlush(Splicer& out, const ProfilePlan& plan, std::uint32_t first, std::string_view labelNumber) const;

private:
    void writeBitFlush(Splicer& out, const ProfilePlan& plan, std::uint32_t first, std::string_view labelNumber) const;
    void writeNestFlush(Splicer& out, const ProfilePlan& plan, std::uint32_t first, std::uint32_t nest,
                        std::string_view label) const;

    bool m_sumsWarps;
    Snippet m_global, m_setUp, m_declare, m_clear, m_countInRegisters, m_countInMemory;
    Snippet m_openFlush, m_gather, m_skipSums, m_sum, m_pickLane, m_add, m_closeFlush;
    Snippet m_declareLapBits, m_clearLapBits, m_firstLap, m_nextLap, m_markLap, m_findFirstLane, m_addLaps,
        m_addLapBits;
    Snippet m_declareBits, m_clearBits, m_setBit, m_rankLanes, m_skipWord, m_sumBits, m_openSpread, m_pickSum,
        m_closeSpread;
};

} // namespace fuelscope::meter
