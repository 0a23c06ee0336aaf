#include "bench/Benchmarks.h"
#include "support/Files.h"
#include "support/Running.h"

#include <cmath>
#include <print>

namespace fuelscope::bench {

using test::must;

void measureOverhead(const std::string& architecture) {
    const std::string ptx = test::compiledPtx("tests/bench/kernels/overhead.cu", {architecture});
    std::println("| Kernel | Plain, ms | Metered / plain | With the limit at its total | Registers |\n| --- | --: | "
                 "--: | --: | --: |");
    std::array<std::vector<double>, 2> ratios;
    std::string device;
    for (const auto& row : test::readRows("tests/bench/kernels/overhead.tsv")) {
        const auto arguments = split(row[3], ' ');
        const run::Launch launch{row[0], must(run::Extent::parse(row[1])),     must(run::Extent::parse(row[2])),
                                 0,      {arguments.begin(), arguments.end()}, 21};
        const run::RunResult roomy = test::runOk(ptx, {.fuelLimit = 1'000'000'000'000}, launch);
        const run::RunResult tight = test::runOk(ptx, {.fuelLimit = roomy.fuel}, launch);
        std::println("| {} | {:.3f} | {:.2f} | {:.2f} | {} {:+} |", row[0], roomy.plain.median(), roomy.overhead(),
                     tight.overhead(), roomy.plain.registers, roomy.metered.registers - roomy.plain.registers);
        ratios[0].push_back(roomy.overhead());
        ratios[1].push_back(tight.overhead());
        device = roomy.device;
    }
    const auto mean = [](const std::vector<double>& values) {
        return std::pow(std::ranges::fold_left(values, 1.0, std::multiplies()), 1.0 / values.size());
    };
    std::println("| **Geometric mean** | | **{:.3f}** | **{:.3f}** | |", mean(ratios[0]), mean(ratios[1]));
    std::println("| **Worst** | | **{:.2f}** | **{:.2f}** | |\n\n{}", std::ranges::max(ratios[0]),
                 std::ranges::max(ratios[1]), device);
}

void measureStopping() {
    std::vector<std::array<std::string, 3>> kernels{
        {"exponential recursion", test::compiledPtx(test::dataPath("sources/waiting.cu"), {}), "exponential"}};
    for (const std::string& file : test::ptxFilesIn("endless"))
        kernels.push_back({file.substr(file.rfind('/') + 1), must(readFile(file)), "k"});
    std::println("| Kernel | Costs | 1 x 64 | 1,056 x 256 | 1,000,000 x 256 |\n| --- | --- | --: | --: | --: |");
    for (const auto& [title, ptx, kernel] : kernels) {
        for (const char* costs : {"default", "count"}) {
            std::print("| {} | {} |", title, costs);
            for (const std::uint32_t blocks : {1, 1056, 1'000'000}) {
                run::Launch launch = test::smallLaunch(kernel, blocks == 1 ? 64 : 256);
                launch.grid = {blocks};
                const run::RunResult result =
                    must(test::tryRun(ptx, {.costs = costs, .fuelLimit = 1'000'000'000}, launch));
                std::print(" {} |", result.status == run::Status::OutOfFuel
                                        ? std::format("{:.1f} ms", result.metered.median())
                                        : result.message);
            }
            std::println("");
        }
    }
}

} // namespace fuelscope::bench
