#include "bench/Benchmarks.h"
#include "compile/Toolkit.h"
#include "formats/RecordingFolder.h"
#include "support/Running.h"
#include "support/Suite.h"
#include "support/WindowDriver.h"
#include "system/Process.h"
#include "system/QtText.h"

#include <QElapsedTimer>

#include <future>
#include <print>
#include <ranges>

namespace fuelscope::bench {
namespace {

struct Timed {
    double seconds = 0;
    std::string output;
};

Timed timeCommand(const std::vector<std::string>& command) {
    QElapsedTimer clock;
    clock.start();
    const ToolOutput done =
        test::must(runTool({command[0], {command.begin() + 1, command.end()}, {}, std::chrono::minutes(10)}));
    if (!done.succeeded)
        throw std::runtime_error(joined(command, " ") + " failed: " + done.output + done.errors);
    return {static_cast<double>(clock.nsecsElapsed()) / 1e9, done.output};
}

double medianOfFive(const std::function<double()>& measure) {
    std::array<double, 5> values{};
    std::ranges::generate(values, measure);
    std::ranges::sort(values);
    return values[2];
}

double medianSeconds(const std::vector<std::string>& command) {
    return medianOfFive([&] { return timeCommand(command).seconds; });
}

class RecordingBench {
public:
    RecordingBench() {
        // -arch=native would leave the PTX out.
        const std::string architecture = "-arch=" + test::sharedDevices().architectureOf(test::testedDevice);
        std::vector<std::future<Timed>> builds;
        for (const std::string source : {"resources/examples/kmeans.cu", "tests/bench/kernels/launches.cu",
                                         "tests/bench/kernels/sorting.cu", "tests/bench/kernels/library.cu"})
            builds.push_back(
                std::async(timeCommand,
                           std::vector<std::string>{test::must(compile::findInToolkit("bin/nvcc")), "-O2", architecture,
                                                    source, "-o", pathOf(std::filesystem::path(source).stem())}));
        for (std::future<Timed>& build : builds)
            build.get();
    }

    void measureLaunches() const {
        std::println("| Short launches | Plain, µs | Recorded, µs | Gained, µs |\n| --- | --: | --: | --: |");
        for (const char* how : {"queued", "awaited", "streams", "graph"}) {
            const std::vector<std::string> command{pathOf("launches"), "20000", how};
            const double plain = medianOfFive([&] { return std::stod(timeCommand(command).output); });
            const double metered = medianOfFive([&] { return std::stod(timeCommand(recorded(command)).output); });
            requireAllMetered();
            std::println("| {} | {:.1f} | {:.1f} | {:.1f} |", how, plain, metered, metered - plain);
        }
    }

    void measureMillion() const {
        const double seconds = timeCommand(recorded({pathOf("launches"), "1000000", "queued"})).seconds;
        std::println("\nA million launches were recorded in {:.1f} s.", seconds);
        measureOpening(pathOf("recording"));
    }

    void measureLibrary() const {
        const std::vector<std::string> command{pathOf("library")};
        const std::string plain = timeCommand(command).output;
        const std::string metered = timeCommand(recorded(command)).output;
        requireAllMetered();
        const std::string profiled = timeCommand(recorded(command, {"--profile"})).output;
        std::println("\n| CUB's algorithm | Plain, ms | Recorded | With a profile |\n| --- | --: | --: | --: |");
        const auto rowsOf = [](std::string_view output) { return split(trimmed(output), '\n'); };
        const auto timeOf = [](std::string_view row) { return std::stod(std::string(split(row, '\t').at(1))); };
        for (const auto& [row, meteredRow, profiledRow] :
             std::views::zip(rowsOf(plain), rowsOf(metered), rowsOf(profiled)))
            std::println("| {} | {:.3f} | {:.2f} | {:.2f} |", split(row, '\t')[0], timeOf(row),
                         timeOf(meteredRow) / timeOf(row), timeOf(profiledRow) / timeOf(row));
    }

    void measurePrograms() const {
        std::println("\n{}\n\n| Program | Plain, s | First time recorded | Recorded | With a profile |\n"
                     "| --- | --: | --: | --: | --: |",
                     summary().device);
        const std::array<std::vector<std::string>, 2> commands{
            {{pathOf("kmeans"), "8000000", "40"}, {pathOf("sorting"), "300"}}};
        std::vector<double> plainTimes;
        for (const std::vector<std::string>& command : commands) {
            const double plain = plainTimes.emplace_back(medianSeconds(command));
            const double first = timeCommand(recorded(command)).seconds;
            const double cached = medianSeconds(recorded(command));
            requireAllMetered();
            timeCommand(recorded(command, {"--profile"}));
            const double profiled = timeCommand(recorded(command, {"--profile"})).seconds;
            std::println("| {} | {:.2f} | {:.2f} | {:.2f} | {:.2f} |", nameOf(command), plain, first / plain,
                         cached / plain, profiled / plain);
        }
        // It takes long, so it comes last.
        std::println("\n| Program | Nsight Compute |\n| --- | --: |");
        for (const auto& [command, plain] : std::views::zip(commands, plainTimes)) {
            std::vector<std::string> counting{
                "ncu", "--metrics", "smsp__thread_inst_executed.sum", "--cache-control", "none", "--clock-control",
                "none"};
            counting.insert(counting.end(), command.begin(), command.end());
            std::println("| {} | {:.2f} |", nameOf(command), timeCommand(counting).seconds / plain);
        }
    }

private:
    static std::string nameOf(const std::vector<std::string>& command) {
        return std::filesystem::path(command[0]).stem();
    }

    record::Summary summary() const { return test::must(formats::readRecording(pathOf("recording"))).summary; }

    void requireAllMetered() const {
        if (const record::Summary last = summary(); last.launchCount == 0 || !last.isComplete())
            throw std::runtime_error("not every launch was metered. " + last.omissions());
    }

    std::string pathOf(const std::string& name) const { return m_folder.filePath(toQt(name)).toStdString(); }

    std::vector<std::string> recorded(const std::vector<std::string>& command,
                                      std::vector<std::string> words = {}) const {
        words.insert(words.begin(), {QCoreApplication::applicationDirPath().toStdString() + "/fuelscope-cli", "record",
                                     "-o", pathOf("recording")});
        words.emplace_back("--");
        words.insert(words.end(), command.begin(), command.end());
        return words;
    }

    QTemporaryDir m_folder;
};

} // namespace

void measureOpening(const std::string& recording) {
    test::WindowDriver window;
    QElapsedTimer clock;
    clock.start();
    window.files().open(toQt(recording));
    gui::RecordingWindow& shown = window.recordings();
    const QAbstractItemModel& rows = *window.named<QTableView>("Recorded launches").model();
    test::WindowDriver::waitUntil([&] { return rows.rowCount() > 0; });
    shown.grab();
    std::println("{} launches are shown {:.2f} s after opening.", grouped(rows.rowCount()),
                 static_cast<double>(clock.elapsed()) / 1000);
}

void measureRecording() {
    const QTemporaryDir driversCache;
    qputenv("CUDA_CACHE_PATH", driversCache.path().toUtf8());
    const RecordingBench bench;
    bench.measureLaunches();
    bench.measureMillion();
    bench.measureLibrary();
    bench.measurePrograms();
}

} // namespace fuelscope::bench
