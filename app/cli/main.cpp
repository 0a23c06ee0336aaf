#include "cli/Commands.h"
#include "cli/ControlMask.h"
#include "cli/Manuals.h"
#include "cli/SweepOptions.h"

#include <CLI/CLI.hpp>

#include <span>

namespace fuelscope::cli {
namespace {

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
  fuelscope-cli record -o recording -- ./program
  fuelscope-cli inspect kernel.cu
  fuelscope-cli run kernel.cu --grid 4 --block 64 --arg 'u32[256]=zeros'
  fuelscope-cli run --help

Exit status: 0 fine; 1 a check failed, a difference was found or a run did not end ok;
2 bad input or usage; 3 the machine lacks something, such as a GPU.)");
    const auto add = [&](const char* name, decltype(chosen) function, const char* summary,
                         const std::string& examples) -> CLI::App& {
        CLI::App& command = *program.add_subcommand(name, summary);
        command.footer(std::string("Examples:\n") + examples);
        command.add_flag("--json", given.json, "Print one JSON object");
        command.callback([&chosen, function] { chosen = function; });
        return command;
    };

    CLI::App& record = add("record", recordCommand, "Run a CUDA program as it is, with its kernels metered",
                           R"(  fuelscope-cli record -o recording -- ./program --its option
  fuelscope-cli record -o recording --profile --keep softmax:3 -- python train.py

The program keeps its output and its exit status. The fuel limit is for all of it.)");
    record.add_option("-o,--output", given.output, "The folder to record into")->required()->type_name("FOLDER");
    addParsed(record, "--device", given.device, device::DeviceId::parse, "Record a program of another machine")
        ->type_name("ssh:HOST");
    record.add_flag("--quiet", given.quiet, "Print no table of kernels");
    addList(record, "--keep", given.keep, "KERNEL[:N]", "Save its Nth launch, from 1, as a project");
    addCount(record, "--keep-limit", given.keptMegabytes, "The memory of one kept launch. Default: 1024", 1,
             limits::keptBytes >> 20)
        ->type_name("MB");
    // Not as a list of CLI11's, which would take `[a,b]` apart.
    const auto dashes = std::ranges::find(words, std::string_view("--"));
    if (words.size() > 1 && std::string_view(words[1]) == record.get_name() && dashes != words.end()) {
        given.program.assign(dashes + 1, words.end());
        words = {words.begin(), dashes};
    }
    record.usage("fuelscope-cli record [OPTIONS] -o FOLDER -- PROGRAM [ARG]...");
    addMeterSettings(record, given);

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
        .add_option("--fit-registers", given.fitRegisters,
                    "Run ptxas, and cap registers to keep block sizes and occupancy. Default: 1 for sources, 0 for PTX")
        ->type_name("0|1");
    instrument.add_flag("--renew", given.renew, "Give a metered file this release's probes, and keep its settings");
    instrument.add_option("--manifest", given.manifest, "Also record the build")->type_name("OUT.json");
    addMetering(withInput(instrument, given.input), given);

    CLI::App& compile = add("compile", compileCommand, "Compile to PTX or to a cubin, without probes",
                            R"(  fuelscope-cli compile kernel.cu -o kernel.ptx --arch sm_90 -D TILE=16
  fuelscope-cli compile metered.ptx -o metered.cubin)");
    compile.add_option("-o,--output", given.output, "Default: INPUT, ending in .ptx")->type_name("OUT.ptx|OUT.cubin");
    withInput(compile, given.input)
        .add_option("MODULES", given.modules, "Further .ll or .bc files to link")
        ->type_name("");
    addCompiling(compile, given);

