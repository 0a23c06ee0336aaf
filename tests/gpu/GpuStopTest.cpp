#include "support/Files.h"
#include "support/Running.h"

#include <thread>

namespace fuelscope::test {

class GpuStopTest : public QObject {
    Q_OBJECT

    static void verifyNextRunWorks() { QCOMPARE(runOk(kernelWith("ret;"), {"count"}).fuel, 64); }

private Q_SLOTS:
    void initTestCase() { skipSuiteWithoutGpu(); }

    void endlessKernelsRunOutOfFuel_data() {
        QTest::addColumn<std::string>("ptx");
        QTest::addColumn<std::string>("kernel");
        for (const std::string& file : ptxFilesIn("endless"))
            QTest::newRow(file.c_str()) << must(readFile(file)) << std::string("k");
        const std::string waiting = compiledPtx(dataPath("sources/waiting.cu"), {});
        for (const char* kernel : {"exponential", "counted_barrier", "fault_after_stop"})
            QTest::newRow(kernel) << waiting << std::string(kernel);
    }
    void endlessKernelsRunOutOfFuel() {
        QFETCH(std::string, ptx);
        QFETCH(std::string, kernel);
        for (const std::uint32_t blocks : {1, 1'000'000}) {
            run::Launch launch = smallLaunch(kernel);
            launch.grid = {blocks};
            const run::RunResult result = must(tryRun(ptx, {.fuelLimit = 1'000'000'000}, launch));
            QVERIFY2(result.status == run::Status::OutOfFuel && !result.message.contains("time limit"),
                     result.message.c_str());
        }
        verifyNextRunWorks();
    }

    void hugeGridOfShortThreadsStopsEarly() {
        run::Launch launch = smallLaunch("many_short_threads", 256);
        launch.grid = {4'000'000};
        const run::RunResult result =
            must(tryRun(compiledPtx(dataPath("sources/waiting.cu"), {}), {.fuelLimit = 1'000'000'000}, launch));
        QCOMPARE(result.status, run::Status::OutOfFuel);
        QCOMPARE_LT(result.fuel.value(), 10'000'000'000UL); // The whole grid needs over 10^12.
    }

    /// The first warp works and then raises a flag, for which the second waits in a loop that costs nothing.
    void nobodyWaitsForAStoppedThread() {
        const std::string ptx =
            kernelWith(R"(ld.param.u64 %rd0, [out]; mov.u32 %r0, %tid.x; setp.gt.u32 %p0, %r0, 31; @%p0 bra WAIT;
            WORK: add.u32 %r0, %r0, 1; setp.lt.u32 %p0, %r0, 1000000; @%p0 bra WORK; st.volatile.global.u32 [%rd0], 1; ret;
            WAIT: ld.volatile.global.b32 %r1, [%rd0]; setp.eq.b32 %p0, %r1, 0; @%p0 bra WAIT;)");
        QCOMPARE(must(tryRun(ptx, {.costs = "tig-2025", .fuelLimit = 100'000})).message,
                 "The kernel ran out of fuel: its limit is 100,000.");
    }

    void faultsAreExplained() {
        for (const auto& [body, word] :
             {std::pair{"mov.u64 %rd0, 8; st.global.u32 [%rd0], 1;", "illegal address"}, {"trap;", "trap"}}) {
            const run::RunResult result = must(tryRun(kernelWith(body), {}));
            QCOMPARE(result.status, run::Status::Fault);
            FS_VERIFY_CONTAINS(result.message, word);
            verifyNextRunWorks();
        }
    }

    void hangEndsAtTheTimeLimitOrOnCancel() {
        const std::string endless = kernelWith("L: bra L;");
        run::Launch launch = smallLaunch();
        launch.timeLimit = std::chrono::milliseconds(200);
        QCOMPARE(must(tryRun(endless, {}, launch)).status, run::Status::Timeout);
        verifyNextRunWorks();

        std::stop_source cancel;
        const std::jthread user([&] {
            std::this_thread::sleep_for(std::chrono::milliseconds(300));
            cancel.request_stop();
        });
        QCOMPARE(errorOf(tryRun(endless, {}, smallLaunch(), cancel.get_token())), "cancelled");
        verifyNextRunWorks();
    }

    void impossibleLaunchesAreRefused() {
        run::Launch launch = smallLaunch();
        launch.arguments = {"u64[2^40]=zeros"};
        FS_VERIFY_CONTAINS(errorOf(tryRun(kernelWith("ret;"), {}, launch)), "out of memory");
        FS_VERIFY_CONTAINS(errorOf(tryRun(kernelWith("ret;"), {}, smallLaunch("k", 2048))), "limit here is 1,024");
        FS_VERIFY_CONTAINS(errorOf(tryRun(replaced(kernelWith("ret;"), "8.0", "99.0"), {})), "too new");
        verifyNextRunWorks();
    }

    void eachLaunchFindsFreshGlobals() {
        const std::string ptx =
            kernelWith("atom.global.add.u32 %r0, [visits], 1; ld.param.u64 %rd0, [out]; red.global.max.u32 [%rd0], %r0;"
                       "setp.lt.u32 %p0, %r0, 100; @%p0 ret; trap;",
                       ".global .u32 visits = 5;");
        QCOMPARE(run::formatSum(runOk(ptx, {}).buffers[0].sum), "68");
    }
};

FS_SUITE(GpuStopTest);

} // namespace fuelscope::test

#include "GpuStopTest.moc"
