#include "generate/progpow/Source.h"

#include "generate/Parts.h"
#include "generate/progpow/Keccak.h"

#include <format>

namespace fuelscope::generate::progpow {
namespace {

std::string spellValue(const Step& step) {
    if (step.source == Step::Source::Cache)
        return std::format("cache[mix[{}] % CACHE_WORDS]", step.first);
    if (step.source == Step::Source::Dataset)
        return std::format("entry.{}", "xyzw"[step.first]);
    constexpr auto forms = std::to_array<std::string_view>({"(A + B)", "A * B", "mul_hi(A, B)", "min(A, B)",
                                                            "rotl(A, B)", "rotr(A, B)", "(A & B)", "(A | B)", "(A ^ B)",
                                                            "(clz(A) + clz(B))", "(popcount(A) + popcount(B))"});
    return replaced(replaced(forms[std::to_underlying(step.math)], "A", std::format("mix[{}]", step.first)), "B",
                    std::format("mix[{}]", step.second));
}

std::string spellStep(const Step& step) {
    const std::string target = std::format("mix[{}]", step.target);
    const std::string value = spellValue(step);
    return std::format("    {} = {};", target,
                       step.merge == Merge::TimesThenAdd ? std::format("{} * 33 + {}", target, value)
                       : step.merge == Merge::XorThenTimes
                           ? std::format("({} ^ {}) * 33", target, value)
                           : std::format("rot{}({}, {}) ^ {}", step.merge == Merge::RotateLeft ? 'l' : 'r', target,
                                         step.rotation, value));
}

std::string spellMoves() {
    std::vector<std::string> lines;
    for (unsigned lane = 0; const KeccakMove& move : keccakMoves)
        lines.push_back(std::format("        moved[{}] = ROTATE(state[{}], {}); \\", move.to, lane++, move.rotation));
    return joined(lines, "\n");
}

} // namespace

std::string writeSource(const Setup& setup, bool openCl, std::uint64_t unroll, std::uint64_t blockSize) {
    const Variant& variant = setup.variant;
    std::vector<std::string> steps;
    std::ranges::transform(drawProgram(variant, setup.seed), std::back_inserter(steps), spellStep);
    const auto padded = [&](std::size_t letters) {
        std::string text;
        for (const char letter : variant.padding.substr(0, letters))
            text += std::format(", '{}'", letter);
        return text;
    };
    return fillTemplate("progpow.in",
                        {{"TITLE", std::format("{}, program seed {}, epoch {}", variant.name, setup.seed, setup.epoch)},
                         {"DIALECT", fillTemplate(openCl ? "progpow-opencl.in" : "progpow-cuda.in", {})},
                         {"CACHE_ROWS", std::to_string(setup.sizes.cacheRows)},
                         {"ENTRIES", std::to_string(setup.sizes.entries)},
                         {"PARENTS", std::to_string(variant.parents)},
                         {"BLOCK_SIZE", std::to_string(blockSize)},
                         {"UNROLL", std::to_string(unroll)},
                         {"SAMPLES", std::to_string(sampleCount)},
                         {"CAPACITY", std::to_string(foundCapacity)},
                         {"CONSTANTS", literalRows({keccakConstants.begin(), keccakConstants.end()}, 64)},
                         {"MOVES", spellMoves()},
                         {"PROGRAM", joined(steps, "\n")},
                         {"OPENING", "EIGHT(header), (u32)nonce, (u32)(nonce >> 32)" + padded(15)},
                         {"SEED", variant.chainsState ? "low = opening[0], high = opening[1]"
                                                      : "low = byte_swap(opening[1]), high = byte_swap(opening[0])"},
                         {"CLOSING", (variant.chainsState ? "EIGHT(opening), EIGHT(digest)"
                                                          : "EIGHT(header), low, high, EIGHT(digest)") +
                                         padded(9)}});
}

} // namespace fuelscope::generate::progpow
