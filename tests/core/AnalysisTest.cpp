#include "meter/ptx/Parser.h"
#include "support/Fixtures.h"
#include "support/Suite.h"
#include "system/Files.h"

#include <format>
#include <set>

namespace fuelscope::test {

class AnalysisTest : public QObject {
    Q_OBJECT

    static std::uint64_t signatureOf(const std::string& ptx, std::size_t block = 0) {
        return analysisOf(ptx).functions[0].blocks.at(block).signature;
    }

    static std::string findingsOf(const meter::Analysis& analysis) {
        std::vector<std::string> found;
        for (const meter::Finding& finding : analysis.findings)
            found.push_back(
                std::format("{}@{}", meter::nameOf(finding.kind), analysis.module->lines.lineAt(finding.offset)));
        return joined(found, " ");
    }

    static std::string refusalOf(const std::string& ptx, const std::vector<std::string>& skip = {}) {
        return errorOf(meter::analyse(std::make_shared<ptx::Module>(must(ptx::parse(ptx))),
                                      must(meter::CostModel::builtIn("count")), {}, skip));
    }

private Q_SLOTS:
    void aNameTooLongToDemangleCanStillBeTyped() {
        ptx::Function kernel;
        kernel.name = "_ZN7cutlass6KernelI" + std::string(3000, 'i') + "EEvv";
        QVERIFY(meter::isCalled(kernel, "Kernel") && meter::isCalled(kernel, "cutlass::Kernel"));
        QVERIFY(!meter::isCalled(kernel, "cutlass"));
    }

    /// From: printf 'k\n0\n@!%%p0 add.u32 %%r1,%%r1,1;\nret ;\n' | xxhsum -H3
    void blockSignatureIsFrozen() {
        QCOMPARE(hex64(signatureOf(kernelWith("@!%p0 add.u32 %r1, %r1, 1;\nret;"))), "0x80c657a71a3e6420");
    }

    void layoutDoesNotChangeASignature() {
        QCOMPARE(
            signatureOf(kernelWith("@ ! %p0\r\nadd .u32%r1 , /* x */ %r1,\t1 ; // y\n.loc 1 2 3\nunused: { ret ; }")),
            signatureOf(kernelWith("@!%p0 add.u32 %r1, %r1, 1;\nret;")));
    }

    void anyOtherChangeDoes() {
        const std::string base =
            kernelWith("t: .branchtargets A, B; @%p0 add.u32 %r1, %r2, 1; brx.idx %r0, t; A: ret; B: ret;");
        std::set<std::uint64_t> seen{signatureOf(base), signatureOf(base, 1), signatureOf(base, 2)};
        const std::vector<std::pair<const char*, const char*>> changes{
            {"@%p0", "@!%p0"},        {"@%p0", "@%p1"}, {"@%p0", ""},   {"add.u32", "add.s32"},
            {"%r1, %r2", "%r2, %r1"}, {", 1;", ", 2;"}, {" k(", " j("}, {"A, B", "B, A"}};
        for (const auto& [from, to] : changes)
            seen.insert(signatureOf(replaced(base, from, to)));
        QCOMPARE(seen.size(), 3 + changes.size());
    }

    void savedFormsGiveTheCleanResult() {
        const auto summary = [](const std::string& file) {
            const meter::Analysis analysis = analysisOf(must(readFile(file)));
            std::string text;
            for (const meter::BlockMeter& block : analysis.functions.at(0).blocks)
                text += std::format("{} {} ", block.fuel, block.signature);
            return text;
        };
        for (const std::string& file : ptxFilesIn("as-saved"))
            QCOMPARE(summary(file), summary(dataPath("valid/01_several_ret.ptx")));
    }

    void schemeTigReproducesTheScript() {
        std::vector<std::vector<std::string>> rows;
        for (const char* file : {"gcd_steps.ptx", "bit_walk.ptx", "newton.ptx"}) {
            const meter::Analysis analysis =
                analysisOf(must(readFile(dataPath("tig/constants/") + file)), {"tig-2025", meter::Scheme::Tig});
            for (const meter::BlockMeter& block : analysis.functions[0].blocks)
                if (block.fuel != 0)
                    rows.push_back({file, hex64(block.signature), std::to_string(block.fuel)});
        }
        QCOMPARE(rows, readRows(dataPath("tig/constants/constants.tsv")));
    }

