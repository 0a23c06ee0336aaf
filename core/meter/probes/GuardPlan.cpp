#include "meter/probes/GuardPlan.h"

#include "meter/analysis/Scopes.h"
#include "meter/probes/Layout.h"
#include "meter/ptx/Operands.h"
#include "meter/ptx/Registers.h"

#include <algorithm>
#include <set>

namespace fuelscope::meter {
namespace {

using Space = StoreForm::Space;

/// Keeps the search for a check to share short.
constexpr std::size_t mostOpenChecks = 8;
constexpr std::ptrdiff_t mostChecksInPredicate = 4;

class GuardPlanner {
public:
    GuardPlanner(const ptx::Module& module, const ptx::Function& function, std::span<const StoreForm> forms,
                 std::span<const ptx::Variable* const> moduleLocals)
        : m_module(module), m_function(function), m_forms(forms), m_moduleLocals(moduleLocals),
          m_scopes(module, function) {}

    GuardPlan run() && {
        findAddressedParameters();
        for (const ptx::Block& block : m_function.blocks) {
            m_open.clear();
            for (m_at = block.begin; m_at < block.end; ++m_at)
                visit(m_function.statements[m_at], block);
        }
        if (std::ranges::all_of(m_plan.localsAtCall, &std::vector<LocalRange>::empty))
            m_plan.localsAtCall.clear();
        const auto globalChecks = std::ranges::count_if(m_plan.checks, &StoreCheck::mayBeGlobal);
        m_plan.checksGlobal = globalChecks > 0;
        m_plan.notesInRegister = globalChecks > mostChecksInPredicate;
        m_plan.checksLocal = std::ranges::any_of(m_plan.checks, &StoreCheck::mayBeLocal);
        return std::move(m_plan);
    }

private:
    /// ptxas gives a device function's parameter a place in local memory once its address is taken.
    void findAddressedParameters() {
        if (m_function.isKernel)
            return;
        for (const ptx::Statement& statement : m_function.statements) {
            if (!statement.isInstruction())
                continue;
            const std::string_view spelling = m_module.opcodeOf(statement).spelling;
            if (!spelling.starts_with("mov.") && !spelling.starts_with("cvta."))
                continue;
            const std::string_view text = m_module.textOf(statement.span);
            for (const auto* list : {&m_function.parameters, &m_function.results})
                for (const ptx::Variable& variable : *list)
                    if (variable.space == "param" && text.contains(variable.name) &&
                        std::ranges::contains(ptx::namesIn(m_module, statement), variable.name))
                        m_addressed.insert(variable.offset);
        }
    }

    std::vector<LocalRange> visibleLocals() {
        m_scopes.goTo(m_at);
        std::vector<LocalRange> locals;
        std::vector<const ptx::Variable*> variables = m_scopes.inLocalMemory();
        variables.insert(variables.end(), m_moduleLocals.begin(), m_moduleLocals.end());
        for (const ptx::Variable* variable : variables) {
            if (variable->space != "local" && !m_addressed.contains(variable->offset))
                continue;
            for (std::uint64_t index = 0; index < std::clamp<std::uint64_t>(variable->range, 1, 256); ++index)
                if (std::string name = variable->name + (variable->range == 0 ? "" : std::to_string(index));
                    m_scopes.find(name) == variable)
                    locals.push_back({std::move(name), variable->bytes});
        }
        return locals;
    }

    void visit(const ptx::Statement& statement, const ptx::Block& block) {
        if (!statement.isInstruction()) {
            if (statement.kind != ptx::StatementKind::Location)
                m_open.clear();
            return;
        }
        if (m_forms[statement.opcode].space != Space::None)
            visitStore(statement, m_forms[statement.opcode]);
        if (m_forms[statement.opcode].movesStack)
            visitStackMove(statement);
        if (!m_open.empty())
            closeOverwritten(statement);
        const ptx::Flow flow = m_module.opcodeOf(statement).flow;
        if (flow == ptx::Flow::Call) {
            m_plan.localsAtCall.push_back(visibleLocals());
            m_open.clear();
        } else if (flow == ptx::Flow::IndexedBranch) {
            const auto targets = ptx::targetsOf(m_module, m_function, m_function.statements[block.branchTable]);
            m_plan.checks.push_back({.statement = m_at,
                                     .kind = StoreCheck::Kind::TableIndex,
                                     .base = textOf(m_module, ptx::operandsOf(m_module, statement).at(0)),
                                     .end = std::ssize(targets)});
        }
    }

    void visitStackMove(const ptx::Statement& instruction) {
        const ptx::Opcode& opcode = m_module.opcodeOf(instruction);
        const std::vector<ptx::Operand> operands = ptx::operandsOf(m_module, instruction);
        const std::size_t checked = opcode.mnemonic() == "alloca" ? 1 : 0;
        StoreCheck check{.statement = m_at, .kind = StoreCheck::Kind::Hopeless};
        if (checked < operands.size()) {
            check.kind = checked == 1 ? StoreCheck::Kind::Allocation : StoreCheck::Kind::StackPointer;
            check.form = opcode.has("u32") ? StoreCheck::Base::Register32 : StoreCheck::Base::Register64;
            check.base = textOf(m_module, operands[checked]);
            check.begin = operands.size() > 2 ? static_cast<std::int32_t>(operands[2].integer().value_or(0)) : 0;
        }
        m_plan.checks.push_back(std::move(check));
        m_plan.movesStack = true;
        m_open.clear();
    }

    void closeOverwritten(const ptx::Statement& instruction) {
        std::erase_if(m_open, [&](std::size_t index) {
            const std::string_view base = m_plan.checks[index].base;
            return ptx::mayWrite(m_module, instruction, ptx::NumberedName(base.substr(0, base.find('.'))));
        });
    }

