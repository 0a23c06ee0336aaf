#pragma once

#include "meter/ptx/NameHash.h"
#include "meter/ptx/PartParser.h"

#include <boost/unordered/unordered_flat_map.hpp>

#include <deque>

namespace fuelscope::ptx {

/// Splits function bodies into statements, and collects the part's opcodes on the way.
class BodyParser {
public:
    BodyParser(Scanner& scanner, std::string_view text, Part& part) : m_scanner(scanner), m_text(text), m_part(part) {}

    /// Reads from the opening brace to the closing one.
    void parse(Function& function);

private:
    void parseDirective(Statement& statement, Function& function);
    void parseLocation();
    void parseLabelled(Statement& statement);
    void parseInstruction(Statement& statement, std::string_view opcode);
    void parseOperands(Statement& statement);
    std::uint32_t intern(std::string_view spelling);

    Scanner& m_scanner;
    std::string_view m_text;
    Part& m_part;
    boost::unordered_flat_map<std::string_view, std::uint32_t, NameHash> m_opcodeIndex;
    std::deque<std::string> m_joinedSpellings; ///< Keys of the index that stand nowhere in the text.
    std::vector<Statement> m_statements;       ///< Reused, so that each function allocates once.
};

/// Whether the name is that of a special register which a probe or a finding depends on.
bool isSpecialRegister(std::string_view name);

/// Reads `.file 1 "name", ...`, from its number on.
void parseFileDirective(Scanner& scanner, Part& part);

} // namespace fuelscope::ptx
