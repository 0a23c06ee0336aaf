#include "cli/Commands.h"

#include <format>
#include <iostream>

namespace fuelscope::cli {
namespace {

std::string labelOf(const ptx::Module& module, const ptx::Function& function, const ptx::Block& block) {
    return std::string(block.label == ptx::none ? "" : module.labelOf(function.statements[block.label]));
}

using Charges = std::vector<audit::ScriptCharge>;

Json describeFunction(const ptx::Module& module, const ptx::Function& function, const meter::FunctionMeter& meter,
                      const Charges& charges) {
    Json blocks = Json::array();
    for (const ptx::Block& block : function.blocks) {
        Json successors = Json::array();
        for (const ptx::Edge& edge : function.edgesOf(block))
            if (edge.target != ptx::none)
                successors.push_back(edge.target);
        blocks.push_back({{"index", blocks.size()},
                          {"label", labelOf(module, function, block)},
                          {"first_line", module.firstLineOf(function, block)},
                          {"last_line", module.lastLineOf(function, block)},
                          {"instructions", block.instructions},
                          {"fuel", meter.blocks[blocks.size()].fuel},
                          {"signature", hex64(meter.blocks[blocks.size()].signature)},
                          {"loop_depth", function.loopDepthOf(block)},
                          {"reachable", block.reachable},
                          {"successors", std::move(successors)}});
        if (!charges.empty()) {
            const audit::ScriptCharge charge = charges[meter.firstBlock + blocks.size() - 1];
            blocks.back().update({{"charged", charge.charged}, {"default_fuel", charge.byDefault}});
        }
    }
    Json parameters = Json::array();
    for (const ptx::Variable& parameter : function.parameters)
        parameters.push_back({{"name", parameter.name}, {"type", parameter.type}, {"bytes", parameter.bytes}});
    return {{"name", function.name},
            {"demangled", demangled(function.name)},
            {"kind", function.isKernel ? "kernel" : "function"},
            {"line", module.lines.lineAt(function.span.begin)},
            {"metered", meter.metered},
            {"fuel", meter.fuel},
            {"parameters", std::move(parameters)},
            {"blocks", std::move(blocks)}};
}

void printFunction(const ptx::Module& module, const ptx::Function& function, const meter::FunctionMeter& meter,
                   const Charges& charges) {
    std::cout << std::format("\n{} {}: {}, {}\n", function.isKernel ? "kernel" : "function", demangled(function.name),
                             counted(function.blocks.size(), "block"),
                             meter.metered ? "fuel " + grouped(meter.fuel) : "skipped");
    if (!meter.metered || function.blocks.empty())
        return;
    std::vector<std::vector<std::string>> rows{
        {"block", "label", "lines", "instructions", "fuel", "signature", "loop depth"}};
    for (std::size_t index = 0; index < function.blocks.size(); ++index) {
        const ptx::Block& block = function.blocks[index];
        rows.push_back({std::format("B{}", index), labelOf(module, function, block),
                        std::format("{}-{}", module.firstLineOf(function, block), module.lastLineOf(function, block)),
                        grouped(block.instructions), grouped(meter.blocks[index].fuel),
                        hex64(meter.blocks[index].signature),
                        block.loop == ptx::none ? "" : std::to_string(function.loopDepthOf(block))});
        if (!charges.empty())
            rows.back().insert(rows.back().end(), {grouped(charges[meter.firstBlock + index].charged),
                                                   grouped(charges[meter.firstBlock + index].byDefault)});
    }
    if (!charges.empty())
        rows.front().insert(rows.front().end(), {"charged", "default model"});
    printTable("lllrrlrrr", rows);
}

} // namespace

Result<ExitStatus> inspectCommand(const Arguments& arguments) {
    worker::Worker worker;
    const auto [project, program] = FS_TRY(load(arguments, worker));
    const meter::Analysis analysis = FS_TRY(project::analyse(program, project.meter));
    const ptx::Module& module = *analysis.module;
    Json json = describeMeter(analysis);
    const Charges charges = FS_TRY(audit::chargesOf(program.given));
    if (program.given)
        json["metered_by"] = audit::nameOf(program.given->producer);
    if (arguments.json) {
        json["compiler"] = program.compiler;
        json["functions"] = Json::array();
        for (std::size_t index = 0; index < module.functions.size(); ++index)
            json["functions"].push_back(
                describeFunction(module, module.functions[index], analysis.functions[index], charges));
        json["findings"] = describeFindings(analysis);
        printJson(json);
        return ExitStatus::Fine;
    }
    std::cout << std::format("{}: {}, costs {}, scheme {}\nPTX SHA-256 {}\n", module.fileName, module.header.target,
                             analysis.costs.name(), meter::nameOf(analysis.scheme),
                             json["ptx_sha256"].get<std::string>());
    for (std::size_t index = 0; index < module.functions.size(); ++index)
        printFunction(module, module.functions[index], analysis.functions[index], charges);
    printFindings(analysis, analysis.findings.size());
    if (program.given)
        std::cout << std::format(
            "\nThe file has the probes of {}. This is its recovered original; 'verify' checks them.\n",
            audit::nameOf(program.given->producer));
    return ExitStatus::Fine;
}

} // namespace fuelscope::cli
