#include "ptx/Parser.h"

#include "ptx/BodyParser.h"
#include "ptx/Calls.h"
#include "ptx/ControlFlow.h"
#include "ptx/Declarations.h"
#include "ptx/Loops.h"
#include "ptx/SavedText.h"
#include "support/Limits.h"
#include "support/Parallel.h"

#include <format>
#include <unordered_map>

namespace fuelscope::ptx {
namespace {

class ModuleParser {
public:
    explicit ModuleParser(Module& module) : m_module(module), m_scanner(module.text), m_bodies(m_scanner, module) {}

    void parse() {
        parseHeader();
        while (!m_scanner.atEnd())
            parseTopLevel();
    }

    const std::vector<std::string>& declaredFunctions() const { return m_declared; }

private:
    void parseHeader() {
        Header& header = m_module.header;
        if (m_scanner.atEnd())
            throw SyntaxError{0, "the file is empty: it holds no PTX"};
        if (!m_scanner.acceptDirective(".version")) {
            if (m_module.text.contains("__global__") || m_module.text.contains("#include"))
                throw SyntaxError{m_scanner.offset(), "this is CUDA C++ source, not PTX",
                                  "Give the file the ending .cu."};
            throw SyntaxError{m_scanner.offset(), "missing .version directive, with which PTX must start"};
        }
        const std::uint64_t major = m_scanner.expectInteger("a version, such as 8.0");
        m_scanner.expect('.', "in the version");
        header.version = static_cast<unsigned>(major * 10 + m_scanner.expectInteger("a version, such as 8.0"));

        header.targetOffset = m_scanner.offset();
        while (m_scanner.acceptDirective(".target")) {
            do {
                const std::string_view option = m_scanner.expectName("a target, such as sm_90");
                if (option.starts_with("sm_") || option.starts_with("compute_")) {
                    header.target = option;
                    const std::string_view number = option.substr(option.find('_') + 1);
                    std::from_chars(number.begin(), number.end(), header.architecture);
                }
            } while (m_scanner.accept(','));
        }
        if (header.architecture == 0)
            throw SyntaxError{header.targetOffset, "missing .target directive with an architecture, such as sm_90"};
        if (m_scanner.acceptDirective(".address_size"))
            header.addressSize = static_cast<unsigned>(m_scanner.expectInteger("32 or 64"));
        header.end = m_scanner.tokenEnd();
    }

    void parseTopLevel() {
        const std::uint32_t start = m_scanner.offset();
        if (m_scanner.accept(';'))
            return;
        if (m_scanner.peek() == '@' && m_scanner.peek(1) == '@') {
            m_scanner.skipLine();
        } else if (m_scanner.acceptDirective(".file")) {
            parseFileDirective(m_scanner, m_module);
        } else if (m_scanner.acceptDirective(".pragma")) {
            parsePragma(m_scanner);
        } else if (m_scanner.acceptDirective(".section")) {
            m_scanner.word();
            m_scanner.skipBracketed('{', '}');
        } else if (m_scanner.acceptDirective(".alias")) {
            std::string& target = m_module.aliases[std::string(m_scanner.expectName("an alias"))];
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
        if (isStateSpace(m_scanner.peekDirective())) {
            m_module.needsLinking |= isExternal && m_scanner.peekDirective() != ".shared";
            for (Variable& variable : parseVariables(m_scanner))
                m_module.variables.push_back(std::move(variable));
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
            m_declared.push_back(std::move(function.name));
            return;
        }
        if (const auto [first, isNew] = m_definedAt.try_emplace(function.name, start); !isNew)
            throw SyntaxError{start, std::format("duplicate function {}: it is first defined on line {}", function.name,
                                                 m_module.lines.lineAt(first->second))};
        m_bodies.parse(function);
        m_module.functions.push_back(std::move(function));
    }

    void parseTuningDirectives(Function& function) {
        constexpr auto tuning = std::to_array<std::string_view>(
            {".maxnreg", ".maxntid", ".reqntid", ".minnctapersm", ".maxnctapersm", ".noreturn", ".abi_preserve",
             ".abi_preserve_control", ".reqnctapercluster", ".explicitcluster", ".maxclusterrank", ".blocksareclusters",
             ".local_maxnreg", ".pragma"});
        while (std::ranges::contains(tuning, m_scanner.peekDirective())) {
            const std::string_view directive = m_scanner.directive();
            function.boundsRegisters |= directive == ".maxnreg" || directive == ".maxntid" || directive == ".reqntid";
            if (directive == ".pragma")
                parsePragma(m_scanner);
            else
                while (m_scanner.peek() >= '0' && m_scanner.peek() <= '9' && !m_scanner.name().empty())
                    m_scanner.accept(',');
        }
    }

    Module& m_module;
    Scanner m_scanner;
    BodyParser m_bodies;
    std::unordered_map<std::string, std::uint32_t> m_definedAt;
    std::vector<std::string> m_declared;
};

void findStructure(Module& module) {
    std::vector<std::optional<SyntaxError>> errors(module.functions.size());
    forEachInParallel(module.functions.size(), [&](std::size_t index) {
        try {
            findBlocks(module, module.functions[index]);
            findLoops(module.functions[index]);
        } catch (SyntaxError& error) {
            errors[index] = std::move(error);
        }
    });
    for (const auto& error : errors)
        if (error)
            throw SyntaxError(*error);
}

} // namespace

Result<Module> parse(std::string text, std::string fileName) {
    if (text.size() > limits::inputBytes)
        return badInput(std::format("the PTX is larger than the limit of {} MB", limits::inputMegabytes), {fileName});
    Module module;
    module.text = FS_TRY(cleanSavedText(std::move(text), fileName));
    module.fileName = std::move(fileName);
    module.lines = LineIndex(module.text);
    try {
        ModuleParser parser(module);
        parser.parse();
        findCalls(module, parser.declaredFunctions());
        findStructure(module);
    } catch (SyntaxError& error) {
        return badInput(std::move(error.cause), module.placeOf(error.offset), std::move(error.remedy));
    }
    return module;
}

} // namespace fuelscope::ptx
