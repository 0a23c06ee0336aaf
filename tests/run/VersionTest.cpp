#include "meter/check/Verify.h"
#include "support/Running.h"
#include "system/Files.h"

#include <format>

namespace fuelscope::test {

/// The files of tests/data/probes. A name ends in the version of its probes.
class VersionTest : public QObject {
    Q_OBJECT

    static std::string file(std::string_view name) { return must(readFile(dataPath("probes/" + std::string(name)))); }

private Q_SLOTS:
    void initTestCase() { useDeviceOfSuite(); }

    /// If this fails, raise `probeVersion`, teach `strip` and `readCounters` the old one, and add files for the new.
    void theProbesAreThoseOfTheirVersion() {
        const auto verify = [](std::string_view name, std::string_view original,
                               const project::MeterSettings& settings) {
            QCOMPARE(must(meter::instrument(analysisOf(file(original), settings), build::probeOptions(settings))).text,
                     file(std::format("{}.{}.ptx", name, meter::probeVersion)));
        };
        verify("sample", "sample.ptx", {.costs = "count", .fuelLimit = 1'000'000});
        verify("sample-profile", "sample.ptx", {.costs = "count", .profile = true});
        verify("tig", "tig.ptx", {.costs = "count"});
        verify("forms", "forms.ptx", {.costs = "count"});
        verify("forms-profile", "forms.ptx", {.costs = "count", .profile = true});
        runExactly(file("forms.ptx"), {.profile = true});
    }

    /// The figures are those that the first release gave.
    void olderFilesStillRun() {
        for (const char* name : {"sample.1.ptx", "sample-profile.1.ptx"}) {
            const launch::RunResult result = runOk(file(name), {});
            QCOMPARE(result.fuel, 3436);
            QCOMPARE(result.signature, 0xf23af94f19d3c6d4);
            QCOMPARE(launch::formatSum(result.buffers[0].sum), "5952");
        }
        QCOMPARE(runOk(file("sample-profile.1.ptx"), {}).blockCounts.at(1), 63);
        QCOMPARE(runOk(file("tig.1.ptx"), {}).signature, 0xcda605a718149737);
        QCOMPARE(runExactly(file("sample.ptx"), {"count", meter::Scheme::Path}).signature, 0xf23af94f19d3c6d4);
    }

    void filesOfVersionTwoGiveTodaysResults() {
        for (const auto& [name, original] : {std::pair{"sample.2.ptx", "sample.ptx"},
                                             {"sample-profile.2.ptx", "sample.ptx"},
                                             {"tig.2.ptx", "tig.ptx"}}) {
            const launch::RunResult older = runOk(file(name), {});
            const launch::RunResult today =
                runOk(file(original), {.costs = "count", .profile = std::string_view(name).contains("profile")});
            QCOMPARE(older.fuel, today.fuel);
            QCOMPARE(older.signature, today.signature);
            QCOMPARE(older.blockCounts, today.blockCounts);
        }
    }

    void newerProbesAreNamedAsSuch() {
        const std::string today = file(std::format("sample.{}.ptx", meter::probeVersion));
        FS_VERIFY_CONTAINS(errorOf(tryRun(replaced(today, "__fuelscope_probes", "__fuelscope_probes9"), {})),
                           "this release knows only up to");
    }

    void olderFilesStripAndRenew() {
        for (const auto& [name, original] : {std::pair{"sample.1.ptx", "sample.ptx"},
                                             {"sample-profile.1.ptx", "sample.ptx"},
                                             {"tig.1.ptx", "tig.ptx"},
                                             {"sample.2.ptx", "sample.ptx"},
                                             {"sample-profile.2.ptx", "sample.ptx"},
                                             {"tig.2.ptx", "tig.ptx"}}) {
            const audit::Verdict verdict = must(audit::verify(file(name), name, {}));
            QVERIFY(!verdict.passed() && verdict.isOnlyOlder());
            FS_VERIFY_CONTAINS(verdict.problems[0].expected, "fuelscope-cli instrument --renew");
            QCOMPARE(verdict.file->original->text, file(original));

            project::Project project{.input = project::SourceFile{name, file(name)}};
            build::Program program = must(build::loadProgram(project, sharedDevices()));
            must(build::forgetProbes(project, program));
            const std::string renewed = must(build::make(project, sharedDevices(), {.program = program})).metered.text;
            const audit::Verdict again = must(audit::verify(renewed, name, {}));
            QVERIFY(again.passed());
            QCOMPARE(again.fuelLimit, verdict.fuelLimit);
            QCOMPARE(again.profile, verdict.profile);
            QCOMPARE(runOk(renewed, {}).signature, runOk(file(name), {}).signature);
        }
    }
};

FS_SUITE_ON_BOTH_DEVICES(VersionTest);

} // namespace fuelscope::test

#include "VersionTest.moc"
