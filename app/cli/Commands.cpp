#include "cli/Commands.h"

#include <filesystem>
#include <iostream>

namespace fuelscope::cli {

Result<Loaded> load(const Arguments& arguments, worker::Worker& worker) {
    project::Project project = FS_TRY(arguments.toProject());
    project::Program program = FS_TRY(project::loadProgram(project, worker, arguments.device));
    std::cerr << program.log;
    return Loaded{std::move(project), std::move(program)};
}

Result<void> protectInputs(const Arguments& arguments, const project::Project& project, const std::string& output) {
    std::vector<std::string> inputs{arguments.input, project.sourcePath, project.meter.costs};
    for (const auto& more : {project.tig.unmetered, project.tig.algorithm})
        inputs.insert(inputs.end(), more.begin(), more.end());
    for (const std::string& input : inputs)
        if (std::error_code absent; std::filesystem::equivalent(input, output, absent))
            return badInput("the output would overwrite this input", {input}, "Give it another name.");
    return {};
}

} // namespace fuelscope::cli