    CLI::App& generate = add("generate", generateCommand,
                             "Write a generator's source or project; --json gives what its host model expects",
                             R"(  fuelscope-cli generate mq --set unroll=6 --set variables=36 -o mq.fuelscope
  fuelscope-cli generate progpow --set variant=kawpow --set block=30000 --json)" +
                                 describeGenerators());
    withInput(generate, given.input, "GENERATOR", "One of those below");
    addList(generate, "--set", given.settings, "NAME=VALUE", "Set a parameter");
    generate
        .add_option("-o,--output", given.output, "A source file or a .fuelscope project. Default: print the source")
        ->type_name("OUT");

    addParsed(add("devices", devicesCommand, "List the GPUs and the CPU",
                  "  fuelscope-cli devices --json\n  fuelscope-cli devices --device ssh:server"),
              "--device", given.device, device::DeviceId::parse, "List those of another machine")
        ->type_name("ssh:HOST");
    CLI::App& machine = add("machine", machineCommand, "Copy the worker to another machine, or save how to reach one",
                            R"(  fuelscope-cli machine install me@server
  fuelscope-cli machine add cluster --host me@login --launcher 'srun --gres=gpu:1'
  fuelscope-cli machine list)");
    machine.add_option("ACTION", given.machine.action, "install, add, remove or list")
        ->check(CLI::IsMember({"install", "add", "remove", "list"}).description(""))
        ->type_name("");
    machine.add_option("NAME", given.machine.name, "As in --device ssh:NAME")->type_name("");
    machine.add_option("--host", given.machine.host, "What ssh is given. Default: NAME")->type_name("HOST");
    machine.add_option("--launcher", given.machine.launcher, "What starts the worker there")->type_name("COMMAND");
    CLI::App& calibrate =
        add("calibrate", calibrateCommand, "Measure a GPU, and write a cost model that follows its times",
            "  fuelscope-cli calibrate -o costs.tsv");
    calibrate.add_option("-o,--output", given.output, "The file to write")->required()->type_name("COSTS.tsv");
    addDevice(calibrate, given);
    add("doctor", doctorCommand, "Check this machine's driver, compilers and tools", "  fuelscope-cli doctor");

    CLI::App& run = add("run", runCommand, "Launch a kernel, plain and metered, and compare",
                        R"(  fuelscope-cli run resources/examples/collatz.fuelscope
  fuelscope-cli run saxpy.cu --grid 4 --block 256 --arg 'f32[1024]=random:1' --arg f32=2.5 --fuel-limit 1e6

SPEC is a scalar (u32=7), a struct ({f32=1,u8=2}) or a buffer (u32[64]=zeros, =iota, =random:SEED,
=fill:VALUE, =@file.npy). The types are u8 to u64, s8 to s64, bf16, f16, f32 and f64.)");
    withInput(run, given.input)
        .add_option("--receipt", given.receipt, "Record the run, if it ends ok")
        ->type_name("OUT.json");
    addList(run, "--save", given.saves, "N=FILE",
            "Save argument N's buffer, or a named one, as .npy, .csv or raw bytes");
    addLaunching(run, given);
    addMetering(run, given);

    addSweeping(add("sweep", sweepCommand, "Try or search the combinations of some parameters, and rank them",
                    R"(  fuelscope-cli sweep mq --vary unroll=1..10
  fuelscope-cli sweep kernel.fuelscope --vary unroll@12=1..16 --keep tuned.cu
  fuelscope-cli sweep kernel.fuelscope --vary TILE=1..8 --vary block-size=32..1024:32 --where 'TILE * block_x <= 1024'
  fuelscope-cli sweep problem.json --budget 5m -o results.t4.json)"),
                given);

    CLI::App& trace = add("trace", traceCommand, "Follow one thread on the CPU, and check for races",
                          R"(  fuelscope-cli trace resources/examples/collatz.fuelscope --thread 26 --step 10
  fuelscope-cli trace resources/examples/collatz.fuelscope --thread 26 --other-thread 27
  fuelscope-cli trace resources/examples/bitonic.fuelscope --instructions --to B3 --shared-as u32 --check)");
    addCount(withInput(trace, given.input), "--thread", given.thread, "Its number in the grid. Default: 0");
    addCount(trace, "--step", given.step, "Start here, and show the registers");
    addCount(trace, "--steps", given.stepCount, "Show at most so many. Default: 40");
    addCount(trace, "--other-thread", given.otherThread, "Start where this thread's path parts from it");
    addList(trace, "--other-arg", given.otherArguments, "SPEC", "Likewise, under these arguments");
    trace.add_flag("--instructions", given.stepsByInstruction, "A step is an instruction, not a block");
    trace.add_option("--to", given.goal, "From that step, run to a line of the PTX or to a block")
        ->type_name("LINE|[FUNCTION:]BN");
    addList(trace, "--lanes", given.laneRegisters, "REGISTER", "Show it for the whole warp");
    addParsed(trace, "--shared-as", given.sharedType, launch::parseElementType, "Show the block's shared memory")
        ->type_name("TYPE");
    trace.add_flag("--check", given.checksHazards, "Report races on shared memory, and reads of what nothing wrote");
    addLaunching(trace, given);
    addMetering(trace, given);

    CLI::App& verify = add("verify", verifyCommand, "Check that a metered file is what it claims to be",
                           R"(  fuelscope-cli verify metered.ptx --original kernel.cu --costs default --fuel-limit 1e9
  fuelscope-cli verify metered.ptx --manifest build.json --report audit.html)");
    withInput(verify, given.input, "METERED", "PTX from Fuelscope or from TIG's script");
    verify.add_option("--original", given.original, "Require this code; of a project, its settings too")
        ->type_name("INPUT");
    verify.add_option("--manifest", given.manifest, "Require this code and these settings")->type_name("FILE");
    verify.add_option("--report", given.output, "Also write a report")->type_name("OUT.html");
    addList(verify, "--receipt", given.receipts, "FILE", "Require that this is of the file's code, and run it again");
    addList(verify, "--recording", given.recordings, "FOLDER", "Require that this is of the file's code, and complete");
    addList(verify, "--allow", given.allowedPaths, "PATH", "Let receipts read this file or folder too");
    addDevice(verify, given);
    addMetering(verify, given);

    CLI::App& strip = add("strip", stripCommand, "Recover the original of a metered file",
                          "  fuelscope-cli strip metered.ptx -o original.ptx");
    withInput(strip, given.input, "METERED", "PTX from Fuelscope or from TIG's script");
    strip.add_option("-o,--output", given.output, "The file to write")->required()->type_name("OUT.ptx");

    CLI::App& diff = add("diff", diffCommand, "Compare two builds by function and block, or two recordings by launch",
                         "  fuelscope-cli diff before.json kernel.cu");
    withInput(diff, given.input, "A", "An input, or a .json manifest");
    addMetering(withInput(diff, given.original, "B", "Likewise"), given);

    CLI::App& rerun = add("rerun", rerunCommand, "Run a receipt's kernel again, and say whether the receipt holds",
                          "  fuelscope-cli rerun receipt.json --device 1");
    rerun.add_option("--manifest", given.manifest, "Require this code and these settings")->type_name("FILE");
    addList(rerun, "--allow", given.allowedPaths, "PATH", "Let it read this file or folder, outside its own");
    addDevice(withInput(rerun, given.input, "RECEIPT", "From 'run --receipt'"), given);

    // For the build, which installs what they print.
    program.add_subcommand("man-page")->group("")->callback([&] { std::cout << manPage(program); });
    program.add_subcommand("bash-completion")->group("")->callback([&] { std::cout << bashCompletion(program); });

    try {
        program.parse(static_cast<int>(words.size()), words.data());
    } catch (const CLI::Success& request) {
        program.exit(request);
        return ExitStatus::Fine;
    } catch (const std::bad_expected_access<Error>& refusal) {
        return reportError(refusal.error(), std::ranges::contains(words, std::string_view("--json")));
    } catch (const CLI::ParseError& error) {
        const bool unknown = program.get_subcommands().empty() && words.size() > 1;
        return reportError({.cause = unknown ? "'" + std::string(words[1]) + "' is not a command" : error.what(),
                            .remedy = "See --help."},
                           std::ranges::contains(words, std::string_view("--json")));
    }
    const Result<ExitStatus> status = chosen != nullptr ? chosen(given) : ExitStatus::Fine;
    return status ? *status : reportError(status.error(), given.json);
}

} // namespace
} // namespace fuelscope::cli

int main(int count, char** words) {
    using namespace fuelscope;
    const cli::ControlMask output(std::cout);
    const cli::ControlMask errors(std::cerr);
    cleanUpOnSignals();
    device::Devices::listenToQueues([](const std::string& machine, bool isWaiting) {
        std::cerr << (isWaiting ? "ssh:" + machine + ": waiting in the queue\n" : "");
    });
    try {
        const cli::ExitStatus status = cli::dispatch({words, static_cast<std::size_t>(count)});
        return std::to_underlying(
            std::cout.flush() ? status : cli::reportError({.cause = "cannot write to standard output"}, false));
    } catch (const std::bad_alloc&) {
        return std::to_underlying(cli::reportError(missing("this machine is out of memory").error(), false));
    }
}
