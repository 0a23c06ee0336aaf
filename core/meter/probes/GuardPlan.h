#pragma once

#include "meter/analysis/Stores.h"
#include "meter/ptx/Module.h"

namespace fuelscope::meter {

/// A variable in the thread's local memory, where the program may write. Between such variables ptxas keeps return
/// addresses and the registers that it spills, the meter's among them.
struct LocalRange {
    std::string name;
    std::uint64_t bytes = 0;
};

/// One check, before a statement. It may stand for later stores of the block, at other offsets from the same base.
struct StoreCheck {
    enum class Kind : std::uint8_t { Store, TableIndex, Allocation, StackPointer, Hopeless };
    enum class Base : std::uint8_t { Register64, Register32, Symbol };

    std::uint32_t statement = 0;
    Kind kind = Kind::Store;
    bool mayBeGlobal = false;
    bool mayBeLocal = false;
    Base form = Base::Register64;
    std::string base = {}; ///< Or the table's index, the size for `alloca`, or the pointer for `stackrestore`.
    /// The bytes that are written, from the base. For a table, `end` is its length. For `alloca`, `begin` is its
    /// alignment.
    std::int64_t begin = 0;
    std::int64_t end = 0;
    /// If there is one, the store reaches further by this operand times `scale`.
    std::string length = {};
    std::uint32_t scale = 0;
    std::vector<LocalRange> locals = {};
};

struct GuardPlan {
    std::vector<StoreCheck> checks; ///< In the order of the text.
    /// For each call, the variables that its callee may write to. Empty if the function has none.
    std::vector<std::vector<LocalRange>> localsAtCall;
    bool checksGlobal = false;
    bool checksLocal = false;
    bool movesStack = false; ///< So it may also write to what `alloca` has given it.
    /// It has so many checks that ptxas would run out of predicates, and pay twice for each.
    bool notesInRegister = false;
};

/// `forms` is by opcode. Before PTX 3.0, a module can have local variables outside its functions.
GuardPlan planGuard(const ptx::Module& module, const ptx::Function& function, std::span<const StoreForm> forms,
                    std::span<const ptx::Variable* const> moduleLocals);

} // namespace fuelscope::meter
