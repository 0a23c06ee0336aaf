#include "run/Argument.h"

#include "ptx/Operands.h"
#include "run/BufferFiles.h"
#include "support/Files.h"

#include <algorithm>
#include <format>
#include <set>

namespace fuelscope::run {
namespace {

constexpr std::uint64_t largestCount = 1ULL << 48;

Result<ElementType> parseType(std::string_view name) {
    if (const auto type = elementTypeNamed(name))
        return *type;
    return badInput(std::format("'{}' is not a type", name), {}, "Use u8 to u64, s8 to s64, f16, f32 or f64.");
}

/// Lays the members out as C does.
Result<Argument> parseStruct(std::string_view members) {
    Argument whole{ElementType::U8};
    std::size_t alignment = 1;
    const auto padTo = [&](std::size_t size) { whole.bytes.resize((whole.bytes.size() + size - 1) / size * size); };
    for (const std::string_view spec : split(members, ',')) {
        if (spec.find_first_of("[{") != std::string_view::npos)
            return badInput("a struct's members must be scalars");
        const Argument member = FS_TRY(parseArgument(spec));
        padTo(member.bytes.size());
        whole.bytes += member.bytes;
        alignment = std::max(alignment, member.bytes.size());
    }
    padTo(alignment);
    return whole;
}

Result<Argument> parseFile(ElementType type, std::optional<std::uint64_t> count, const std::string& path) {
    std::string bytes = FS_TRY(lowered(path).ends_with(".npy") ? readNpy(path, type) : readFile(path));
    const std::uint64_t held = bytes.size() / sizeOf(type);
    if (held == 0 || bytes.size() % sizeOf(type) != 0 || held != count.value_or(held))
        return badInput(std::format("the file holds {}, which is not {} of {}", counted(bytes.size(), "byte"),
                                    count ? counted(*count, "element") : "a number of elements", nameOf(type)),
                        {path});
    return Argument{type, Fill::Given, held, 0, std::move(bytes)};
}

Result<Argument> parseBuffer(ElementType type, std::string_view size, std::string_view source) {
    const std::optional<std::uint64_t> count = parseCount(size);
    if (source.starts_with('@') && (count || trimmed(size).empty()))
        return parseFile(type, count, std::string(source.substr(1)));
    if (!count || *count == 0 || *count > largestCount)
        return badInput(std::format("'{}' is not a number of elements from 1 to 2^48", size));

    const std::string how = lowered(source);
    Argument buffer{type, Fill::Constant, *count};
    if (how == "zeros" || how.starts_with("fill:")) {
        buffer.bytes = FS_TRY(parseElement(type, how == "zeros" ? "0" : how.substr(5)));
    } else if (how == "iota") {
        buffer.fill = Fill::Iota;
    } else if (const auto seed = how.starts_with("random:") ? parseCount(how.substr(7)) : std::nullopt) {
        buffer.fill = Fill::Random;
        buffer.seed = *seed;
    } else {
        return badInput(std::format("'{}' does not say how to fill a buffer", source), {},
                        "Use zeros, iota, random:SEED, fill:VALUE or @FILE.");
    }
    return buffer;
}

/// Follows a parameter through the registers that are computed from it, to the first access that it addresses.
std::optional<ElementType> typeBehindPointer(const ptx::Module& module, const ptx::Function& kernel,
                                             const ptx::Variable& parameter) {
    std::set<std::string_view> addresses{parameter.name};
    for (const ptx::Statement& statement : kernel.statements) {
        if (!statement.isInstruction())
            continue;
        const ptx::Opcode& opcode = module.opcodeOf(statement);
        const std::vector<std::string_view> names = ptx::namesIn(module, statement);
        if (std::ranges::none_of(names, [&](auto name) { return addresses.contains(name); }))
            continue;
        constexpr auto accesses = std::to_array<std::string_view>({"ld", "ldu", "st", "atom", "red"});
        constexpr auto carriers = std::to_array<std::string_view>({"ld", "cvta", "mov", "add", "mad", "selp"});
        if (opcode.parameterAccess == ptx::ParameterAccess::None &&
            std::ranges::contains(accesses, opcode.mnemonic())) {
            const std::string operands = joined(ptx::operandsOf(module, statement), ",");
            if (std::ranges::any_of(addresses, [&](auto name) { return operands.contains(std::format("[{}", name)); }))
                return elementTypeNamed(split(opcode.spelling, '.').back()).value_or(ElementType::U32);
        } else if (std::ranges::contains(carriers, opcode.mnemonic())) {
            addresses.insert(names[0]);
        }
    }
    return std::nullopt;
}

} // namespace

Result<Argument> parseArgument(std::string_view spec) {
    spec = trimmed(spec);
    if (spec.starts_with('{') && spec.ends_with('}'))
        return parseStruct(spec.substr(1, spec.size() - 2));
    const std::size_t equals = spec.find('=');
    const std::string_view shape = trimmed(spec.substr(0, equals));
    const std::size_t bracket = shape.find('[');
    if (equals == std::string_view::npos || shape.ends_with(']') != (bracket != std::string_view::npos))
        return badInput(std::format("'{}' is not an argument", spec), {},
                        "Write a scalar like u32=7, or a buffer like f32[64]=zeros.");
    const ElementType type = FS_TRY(parseType(shape.substr(0, bracket)));
    const std::string_view value = trimmed(spec.substr(equals + 1));
    if (bracket != std::string_view::npos)
        return parseBuffer(type, shape.substr(bracket + 1, shape.size() - bracket - 2), value);
    std::string bytes = FS_TRY(parseElement(type, value));
    return Argument{type, Fill::Scalar, 1, 0, std::move(bytes)};
}

std::string mapFilePath(const std::string& spec, const std::function<std::string(const std::string&)>& map) {
    const std::size_t at = spec.find('@');
    return at == std::string::npos ? spec : spec.substr(0, at + 1) + map(std::string(trimmed(spec.substr(at + 1))));
}

std::string initialBytes(const Argument& buffer) {
    if (buffer.fill == Fill::Iota)
        return makeIota(buffer.type, buffer.count);
    if (buffer.fill == Fill::Random)
        return makeRandom(buffer.type, buffer.count, buffer.seed);
    const std::size_t size = buffer.count * sizeOf(buffer.type);
    std::string bytes = buffer.fill == Fill::Unset ? std::string(1, 0) : buffer.bytes;
    bytes.reserve(size);
    while (bytes.size() < size)
        bytes.append(bytes, 0, size - bytes.size());
    return bytes;
}

std::vector<std::string> guessArguments(const ptx::Module& module, const ptx::Function& kernel, std::uint64_t threads) {
    std::vector<std::string> specs;
    for (const ptx::Variable& parameter : kernel.parameters) {
        const ElementType type = elementTypeNamed(parameter.type).value_or(ElementType::U64);
        if (parameter.isArray) {
            const bool inWords = parameter.bytes % 4 == 0;
            specs.push_back(
                "{" +
                joined(std::vector<std::string>(parameter.bytes / (inWords ? 4 : 1), inWords ? "u32=0" : "u8=0"), ",") +
                "}");
        } else if (const auto element =
                       parameter.bytes == 8 ? typeBehindPointer(module, kernel, parameter) : std::nullopt) {
            specs.push_back(std::format("{}[{}]={}", nameOf(*element), threads, specs.empty() ? "zeros" : "iota"));
        } else {
            // A wide integer is most often the number of elements.
            const bool isCount = !nameOf(type).starts_with('f') && sizeOf(type) >= 4;
            specs.push_back(std::format("{}={}", nameOf(type), isCount ? threads : 1));
        }
    }
    return specs;
}

} // namespace fuelscope::run