    void findingsHavePlaces() {
        const std::string ptx = kernelWith(
            "frobnicate %r0;\nmov.u64 %rd0, %clock64;\ncall helper;\ncall outside;\nbar.sync 1, 64;\nret;\nret;",
            ".func helper() { mov.u32 x, %clock; } .extern .func outside();");
        QCOMPARE(findingsOf(analysisOf(ptx, {.skip = {"helper"}})),
                 "unmetered-function@3 stops-by-trap@4 unknown-instruction@5 unstable-value@6 unmetered-call@7 "
                 "unmetered-call@8 unreachable-block@11");
        QCOMPARE(findingsOf(analysisOf(kernelWith("add.u32 %r0, %r0, 1;\n@%p0 add.u32 %r0, %r0, 1;"), {"tig-2025"})),
                 "unpriced-instruction@6");
        QCOMPARE(findingsOf(analysisOf(kernelWith("mov.u32 %r0, %pm3;\nmov.u32 %r0, %tid.x; bar.sync 0;"))),
                 "unstable-value@5");
    }

    void recursionIsAFinding() {
        QCOMPARE(findingsOf(analysisOf(must(readFile(dataPath("valid/11_recursion.ptx"))))),
                 "recursion@36 stops-by-trap@36");
    }

    void workThatEscapesTheMeterIsAFinding_data() {
        QTest::addColumn<std::string>("ptx");
        QTest::addColumn<std::string>("findings");
        const auto row = [](const char* name, std::string_view body, const char* findings,
                            std::string_view before = {}) {
            QTest::newRow(name) << kernelWith(body, before) << std::string(findings);
        };
        const std::string callsPointer = "P: .callprototype _ (); mov.u64 %rd0, f;\ncall %rd0, (), P;";
        row("pointer out of the module", callsPointer, "unmetered-call@6", ".extern .func f();");
        row("pointer within it", callsPointer, "", ".func f() { ret; }");
        row("recursion through a pointer", "call f;", "recursion@4 stops-by-trap@4",
            ".func f() { .reg .b64 q; P: .callprototype _ (); mov.u64 q, f; call q, (), P; }");
        const std::string atom = "atom.global.add.u32 %r0, [%rd0], 1;\n";
        row("atomic decides", atom + "setp.eq.u32 %p0, %r0, 0; @%p0 ret; ret;", "unstable-value@5");
        row("atomic decides through shared memory",
            atom + "st.shared.u32 [0], %r0; ld.shared.u32 %r1, [0]; setp.eq.u32 %p0, %r1, 0; @%p0 ret; ret;",
            "unstable-value@5");
        row("atomic only places a result", atom + "st.global.u32 [%rd0], %r0; setp.eq.u32 %p0, %r1, 0; @%p0 ret; ret;",
            "");
        row("activemask decides", "activemask.b32 %r0; setp.eq.u32 %p0, %r0, 1; @%p0 ret; ret;", "unstable-value@5");
        row("alloca", "alloca.u64 %rd0, 16;", "");
        row("tensor store", "cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [%rd0, {%r0}], [%r1];",
            "unguarded-store@5");
        row("matrix load", "ldmatrix.sync.aligned.m8n8.x1.b16 {%r0}, [%rd0];", "stops-by-trap@4");
        row("cluster memory", "ld.shared::cluster.u32 %r0, [%r1];", "stops-by-trap@4");
    }
    void workThatEscapesTheMeterIsAFinding() {
        QFETCH(std::string, ptx);
        QTEST(findingsOf(analysisOf(ptx)), "findings");
    }

