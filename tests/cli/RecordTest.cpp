#include "cli/CommandLine.h"
#include "formats/RecordingFolder.h"
#include "recorder/Collector.h"
#include "support/Recorded.h"
#include "support/Running.h"

#include <QDirIterator>
#include <QTemporaryDir>

#include <csignal>

namespace fuelscope::test {

/// Against the driver of tests/fake, or against the real one.
class RecordTest : public QObject {
    Q_OBJECT

    QTemporaryDir m_folder{QDir::tempPath() + "/größe, 测试 XXXXXX"};
    const QString m_spin = "tests/data/recording/spin.ptx";

    QString pathOf(const QString& name) const { return m_folder.filePath(name); }
    static QStringList environment() { return isOnCpu() ? fakeDriverEnvironment() : QStringList(); }

    QStringList commandFor(const QString& name, const QString& script, const QStringList& options = {}) const {
        return QStringList{"record", "-o", pathOf(name), "--costs", "count"} + options +
               QStringList{"--", scriptedProgram(), "load", m_spin} + script.split(' ');
    }

    Reply record(const QString& name, const QString& script, const QStringList& options = {}) const {
        return call(commandFor(name, script, options), environment());
    }

    /// Read by another parser than the product's.
    QJsonValue stored(const QString& name) const {
        return QJsonDocument::fromJson(must(readFile(pathOf(name + "/recording.json").toStdString())).c_str()).object();
    }

    std::vector<std::uint64_t> fuelsOf(const QString& name) const {
        std::vector<std::uint64_t> fuels;
        for (const QJsonValue launch : stored(name)["launches"].toArray())
            fuels.push_back(launch["fuel"].toInteger());
        return fuels;
    }

    Reply recordWalk(const QString& name, const QString& poolMegabytes, const QStringList& options) const {
        const QString walk = pathOf("walk.ptx");
        must(writeFile(walk.toStdString(), compiledPtx(dataPath("recording/walk.cu"), {"sm_80"})));
        return call(commandFor(name, "load", options) + QStringList{walk, "walk", poolMegabytes}, environment());
    }

private Q_SLOTS:
    void initTestCase() { useDeviceOfSuite(); }

    void eachLaunchGetsItsOwnBill() {
        const Reply reply = record("bill", "launch spin 10 print hello launch twice 5 launch spin 1 exit 7");
        QCOMPARE(reply.output, "hello\n");
        QCOMPARE(reply.status, 7);
        const std::vector<std::uint64_t> fuels{fuelOfSpin(10), 64 * (3 + 6 * 5UL), fuelOfSpin(1)};
        QCOMPARE(fuelsOf("bill"), fuels);
        const QJsonValue json = stored("bill");
        QCOMPARE(json["exit_status"], 7);
        QCOMPARE(json["fuel"].toInteger(), fuels[0] + fuels[1] + fuels[2]);
        QCOMPARE(json["launches"][1]["kernel"], "twice");
        QCOMPARE(json["launches"][1]["grid"], QJsonArray({2, 1, 1}));
        FS_VERIFY_CONTAINS(reply.errors, grouped(fuels[0] + fuels[2]) + "  54.2%         2  spin");

        const QString module = pathOf("bill/" + json["modules"][0]["file"].toString());
        const Reply alone = call({"run", module, "--kernel", "twice", "--grid", "2", "--block", "32", "--arg", "u32=5",
                                  "--device", "cpu", "--json"});
        QCOMPARE(json["launches"][1]["signature"], alone.json["signature"]);
        QCOMPARE(QDir(pathOf("bill")).entryList(QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot),
                 QStringList({"modules", "recording.json"}));
    }

    void everyWayOfLoadingIsMetered() {
        QCOMPARE(record("loads", "launch spin 1 unload load-file " + m_spin + " launch spin 2 load-library " + m_spin +
                                     " launch spin 3")
                     .status,
                 0);
        QCOMPARE(fuelsOf("loads"), std::vector({fuelOfSpin(1), fuelOfSpin(2), fuelOfSpin(3)}));
    }

