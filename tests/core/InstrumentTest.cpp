#include "build/Registers.h"
#include "compile/Assembler.h"
#include "meter/probes/Occupancy.h"
#include "meter/probes/RowMap.h"
#include "meter/ptx/Parser.h"
#include "support/Fixtures.h"
#include "support/RandomProgram.h"
#include "support/Suite.h"
#include "system/Files.h"

#include <format>

namespace fuelscope::test {

class InstrumentTest : public QObject {
    Q_OBJECT

    static compile::Assembled assembled(const std::string& ptx, const char* architecture = "sm_90") {
        return must(compile::assemble({ptx, "metered.ptx", {architecture}}));
    }

    /// Removes the marked lines, as docs/metering.md describes.
    static std::string withoutProbes(const meter::MeteredPtx& metered) {
        std::string text;
        for (const std::string_view line : split(metered.text, '\n')) {
            if (line.starts_with(metered.names.marker() + "split"))
                text.resize(text.size() - (line.ends_with('\r') ? 2 : 1));
            else if (!line.contains(metered.names.marker()))
                text.append(line).append("\n");
        }
        text.pop_back();
        return text;
    }

private Q_SLOTS:
    void ptxasAcceptsItAndTheOriginalIsUntouched_data() {
        QTest::addColumn<std::string>("ptx");
        for (const char* folder : {"valid", "endless", "as-saved"})
            for (const std::string& file : ptxFilesIn(folder))
                QTest::newRow(file.c_str()) << must(readFile(file));
        for (std::uint32_t seed = 0; seed < 12; ++seed)
            QTest::addRow("random %u", seed) << RandomProgram(seed).ptx();
        QTest::newRow("one line") << replaced(kernelWith("L: @%p0 bra L; /* a\nb */ @%p1 ret;"), ";\n", "; ");
        QTest::newRow("CRLF and split lines")
            << replaced(must(readFile(dataPath("valid/05_line_layout.ptx"))), "\n", "\r\n");
        QTest::newRow("our names") << kernelWith(".reg .b32 %fs_fuel, %fs1_a; // fs2:fuel\n$fs_done: ret;",
                                                 ".global .u32 __fuelscope3_total;");
        QTest::newRow("scope in a header")
            << kernelWith("L: { .pragma \"nounroll\"; add.u32 %r0, %r0, 1; } @%p0 bra L;");
        QTest::newRow("line marker") << kernelWith(
            ".loc 1 2 0\nmov.u32 %r0, 3;\nL:\n#line 3 \"k.cu\"\n.loc 1 3 3\nsub.u32 %r0, %r0, 1; @%p0 bra L;",
            ".file 1 \"k.cu\"");
        QTest::newRow("Maxwell") << replaced(kernelWith("L: st.u32 [%rd0], 1; @%p0 bra L;"), "8.0\n.target sm_80",
                                             "4.3\n.target sm_52");
        QTest::newRow("hidden %tid") << kernelWith(".reg .f64 %tid; ret;");
        QTest::newRow("noreturn") << kernelWith(
            "call a;",
            ".func b() .noreturn { exit; } .func a() .noreturn { .reg .pred p; @p bra X; exit; X: call b; }");
    }
    void ptxasAcceptsItAndTheOriginalIsUntouched() {
        QFETCH(std::string, ptx);
        const meter::Analysis analysis = analysisOf(ptx);
        const meter::MeteredPtx metered = must(meter::instrument(analysis, {.profile = true}));
        QVERIFY(assembled(metered.text).kernels.contains("k"));
        QCOMPARE(withoutProbes(metered), analysis.module->text);
        QCOMPARE(must(meter::instrument(analysisOf(ptx), {.profile = true})).text, metered.text);

        const meter::RowMap rows(*analysis.module, metered);
        std::uint32_t shown = 0;
        for (std::uint32_t row = 0; row < rows.rowCount(); ++row) {
            const std::string_view line = rows.meteredLines().line(metered.text, row + 1);
            QCOMPARE(rows.isInserted(row), meter::purposeOf(line, metered.names).has_value());
            QVERIFY(!rows.isInserted(row) || !line.contains(".cc"));
            if (rows.showsOriginal(row)) {
                QCOMPARE(rows.rowOf(++shown), row);
                QVERIFY(analysis.module->lines.line(analysis.module->text, shown).starts_with(line));
            }
        }
        QCOMPARE(shown, analysis.module->lines.count());
    }

