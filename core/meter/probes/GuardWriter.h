#pragma once

#include "meter/probes/GuardPlan.h"
#include "meter/probes/ProbeStyle.h"
#include "meter/probes/Splicer.h"

namespace fuelscope::meter {

/// The guard's code. A store to global memory only notes that it hit the meter, in %fs_wild or %fs_nearest, which takes
/// two machine instructions and no branch. The thread traps before it next flushes, calls, returns or ends, and nothing
/// can undo a trap. A store to local memory could overwrite that note, so there the thread traps first.
class GuardWriter {
public:
    explicit GuardWriter(const ProbeStyle& style);

    void writeSetUp(Splicer& out, const GuardPlan& plan) const;
    /// `guard` is the store's own, as in "@%p1 ". A callee that knows its callers' frames may write to them too.
    void writeCheck(Splicer& out, const GuardPlan& plan, const StoreCheck& check, std::string_view guard,
                    bool knowsFrames) const;
    void writeTrapIfWild(Splicer& out, const GuardPlan& plan) const { out.add(notesOf(plan).trapIfWild); }
    void writeRestart(Splicer& out, const GuardPlan& plan) const { out.add(notesOf(plan).clear); }
    /// Leaves what `alloca` has given the function between %fs_first and %fs_last.
    void writeFindAllocated(Splicer& out) const { out.add(m_findAllocated); }
    /// Ends the launch. It is for a function that has nothing else of the guard's.
    void writeTrap(Splicer& out) const { out.add(m_trap); }

private:
    /// The code that depends on where the note is kept.
    struct Notes {
        Snippet clear, trapIfWild, checkRegister, checkAddress, checkSpan;
    };

    const Notes& notesOf(const GuardPlan& plan) const { return m_notes[plan.notesInRegister ? 1 : 0]; }
    void writeGlobalCheck(Splicer& out, const Notes& notes, const StoreCheck& check, std::string_view guard) const;
    void writeLocalCheck(Splicer& out, const GuardPlan& plan, const StoreCheck& check, std::string_view guard,
                         bool knowsFrames) const;
    void writeAddress(Splicer& out, const StoreCheck& check, std::int64_t offset) const;

    std::array<Notes, 2> m_notes;
    Snippet m_trap, m_openHandler, m_closeHandler, m_findZone, m_declareNearest, m_trapIf, m_trapNow;
    Snippet m_move, m_widen, m_offset, m_checkTable;
    Snippet m_assumeLocal, m_askLocal, m_allowVariable, m_allowCallers;
    Snippet m_noteStack, m_findAllocated, m_allowAllocated, m_checkAllocation, m_checkStackPointer;
};

} // namespace fuelscope::meter
