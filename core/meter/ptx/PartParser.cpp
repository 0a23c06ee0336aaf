#include "meter/ptx/PartParser.h"

#include "meter/ptx/BodyParser.h"
#include "meter/ptx/Declarations.h"

#include <algorithm>

namespace fuelscope::ptx {
namespace {

class PartParser {
public:
    PartParser(const Module& module, std::uint32_t begin, Part& part)
        : m_part(part), m_scanner(module.text, begin), m_bodies(m_scanner, module.text, part) {}

    void parse(std::uint32_t end) {
        while (m_scanner.offset() < end)
            parseTopLevel();
        m_part.end = m_scanner.offset();
    }

private:
    void parseTopLevel() {
        const std::uint32_t start = m_scanner.offset();
        if (m_scanner.accept(';') || m_scanner.acceptLineMarker())
            return;
        if (m_scanner.acceptDirective(".file")) {
            parseFileDirective(m_scanner, m_part);
        } else if (m_scanner.acceptDirective(".pragma")) {
            parsePragma(m_scanner);
        } else if (m_scanner.acceptDirective(".section")) {
            m_scanner.word();
            m_scanner.skipBracketed('{', '}');
        } else if (m_scanner.acceptDirective(".alias")) {
            std::string& target = m_part.aliases[std::string(m_scanner.expectName("an alias"))];
            m_scanner.expect(',', "after the alias");
            target = m_scanner.expectName("a function");
            m_scanner.expect(';', "after .alias");
        } else if (m_scanner.peek() == '}') {
            throw SyntaxError{start, "unbalanced braces: this '}' closes nothing"};
        } else if (m_scanner.peekDirective() == ".version" || Scanner(m_scanner).name() == "Fatbin") {
            throw SyntaxError{start, "a second module starts here",
                              "Extract one file for each with cuobjdump -xptx all."};
        } else {
            parseDefinition(start);
        }
    }

    void parseDefinition(std::uint32_t start) {
        const bool isExternal = m_scanner.acceptDirective(".extern");
        for (const char* linkage : {".visible", ".weak", ".common"})
            m_scanner.acceptDirective(linkage);
        if (startsVariable(m_scanner.peekDirective())) {
            m_part.needsLinking |= isExternal && m_scanner.peekDirective() != ".shared";
            for (Variable& variable : parseVariables(m_scanner))
                m_part.variables.emplace_back(std::move(variable)).isExternal = isExternal;
            return;
        }
        Function function;
        function.span.begin = start;
        function.isKernel = m_scanner.acceptDirective(".entry");
        if (!function.isKernel && !m_scanner.acceptDirective(".func"))
            m_scanner.unexpected("a function, a variable or a module-level directive");
        if (m_scanner.acceptDirective(".attribute"))
            m_scanner.skipBracketed('(', ')');
        function.results = parseParameters(m_scanner);
        function.name = m_scanner.expectName("the function's name");
        function.parameters = parseParameters(m_scanner);
        parseTuningDirectives(function);
        if (m_scanner.peek() != '{') {
            // ptxas lets a declaration end without its semicolon.
            if (!m_scanner.accept(';') && m_scanner.peek() != '.')
                m_scanner.unexpected("'{' or ';' after the function's header");
            m_part.declared.push_back(std::move(function.name));
            return;
        }
        m_bodies.parse(function);
        m_part.functions.push_back(std::move(function));
    }

    /// Each release of PTX adds some, so any directive counts that does not start the next statement.
    void parseTuningDirectives(Function& function) {
        constexpr auto statements = std::to_array<std::string_view>(
            {".visible", ".extern", ".weak", ".common", ".entry", ".func", ".file", ".section", ".alias", ".version"});
        for (;;) {
            const std::string_view directive = m_scanner.peekDirective();
            if (directive.size() < 2 || startsVariable(directive) || std::ranges::contains(statements, directive))
                return;
            m_scanner.directive();
            if (directive == ".pragma")
                parsePragma(m_scanner);
            else
                applyTuning(function, directive, parseTuningValues());
        }
    }

    std::vector<std::uint64_t> parseTuningValues() {
        std::vector<std::uint64_t> numbers;
        for (;; m_scanner.accept(',')) {
            if (m_scanner.peek() == '"')
                m_scanner.expectString();
            else if (m_scanner.peek() >= '0' && m_scanner.peek() <= '9')
                numbers.push_back(m_scanner.expectInteger("a number"));
            else
                return numbers;
        }
    }

    static void applyTuning(Function& function, std::string_view directive, std::vector<std::uint64_t> numbers) {
        function.boundsRegisters |= directive == ".maxnreg" || directive == ".maxntid" || directive == ".reqntid";
        function.clusters.isExplicit |= directive == ".explicitcluster";
        function.clusters.gridCountsClusters |= directive == ".blocksareclusters";
        if (directive == ".maxntid")
            function.largestBlock = std::move(numbers);
        else if (directive == ".reqntid")
            function.requiredBlock = std::move(numbers);
        else if (directive == ".reqnctapercluster")
            function.clusters.required = std::move(numbers);
        else if (directive == ".maxclusterrank" && !numbers.empty())
            function.clusters.mostBlocks = numbers[0];
    }

    Part& m_part;
    Scanner m_scanner;
    BodyParser m_bodies;
};

} // namespace

Part parsePart(const Module& module, Span span) {
    Part part;
    try {
        PartParser(module, span.begin, part).parse(span.end);
    } catch (SyntaxError& error) {
        part.error = std::move(error);
    }
    return part;
}

} // namespace fuelscope::ptx
