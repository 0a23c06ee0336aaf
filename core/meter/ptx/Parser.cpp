#include "meter/ptx/Parser.h"

#include "base/Limits.h"
#include "base/Parallel.h"
#include "meter/ptx/Calls.h"
#include "meter/ptx/ControlFlow.h"
#include "meter/ptx/Loops.h"
#include "meter/ptx/PartParser.h"
#include "meter/ptx/SavedText.h"

#include <format>
#include <unordered_map>

namespace fuelscope::ptx {
namespace {

Header parseHeader(Scanner& scanner, const std::string& text) {
    Header header;
    while (scanner.acceptLineMarker()) {
    }
    if (scanner.atEnd())
        throw SyntaxError{0, "the file is empty: it holds no PTX"};
    if (!scanner.acceptDirective(".version")) {
        if (text.contains("__global__") || text.contains("#include"))
            throw SyntaxError{scanner.offset(), "this is CUDA C++ source, not PTX", "Give the file the ending .cu."};
        throw SyntaxError{scanner.offset(), "missing .version directive, with which PTX must start"};
    }
    const std::uint64_t major = scanner.expectInteger("a version, such as 8.0");
    scanner.expect('.', "in the version");
    header.version = static_cast<unsigned>(major * 10 + scanner.expectInteger("a version, such as 8.0"));

    header.targetOffset = scanner.offset();
    while (scanner.acceptDirective(".target")) {
        do {
            const std::string_view option = scanner.expectName("a target, such as sm_90");
            if (option.starts_with("sm_") || option.starts_with("compute_")) {
                header.target = option;
                const std::string_view number = option.substr(option.find('_') + 1);
                std::from_chars(number.begin(), number.end(), header.architecture);
            }
        } while (scanner.accept(','));
    }
    if (header.architecture == 0)
        throw SyntaxError{header.targetOffset, "missing .target directive with an architecture, such as sm_90"};
    if (scanner.acceptDirective(".address_size"))
        header.addressSize = static_cast<unsigned>(scanner.expectInteger("32 or 64"));
    header.end = scanner.tokenEnd();
    return header;
}

/// The next line that seems to start a function, or the end. Inline assembly puts other directives at the margin too.
std::size_t guessFunction(std::string_view text, std::size_t from) {
    for (std::size_t at = from; (at = text.find("\n.", at)) != std::string_view::npos;) {
        const std::string_view head = text.substr(++at, std::string_view(".visible .entry").size());
        if (head.contains(".entry") || head.contains(".func"))
            return at;
    }
    return text.size();
}

/// Cuts the text between functions, so that all cores can parse.
std::vector<Span> guessParts(const std::string& text, std::uint32_t begin) {
    constexpr std::size_t partBytes = 1 << 20;
    std::vector<Span> spans;
    do {
        const std::size_t next = guessFunction(text, begin + partBytes);
        spans.push_back({std::exchange(begin, next), static_cast<std::uint32_t>(next)});
    } while (begin < text.size());
    return spans;
}

/// Moves the part into the module, and gives the module's number for each of its opcodes.
std::vector<std::uint32_t> adopt(Part& part, Module& module,
                                 std::unordered_map<std::string, std::uint32_t>& opcodeIndex) {
    std::vector<std::uint32_t> numbers;
    for (Opcode& opcode : part.opcodes) {
        const auto [entry, isNew] = opcodeIndex.try_emplace(opcode.spelling, module.opcodes.size());
        if (isNew)
            module.opcodes.push_back(std::move(opcode));
        numbers.push_back(entry->second);
    }
    std::ranges::move(part.variables, std::back_inserter(module.variables));
    std::ranges::move(part.functions, std::back_inserter(module.functions));
    module.aliases.merge(part.aliases);
    module.sourceFiles.merge(part.sourceFiles);
    module.needsLinking |= part.needsLinking;
    return numbers;
}

/// Returns the names of the functions that are only declared.
std::vector<std::string> parseDefinitions(Module& module, std::uint32_t begin) {
    const std::vector<Span> spans = guessParts(module.text, begin);
    std::vector<Part> parts(spans.size());
    forEachInParallel(spans.size(), [&](std::size_t index) {
        // Parsing needs no lines, so the other cores can start on it meanwhile.
        if (index == 0)
            module.lines = LineIndex(module.text);
        parts[index] = parsePart(module, spans[index]);
    });

    std::unordered_map<std::string, std::uint32_t> opcodeIndex;
    std::vector<std::vector<std::uint32_t>> opcodeNumbers;
    std::vector<std::size_t> partOfFunction;
    std::vector<std::string> declared;
    for (std::size_t index = 0; index < parts.size(); ++index) {
        Part& part = parts[index];
        // The guess was wrong if the part before did not end here: the cut was inside a comment or a body.
        if (index > 0 && parts[index - 1].end != spans[index].begin)
            part = parsePart(module, {parts[index - 1].end, spans[index].end});
        if (part.error)
            throw SyntaxError(*part.error);
        opcodeNumbers.push_back(adopt(part, module, opcodeIndex));
        partOfFunction.resize(module.functions.size(), index);
        std::ranges::move(part.declared, std::back_inserter(declared));
    }
    forEachInParallel(module.functions.size(), [&](std::size_t index) {
        for (Statement& statement : module.functions[index].statements)
            if (statement.isInstruction())
                statement.opcode = opcodeNumbers[partOfFunction[index]][statement.opcode];
    });
    return declared;
}

void refuseDuplicates(const Module& module) {
    std::unordered_map<std::string_view, std::uint32_t> definedAt;
    for (const Function& function : module.functions)
        if (const auto [first, isNew] = definedAt.try_emplace(function.name, function.span.begin); !isNew)
            throw SyntaxError{function.span.begin, std::format("duplicate function {}: it is first defined on line {}",
                                                               function.name, module.lines.lineAt(first->second))};
}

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
    try {
        Scanner scanner(module.text);
        module.header = parseHeader(scanner, module.text);
        const std::vector<std::string> declared = parseDefinitions(module, scanner.offset());
        refuseDuplicates(module);
        findCalls(module, declared);
        findStructure(module);
    } catch (SyntaxError& error) {
        module.lines = LineIndex(module.text);
        return badInput(std::move(error.cause), module.placeOf(error.offset), std::move(error.remedy));
    }
    return module;
}

} // namespace fuelscope::ptx
