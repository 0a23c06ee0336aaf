#include "meter/analysis/Scopes.h"

#include "meter/ptx/Declarations.h"
#include "meter/ptx/Registers.h"

#include <ranges>

namespace fuelscope::meter {

Scopes::Scopes(const ptx::Module& module, const ptx::Function& function)
    : m_module(module), m_function(function), m_declared(function.results) {
    m_declared.insert(m_declared.end(), function.parameters.begin(), function.parameters.end());
}

void Scopes::goTo(std::uint32_t statement) {
    for (; m_next < statement; ++m_next) {
        const ptx::Statement& passed = m_function.statements[m_next];
        if (passed.kind == ptx::StatementKind::ScopeOpen) {
            m_scopeStarts.push_back(m_declared.size());
        } else if (passed.kind == ptx::StatementKind::ScopeClose) {
            m_declared.resize(m_scopeStarts.back());
            m_scopeStarts.pop_back();
        } else if (passed.kind == ptx::StatementKind::Declaration) {
            ptx::Scanner scanner(m_module.text, passed.span.begin);
            scanner.acceptDirective(".extern");
            if (ptx::startsVariable(scanner.peekDirective()))
                std::ranges::move(ptx::parseVariables(scanner), std::back_inserter(m_declared));
        }
    }
}

const ptx::Variable* Scopes::find(std::string_view name) const {
    const ptx::NumberedName numbered(name);
    for (const ptx::Variable& variable : m_declared | std::views::reverse)
        if (variable.range == 0 ? variable.name == name : numbered.isIn(variable))
            return &variable;
    return m_module.findVariable(name);
}

} // namespace fuelscope::meter