    void everyStyleAssembles() {
        const std::string ptx =
            must(readFile(dataPath("valid/03_exit_in_callee.ptx"))) + ".entry spin() { .reg .pred p; L: @p bra L; }";
        for (const char* header : {"8.0\n.target sm_90", "6.3\n.target sm_75", "6.0\n.target sm_70"}) {
            for (const meter::Scheme scheme : {meter::Scheme::Trail, meter::Scheme::Tig}) {
                for (const char* price : {"1", "1e12"}) {
                    const auto module =
                        std::make_shared<ptx::Module>(must(ptx::parse(replaced(ptx, "8.0\n.target sm_90", header))));
                    const meter::CostModel costs =
                        must(meter::CostModel::parse(std::format("opcode,fuel\n*,{}", price), "flat"));
                    QCOMPARE(assembled(must(meter::instrument(must(meter::analyse(module, costs, scheme)))).text)
                                 .kernels.size(),
                             2);
                }
            }
        }
    }

    void compilerOutputAssembles() {
        for (const bool debug : {false, true}) {
            const std::string ptx = compiledPtx(dataPath("sources/features.cu"),
                                                {.architecture = "sm_80", .debug = debug, .lineInfo = true});
            QCOMPARE(assembled(must(meter::instrument(analysisOf(ptx))).text).kernels.size(), 6);
        }
    }

    void theStateStaysInRegistersAcrossCalls() {
        for (const char* file : {"valid/09_weak_func.ptx", "valid/12_indirect_call.ptx"}) {
            const std::string metered = must(meter::instrument(analysisOf(must(readFile(dataPath(file)))))).text;
            QVERIFY(!metered.contains(".local"));
            const std::string sass = must(compile::disassemble(assembled(metered).cubin));
            QVERIFY(!sass.contains(" LD.") && !sass.contains(" ST."));
        }
    }

    void aMaskStaysWithItsLoad() {
        const std::string pair = ".pragma \"used_bytes_mask 0xf\";\nld.global.v2.u32 {%r0, %r1}, [%rd0];";
        FS_VERIFY_CONTAINS(must(meter::instrument(analysisOf(kernelWith("L:\n" + pair + "\n@%p0 bra L;")))).text, pair);
    }

    void warpgroupProductsStayPipelined() {
        const std::string ptx = compiledPtx(dataPath("sources/wgmma.cu"), {"sm_90a"});
        const compile::Assembled metered = assembled(must(meter::instrument(analysisOf(ptx))).text, "sm_90a");
        QVERIFY2(!metered.log.contains("serialized"), metered.log.c_str());
        // The first wait after the products still leaves one group in flight.
        const std::string sass = must(compile::disassemble(metered.cubin));
        FS_VERIFY_CONTAINS(sass.substr(sass.find("DEPBAR", sass.find("HGMMA")), 24), "gsb0, 0x1");
    }

    void registersAreCappedWhereABlockSizeWouldBeLost() {
        int capped = 0;
        for (int words = 50; words <= 58; ++words) {
            const project::Project project{.input = project::SourceFile{dataPath("sources/registers.cu")},
                                           .compile = {"sm_90", {std::format("WORDS={}", words)}}};
            const meter::Analysis analysis = analysisOf(compiledPtx(project.sourcePath(), project.compile));
            const meter::ProbeOptions options =
                must(build::fitRegisters(analysis, {}, project.compile, sharedDevices(), {}));
            capped += static_cast<int>(options.registerCaps.size());
            if (assembled(analysis.module->text).kernels.at("crowded").registers <= 64)
                QCOMPARE_LE(assembled(must(meter::instrument(analysis, options)).text).kernels.at("crowded").registers,
                            64);
        }
        QCOMPARE_GT(capped, 0);
    }

