#pragma once

#include "meter/ptx/Module.h"

#include <map>

namespace fuelscope::meter {

/// Follows a function's declarations from its top down, to say what a name means at a statement.
class Scopes {
public:
    Scopes(const ptx::Module& module, const ptx::Function& function);

    /// Only forwards.
    void goTo(std::uint32_t statement);
    /// Valid until the next `goTo`.
    const ptx::Variable* find(std::string_view name) const;
    /// The function's parameters and results, and the local variables that its body has declared so far.
    std::vector<const ptx::Variable*> inLocalMemory() const;

private:
    /// Indices into `m_declared`, the innermost last.
    using Declarations = std::map<std::string, std::vector<std::uint32_t>, std::less<>>;

    void declare(ptx::Variable variable);
    void forgetLast();

    const ptx::Module& m_module;
    const ptx::Function& m_function;
    std::vector<ptx::Variable> m_declared;
    Declarations m_byName;
    Declarations m_rangesByStem;
    std::vector<std::uint32_t> m_inLocalMemory;
    std::vector<std::size_t> m_scopeStarts;
    std::uint32_t m_next = 0;
};

} // namespace fuelscope::meter