    void visitStore(const ptx::Statement& instruction, StoreForm form) {
        const std::vector<ptx::Operand> operands = ptx::operandsOf(m_module, instruction);
        const auto address = std::ranges::find_if(operands, [](const ptx::Operand& operand) {
            return operand.kind == ptx::OperandKind::Address || operand.kind == ptx::OperandKind::Element ||
                   operand.kind == ptx::OperandKind::Unknown;
        });
        if (address == operands.end() || !address->parts.empty() != (address->kind == ptx::OperandKind::Element) ||
            form.extent == StoreForm::Extent::Opaque)
            return;
        m_scopes.goTo(m_at);
        const ptx::Variable* variable = address->name.empty() ? nullptr : m_scopes.find(address->name);
        StoreCheck check = describe(*address, variable, form);
        if (form.extent != StoreForm::Extent::Fixed && operands.size() > 2) {
            check.length = textOf(m_module, operands[2]);
            check.scale = form.bytes;
        }
        if (check.form == StoreCheck::Base::Symbol && address->kind == ptx::OperandKind::Address &&
            variable != nullptr && check.length.empty()) {
            // Compilers may fill a parameter's padding.
            const std::uint64_t unit = form.space == Space::Parameter ? std::clamp(variable->alignment, 4UL, 16UL) : 1;
            if (check.begin >= 0 && std::cmp_less_equal(check.end, (variable->bytes + unit - 1) / unit * unit))
                return;
            if (form.space == Space::Parameter)
                check.kind = StoreCheck::Kind::Hopeless;
        }
        if (address->kind == ptx::OperandKind::Unknown || address->negated || address->inverted)
            check.kind = StoreCheck::Kind::Hopeless;
        if (check.mayBeGlobal || check.mayBeLocal || check.kind == StoreCheck::Kind::Hopeless)
            add(std::move(check), instruction.guarded);
    }

    StoreCheck describe(const ptx::Operand& address, const ptx::Variable* variable, StoreForm form) const {
        StoreCheck check{.statement = m_at, .base = std::string(address.name)};
        if (variable != nullptr && variable->space == "reg") {
            check.form = variable->bytes / variable->vectorLength < sizeof(std::uint64_t)
                             ? StoreCheck::Base::Register32
                             : StoreCheck::Base::Register64;
            check.base += address.selector.empty() ? "" : "." + std::string(address.selector);
        } else {
            check.form = StoreCheck::Base::Symbol;
            check.base = address.kind == ptx::OperandKind::Element ? textOf(m_module, address)
                         : address.name.empty()                    ? "0"
                                                                   : check.base;
            // A variable's name gives its address in its own space.
            if (variable != nullptr && form.space == Space::Generic)
                form.space = variable->space == "global"                                ? Space::Global
                             : variable->space == "local" || variable->space == "param" ? Space::Local
                                                                                        : Space::None;
        }
        // An offset from a name has 32 bits. What ptxas makes of a larger one is not documented.
        check.begin = address.name.empty() ? static_cast<std::int64_t>(address.value.bits)
                                           : static_cast<std::int32_t>(address.value.bits);
        check.end =
            static_cast<std::int64_t>(static_cast<std::uint64_t>(check.begin) +
                                      (form.extent == StoreForm::Extent::Rows ? layout::reach / 2 : form.bytes));
        if (!address.name.empty() && std::cmp_not_equal(check.begin, static_cast<std::int64_t>(address.value.bits)))
            check.kind = StoreCheck::Kind::Hopeless;
        check.mayBeGlobal = form.space == Space::Global || form.space == Space::Generic;
        check.mayBeLocal = form.space != Space::Global && form.space != Space::None;
        return check;
    }

    void add(StoreCheck check, bool guarded) {
        const bool canShare = check.kind == StoreCheck::Kind::Store && check.length.empty() &&
                              check.form != StoreCheck::Base::Symbol && !guarded;
        for (const std::size_t index : canShare ? std::span(m_open) : std::span<std::size_t>()) {
            StoreCheck& earlier = m_plan.checks[index];
            const std::int64_t begin = std::min(earlier.begin, check.begin);
            const std::int64_t end = std::max(earlier.end, check.end);
            // In local memory, a gap could be what lies between two variables.
            const bool fits = std::cmp_less_equal(end - begin, layout::reach) &&
                              (!check.mayBeLocal || earlier.locals.size() <= 1 ||
                               (check.begin >= earlier.begin && check.end <= earlier.end));
            if (earlier.base == check.base && earlier.mayBeGlobal == check.mayBeGlobal &&
                earlier.mayBeLocal == check.mayBeLocal && fits) {
                earlier.begin = begin;
                earlier.end = end;
                return;
            }
        }
        if (check.mayBeLocal)
            check.locals = visibleLocals();
        if (canShare && m_open.size() == mostOpenChecks)
            m_open.erase(m_open.begin());
        if (canShare)
            m_open.push_back(m_plan.checks.size());
        m_plan.checks.push_back(std::move(check));
    }

    const ptx::Module& m_module;
    const ptx::Function& m_function;
    std::span<const StoreForm> m_forms;
    std::span<const ptx::Variable* const> m_moduleLocals;
    Scopes m_scopes;
    std::set<std::uint32_t> m_addressed; ///< The offsets of those parameters' names.
    std::vector<std::size_t> m_open;     ///< Checks of this block whose base still has the value that they saw.
    std::uint32_t m_at = 0;
    GuardPlan m_plan;
};

} // namespace

GuardPlan planGuard(const ptx::Module& module, const ptx::Function& function, std::span<const StoreForm> forms,
                    std::span<const ptx::Variable* const> moduleLocals) {
    return GuardPlanner(module, function, forms, moduleLocals).run();
}

} // namespace fuelscope::meter
