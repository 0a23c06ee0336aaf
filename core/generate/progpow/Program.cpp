#include "generate/progpow/Program.h"

#include <algorithm>
#include <numeric>

namespace fuelscope::generate::progpow {
namespace {

std::uint32_t largestPrimeUpTo(std::uint64_t number) {
    for (std::uint64_t divisor = 2; divisor * divisor <= number; ++divisor) {
        if (number % divisor == 0) {
            --number;
            divisor = 1;
        }
    }
    return static_cast<std::uint32_t>(number);
}

} // namespace

Kiss99::Kiss99(std::array<std::uint32_t, 4> seeds) {
    std::inclusive_scan(seeds.begin(), seeds.end(), m_state.begin(), fnv1a, fnvBasis);
}

std::uint32_t Kiss99::operator()() {
    auto& [upper, lower, shifted, linear] = m_state;
    upper = (upper & 0xffff) * 36969 + (upper >> 16);
    lower = (lower & 0xffff) * 18000 + (lower >> 16);
    shifted ^= shifted << 17;
    shifted ^= shifted >> 13;
    shifted ^= shifted << 5;
    linear = linear * 69069 + 1234567;
    return (((upper << 16) + lower) ^ linear) + shifted;
}

std::vector<Step> drawProgram(const Variant& variant, std::uint64_t seed) {
    const auto low = static_cast<std::uint32_t>(seed);
    const auto high = static_cast<std::uint32_t>(seed >> 32);
    Kiss99 random({low, high, low, high});
    std::array<unsigned, registers> targets{};
    std::ranges::iota(targets, 0);
    std::array<unsigned, registers> addresses = targets;
    for (unsigned unsettled = registers; unsettled > 1; --unsettled)
        for (auto* order : {&targets, &addresses})
            std::swap((*order)[unsettled - 1], (*order)[random() % unsettled]);

    std::vector<Step> steps;
    unsigned targetsUsed = 0;
    const auto append = [&](Step step) {
        // The dataset's first word goes to register 0, from which the next address comes.
        step.target = step.source == Step::Source::Dataset && step.first == 0 ? 0 : targets[targetsUsed++ % registers];
        const std::uint32_t choice = random();
        step.merge = static_cast<Merge>(choice % 4);
        step.rotation = (choice >> 16) % 31 + 1;
        steps.push_back(step);
    };
    for (unsigned round = 0; round < variant.mathSteps; ++round) {
        if (round < variant.cacheLoads)
            append({Step::Source::Cache, addresses[round]});
        const unsigned pair = random() % (registers * (registers - 1));
        const unsigned first = pair % registers;
        const unsigned second = pair / registers;
        append({Step::Source::Math, first, second < first ? second : second + 1,
                static_cast<Math>((random() % 11 + variant.mathShift) % 11)});
    }
    for (unsigned word = 0; word < 4; ++word)
        append({Step::Source::Dataset, word});
    return steps;
}

Sizes sizesOf(std::uint64_t epoch, bool small) {
    if (small)
        return {largestPrimeUpTo(1024), largestPrimeUpTo(1024) / 2};
    return {largestPrimeUpTo(262144 + 2048 * epoch), largestPrimeUpTo(8388608 + 65536 * epoch) / 2};
}

} // namespace fuelscope::generate::progpow
