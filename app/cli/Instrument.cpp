#include "cli/Commands.h"

#include <format>
#include <iostream>

namespace fuelscope::cli {

Result<ExitStatus> instrumentCommand(const Arguments& arguments) {
    worker::Worker worker;
    const auto [project, program] = FS_TRY(load(arguments, worker));
    const meter::Analysis analysis = FS_TRY(project::analyse(program, project.meter));
    const meter::ProbeOptions options = project::probeOptions(project.meter);
    const meter::MeteredPtx metered = FS_TRY(
        arguments.fitRegisters.value_or(program.language != compile::Language::Ptx)
            ? project::instrumentToFit(analysis, options, FS_TRY(project::assemblyOptions(project, *program.module)))
            : meter::instrument(analysis, options));
    FS_TRY(writeOutput(arguments, project, metered.text));

    std::size_t functions = 0;
    std::size_t blocks = 0;
    for (const meter::FunctionMeter& function : analysis.functions) {
        functions += function.metered ? 1 : 0;
        blocks += function.metered ? function.blocks.size() : 0;
    }
    if (arguments.json) {
        Json json = describeMeter(analysis);
        json.update({{"output", arguments.output},
                     {"metered_functions", functions},
                     {"metered_blocks", blocks},
                     {"symbols",
                      {{"total", metered.symbols.total},
                       {"stopped", metered.symbols.stopped},
                       {"stripes", metered.symbols.stripes},
                       {"alarm", metered.symbols.alarm},
                       {"counts", metered.symbols.counts}}},
                     {"findings", describeFindings(analysis)}});
        printJson(json);
    } else {
        std::cout << std::format("Wrote {}: metered {} in {}{}.\n", arguments.output, counted(blocks, "block"),
                                 counted(functions, "function"), analysis.isTigModule ? ", under TIG's protocol" : "");
        printFindings(analysis, 10);
    }
    return ExitStatus::Fine;
}

} // namespace fuelscope::cli
