#include "tune/Sweep.h"

#include "project/Running.h"
#include "support/Files.h"

#include <QElapsedTimer>
#include <QThread>

#include <condition_variable>
#include <format>
#include <thread>

namespace fuelscope::tune {
namespace {

/// Enough for an interquartile range.
constexpr std::uint32_t fewestRepeats = 9;

struct Built {
    run::Launch launch;
    project::Program program;
    meter::Analysis analysis;
    meter::MeteredPtx metered;
};

/// Other code may add in another order, so floats agree if they are close, on the scale of the buffer's largest.
std::optional<std::string> findDeparture(const run::BufferResult& wanted, const run::BufferResult& got) {
    std::optional<std::size_t> index =
        run::findDifference(got.type, wanted.bytes, got.bytes).transform([](const run::Difference& first) {
            return first.index;
        });
    if (index && run::nameOf(got.type).starts_with('f')) {
        double scale = 0;
        for (std::size_t at = 0; at < got.count; ++at)
            if (const double value = run::valueOf(got.type, wanted.bytes, at); std::isfinite(value))
                scale = std::max(scale, std::abs(value));
        const double tolerance = scale * (run::sizeOf(got.type) == 2   ? 1e-2
                                          : run::sizeOf(got.type) == 4 ? 1e-4
                                                                       : 1e-10);
        for (; *index < got.count; ++*index) {
            const double one = run::valueOf(got.type, wanted.bytes, *index);
            const double other = run::valueOf(got.type, got.bytes, *index);
            if (one != other && !(std::abs(one - other) <= tolerance) && !(std::isnan(one) && std::isnan(other)))
                break;
        }
    }
    if (!index || *index == got.count)
        return std::nullopt;
    return std::format("Element {} of argument {} is {}, and {}", *index, got.argument,
                       run::formatElement(got.type, got.bytes, *index),
                       run::formatElement(got.type, wanted.bytes, *index));
}

class Sweeper {
public:
    Sweeper(const project::Project& project, const Plan& plan, const std::stop_token& stop)
        : m_project(project), m_plan(plan), m_stop(stop) {
        m_project.meter.profile = false;
        m_project.launch.repeats = std::max(m_project.launch.repeats, fewestRepeats);
    }

    Result<Results> run(const std::function<void(const Results&)>& progress) {
        const std::vector<Configuration> all = FS_TRY(combine(m_project, m_plan.axes));
        m_results = {m_plan.axes, {}, all.size()};
        if (m_project.generator.empty())
            FS_TRY(project::readSource(m_project));
        if (m_project.compile.architecture.empty() &&
            (!m_project.generator.empty() || compile::languageOf(m_project.sourcePath) != compile::Language::Ptx))
            m_project.compile.architecture = project::architectureOf(m_plan.device, m_runner, m_stop);
        if (!m_plan.compileOnly && m_plan.comparesBuffers && m_project.generator.empty()) {
            Row asItStands;
            if (const auto built = build(m_project, asItStands, m_runner))
                measure(*built, asItStands, "as the project stands");
        }
        std::atomic<std::size_t> next = 0;
        const auto work = [&] {
            worker::Worker compiler;
            for (std::size_t index = 0; (index = next++) < all.size();) {
                Row row{all[index]};
                const Result<Built> built =
                    configure(m_project, m_plan.axes, row.values).and_then([&](const project::Project& one) {
                        return build(one, row, compiler);
                    });
                std::unique_lock lock(m_mutex);
                if (!m_turn.wait(lock, m_stop, [&] { return m_results.rows.size() == index || m_failure; }) ||
                    m_failure)
                    return;
                if (!built)
                    fail(row, built.error());
                else if (!m_plan.compileOnly)
                    measure(*built, row, "with " + describe(m_plan.axes, row.values));
                m_turn.notify_all();
                if (m_stop.stop_requested() || m_failure)
                    return;
                m_results.rows.push_back(std::move(row));
                if (progress)
                    progress(m_results);
            }
        };
        {
            std::vector<std::jthread> threads(
                std::min<std::size_t>({all.size(), 8, static_cast<std::size_t>(QThread::idealThreadCount())}));
            std::ranges::generate(threads, [&] { return std::jthread(work); });
        }
        if (m_failure)
            return std::unexpected(*m_failure);
        return std::move(m_results);
    }

private:
    /// What the machine lacks would fail every row, so that ends the sweep.
    void fail(Row& row, const Error& error) {
        row.message = error.toString();
        if (error.kind == ErrorKind::Missing)
            m_failure = error;
    }

