#include "meter/ptx/BodyParser.h"

#include "base/Limits.h"
#include "meter/ptx/Declarations.h"

#include <algorithm>
#include <format>

namespace fuelscope::ptx {
namespace {

/// Rules out the compilers' `%r1`, `%rd1`, `%f1` and `%p1` at a glance.
bool mayBeSpecial(std::string_view word) {
    return word[0] == '%' && word.size() > 3 && word[1] != 'r' && word[1] != 'f' && word[2] > '9';
}

bool isLetter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

} // namespace

bool isSpecialRegister(std::string_view name) {
    constexpr auto names = std::to_array<std::string_view>(
        {"%tid", "%ctaid", "%smid", "%nsmid", "%warpid", "%lanemask_lt", "%gridid", "%clock", "%clock_hi", "%clock64",
         "%globaltimer", "%globaltimer_lo", "%globaltimer_hi", "%current_graph_exec"});
    return std::ranges::contains(names, name);
}

void parseFileDirective(Scanner& scanner, Part& part) {
    std::string& path = part.sourceFiles[static_cast<std::uint32_t>(scanner.expectInteger("a file number"))];
    path = scanner.expectString();
    if (scanner.peek() == '"')
        path.append("/").append(scanner.expectString());
    while (scanner.accept(','))
        scanner.expectInteger("a time stamp or a size");
}

void BodyParser::parse(Function& function) {
    function.bodyBegin = m_scanner.offset();
    m_scanner.expect('{', "or ';' after the function's header");
    m_statements.clear();
    std::vector<std::uint32_t> openScopes;
    std::uint32_t lastClosedScope = none;

    while (m_scanner.peek() != '}' || !openScopes.empty()) {
        Statement statement{.span = {m_scanner.offset(), 0}};
        const std::uint32_t commentsBefore = m_scanner.commentsSeen();
        const std::string_view directive = m_scanner.peekDirective();
        if (m_scanner.atEnd() || directive == ".entry" || directive == ".func" || directive == ".visible") {
            throw SyntaxError{openScopes.empty() ? function.bodyBegin : openScopes.back(),
                              std::format("unbalanced braces: this '{{' in {} is never closed", function.name),
                              lastClosedScope == none
                                  ? "The file may be truncated."
                                  : std::format("The last '}}' closes the scope that opens on line {}.",
                                                std::ranges::count(m_text.substr(0, lastClosedScope), '\n') + 1)};
        }
        switch (m_scanner.peek()) {
        case '{':
            if (openScopes.size() == limits::nestedScopes)
                throw SyntaxError{m_scanner.offset(),
                                  std::format("scopes nest deeper than the limit of {}", limits::nestedScopes)};
            openScopes.push_back(m_scanner.offset());
            statement.kind = StatementKind::ScopeOpen;
            m_scanner.take(1);
            break;
        case '}':
            lastClosedScope = openScopes.back();
            openScopes.pop_back();
            statement.kind = StatementKind::ScopeClose;
            m_scanner.take(1);
            break;
        case ';':
            statement.kind = StatementKind::Declaration;
            m_scanner.take(1);
            break;
        case '#':
            statement.kind = StatementKind::Pragma;
            if (!m_scanner.acceptLineMarker())
                m_scanner.unexpected("an instruction, a label or a directive");
            break;
        case '.': parseDirective(statement, function); break;
        case '@':
            statement.guarded = true;
            m_scanner.take(1);
            m_scanner.accept('!');
            m_scanner.expectName("a predicate after '@'");
            if (!isLetter(m_scanner.peek()))
                m_scanner.unexpected("an instruction after the guard");
            parseInstruction(statement, m_scanner.word());
            break;
        default:
            if (classOf(m_scanner.peek()) != CharClass::Name)
                m_scanner.unexpected("an instruction, a label or a directive");
            const std::string_view word = m_scanner.word();
            if (word[0] == '%' && isSpecialRegister(word))
                throw SyntaxError{statement.span.begin, "this label hides the special register of that name",
                                  "Rename it."};
            if (m_scanner.peek() == ':' && !word.contains('.'))
                parseLabelled(statement);
            else if (isLetter(word[0]))
                parseInstruction(statement, word);
            else
                throw SyntaxError{statement.span.begin, "expected an instruction, or ':' after a label"};
        }
        statement.span.end = m_scanner.tokenEnd();
        statement.hasComment = m_scanner.commentsSeen() != commentsBefore;
        function.hasExit |= statement.isInstruction() && m_part.opcodes[statement.opcode].flow == Flow::Exit;
        m_statements.push_back(statement);
    }
    m_scanner.take(1);
    function.span.end = m_scanner.tokenEnd();
    function.statements = m_statements;
}

void BodyParser::parseDirective(Statement& statement, Function& function) {
    statement.kind = StatementKind::Declaration;
    if (m_scanner.acceptDirective(".loc")) {
        statement.kind = StatementKind::Location;
        statement.operands = m_scanner.offset();
        parseLocation();
    } else if (m_scanner.acceptDirective(".pragma")) {
        statement.kind = StatementKind::Pragma;
        parsePragma(m_scanner);
    } else if (m_scanner.acceptDirective(".file")) {
        parseFileDirective(m_scanner, m_part);
    } else {
        m_scanner.acceptDirective(".extern");
        if (!startsVariable(m_scanner.peekDirective()))
            m_scanner.unexpected("a directive that is allowed inside a function");
        for (Variable& variable : parseVariables(m_scanner))
            if (isSpecialRegister(variable.name))
                function.hiddenSpecialRegisters.push_back(std::move(variable.name));
    }
}

void BodyParser::parseLocation() {
    const auto position = [&] {
        for (const char* field : {"a file number", "a line number", "a column number"})
            m_scanner.expectInteger(field);
    };
    position();
    while (m_scanner.accept(',')) {
        if (m_scanner.expectName("function_name or inlined_at") == "inlined_at") {
            position();
        } else {
            m_scanner.word();
            if (m_scanner.accept('+'))
                m_scanner.expectInteger("an offset");
        }
    }
}

void BodyParser::parseLabelled(Statement& statement) {
    statement.kind = StatementKind::Label;
    statement.operands = m_scanner.tokenEnd();
    m_scanner.take(1);

    if (m_scanner.acceptDirective(".callprototype")) {
        statement.kind = StatementKind::Declaration;
        parseParameters(m_scanner);
        m_scanner.expectName("'_'");
        parseParameters(m_scanner);
        while (m_scanner.peekDirective() == ".noreturn" || m_scanner.peekDirective().starts_with(".abi_preserve"))
            if (m_scanner.directive() != ".noreturn")
                m_scanner.expectInteger("a number of registers");
        m_scanner.expect(';', "after .callprototype");
    } else if (const bool branches = m_scanner.acceptDirective(".branchtargets");
               branches || m_scanner.acceptDirective(".calltargets")) {
        statement.kind = branches ? StatementKind::BranchTable : StatementKind::Declaration;
        do {
            m_scanner.expectName("a target");
            if (m_scanner.peek() == '<')
                m_scanner.skipBracketed('<', '>');
        } while (m_scanner.accept(','));
        m_scanner.expect(';', "after the list of targets");
    }
}

void BodyParser::parseInstruction(Statement& statement, std::string_view opcode) {
    statement.operands = m_scanner.tokenEnd();
    if (m_scanner.peek() == '.' && isLetter(m_scanner.peek(1))) {
        // Blanks may separate an opcode's qualifiers.
        std::string& joined = m_joinedSpellings.emplace_back(opcode);
        while (m_scanner.peek() == '.' && isLetter(m_scanner.peek(1)))
            joined += m_scanner.word();
        opcode = joined;
        statement.operands = m_scanner.tokenEnd();
    }
    statement.opcode = intern(opcode);
    const Flow flow = m_part.opcodes[statement.opcode].flow;
    if (flow != Flow::Return && flow != Flow::Exit && flow != Flow::Trap)
        parseOperands(statement);
    m_scanner.expect(';', "after this instruction");
}

/// Stops at the first token that cannot continue the operands, which should be the semicolon.
void BodyParser::parseOperands(Statement& statement) {
    unsigned depth = 0;
    unsigned openConditionals = 0;
    for (bool afterValue = false;;) {
        const char next = m_scanner.peek();
        if (classOf(next) >= CharClass::Name && (next != '%' || classOf(m_scanner.peek(1)) == CharClass::Name)) {
            if (afterValue && next != '.')
                break;
            statement.namesSpecialRegister |= mayBeSpecial(m_scanner.word());
            afterValue = true;
            continue;
        }
        if (next == ',') [[likely]] {
            afterValue = false;
        } else if (next == '[' || next == '(' || (next == '{' && !afterValue)) {
            ++depth;
            afterValue = false;
        } else if ((next == ']' || next == ')' || next == '}') && depth > 0) {
            --depth;
            afterValue = next != ')';
        } else if (next != ';' &&
                   (std::string_view("+-*/%<>|&^~!=?").contains(next) || (next == ':' && openConditionals > 0))) {
            openConditionals += next == '?' ? 1 : 0;
            openConditionals -= next == ':' ? 1 : 0;
            afterValue = false;
        } else {
            break;
        }
        m_scanner.take(1);
    }
    if (depth > 0)
        m_scanner.unexpected("a closing bracket");
    if (const char next = m_scanner.peek(); !m_scanner.atEnd() && (next < ' ' || next > '~'))
        m_scanner.unexpected("an operand");
}

std::uint32_t BodyParser::intern(std::string_view spelling) {
    const auto [entry, isNew] = m_opcodeIndex.try_emplace(spelling, static_cast<std::uint32_t>(m_part.opcodes.size()));
    if (isNew)
        m_part.opcodes.emplace_back(spelling);
    return entry->second;
}

} // namespace fuelscope::ptx
