#pragma once

#include "cli/Arguments.h"
#include "cli/Output.h"
#include "project/Build.h"

namespace fuelscope::cli {

Result<ExitStatus> inspectCommand(const Arguments& arguments);
Result<ExitStatus> instrumentCommand(const Arguments& arguments);
Result<ExitStatus> compileCommand(const Arguments& arguments);
Result<ExitStatus> devicesCommand(const Arguments& arguments);
Result<ExitStatus> runCommand(const Arguments& arguments);
Result<ExitStatus> generateCommand(const Arguments& arguments);
Result<ExitStatus> sweepCommand(const Arguments& arguments);
Result<ExitStatus> traceCommand(const Arguments& arguments);
Result<ExitStatus> doctorCommand(const Arguments& arguments);
Result<ExitStatus> stripCommand(const Arguments& arguments);
Result<ExitStatus> verifyCommand(const Arguments& arguments);
Result<ExitStatus> diffCommand(const Arguments& arguments);
Result<ExitStatus> rerunCommand(const Arguments& arguments);

/// What every command that takes an INPUT starts with.
struct Loaded {
    project::Project project;
    project::Program program;
};

/// Passes the compiler's warnings on to standard error.
Result<Loaded> load(const Arguments& arguments, worker::Worker& worker);

/// One thread would be a poor guess at a launch.
Result<void> requireLaunch(const Arguments& arguments, const project::Project& project);

/// Refuses an output file that is one of the inputs.
Result<void> protectInputs(const Arguments& arguments, const project::Project& project, const std::string& output);

} // namespace fuelscope::cli