    /// On sm_90, three blocks of 384 threads fit at 56 registers, and two at up to 80.
    void registersAreCappedWhereOccupancyWouldBeLost() {
        const auto capOf = [](meter::Room room, unsigned registers, std::uint64_t spilled) {
            const auto assemble = [&](const meter::RegisterCaps& caps) -> Result<meter::Footprints> {
                return meter::Footprints{
                    {"k", caps.empty() ? meter::Footprint{registers} : meter::Footprint{0, spilled}}};
            };
            return must(meter::chooseRegisterCaps({{"k", room}}, 90, assemble))["k"];
        };
        QCOMPARE(capOf({{56}, 384, 384}, 77, 44), 56);
        QCOMPARE(capOf({{56}, 384, 384}, 77, 400), 0);
        QCOMPARE(capOf({{57}, 384, 384}, 77, 0), 0);
        QCOMPARE(capOf({{56, 0, 100'000}, 384, 384}, 77, 0), 0); // Shared memory holds only two anyway.
        QCOMPARE(capOf({{56}, 384, 0}, 77, 0), 0);
        QCOMPARE(capOf({{40}, 1024, 256}, 77, 400), 64);
    }

    /// B1 runs or not, and B2 follows either way. B3 is a loop, so B4 pays for itself.
    void blocksThatRunTogetherShareAProbe() {
        const std::string ptx = kernelWith("@%p0 bra A; add.u32 %r0, %r0, 1;\nA: add.u32 %r0, %r0, 2; mov.u32 %r1, 0;\n"
                                           "L: @%p1 bra L; ret;");
        const std::string text = must(meter::instrument(analysisOf(ptx, {"count"}))).text;
        for (const char* line : {"3; // fs:fuel B0 and B2\n", "1; // fs:fuel B1\n", "1; // fs:fuel B4\n"})
            FS_VERIFY_CONTAINS(text, line);
        QVERIFY(!text.contains("fs:fuel B2"));
    }

    void aLocalVariableOfTheModuleMayBeWritten() {
        const std::string ptx =
            kernelWith("mov.u64 %rd0, own; st.local.u32 [%rd0], 1;", ".local .align 4 .b8 own[16];");
        FS_VERIFY_CONTAINS(must(meter::instrument(analysisOf(ptx))).text, "mov.u64 %fs_y, own; // fs:guard");
    }

    void streamingGivesTheSameText() {
        std::string body;
        for (int block = 0; block < 5000; ++block)
            body += std::format("L{0}: @%p0 bra L{0};\n", block);
        const meter::Analysis analysis = analysisOf(kernelWith(body));
        std::vector<std::string> pieces;
        must(meter::instrument(analysis, {}, [&](std::string& piece) { pieces.push_back(std::exchange(piece, {})); }));
        QCOMPARE_GT(pieces.size(), 2);
        QVERIFY(joined(pieces, "") == must(meter::instrument(analysis)).text);
    }

    void functionsWrittenSideBySideComeOutInOrder() {
        std::string ptx = kernelWith("ret;");
        for (int index = 0; index < 60; ++index)
            ptx += std::format(".entry k{}() {{ .reg .pred p; /*{}*/ L: @p bra L; }}{}", index,
                               std::string(index % 7 * 20'000UZ, ' '), index % 2 == 0 ? "" : "\n");
        const meter::Analysis analysis = analysisOf(ptx);
        const meter::MeteredPtx metered = must(meter::instrument(analysis));
        QVERIFY(withoutProbes(metered) == ptx);
        QCOMPARE(assembled(metered.text).kernels.size(), 61);
        const meter::RowMap rows(*analysis.module, metered);
        for (std::uint32_t row = 0; row < rows.rowCount(); ++row)
            QCOMPARE(rows.isInserted(row),
                     rows.meteredLines().line(metered.text, row + 1).contains(metered.names.marker()));

        std::string streamed;
        must(meter::instrument(analysis, {}, [&](std::string& piece) { streamed += std::exchange(piece, {}); }));
        QVERIFY(streamed == metered.text);
    }
};

FS_SUITE(InstrumentTest);

} // namespace fuelscope::test

#include "InstrumentTest.moc"
