#include "meter/probes/Layout.h"
#include "support/Running.h"

#include <format>

namespace fuelscope::test {

class GuardTest : public QObject {
    Q_OBJECT

    /// A kernel cannot name the meter, but may come upon its address. So the test puts that in after metering.
    static launch::RunResult runAimedAt(const std::string& ptx, std::uint64_t offset,
                                        const project::MeterSettings& settings = {.fuelLimit = 10'000'000}) {
        const std::string metered =
            must(meter::instrument(analysisOf(ptx, settings), build::probeOptions(settings))).text;
        const std::string aim = std::format("mov.u64 %rd0, __fuelscope_meter+{};", offset);
        return must(tryRun(replaced(metered, "mov.u64 %rd0, 0;", "ld.param.u64 %rd0, [out]; " + aim), {},
                           smallLaunch("k", 32)));
    }

    static void verifyCaught(const launch::RunResult& result) {
        QCOMPARE(result.message, meter::wildStoreMessage());
        QCOMPARE(result.status, launch::Status::Fault);
    }

private Q_SLOTS:
    void initTestCase() { useDeviceOfSuite(); }

    void aStoreToTheCountersIsCaught_data() {
        QTest::addColumn<std::string>("store");
        QTest::addColumn<bool>("needsHopper");
        const auto row = [](const char* name, const char* store, bool needsHopper = false) {
            QTest::newRow(name) << std::string(store) << needsHopper;
        };
        row("global", "st.global.u64 [%rd0], 0;");
        row("generic", "st.v2.u32 [%rd0], {0, 0};");
        row("small offset", "add.u64 %rd1, %rd0, 8000; st.global.u8 [%rd1+-8000], 0;");
        row("large offset", "sub.u64 %rd1, %rd0, 1000000; st.global.u32 [%rd1+1000000], 0;");
        row("exchange", "atom.global.exch.b64 %rd1, [%rd0], 0;");
        row("reduction", "red.and.b32 [%rd0], 0;");
        row("guarded", "mov.u32 %r1, %tid.x; setp.eq.u32 %p1, %r1, 7; @%p1 st.global.u64 [%rd0], 0;");
        row("base changes",
            "ld.param.u64 %rd1, [out]; st.global.u32 [%rd1], 0; mov.b64 %rd1, %rd0; st.global.u32 [%rd1], 0;");
        row("base changes under another spelling",
            "ld.param.u64 %rd1, [out]; st.global.u32 [%rd1], 0; mov.b64 %rd01, %rd0; st.global.u32 [%rd1], 0;");
        row("a register hides a variable of its name",
            "{ .global .u32 at4294967297; { .reg .b64 at<2>; mov.b64 at1, %rd0; st.global.u32 [at4294967297], 0; } }");
        row("after many others", "ld.param.u64 %rd1, [out]; st.u32 [%rd1], 0; mov.b64 %rd2, %rd1; st.u32 [%rd2], 0; "
                                 "mov.b64 %rd3, %rd1; st.u32 [%rd3], 0; st.u32 [%rd0], 0; mov.b64 %rd4, %rd1; "
                                 "st.u32 [%rd4], 0;");
        row("base is hidden",
            "ld.param.u64 %rd1, [out]; { .reg .b64 %rd0; mov.b64 %rd0, %rd1; st.global.u32 [%rd0], 0; } "
            "st.global.u32 [%rd0], 0;");
        row("in a callee", "call clear, (%rd0);");
        row("before a callee that exits", "st.global.u64 [%rd0], 0; call leave;");
        row("discard", "discard.global.L2 [%rd0], 128;", true);
        row("bulk copy from afar",
            "sub.u64 %rd1, %rd0, 32768; cp.async.bulk.global.shared::cta.bulk_group [%rd1], [tile], 32784;"
            "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;",
            true);
        row("matrix with a stride",
            "sub.u64 %rd1, %rd0, 131072; wmma.store.d.sync.aligned.row.m16n16k16.global.s32 [%rd1], "
            "{%r2, %r2, %r2, %r2, %r2, %r2, %r2, %r2}, 4096;",
            true);
    }
    void aStoreToTheCountersIsCaught() {
        QFETCH(std::string, store);
        QFETCH(bool, needsHopper);
        if (needsHopper && isOnCpu())
            return;
        const std::string functions =
            ".shared .align 16 .b8 tile[32784]; .func clear(.reg .b64 at) { st.u64 [at], 0; } "
            ".func leave() { exit; }";
        // Once, and in a loop that would otherwise never end.
        for (const char* end : {"ret;", "bra L;"}) {
            const std::string ptx = kernelWith("mov.u64 %rd0, 0;\nL: " + store + "\n" + end, functions);
            verifyCaught(runAimedAt(needsHopper ? replaced(ptx, "sm_80", "sm_90") : ptx, meter::layout::total));
        }
    }

    void everyPartOfTheStateIsGuarded() {
        const std::string ptx = kernelWith("mov.u64 %rd0, 0; st.global.u8 [%rd0], 0;");
        for (const std::uint64_t offset : {meter::layout::hostLimit, meter::layout::stopped, meter::layout::end - 1})
            verifyCaught(runAimedAt(ptx, offset));
    }

