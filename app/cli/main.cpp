#include "cli/Commands.h"

#include <CLI/CLI.hpp>

#include <span>

namespace fuelscope::cli {
namespace {

/// Options that repeat take one value each, so that they cannot swallow INPUT.
CLI::Option* addList(CLI::App& command, const char* name, std::vector<std::string>& values, const char* valueName,
                     const char* help) {
    return command.add_option(name, values, help)->type_name(valueName)->allow_extra_args(false);
}

CLI::Option* addSeconds(CLI::App& command, const char* name, std::optional<double>& seconds, const char* help) {
    return command.add_option(name, seconds, help)->check(CLI::Range(0.001, 1e6).description(""))->type_name("SECONDS");
}

CLI::App& withInput(CLI::App& command, std::string& input, const char* name = "INPUT",
                    const char* help = "A .ptx, .cu, .ll or .bc file, or a .fuelscope project") {
    command.add_option(name, input, help)->required()->type_name("");
    return command;
}

void addCompiling(CLI::App& command, Arguments& given) {
    command.option_defaults()->group("Compiling");
    command.add_option("--arch", given.architecture, "Default: the GPU's, or sm_80 without one")->type_name("sm_NN");
    addList(command, "-D", given.defines, "NAME[=VALUE]", "Define a macro");
    addList(command, "-I", given.includeFolders, "FOLDER", "Look for headers here too");
    command.add_flag("-g", given.debug, "Debug build");
    command.add_option("--opt", given.optimisation, "Optimisation level")
        ->check(CLI::Range(0, 3).description(""))
        ->type_name("0..3");
    command.add_flag("--use_fast_math", given.fastMath, "Trade accuracy for speed");
    command.add_option("--ftz", given.flushDenormals, "Flush denormal floats to zero")->type_name("0|1");
    command.add_option("--prec-div", given.preciseDivision, "Round division as IEEE does")->type_name("0|1");
    command.add_option("--prec-sqrt", given.preciseSquareRoot, "Round square roots as IEEE does")->type_name("0|1");
    command.add_option("--fma", given.contractToFma, "Fuse multiplies and adds")->type_name("0|1");
    addSeconds(command, "--compile-time-limit", given.compileSeconds, "Default: 120");

    command.option_defaults()->group("Building for TIG, with INPUT as the algorithm");
    CLI::Option* framework =
        command.add_option("--tig-framework", given.tigFramework, "The framework's source")->type_name("FILE");
    addList(command, "--tig-challenge", given.tigChallenge, "FILE", "A source of the challenge")->needs(framework);
    addList(command, "--tig-algorithm", given.tigAlgorithm, "FILE", "A further source of the algorithm")
        ->needs(framework);
}

void addMetering(CLI::App& command, Arguments& given) {
    addCompiling(command, given);
    command.option_defaults()->group("Metering");
    command.add_option("--costs", given.costs, "default, count, tig-2025, tig-2026 or a file")->type_name("NAME|FILE");
    command.add_option("--scheme", given.scheme, "How runs are signed. Default: path")
        ->transform(CLI::IsMember({"path", "tig"}, CLI::ignore_case).description(""))
        ->type_name("path|tig");
    addList(command, "--skip", given.skip, "FUNCTION", "Leave a function unmetered");
    command.add_option("--fuel-limit", given.fuelLimit, "Stop past this much fuel, such as 1e9")->type_name("N");
    command.add_flag("--profile", given.profile, "Also count each block's executions");
}

void addDevice(CLI::App& command, Arguments& given) {
    command.add_option("--device", given.device, "A number from 'devices'. Default: 0")
        ->check(CLI::Range(0, 1023).description(""))
        ->type_name("N");
    addSeconds(command, "--time-limit", given.launchSeconds, "For one launch. Default: 30");
}

void addLaunching(CLI::App& command, Arguments& given) {
    command.option_defaults()->group("Launching");
    command.add_option("--kernel", given.kernel, "Needed if there are several")->type_name("NAME");
    command.add_option("--grid", given.grid, "Blocks in the grid")->type_name("X[,Y,Z]");
    command.add_option("--block", given.block, "Threads in a block")->type_name("X[,Y,Z]");
    addList(command, "--arg", given.kernelArguments, "SPEC", "One for each parameter, in order");
    command.add_option("--shared", given.sharedBytes, "Dynamic shared memory")->type_name("BYTES");
    command.add_option("--repeats", given.repeats, "Timed launches of each form. Default: 5")
        ->check(CLI::Range(1, 100000).description(""))
        ->type_name("N");
    addDevice(command, given);
}

/// CLI11 would reflow the examples.
class HelpFormatter : public CLI::Formatter {
public:
    std::string make_help(const CLI::App* command, std::string name, CLI::AppFormatMode mode) const override {
        return Formatter::make_help(command, std::move(name), mode) + command->get_footer() + "\n";
    }
    std::string make_footer(const CLI::App* /*command*/) const override { return {}; }
};

ExitStatus dispatch(std::span<char*> words) {
    Arguments given;
    Result<ExitStatus> (*chosen)(const Arguments&) = nullptr;
    CLI::App program("Meters GPU kernels: prices and signs their blocks, inserts probes, and runs them.",
                     "fuelscope-cli");
    program.formatter(std::make_shared<HelpFormatter>());
    program.get_formatter()->column_width(34);
    program.set_version_flag("--version", "Fuelscope " FUELSCOPE_VERSION);
    program.require_subcommand(1);
    program.footer(R"(Examples:
  fuelscope-cli inspect kernel.cu
  fuelscope-cli run kernel.cu --grid 4 --block 64 --arg 'u32[256]=zeros'
  fuelscope-cli run --help

Exit status: 0 fine; 1 a check failed, a difference was found or a run did not end ok;
2 bad input or usage; 3 the machine lacks something, such as a GPU.)");
    const auto add = [&](const char* name, decltype(chosen) function, const char* summary,
                         const char* examples) -> CLI::App& {
        CLI::App& command = *program.add_subcommand(name, summary);
        command.footer(std::string("Examples:\n") + examples);
        command.add_flag("--json", given.json, "Print one JSON object");
        command.callback([&chosen, function] { chosen = function; });
        return command;
    };

    addMetering(withInput(add("inspect", inspectCommand, "List each block's fuel and signature, and the findings",
                              R"(  fuelscope-cli inspect kernel.cu
  fuelscope-cli inspect kernel.ptx --costs count --json)"),
                          given.input),
                given);

    CLI::App& instrument = add("instrument", instrumentCommand, "Write metered PTX",
                               R"(  fuelscope-cli instrument kernel.ptx -o metered.ptx --fuel-limit 1e9
  fuelscope-cli instrument algorithm.cu -o algorithm.ptx --tig-framework framework.cu --tig-challenge challenge.cu)");
    instrument.add_option("-o,--output", given.output, "The file to write")->required()->type_name("OUT.ptx");
    instrument
        .add_option(
            "--fit-registers", given.fitRegisters,
            "Run ptxas, and cap registers so that every block size still fits. Default: 1 for sources, 0 for PTX")
        ->type_name("0|1");
    instrument.add_option("--manifest", given.manifest, "Also record the build")->type_name("OUT.json");
    addMetering(withInput(instrument, given.input), given);

    CLI::App& compile = add("compile", compileCommand, "Compile to PTX or to a cubin, without probes",
                            R"(  fuelscope-cli compile kernel.cu -o kernel.ptx --arch sm_90 -D TILE=16
  fuelscope-cli compile metered.ptx -o metered.cubin)");
    compile.add_option("-o,--output", given.output, "The file to write")->required()->type_name("OUT.ptx|OUT.cubin");
    addCompiling(withInput(compile, given.input), given);

    add("devices", devicesCommand, "List the GPUs", "  fuelscope-cli devices --json");

    CLI::App& run = add("run", runCommand, "Launch a kernel, plain and metered, and compare",
                        R"(  fuelscope-cli run resources/examples/collatz.fuelscope
  fuelscope-cli run saxpy.cu --grid 4 --block 256 --arg 'f32[1024]=random:1' --arg f32=2.5 --fuel-limit 1e6

SPEC is a scalar (u32=7), a struct ({f32=1,u8=2}) or a buffer (u32[64]=zeros, =iota, =random:SEED,
=fill:VALUE, =@file.npy). The types are u8 to u64, s8 to s64, f16, f32 and f64.)");
    withInput(run, given.input)
        .add_option("--receipt", given.receipt, "Record the run, if it ends ok")
        ->type_name("OUT.json");
    addLaunching(run, given);
    addMetering(run, given);

    CLI::App& verify = add("verify", verifyCommand, "Check that a metered file is what it claims to be",
                           R"(  fuelscope-cli verify metered.ptx --original kernel.cu --costs default --fuel-limit 1e9
  fuelscope-cli verify metered.ptx --manifest build.json --report audit.html)");
    withInput(verify, given.input, "METERED", "PTX from Fuelscope or from TIG's script");
    verify.add_option("--original", given.original, "Require this code; of a project, its settings too")
        ->type_name("INPUT");
    verify.add_option("--manifest", given.manifest, "Require this code and these settings")->type_name("FILE");
    verify.add_option("--report", given.output, "Also write a report")->type_name("OUT.html");
    addMetering(verify, given);

    CLI::App& strip = add("strip", stripCommand, "Recover the original of a metered file",
                          "  fuelscope-cli strip metered.ptx -o original.ptx");
    withInput(strip, given.input, "METERED", "PTX from Fuelscope or from TIG's script");
    strip.add_option("-o,--output", given.output, "The file to write")->required()->type_name("OUT.ptx");

    CLI::App& diff = add("diff", diffCommand, "Compare two builds by function and block",
                         "  fuelscope-cli diff before.json kernel.cu");
    withInput(diff, given.input, "A", "An input, or a .json manifest");
    addMetering(withInput(diff, given.original, "B", "Likewise"), given);

    CLI::App& rerun = add("rerun", rerunCommand, "Run a receipt's kernel again, and say whether the receipt holds",
                          "  fuelscope-cli rerun receipt.json --device 1");
    addDevice(withInput(rerun, given.input, "RECEIPT", "From 'run --receipt'"), given);

    try {
        program.parse(static_cast<int>(words.size()), words.data());
    } catch (const CLI::Success& request) {
        program.exit(request);
        return ExitStatus::Fine;
    } catch (const CLI::ParseError& error) {
        const bool unknown = program.get_subcommands().empty() && words.size() > 1;
        return reportError({.cause = unknown ? "'" + std::string(words[1]) + "' is not a command" : error.what(),
                            .remedy = "See --help."},
                           std::ranges::contains(words, std::string_view("--json")));
    }
    const Result<ExitStatus> status = chosen(given);
    return status ? *status : reportError(status.error(), given.json);
}

} // namespace
} // namespace fuelscope::cli

int main(int count, char** words) {
    using namespace fuelscope;
    try {
        return std::to_underlying(cli::dispatch({words, static_cast<std::size_t>(count)}));
    } catch (const std::bad_alloc&) {
        return std::to_underlying(cli::reportError(missing("this machine is out of memory").error(), false));
    }
}
