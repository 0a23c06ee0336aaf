#include "audit/Report.h"
#include "formats/RecordFiles.h"
#include "meter/check/Align.h"
#include "meter/check/Diff.h"
#include "meter/check/Verify.h"
#include "meter/ptx/Parser.h"
#include "support/Fixtures.h"
#include "support/RandomProgram.h"
#include "support/Suite.h"
#include "system/Files.h"

#include <QRegularExpression>

#include <format>
#include <random>
#include <set>

namespace fuelscope::test {

class AuditTest : public QObject {
    Q_OBJECT

    static Result<audit::Stripped> stripped(std::string ptx) {
        return audit::strip(std::make_shared<ptx::Module>(FS_TRY(ptx::parse(std::move(ptx), "m.ptx"))));
    }
    static Result<audit::Verdict> verdictOn(const std::string& ptx, const audit::Pins& pins = {}) {
        return audit::verify(ptx, "m.ptx", pins);
    }
    /// Such as "s+0 c+1 different": each block's change, and its change in fuel.
    static std::string changesBetween(const std::string& before, const std::string& after) {
        const meter::Analysis left = analysisOf(before, {"count"});
        const meter::Analysis right = analysisOf(after, {"count"});
        const audit::Diff diff =
            audit::compare({audit::manifestOf(left), left.module}, {audit::manifestOf(right), right.module});
        std::string changes;
        for (const audit::BlockDiff& block : diff.functions.at(0).blocks)
            changes += std::format("{}{:+} ", audit::nameOf(block.change)[0], block.fuelChange);
        return changes + (diff.isSame() ? "same" : "different");
    }
    static std::string reportOn(const std::string& ptx) {
        return audit::writeReport(must(audit::examine({audit::MeteredFile{"m.ptx", ptx}}, sharedDevices())));
    }
    static std::string metered(const std::string& ptx, const project::MeterSettings& settings = {}) {
        return must(meter::instrument(analysisOf(ptx, settings), build::probeOptions(settings))).text;
    }
    static std::string sample(const char* name) { return must(readFile(dataPath(name))); }
    static std::string uncommented(const std::string& ptx) {
        return QString::fromStdString(ptx).remove(QRegularExpression("// fs\\d*:[^\r\n]*")).toStdString();
    }
    static std::string kindsOf(const audit::Verdict& verdict) {
        std::set<std::string> kinds;
        for (const audit::Problem& problem : verdict.problems)
            kinds.insert(problem.kind);
        return joined({kinds.begin(), kinds.end()}, " ");
    }

private Q_SLOTS:
    void ourOutputStripsExactlyAndPasses() {
        std::vector<std::string> inputs{kernelWith(".reg .b32 %fs_fuel; ret;"),
                                        kernelWith("call f;", ".func f() { .reg .pred p; @p exit; ret; }")};
        for (const std::string& file : ptxFilesIn("valid"))
            inputs.push_back(must(readFile(file)));
        for (std::uint32_t seed = 0; seed < 20; ++seed)
            inputs.push_back(RandomProgram(seed).ptx());
        for (std::size_t index = 0; index < inputs.size(); ++index) {
            const project::MeterSettings settings{index % 2 == 0 ? "default" : "count",
                                                  index % 5 == 4   ? meter::Scheme::Tig
                                                  : index % 5 == 3 ? meter::Scheme::Path
                                                                   : meter::Scheme::Trail,
                                                  {},
                                                  index % 3 == 0 ? std::optional(5'000'000'000UL) : std::nullopt,
                                                  index % 4 == 0};
            const std::string text = metered(inputs[index], settings);
            QCOMPARE(must(stripped(text)).recoveredText(), inputs[index]);
            QVERIFY2(must(verdictOn(text)).passed(), text.c_str());
            QVERIFY2(must(verdictOn(uncommented(text) + "\n// see %fs_fuel")).passed(), text.c_str());
        }
    }

    void noMutationOfAnInsertedLinePasses() {
        std::mt19937 random(7);
        const std::string protocol = ".global .u64 gbl_SIGNATURE, gbl_FUELUSAGE, gbl_ERRORSTAT;\n.entry "
                                     "initialize_kernel() {\n}\n.entry finalize_kernel() {\n}";
        std::size_t judged = 0;
        for (const std::string& ptx : {sample("valid/03_exit_in_callee.ptx"), sample("valid/20_barrier_in_loop.ptx"),
                                       kernelWith("ret;", protocol)}) {
            const std::string text = metered(ptx, {.costs = "count", .fuelLimit = 1'000'000});
            const std::vector<std::string_view> views = split(text, '\n');
            for (std::size_t line = 0; line < views.size(); ++line) {
                const std::string code(trimmed(views[line].substr(0, views[line].find("//"))));
                if (!views[line].contains("// fs:") || code.empty())
                    continue;
                std::string altered = code;
                altered.insert(random() % 2 == 0 ? altered.size() - 1 : altered.find_last_of(" $") + 1, "1");
                for (const std::string& replacement :
                     {std::string(), altered, "@%p0 " + code, code + " " + code, "bra OVER; " + code + " OVER:",
                      code + " add.u32 %r1, %r1, 1; // fs:fuel", code + " mov.u32 %fs_fuel, 0;"}) {
                    std::vector<std::string> lines(views.begin(), views.end());
                    lines[line] = replacement;
                    const auto verdict = verdictOn(joined(lines, "\n"));
                    QVERIFY2(!verdict || !verdict->passed(), replacement.c_str());
                    judged += verdict ? 1 : 0;
                }
                std::vector<std::string> lines(views.begin(), views.end());
                std::swap(lines[line], lines[line + 1]);
                const auto moved = verdictOn(joined(lines, "\n"));
                QVERIFY2(!moved || !moved->passed() || trimmed(lines[line].substr(0, lines[line].find("//"))).empty(),
                         code.c_str());
            }
        }
        QCOMPARE_GT(judged, 1500);
    }

    void theOriginalMayNotCaptureTheMetersNames() {
        const std::string text =
            metered(kernelWith("call f, (0);", ".global .u64 x, p = x; .func f(.reg .u64 a) { L: bra L; }"));
        QVERIFY(must(verdictOn(text)).passed());
        QCOMPARE(kindsOf(must(verdictOn(replaced(text, ".u64 a)", ".u64 __fuelscope_total)")))), "wrong-probe");
        QCOMPARE(kindsOf(must(verdictOn(replaced(text, "p = x", "p = __fuelscope_meter")))), "wrong-probe");
        QCOMPARE(joined(must(verdictOn(metered(kernelWith("", ".global .u64 __fuelscope_total;")))).counters(), " "),
                 "__fuelscope1_meter");
    }

    void aProblemNamesItsPlaceAndBothValues() {
        const std::string text =
            replaced(metered(sample("valid/01_several_ret.ptx"), {"count"}), "%fs_fuel, 3;", "%fs_fuel, 2;");
        const audit::Verdict verdict = must(verdictOn(text));
        QCOMPARE(verdict.problems.size(), 1);
        const audit::Problem& problem = verdict.problems[0];
        QCOMPARE(verdict.functionNameOf(problem) + problem.blockName(), "kB3");
        QCOMPARE(problem.line, LineIndex(text).lineAt(text.find("2; // fs:fuel B3")));
        QCOMPARE(problem.expected + problem.found, "add.u32 %fs_fuel, %fs_fuel, 3;add.u32 %fs_fuel, %fs_fuel, 2;");
    }

    void pinsCatchAnHonestMeteringOfSomethingElse() {
        const std::string ptx = sample("valid/09_weak_func.ptx");
        const meter::Analysis agreed = analysisOf(ptx);
        const audit::Pins manifest{.manifest = audit::manifestOf(agreed)};
        QVERIFY(must(verdictOn(metered(ptx), manifest)).passed());
        QCOMPARE(kindsOf(must(verdictOn(metered(ptx, {"count"}), manifest))), "wrong-probe");
        QCOMPARE(kindsOf(must(verdictOn(metered(ptx, {.skip = {"triple"}})))), "unmetered-function");
        QVERIFY(must(verdictOn(metered(ptx, {.skip = {"triple"}}), {.skip = {"triple"}})).passed());
        QCOMPARE(kindsOf(must(verdictOn(metered(ptx, {.fuelLimit = 9000}), {.fuelLimit = 8000}))), "wrong-probe");
        const std::string other = metered(replaced(ptx, "%r0, 3;", "%r0, 4;"));
        QCOMPARE(kindsOf(must(verdictOn(other, manifest))), "not-the-manifest");
        QCOMPARE(kindsOf(must(verdictOn(other, {.original = agreed.module}))), "not-the-original");
    }

    void theScriptsOutputIsRecoveredAndItsFaultsFound_data() {
        QTest::addColumn<QString>("kinds");
        QTest::newRow("loop.2025") << "unpriced-instruction unstoppable-loop";
        // The kernel is charged 7 for its 2, since the 5 of the function before it leak in.
        QTest::newRow("callseq.2025") << "mischarged-block unpriced-instruction";
        QTest::newRow("check_once.2025") << "unpriced-instruction";
        QTest::newRow("exit.2025") << "mischarged-block never-reports unpriced-instruction";
        QTest::newRow("nested_bare.2026") << "mischarged-block never-reports unpriced-instruction";
        QTest::newRow("skip.2026") << "charged-twice mischarged-block unpriced-instruction";
    }
    void theScriptsOutputIsRecoveredAndItsFaultsFound() {
        QFETCH(QString, kinds);
        const std::string name = QTest::currentDataTag();
        const auto original = std::make_shared<ptx::Module>(
            must(ptx::parse(sample(std::format("tig/{}.ptx", split(name, '.')[0]).c_str()))));
        QCOMPARE(kindsOf(must(verdictOn(sample(std::format("tig/{}.ptx", name).c_str()), {.original = original}))),
                 kinds.toStdString());
    }

    void diffIgnoresRenumberingAndKeepsItsPlaceAfterAnInsertion() {
        const std::string ptx = sample("valid/01_several_ret.ptx");
        const auto changesTo = std::bind_front(changesBetween, ptx);
        QCOMPARE(changesTo("// x\n" + ptx), "s+0 s+0 s+0 s+0 s+0 same");
        QCOMPARE(changesTo(replaced(replaced(ptx, "%r0", "%r9"), "LOW", "SMALL")), "s+0 s+0 s+0 s+0 s+0 different");
        QCOMPARE(changesTo(replaced(ptx, "bra LOW;", "bra LOW; @%p2 exit;")), "s+0 a+1 s+0 s+0 s+0 s+0 different");
        QCOMPARE(changesTo(replaced(ptx, "%r0, 100;", "%r0, 100; not.b32 %r1, %r1;")), "s+0 s+0 s+0 c+1 s+0 different");
    }

    void diffSeesWhereABranchGoesAndWhichRegisterIsRead() {
        const std::string ptx = sample("audit/diff-retarget.ptx");
        QCOMPARE(changesBetween(ptx, replaced(ptx, "@%p1 bra NEXT", "@%p1 bra ELSE")),
                 "s+0 c+0 s+0 s+0 s+0 s+0 different");
        QCOMPARE(changesBetween(ptx, replaced(ptx, "%r4, %r1;", "%r4, %r2;")), "s+0 s+0 s+0 s+0 c+0 s+0 different");
    }

    void diffKeepsItsPlaceAfterThousandsOfInsertedBlocks() {
        std::string inserted;
        std::string kept;
        for (int index = 0; index < 2100; ++index)
            inserted += "@p exit;";
        for (int index = 0; index < 50; ++index)
            kept += std::format("mov.u32 r, {}; @p exit; @p exit;", index);
        const std::string declared = ".reg .pred p; .reg .b32 r; mov.u32 r, 99; @p exit;";
        const std::string changes = changesBetween(kernelWith(declared + kept), kernelWith(declared + inserted + kept));
        QCOMPARE(std::ranges::count(changes, 's'), 101);
        QCOMPARE(std::ranges::count(changes, 'a'), 2100);
    }

    void theSavedBytesAreJudged() {
        const std::string text = metered(sample("valid/20_barrier_in_loop.ptx"), {.fuelLimit = 1'000'000});
        for (const std::string& broken : {replaced(text, "\n", "\r"), "\xef\xbb\xbf" + text, text + "// \xc3\xa9\n",
                                          "Fatbin ptx code:\n.entry extra(){ret;}\n" + text}) {
            const audit::Verdict verdict = must(verdictOn(broken));
            QCOMPARE(kindsOf(verdict), "not-loadable");
            QCOMPARE(verdict.fileSha256, sha256(broken));
        }
        const std::string bare = QString::fromStdString(text).remove(QRegularExpression("//[^\n]*")).toStdString();
        for (const std::string& resaved :
             {replaced(text, "\n", "\r\n"), text + '\0', replaced(bare, ", ", ","), replaced(bare, "\n", "\r")})
            QCOMPARE(kindsOf(must(verdictOn(resaved))), "");
        QCOMPARE(kindsOf(must(verdictOn(kernelWith("ret;")))), "not-metered");
        FS_VERIFY_CONTAINS(reportOn(kernelWith("ret;")), "not-metered");
    }

    void aTensorStorePassesOnlyInAgreedCode() {
        const meter::Analysis agreed =
            analysisOf(kernelWith("cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [%rd0, {%r0}], [%r1]; ret;"));
        const std::string text = must(meter::instrument(agreed)).text;
        QCOMPARE(kindsOf(must(verdictOn(text))), "unguarded-store");
        QCOMPARE(kindsOf(must(verdictOn(text, {.original = agreed.module}))), "");
    }

    void aCommentCannotPassARegisterCap() {
        const meter::Analysis agreed = analysisOf(kernelWith("ret;"));
        const auto capped = [&](unsigned cap) {
            return must(meter::instrument(agreed, {.registerCaps = {{"k", cap}}})).text;
        };
        audit::Manifest manifest = audit::manifestOf(agreed);
        QCOMPARE(kindsOf(must(verdictOn(capped(16), {.original = agreed.module}))), "wrong-probe");
        manifest.registerCaps = {{"k", 64}};
        QCOMPARE(kindsOf(must(verdictOn(capped(64), {.manifest = manifest}))), "");
        QCOMPARE(kindsOf(must(verdictOn(capped(72), {.manifest = manifest}))), "wrong-probe");
        QCOMPARE(kindsOf(must(verdictOn(must(meter::instrument(agreed)).text, {.manifest = manifest}))), "wrong-probe");
        manifest.registerCaps->clear();
        QCOMPARE(kindsOf(must(verdictOn(capped(64), {.manifest = manifest}))), "wrong-probe");
    }

    void nothingOverridesAManifest() {
        const std::string ptx = sample("valid/20_barrier_in_loop.ptx");
        audit::Manifest manifest = audit::manifestOf(analysisOf(ptx));
        manifest.fuelLimit = 1000;
        manifest.source = "k.cu\nPassed: forged";
        const auto kindsUnder = [&](const project::MeterSettings& settings, std::optional<std::uint64_t> limit) {
            return kindsOf(must(verdictOn(metered(ptx, settings), {.fuelLimit = limit, .manifest = manifest})));
        };
        QCOMPARE(kindsUnder({.fuelLimit = 1000}, 1000), "");
        QCOMPARE(kindsUnder({.fuelLimit = 2000}, 2000), "not-the-manifest");
        QCOMPARE(kindsUnder({.fuelLimit = 1000, .profile = true}, {}), "not-the-manifest");
        for (const auto& [name, value] : must(verdictOn(metered(ptx), {.manifest = manifest})).facts())
            QVERIFY(!value.contains('\n'));
    }

    /// Against the textbook table for the longest common subsequence.
    void alignmentPairsAsManyAsItCan() {
        std::mt19937 random(3);
        for (int round = 0; round < 300; ++round) {
            std::array<std::vector<std::string>, 2> sides;
            for (auto& side : sides)
                std::generate_n(std::back_inserter(side), random() % 9, [&] { return std::to_string(random() % 3); });
            std::array<std::array<int, 9>, 9> longest{};
            for (std::size_t x = 0; x < sides[0].size(); ++x)
                for (std::size_t y = 0; y < sides[1].size(); ++y)
                    longest[x + 1][y + 1] =
                        sides[0][x] == sides[1][y] ? longest[x][y] + 1 : std::max(longest[x][y + 1], longest[x + 1][y]);
            const auto equal = std::ranges::count_if(audit::align(sides[0], sides[1]), [&](audit::Pairing step) {
                return step.left != ptx::none && step.right != ptx::none &&
                       sides[0].at(step.left) == sides[1].at(step.right);
            });
            QCOMPARE(equal, longest[sides[0].size()][sides[1].size()]);
        }
    }

    void aManifestOfFormatTwoOpensWhole() {
        const std::string path = dataPath("formats/manifest-2.json");
        QCOMPARE(formats::writeManifest(must(formats::readManifest(path))), must(readFile(path)));
    }

    void recordsOfFormatOneOpenWhole() {
        const std::string path = dataPath("formats/manifest-1.json");
        const audit::Manifest manifest = must(formats::readManifest(path));
        QCOMPARE(formats::writeManifest(manifest), must(readFile(path)));
        QVERIFY(must(verdictOn(metered(sample("valid/01_several_ret.ptx"), {"count", meter::Scheme::Path, {}, 1000}),
                               {.manifest = manifest}))
                    .passed());
        const std::string receipt = dataPath("formats/receipt-1.json");
        QCOMPARE(formats::writeReceipt(must(formats::readReceipt(receipt)), receipt), must(readFile(receipt)));
        QCOMPARE(must(formats::readReceipt(receipt)).fuel, 754);
        FS_VERIFY_CONTAINS(errorOf(formats::readManifest(receipt)), "not a Fuelscope manifest");
    }

    void namesAndCommentsStayTextInTheReport() {
        const std::string text = metered(kernelWith("ret;", ".func _Z1fI6scriptEvv() { ret; }"));
        const std::string html = reportOn(replaced(text, "%fs_fuel, 2;", "%fs_fuel, /*<img src=x>*/ 1;"));
        FS_VERIFY_CONTAINS(html, "f&lt;script&gt;");
        FS_VERIFY_CONTAINS(html, "&lt;img src=x&gt;");
        QVERIFY(!html.contains("<script") && !html.contains("<img"));
    }
};

FS_SUITE(AuditTest);

} // namespace fuelscope::test

#include "AuditTest.moc"