    void aSkippedCalleeIsGuardedToo() {
        const std::string ptx =
            kernelWith("mov.u64 %rd0, 0; call clear, (%rd0);", ".func clear(.reg .b64 at) { st.global.u64 [at], 0; }");
        verifyCaught(runAimedAt(ptx, meter::layout::total, {.skip = {"clear"}}));
    }

    /// A masked store may have any address, and a neighbour's last byte may touch the meter's global.
    void harmlessStoresPass() {
        const std::string masked =
            kernelWith("mov.u64 %rd0, 0; setp.eq.u64 %p0, %rd0, 1; @%p0 st.global.u64 [%rd0], 0;");
        QCOMPARE(runAimedAt(masked, meter::layout::total).status, launch::Status::Ok);
        const std::string beside = kernelWith("mov.u64 %rd0, 0; st.global.u8 [%rd0], 0;");
        for (const std::uint64_t offset : {meter::layout::reach, meter::layout::meterBytes - meter::layout::reach})
            QCOMPARE(runAimedAt(beside, offset).status, launch::Status::Ok);
    }

    void aStoreOutsideLocalVariablesIsCaught_data() {
        QTest::addColumn<std::string>("store");
        QTest::newRow("local") << std::string("st.local.u64 [%rd1], 0;");
        QTest::newRow("generic") << std::string("cvta.local.u64 %rd1, %rd1; st.u64 [%rd1], 0;");
        QTest::newRow("in a callee") << std::string("cvta.local.u64 %rd1, %rd1; call clear, (%rd1);");
    }
    void aStoreOutsideLocalVariablesIsCaught() {
        QFETCH(std::string, store);
        const std::string ptx =
            replaced(kernelWith(".local .align 8 .b8 array[16]; ld.param.u64 %rd0, [offset]; mov.u64 %rd1, array; "
                                "add.s64 %rd1, %rd1, %rd0;\n" +
                                    store,
                                ".func clear(.reg .b64 at) { st.u64 [at], 0; }"),
                     ".u64 out", ".s64 offset");
        const std::string metered = must(meter::instrument(analysisOf(ptx))).text;
        for (const int offset : {0, 8, 16}) {
            const launch::RunResult result = must(tryRun(metered, {}, {.arguments = {std::format("s64={}", offset)}}));
            if (offset == 16)
                verifyCaught(result);
            else
                QVERIFY2(result.status == launch::Status::Ok, result.message.c_str());
        }
    }

    void allocationsAreGuarded_data() {
        QTest::addColumn<std::string>("code");
        QTest::addColumn<bool>("isCaught");
        const auto row = [](const char* name, const char* code, bool isCaught) {
            QTest::newRow(name) << std::string(code) << isCaught;
        };
        row("inside", "st.local.u64 [%rd1], 0; st.local.u64 [%rd1+56], 0;", false);
        row("inside, in a callee", "cvta.local.u64 %rd1, %rd1; call clear, (%rd1);", false);
        row("inside an earlier one", "alloca.u64 %rd3, 100, 128; st.local.u8 [%rd3+99], 0; st.local.u8 [%rd1], 0;",
            false);
        row("above", "st.local.u64 [%rd1+96], 0;", true);
        row("below", "st.local.u64 [%rd1+-32], 0;", true);
        row("above, in a callee", "cvta.local.u64 %rd1, %rd1; add.u64 %rd1, %rd1, 96; call clear, (%rd1);", true);
        row("after it is freed", "stackrestore.u64 %rd2; st.local.u64 [%rd1], 0;", true);
        row("a negative size", "mov.u64 %rd3, -128; alloca.u64 %rd3, %rd3;", true);
        row("a forged stack pointer", "add.u64 %rd2, %rd2, 256; stackrestore.u64 %rd2;", true);
    }
    void allocationsAreGuarded() {
        QFETCH(std::string, code);
        QFETCH(bool, isCaught);
        const std::string ptx = kernelWith("stacksave.u64 %rd2; alloca.u64 %rd1, 64;\n" + code,
                                           ".func clear(.reg .b64 at) { st.u64 [at], 0; }");
        const launch::RunResult result = must(tryRun(must(meter::instrument(analysisOf(ptx))).text, {}));
        if (isCaught)
            verifyCaught(result);
        else
            QVERIFY2(result.status == launch::Status::Ok, result.message.c_str());
    }

    void aJumpOverProbesIsCaught() {
        for (const std::string& ptx :
             {kernelWith("T: .branchtargets A, B; mov.u32 %r0, %tid.x; brx.idx %r0, T; A: ret; B: ret;"),
              kernelWith(
                  "P: .callprototype _ (); mov.u64 %rd1, f; mov.u32 %r0, %tid.x; mad.wide.u32 %rd1, %r0, 4, %rd1; "
                  "call %rd1, (), P;",
                  ".func f() { ret; }")})
            verifyCaught(must(tryRun(must(meter::instrument(analysisOf(ptx))).text, {})));
    }
};

FS_SUITE_ON_BOTH_DEVICES(GuardTest);

} // namespace fuelscope::test

#include "GuardTest.moc"
