#include "meter/analysis/Scopes.h"

#include "meter/ptx/Declarations.h"
#include "meter/ptx/Registers.h"

#include <ranges>

namespace fuelscope::meter {

Scopes::Scopes(const ptx::Module& module, const ptx::Function& function) : m_module(module), m_function(function) {
    for (const auto* list : {&function.results, &function.parameters})
        for (const ptx::Variable& variable : *list)
            declare(variable);
}

void Scopes::declare(ptx::Variable variable) {
    const auto index = static_cast<std::uint32_t>(m_declared.size());
    (variable.range == 0 ? m_byName : m_rangesByStem)[variable.name].push_back(index);
    if (variable.space == "local" || (variable.space == "param" && variable.offset < m_function.bodyBegin))
        m_inLocalMemory.push_back(index);
    m_declared.push_back(std::move(variable));
}

void Scopes::forgetLast() {
    (m_declared.back().range == 0 ? m_byName : m_rangesByStem)[m_declared.back().name].pop_back();
    m_declared.pop_back();
    if (!m_inLocalMemory.empty() && m_inLocalMemory.back() == m_declared.size())
        m_inLocalMemory.pop_back();
}

void Scopes::goTo(std::uint32_t statement) {
    for (; m_next < statement; ++m_next) {
        const ptx::Statement& passed = m_function.statements[m_next];
        if (passed.kind == ptx::StatementKind::ScopeOpen) {
            m_scopeStarts.push_back(m_declared.size());
        } else if (passed.kind == ptx::StatementKind::ScopeClose) {
            while (m_declared.size() > m_scopeStarts.back())
                forgetLast();
            m_scopeStarts.pop_back();
        } else if (passed.kind == ptx::StatementKind::Declaration) {
            ptx::Scanner scanner(m_module.text, passed.span.begin);
            scanner.acceptDirective(".extern");
            if (ptx::startsVariable(scanner.peekDirective()))
                for (ptx::Variable& variable : ptx::parseVariables(scanner))
                    declare(std::move(variable));
        }
    }
}

const ptx::Variable* Scopes::find(std::string_view name) const {
    std::optional<std::uint32_t> innermost;
    if (const auto named = m_byName.find(name); named != m_byName.end() && !named->second.empty())
        innermost = named->second.back();
    const ptx::NumberedName numbered(name);
    if (const auto ranges = m_rangesByStem.find(numbered.stem); ranges != m_rangesByStem.end())
        for (const std::uint32_t index : ranges->second | std::views::reverse)
            if (index > innermost && numbered.isIn(m_declared[index]))
                return &m_declared[index];
    return innermost ? &m_declared[*innermost] : m_module.findVariable(name);
}

std::vector<const ptx::Variable*> Scopes::inLocalMemory() const {
    std::vector<const ptx::Variable*> variables(m_inLocalMemory.size());
    std::ranges::transform(m_inLocalMemory, variables.begin(), [&](std::uint32_t index) { return &m_declared[index]; });
    return variables;
}

} // namespace fuelscope::meter