    Result<Built> build(const project::Project& one, Row& row, worker::Worker& compiler) const {
        if (!one.generator.empty())
            FS_TRY(project::instantiate(one));
        row.outcome = Outcome::CompileError;
        Built built{one.launch, FS_TRY(project::loadProgram(one, compiler, m_plan.device, m_stop)), {}, {}};
        built.analysis = FS_TRY(project::analyse(built.program, one.meter));
        built.metered = FS_TRY(project::meteredPtx(built.program, built.analysis, one.meter));
        const ptx::Module& module = *built.program.module;
        const std::size_t kernel = FS_TRY(project::kernelOf(built.program, built.analysis, one.launch));
        const std::string& name = module.functions[kernel].name;
        const compile::Options options = FS_TRY(project::assemblyOptions(one, module));
        compile::Assembled assembled =
            FS_TRY(compile::assemble({module.text, module.fileName, options, name, module.needsLinking}, m_stop));
        row.resources = assembled.kernels[name];
        row.compileSeconds = built.program.compileSeconds + assembled.seconds;
        row.staticFuel = built.analysis.functions[kernel].fuel;
        row.ptxSha256 = sha256(module.text);
        row.outcome = Outcome::Compiled;
        return built;
    }

    void measure(const Built& built, Row& row, const std::string& title) {
        auto result = project::runBuild({built.program, built.analysis, built.metered}, built.launch,
                                        {m_plan.device, true}, m_runner, m_stop);
        if (!result) {
            row.outcome = result.error().kind == ErrorKind::BadInput ? Outcome::Invalid : Outcome::Fault;
            return fail(row, result.error());
        }
        m_results.device = result->device;
        row.outcome = std::array{Outcome::Ok, Outcome::OutOfFuel, Outcome::Fault,
                                 Outcome::Timeout}[std::to_underlying(result->status)];
        row.message = result->message;
        if (row.outcome != Outcome::Ok)
            return;
        row.fuel = result->fuel;
        row.plain = result->plain;
        row.metered = result->metered;
        row.work = result->work;
        const run::Verdict verdict = result->verdict ? *result->verdict : compare(std::move(result->buffers), title);
        row.outcome = verdict.passed ? Outcome::Ok : Outcome::Wrong;
        row.message = verdict.message;
    }

    run::Verdict compare(std::vector<run::BufferResult> buffers, const std::string& title) {
        if (!m_plan.comparesBuffers)
            return {true, "Not compared."};
        if (m_referenceTitle.empty()) {
            m_reference = std::move(buffers);
            m_referenceTitle = title;
            return {true, "The others are compared with this one."};
        }
        for (std::size_t index = 0; index < buffers.size(); ++index)
            if (const auto departure = findDeparture(m_reference[index], buffers[index]))
                return {false, std::format("{} {}.", *departure, m_referenceTitle)};
        return {true, std::format("The same buffers {}.",
                                  m_referenceTitle.starts_with("as") ? m_referenceTitle : "as " + m_referenceTitle)};
    }

    project::Project m_project;
    const Plan& m_plan;
    std::stop_token m_stop;
    worker::Worker m_runner;
    std::mutex m_mutex;
    std::condition_variable_any m_turn;
    Results m_results;
    std::optional<Error> m_failure;
    std::vector<run::BufferResult> m_reference;
    std::string m_referenceTitle;
};

} // namespace

Result<Results> sweep(const project::Project& project, const Plan& plan,
                      const std::function<void(const Results&)>& progress, const std::stop_token& stop) {
    return Sweeper(project, plan, stop).run(progress);
}

} // namespace fuelscope::tune