    void streamsAndThreadsDoNotMixTheirCounts() {
        QCOMPARE(record("threads", "threads 4").status, 0);
        for (const std::uint64_t rounds : {1, 2, 3, 4})
            QCOMPARE(std::ranges::count(fuelsOf("threads"), fuelOfSpin(rounds)), 50);
    }

    void aGraphsKernelsAreBilledEachTime() {
        QCOMPARE(record("graph", "graph launch spin 9").output, "3 nodes\n");
        QCOMPARE(fuelsOf("graph"), std::vector({fuelOfSpin(1), fuelOfSpin(2), fuelOfSpin(3), fuelOfSpin(1),
                                                fuelOfSpin(2), fuelOfSpin(3), fuelOfSpin(9)}));
    }

    void moreLaunchesThanTheRingHoldsAreAllCounted() {
        QCOMPARE(record("many", "repeat 20000 spin 2").status, 0);
        const record::Recording recording = must(formats::readRecording(pathOf("many").toStdString()));
        QCOMPARE(recording.launches.size(), 20'000);
        QCOMPARE(recording.summary.fuel, 20'000 * fuelOfSpin(2));
    }

    void childrenShareTheRecordingAndTheLimit() {
        const auto twoChildren = [&](std::uint64_t limit) {
            return call({"record", "-o", pathOf("children"), "--costs", "count", "--fuel-limit", QString::number(limit),
                         "--", "sh", "-c",
                         R"("$0" load $1 launch spin 10 sync; "$0" load $1 launch spin 20 sync print both)",
                         scriptedProgram(), m_spin},
                        environment());
        };
        QCOMPARE(twoChildren(fuelOfSpin(10) + fuelOfSpin(20)).output, "both\n");
        QCOMPARE(fuelsOf("children"), std::vector({fuelOfSpin(10), fuelOfSpin(20)}));
        const Reply stopped = twoChildren(fuelOfSpin(10) + fuelOfSpin(20) - 1);
        QCOMPARE(stopped.output, "");
        QCOMPARE(stopped.status, 1);
        FS_VERIFY_CONTAINS(stopped.errors, "ran out of fuel in launch 1");
    }

    void anEndlessKernelEndsTheProgramBeforeItSeesResults() {
        const Reply reply = record("endless", "launch spin 1 sync print before launch spin 4000000000 sync print after",
                                   {"--fuel-limit", "1e6"});
        QCOMPARE(reply.output, "before\n");
        QCOMPARE(reply.status, 1);
        const QJsonValue json = stored("endless");
        QCOMPARE(json["status"], "out-of-fuel");
        QCOMPARE(json["launches"][0]["fuel"].toInteger(), fuelOfSpin(1));
        QCOMPARE(json["launches"][1]["status"], "out-of-fuel");
        QCOMPARE(json["complete"], false);
    }

    void machineCodeIsListedAsUnmetered() {
        const QString cubin = pathOf("spin.cubin");
        const QString target = isOnCpu() ? "sm_90" : sharedDevices().architectureOf({}).c_str();
        QCOMPARE(call({"compile", m_spin, "-o", cubin, "--arch", target}).status, 0);
        const Reply reply =
            call(commandFor("cubin", "launch spin 1 too-large load") + QStringList{cubin, "launch", "twice", "1"},
                 environment());
        QCOMPARE(reply.output, "true\n");
        FS_VERIFY_CONTAINS(reply.errors, "The total leaves out work: 1 launch of unmetered code.");
        FS_VERIFY_CONTAINS(reply.errors, "Build it with PTX");
        const QJsonValue json = stored("cubin");
        QCOMPARE(json["launches"][1]["status"], "refused");
        QCOMPARE(json["launches"][2]["metered"], false);
        QVERIFY(json["launches"][2]["fuel"].isNull());
        QCOMPARE(json["fuel"].toInteger(), fuelOfSpin(1));
    }

    void aCrashOrASignalLosesNothing() {
        QCOMPARE(record("crash", "launch spin 3 sync abort").status, 128 + SIGABRT);
        QCOMPARE(fuelsOf("crash"), std::vector{fuelOfSpin(3)});
        for (const int number : {SIGINT, SIGKILL}) {
            const QString name = "signal" + QString::number(number);
            QProcess process;
            process.setEnvironment(QProcess::systemEnvironment() + environment());
            process.start(commandLineProgram(), commandFor(name, "launch spin 4 sync print ready pause"));
            QVERIFY(process.waitForReadyRead(60'000));
            FS_VERIFY_CONTAINS(record(name, "sync").errors, "another program is being recorded");
            kill(static_cast<pid_t>(process.processId()), number);
            QVERIFY(process.waitForFinished());
            const Reply kept = call({"inspect", pathOf(name), "--json"});
            QCOMPARE(kept.json["fuel"].toInteger(), fuelOfSpin(4));
            QCOMPARE(kept.json["exit_status"], 128 + number);
        }
    }

    void diffNamesTheLaunchAndTheBlocks() {
        record("one", "launch spin 3 launch spin 4", {"--profile"});
        record("same", "launch spin 3 launch spin 4");
        record("other", "launch spin 3 launch spin 6 launch spin 1", {"--profile"});
        QCOMPARE(call({"diff", pathOf("one"), pathOf("same/recording.json")}).status, 0);
        const Reply reply = call({"diff", pathOf("one"), pathOf("other"), "--json"});
        QCOMPARE(reply.status, 1);
        QCOMPARE(reply.json["parting"]["launch"], 1);
        const QJsonObject loop{{"function", "spin"}, {"block", 1}, {"line", 12}, {"before", 64 * 4}, {"after", 64 * 6}};
        QCOMPARE(reply.json["parting"]["blocks"], QJsonArray{loop});
    }

    void aKeptLaunchRunsAsItWasRecorded() {
        qputenv("FUELSCOPE_TEST_SECRET", "swordfish");
        const Reply reply = recordWalk("kept", "2", {"--keep", "walk:2", "--keep", "absent"});
        FS_VERIFY_CONTAINS(reply.errors, "Nothing was kept for absent:1");
        const QJsonValue launch = stored("kept")["launches"][1];
        QVERIFY(QDir().rename(pathOf("kept"), pathOf("moved")));
        const QString project = pathOf("moved/walk-2.fuelscope");
        for (const std::string& device : {std::string("cpu"), testedDevice.toString()}) {
            const Reply again = call({"run", project, "--device", device.c_str(), "--json", "--receipt",
                                      pathOf("moved/receipt.json"), "--save", "1=" + pathOf("out.bin")});
            QCOMPARE(again.errors, "");
            QCOMPARE(again.json["fuel"], launch["fuel"]);
            QCOMPARE(again.json["signature"], launch["signature"]);
            const std::string pool = must(readFile(pathOf("out.bin").toStdString()));
            QCOMPARE(launch::formatElement(launch::ElementType::U32, pool, 1 << 18) + '\n', reply.output);
            QCOMPARE(call({"rerun", pathOf("moved/receipt.json"), "--device", "cpu"}).status, 0);
        }
        QCOMPARE(call({"trace", project}).status, 0);
        for (QDirIterator files(pathOf("moved"), QDir::Files | QDir::Hidden, QDirIterator::Subdirectories);
             files.hasNext();)
            QVERIFY(!must(readFile(files.next().toStdString())).contains("swordfish"));
    }

    void aPoolPastTheLimitIsKeptInPart() {
        const Reply reply = recordWalk("pool", "300", {"--keep", "walk", "--keep-limit", "16"});
        FS_VERIFY_CONTAINS(reply.errors, "the limit is 16 MB");
        const Reply again =
            call({"run", pathOf("pool/walk-1.fuelscope"), "--device", testedDevice.toString().c_str(), "--json"});
        QCOMPARE(again.json["signature"], stored("pool")["launches"][0]["signature"]);
    }

    void whatStandsInTheWayIsNamed() {
        FS_VERIFY_CONTAINS(call({"record", "-o", pathOf("none"), "--", "/no/such/program"}).errors,
                           "cannot start the program");
        FS_VERIFY_CONTAINS(record("none", "sync", {"--keep", "spin:0"}).errors, "from 1");
        const Reply unwatched =
            call(commandFor("none", "print ran"), environment() + QStringList{"FUELSCOPE_CUPTI=/no/such.so"});
        QCOMPARE(unwatched.status, 3);
        QCOMPARE(unwatched.output, "");
        FS_VERIFY_CONTAINS(unwatched.errors, "CUPTI");
        if (isOnCpu())
            FS_VERIFY_CONTAINS(call(commandFor("none", "sync"), environment() + QStringList{"FAKE_PROFILER=1"}).errors,
                               "already under a profiler");
    }

    /// The fake driver has its own version of this kernel.
    void theCollectorAgreesWithTheHostsReading() {
        namespace collector = recorder::collector;
        // The profile has 19 rows of 48 words, of which the launch takes fewer or more than it has threads.
        for (const auto& [scheme, taken] : {std::pair{meter::defaultScheme, 12UL}, {meter::Scheme::Tig, 40UL}}) {
            constexpr std::size_t words = (meter::layout::end - meter::layout::total) / 4;
            // Only the low halves are filled, so that the fuel cannot overflow.
            std::string counters = launch::makeRandom(launch::ElementType::U32, words, 1);
            for (std::size_t at = 0; at < counters.size(); at += 16)
                counters.replace(at + 4, 4, 4, '\0');
            must(writeFile(pathOf("counters.bin").toStdString(), counters));
            launch::Launch shape = smallLaunch(collector::name, 32);
            shape.buffers = {"ring=u64[68]=zeros", "counters=u64[]=@" + pathOf("counters.bin").toStdString(),
                             "rows=u64[912]=iota", "cut=u64[1]=zeros"};
            shape.arguments = {std::format(
                "{{ptr=ring,u64=64,ptr=counters,u64={:d},ptr=cut,u64=2^50,ptr=rows,u64=19,u64=48,u64=4,u64={}}}",
                scheme == meter::Scheme::Tig, taken)};
            const launch::RunResult result = runOk(collector::ptx(false), {}, shape);
            const meter::Reading expected = meter::readCounters({.scheme = scheme}, std::span(&counters, 1));
            const auto ringWord = [&](std::size_t index) {
                return launch::formatElement(launch::ElementType::U64, result.buffers[0].bytes, index);
            };
            QCOMPARE(ringWord(0), std::to_string(4 + taken));
            QCOMPARE(ringWord(4), std::to_string(expected.fuel));
            QCOMPARE(ringWord(5), std::to_string(expected.signature));
            QCOMPARE(launch::formatElement(launch::ElementType::U64, result.buffers[3].bytes, 0),
                     std::to_string(meter::limitWord({.regions = {{}}}, (1UL << 50) - expected.fuel)->value));
            for (std::size_t word = 0; word < taken; ++word)
                QCOMPARE(ringWord(8 + word), std::to_string(19 * (4 + word) + 48 * 18 * 19 / 2));
            for (std::size_t word = 0; word < 912; ++word)
                QCOMPARE(launch::formatElement(launch::ElementType::U64, result.buffers[2].bytes, word),
                         std::to_string(word % 48 - 4 < taken ? 0 : word));
            QCOMPARE(meter::readCounters({}, std::span(&result.buffers[1].bytes, 1)).fuel, 0);
        }
    }
};

FS_SUITE_ON_BOTH_DEVICES(RecordTest);

} // namespace fuelscope::test

#include "RecordTest.moc"
