#include "generate/mq/Source.h"

#include "generate/Parts.h"

#include <format>

namespace fuelscope::generate::mq {

std::string writeSource(const System& system, const Shape& shape) {
    std::vector<std::uint64_t> terms;
    std::vector<std::uint64_t> further;
    for (const Column& term : system.terms)
        terms.push_back(wordOf(term, 0, shape.wordBits));
    for (unsigned first = shape.wordBits; first < system.equations; first += 32)
        for (const Column& term : system.terms)
            further.push_back(wordOf(term, first, 32));

    std::vector<std::uint64_t> steps{0};
    std::string walk;
    for (unsigned step = 1; step < 1U << shape.unroll; ++step) {
        const unsigned flipped = std::countr_zero(step);
        std::uint64_t change = 0;
        bool isLiteral = true;
        for (unsigned others = (step ^ step >> 1) & ~(1U << flipped); others != 0; others &= others - 1) {
            const auto [i, j] = std::minmax({flipped, static_cast<unsigned>(std::countr_zero(others))});
            change ^= terms[System::indexOf(i, j)];
            isLiteral &= j * (j - 1) / 2 + i < shape.literalCoefficients;
        }
        steps.push_back(change);
        walk += std::format("{}STEP({}, {});", step % 4 == 1 ? "\n        " : " ", flipped,
                            isLiteral ? std::format("{:#x}", change & 0xffffffff) : std::format("steps[{}]", step));
    }
    return fillTemplate("mq.in", {{"EQUATIONS", std::to_string(system.equations)},
                                  {"VARIABLES", std::to_string(system.variables)},
                                  {"SEARCHED", std::to_string(shape.searched)},
                                  {"UNROLL", std::to_string(shape.unroll)},
                                  {"CAPACITY", std::to_string(shape.capacity)},
                                  {"WORD", shape.wordBits == 32 ? "unsigned" : "unsigned long long"},
                                  {"TERMS", literalRows(terms, shape.wordBits)},
                                  {"STEPS", literalRows(steps, shape.wordBits)},
                                  {"FURTHER_WORDS", std::to_string(further.size() / terms.size())},
                                  {"FURTHER", literalRows(further, 32)},
                                  {"WALK", walk}});
}

} // namespace fuelscope::generate::mq
