#include "cli/Commands.h"
#include "project/Records.h"

#include <format>
#include <iostream>

namespace fuelscope::cli {
namespace {

/// Each block that ran, with its function and its number there.
void forEachCount(const meter::Analysis& analysis, const run::RunResult& result, auto visit) {
    for (std::size_t function = 0; function < analysis.functions.size() && !result.blockCounts.empty(); ++function) {
        const meter::FunctionMeter& meter = analysis.functions[function];
        for (std::size_t block = 0; block < meter.blocks.size(); ++block)
            if (const std::uint64_t count = result.blockCounts[meter.firstBlock + block]; count != 0)
                visit(analysis.module->functions[function].name, block, count, meter.blocks[block].fuel);
    }
}

Json describeBuffer(const run::BufferResult& buffer) {
    Json json{{"argument", buffer.argument},
              {"type", run::nameOf(buffer.type)},
              {"count", buffer.count},
              {"sha256", buffer.sha256},
              {"sum", std::visit([](auto sum) { return Json(sum); }, buffer.sum)},
              {"matches_plain", !buffer.firstDifference}};
    if (const auto& difference = buffer.firstDifference)
        json["first_difference"] = {
            {"index", difference->index}, {"plain", difference->plain}, {"metered", difference->metered}};
    return json;
}

Json describeRun(const meter::Analysis& analysis, const project::Project& project, const run::RunResult& result) {
    const auto orNull = [](const auto& value) { return value ? Json(*value) : Json(); };
    const auto both = [&](auto figure) {
        const auto of = [&](const run::Measurement& form) {
            return form.milliseconds.empty() ? Json() : Json(std::invoke(figure, form));
        };
        return Json{{"plain", of(result.plain)}, {"metered", of(result.metered)}};
    };
    Json json{{"status", run::nameOf(result.status)},
              {"message", result.message},
              {"kernel", result.kernel},
              {"device", result.device},
              {"fuel", orNull(result.fuel)},
              {"fuel_limit", orNull(project.meter.fuelLimit)},
              {"signature", orNull(result.signature.transform(hex64))},
              {"stable", result.stable},
              {"time_ms", both(&run::Measurement::median)},
              {"spread_ms", both(&run::Measurement::spread)},
              {"registers", both(&run::Measurement::registers)},
              {"occupancy", both(&run::Measurement::occupancy)},
              {"buffers_match", result.status == run::Status::Ok ? Json(result.buffersMatch()) : Json()},
              {"buffers", Json::array()},
              {"printed", result.printed}};
    for (const run::BufferResult& buffer : result.buffers)
        json["buffers"].push_back(describeBuffer(buffer));
    forEachCount(
        analysis, result, [&](const std::string& function, std::size_t block, std::uint64_t count, std::uint64_t fuel) {
            json["profile"].push_back({{"function", function}, {"block", block}, {"count", count}, {"fuel", fuel}});
        });
    json.update(describeMeter(analysis));
    return json;
}

void printBuffers(const run::RunResult& result) {
    constexpr std::uint64_t shown = 8;
    for (const run::BufferResult& buffer : result.buffers) {
        std::vector<std::string> values;
        for (std::size_t index = 0; index < std::min(buffer.count, shown); ++index)
            values.push_back(run::formatElement(buffer.type, buffer.bytes, index));
        std::cout << std::format("\nargument {}: {}[{}]\n", buffer.argument, run::nameOf(buffer.type), buffer.count);
        printTable("ll",
                   {{"values", joined(values, " ") + (buffer.count > shown ? " ..." : "")},
                    {"sum", run::formatSum(buffer.sum)},
                    {"SHA-256", buffer.sha256},
                    {"plain run", buffer.firstDifference ? "DIFFERS " + buffer.firstDifference->toString() : "equal"}});
    }
}

void printRun(const meter::Analysis& analysis, const run::RunResult& result) {
    std::cout << result.printed
              << std::format("{} on {}: {}\n", demangled(result.kernel), result.device, run::nameOf(result.status));
    if (result.status != run::Status::Ok) {
        std::cout << result.message << '\n';
        return;
    }
    const auto timeOf = [](const run::Measurement& form) {
        return std::format("{:.4f} ms (spread {:.4f}), {} registers", form.median(), form.spread(), form.registers);
    };
    printTable("ll",
               {{"fuel", std::format("{} (costs {})", grouped(*result.fuel), analysis.costs.name())},
                {"signature", std::format("{} (scheme {})", hex64(*result.signature), meter::nameOf(analysis.scheme))},
                {"repeats", result.stable ? "same fuel and signature" : "fuel or signature CHANGED between launches"},
                {"plain", timeOf(result.plain)},
                {"metered", timeOf(result.metered)},
                {"overhead", std::format("{:.2f}x", result.overhead())},
                {"PTX SHA-256", describeMeter(analysis)["ptx_sha256"]}});
    printBuffers(result);
    std::vector<std::vector<std::string>> rows{{"block", "runs", "fuel each", "share", "function"}};
    forEachCount(analysis, result,
                 [&](const std::string& function, std::size_t block, std::uint64_t count, std::uint64_t fuel) {
                     rows.push_back({std::format("B{}", block), grouped(count), grouped(fuel),
                                     std::format("{:.1f}%", 100.0 * count * fuel / std::max(*result.fuel, 1UL)),
                                     demangled(function)});
                 });
    if (rows.size() > 1) {
        std::cout << "\nprofile\n";
        printTable("lrrrl", rows);
    }
}

} // namespace

Result<ExitStatus> runCommand(const Arguments& arguments) {
    if (!project::isProjectFile(arguments.input) && (!arguments.grid || !arguments.block))
        return badInput("run needs --grid and --block, or a project that has them");
    worker::Worker worker;
    const auto [project, program] = FS_TRY(load(arguments, worker));
    const meter::Analysis analysis = FS_TRY(project::analyse(program, project.meter));
    const meter::MeteredPtx metered = FS_TRY(project::meteredPtx(program, analysis, project.meter));
    run::RunJob job = FS_TRY(run::prepareRun(analysis, metered, project.launch));
    job.device = arguments.device;
    const run::RunResult result = FS_TRY(worker.run(std::move(job)));
    if (arguments.json) {
        Json json = describeRun(analysis, project, result);
        json["findings"] = describeFindings(analysis);
        if (program.given)
            json["metered_by"] = audit::nameOf(program.given->producer);
        printJson(json);
    } else {
        printRun(analysis, result);
        printFindings(analysis, 10);
        if (program.given)
            std::cout << "\nThe probes came with the file, and ran as they are. 'verify' checks them.\n";
    }
    if (!arguments.receipt.empty() && result.status == run::Status::Ok) {
        FS_TRY(protectInputs(arguments, project, arguments.receipt));
        FS_TRY(writeFile(
            arguments.receipt,
            audit::writeReceipt(FS_TRY(project::recordRun(project, program, analysis, result)), arguments.receipt)));
    }
    return result.status == run::Status::Ok && result.buffersMatch() ? ExitStatus::Fine : ExitStatus::CheckFailed;
}

} // namespace fuelscope::cli
