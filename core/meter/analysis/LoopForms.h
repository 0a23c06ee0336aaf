#pragma once

#include "meter/ptx/Loops.h"

namespace fuelscope::meter {

enum class Relation : std::uint8_t { Equal, Unequal, Less, AtLeast, Greater, AtMost };

/// As `setp` spells it.
std::string_view nameOf(Relation relation);

/// A loop that adds `step` to a register in each lap, and goes on only while that has not reached a bound.
struct CountedLoop {
    std::string_view counter;
    std::int64_t step = 0;
    /// What is compared is the counter at the lap's end, plus this.
    std::int64_t offset = 0;
    std::string bound;                  ///< A constant, or a register that the loop does not write.
    Relation goesOn = Relation::Less;   ///< `Unequal`, or one that the steps lead out of.
    Relation computed = Relation::Less; ///< What the branch's predicate holds: that, or its opposite.
    std::string alsoNeeds;              ///< A second condition for going on, which still holds at the branch. Or empty.
    unsigned bits = 32;
    bool isSigned = true;
};

struct LoopForm {
    /// Known for a loop that shifts its counter until that is spent, as tree reductions and scans do.
    std::optional<std::uint64_t> mostLaps;
    std::optional<CountedLoop> counted;
};

/// Recognises the usual ways in which loops end. A bill rests on its answers, so whatever is in doubt gets none.
class LoopForms {
public:
    LoopForms(const ptx::Module& module, const ptx::Function& function) : m_module(module), m_function(function) {}

    /// For a natural loop whose blocks all lie from its header to its only latch, with neither in an inner loop.
    LoopForm of(std::uint32_t header, std::uint32_t latch);

private:
    std::optional<std::uint64_t> startOf(std::string_view counter, std::uint32_t header);
    bool holdsBlockSize(std::string_view name);

    const ptx::Module& m_module;
    const ptx::Function& m_function;
    std::optional<ptx::Predecessors> m_predecessors;
    std::map<std::string_view, bool> m_blockSizes;
};

} // namespace fuelscope::meter