    /// TIG's tables price no branch and nothing guarded.
    void aLoopThatCostsNothingIsAFinding() {
        const auto isFree = [](std::string_view body) {
            return findingsOf(analysisOf(kernelWith(body), {"tig-2025"})).contains("free-loop@5");
        };
        QVERIFY(isFree("L: @%p0 add.u32 %r0, %r0, 1; @%p0 bra L;"));
        QVERIFY(isFree("L: @%p1 bra M; add.u32 %r0, %r0, 1; M: @%p0 bra L;"));
        QVERIFY(!isFree("L: @%p1 bra M; @%p1 bra M; M: add.u32 %r0, %r0, 1; @%p0 bra L;"));
    }

    void skipTakesTheNamesThatPeopleUse() {
        const std::string ptx = kernelWith("", ".func _ZN2ns1fILi4EEEvi() {} .func _Z2fff() {}");
        for (const char* name : {"_ZN2ns1fILi4EEEvi", "void ns::f<4>(int)", "ns::f<4>", "ns::f", "f"}) {
            const meter::Analysis analysis = analysisOf(ptx, {.skip = {name}});
            QVERIFY2(!analysis.functions[0].metered && analysis.functions[1].metered, name);
        }
        FS_VERIFY_CONTAINS(refusalOf(ptx, {"g"}), "no such function");
    }

    void refusesWhatItCannotMeter() {
        FS_VERIFY_CONTAINS(refusalOf(replaced(kernelWith(""), "sm_80", "sm_13")), "line 2:1: the target sm_13");
        FS_VERIFY_CONTAINS(refusalOf(replaced(kernelWith(""), "size 64", "size 32")), "32-bit addresses");
        for (const char* file : {"tig/loop.2025.ptx", "tig/loop.2026.ptx"})
            FS_VERIFY_CONTAINS(refusalOf(must(readFile(dataPath(file)))), "already metered by TIG");

        std::string uncommented;
        const std::string metered = must(meter::instrument(analysisOf(kernelWith("ret;")))).text;
        for (const std::string_view line : split(metered, '\n'))
            uncommented.append(line.substr(0, line.find("//"))).append("\n");
        FS_VERIFY_CONTAINS(refusalOf(uncommented), "already metered by Fuelscope");
    }

    void tigModulesProtectTheirGlobals() {
        const std::string protocol = ".global .u64 gbl_SIGNATURE, gbl_FUELUSAGE, gbl_ERRORSTAT; .entry "
                                     "initialize_kernel() {} .entry finalize_kernel() {}";
        FS_VERIFY_CONTAINS(refusalOf(kernelWith("st.global.u64 [gbl_FUELUSAGE], 0;", protocol)),
                           "line 5:16: the metered function k names gbl_FUELUSAGE");
        FS_VERIFY_CONTAINS(refusalOf(kernelWith("", protocol + ".func f(.reg .u64 gbl_FUELUSAGE) {}")),
                           "this parameter names");
        FS_VERIFY_CONTAINS(refusalOf(kernelWith("", protocol + ".global .u64 p = gbl_FUELUSAGE;")),
                           "this initialiser names");
        FS_VERIFY_CONTAINS(refusalOf(kernelWith("L0xdeadbeefdeadbeef: ret;", protocol)),
                           "line 5:1: TIG's runtime would change");
        QVERIFY(analysisOf(kernelWith("mov.u64 %rd0, 0xdeadbeefdeadbeefU;", protocol)).isTigModule);
        FS_VERIFY_CONTAINS(refusalOf(kernelWith(".local .u64 gbl_ERRORSTAT;", protocol)), "names gbl_ERRORSTAT");
        QCOMPARE(findingsOf(analysisOf(kernelWith("trap;", protocol))), "trap@5");

        const std::string calling =
            replaced(protocol, ".entry finalize_kernel() {", ".func f() {} .entry finalize_kernel() { call f;");
        FS_VERIFY_CONTAINS(refusalOf(kernelWith("ret;", calling)), "finalize_kernel can reach metered code");
        QVERIFY(analysisOf(kernelWith("ret;", calling), {.skip = {"f"}}).isTigModule);
    }
};

FS_SUITE(AnalysisTest);

} // namespace fuelscope::test

#include "AnalysisTest.moc"
