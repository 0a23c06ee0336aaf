#include "support/Running.h"

#include <algorithm>
#include <format>
#include <random>

namespace fuelscope::test {
namespace {

/// A loop of one of the forms that the meter recognises, or one change away from them. It has a host model.
class RandomLoop {
public:
    static constexpr std::uint32_t threads = 40;
    static constexpr std::uint64_t mostLaps = 1500;

    explicit RandomLoop(std::uint32_t seed) : m_random(seed) {
        const bool rises = m_amount > 0;
        const auto edge = pick<std::int64_t>({0, 0, 0, 1000, INT32_MAX, UINT32_MAX, INT64_MAX});
        const std::uint64_t laps = pick({1, 2, 7, 33, 700});
        m_bound = static_cast<std::uint64_t>(edge) + pick({0, 0, 1, -1, 5});
        m_start = m_bound - laps * m_amount;
        // ptxas 13.0 unrolls even the plain loop wrongly if its bound has wrapped round.
        m_staysRolled = edge > 1000 && static_cast<std::int64_t>(m_bound - edge) > 0;
        m_relation =
            pick<std::string_view>({rises ? "lt" : "gt", rises ? "le" : "ge", "ne", rises ? "lt" : "gt", "eq"});
        if (m_operation != "add") {
            const bool left = m_operation == "shl";
            m_amount = pick({1, 1, 2, 5});
            m_start = left ? pick({1, 1, 3, 0}) : pick<std::int64_t>({128, 1000, 0, -1, INT32_MIN});
            m_bound = left ? pick<std::int64_t>({threads, threads, 1 << 20, -1}) : pick({0, 0, 1, -1});
            m_relation = left ? pick<std::string_view>({"lt", "le", "ne"}) : pick<std::string_view>({"ne", "gt", "ge"});
        }
    }

    std::string ptx() const { return kernelWith(opening() + top() + sometimes() + bottom() + std::string(closing)); }

    /// The instructions of all threads, or nothing if one makes more than `mostLaps`.
    std::optional<std::uint64_t> instructions() const {
        const std::uint64_t always = countOf(top() + bottom());
        const std::uint64_t inBranch = countOf(sometimes());
        std::uint64_t total = threads * (countOf(opening()) + countOf(closing));
        for (std::uint32_t thread = 0; thread < threads; ++thread) {
            std::uint64_t counter = m_start + (m_operation == "shl" ? 0 : thread % 4 * m_amount);
            std::uint64_t bound = m_bound;
            for (std::uint64_t lap = 1;; ++lap) {
                if (lap > mostLaps)
                    return std::nullopt;
                const bool branches = inBranch != 0 && lap % 4 == 0;
                total += always + (branches ? inBranch : 0);
                counter += branches && m_twist == Twist::MovesCounter ? 1 : 0;
                bound += branches && m_twist == Twist::MovesBound ? 1 : 0;
                const std::uint64_t before = counter;
                const std::uint64_t after = next(counter);
                counter = m_twist == Twist::SkipsStep && lap % 2 == 0 ? before : after;
                if (!holds(m_comparesEarly ? before : after, bound) || (m_joins != 0 && lap >= 900 - thread))
                    break;
            }
        }
        return total;
    }

private:
    enum class Twist : std::uint8_t { None, Branches, MovesCounter, MovesBound, SkipsStep };
    static constexpr std::string_view closing = "ld.param.u64 %rd0, [out]; red.global.add.u32 [%rd0], %r1; ret;";

    template <class T>
    T pick(std::initializer_list<T> choices) {
        return choices.begin()[m_random() % choices.size()];
    }
    static std::uint64_t countOf(std::string_view code) {
        return std::ranges::count(code, ';') - (code.contains(".pragma") ? 1 : 0);
    }

    std::string type() const { return std::format("{}{}", m_isSigned ? 's' : 'u', m_bits); }
    std::string named(std::string_view number) const { return (m_bits == 32 ? "%r" : "%rd") + std::string(number); }
    std::int64_t asSigned(std::uint64_t value) const {
        return m_bits == 32 ? static_cast<std::int32_t>(value) : static_cast<std::int64_t>(value);
    }
    std::uint64_t asUnsigned(std::uint64_t value) const {
        return m_bits == 32 ? static_cast<std::uint32_t>(value) : value;
    }

    std::uint64_t next(std::uint64_t value) const {
        if (m_operation == "shr")
            return m_isSigned ? asSigned(value) >> m_amount : asUnsigned(value) >> m_amount;
        return m_operation == "shl" ? value << m_amount : value + m_amount;
    }

    bool holds(std::uint64_t value, std::uint64_t bound) const {
        const auto order = m_isSigned ? asSigned(value) <=> asSigned(bound) : asUnsigned(value) <=> asUnsigned(bound);
        return order == 0  ? m_relation == "eq" || m_relation == "le" || m_relation == "ge"
               : order < 0 ? m_relation == "ne" || m_relation[0] == 'l'
                           : m_relation == "ne" || m_relation[0] == 'g';
    }

    std::string opening() const {
        std::string code = "mov.u32 %r0, %tid.x; mov.u32 %r1, 0; sub.u32 %r2, 900, %r0; and.b32 %r3, %r0, 3; ";
        code += m_bits == 32 && m_bound == threads
                    ? "mov.u32 %r5, %ntid.x; "
                    : std::format("mov.{} {}, {}; ", type(), named("5"), asSigned(m_bound));
        if (m_operation == "shl")
            return code + std::format("mov.{} {}, {};\n", type(), named("4"), m_start);
        return code + std::format("cvt.{0}.u32 {1}, %r3; mad.lo.{0} {1}, {1}, {2}, {3};\n", type(), named("4"),
                                  m_amount, asSigned(m_start));
    }

    std::string top() const {
        return std::string(m_staysRolled ? "L: .pragma \"nounroll\"; " : "L: ") +
               "add.u32 %r1, %r1, 1; and.b32 %r3, %r1, 1; setp.ne.u32 %p3, %r3, 0; setp.lt.u32 %p2, %r1, %r2;" +
               std::string(sometimes().empty() ? "\n" : "and.b32 %r3, %r1, 3; setp.ne.u32 %p1, %r3, 0; @%p1 bra M;\n");
    }

    /// The leading zeros spell the same registers.
    std::string sometimes() const {
        if (m_twist == Twist::None || m_twist == Twist::SkipsStep)
            return "";
        const std::string_view moved = m_twist == Twist::MovesCounter ? "04"
                                       : m_twist == Twist::MovesBound ? "05"
                                                                      : "7";
        return std::format("add.{0} {1}, {1}, 1;\n", type(), named(moved));
    }

    std::string bottom() const {
        using Renamed = std::map<std::string_view, std::string_view>;
        const bool negates = m_negates && m_joins == 0;
        std::string_view relation = m_relation;
        if (negates)
            relation =
                Renamed{{"eq", "ne"}, {"ne", "eq"}, {"lt", "ge"}, {"ge", "lt"}, {"gt", "le"}, {"le", "gt"}}[relation];
        if (m_mirrors)
            relation =
                Renamed{{"eq", "eq"}, {"ne", "ne"}, {"lt", "gt"}, {"ge", "le"}, {"gt", "lt"}, {"le", "ge"}}[relation];
        std::array operands{named(m_comparesEarly ? "4" : "6"), m_boundIsConstant && m_twist != Twist::MovesBound
                                                                    ? std::to_string(asSigned(m_bound))
                                                                    : named("5")};
        if (m_mirrors)
            std::ranges::reverse(operands);
        return std::format("M: {}.{} {}, {}, {}; setp.{}{}.{} %p0, {}, {}{}; {}{}mov.{} {}, {}; @{}%p0 bra L;\n",
                           m_operation, m_operation == "shl" ? std::format("b{}", m_bits) : type(), named("6"),
                           named("4"), m_amount, relation, m_joins == 1 ? ".and" : "", type(), operands[0], operands[1],
                           m_joins == 1 ? ", %p2" : "", m_joins == 2 ? "and.pred %p0, %p2, %p0; " : "",
                           m_twist == Twist::SkipsStep ? "@%p3 " : "", type(), named("4"), named("6"),
                           negates ? "!" : "");
    }

    std::mt19937 m_random;
    unsigned m_bits = pick({32, 32, 64});
    bool m_isSigned = pick({false, true});
    bool m_comparesEarly = pick({false, false, true});
    bool m_boundIsConstant = pick({false, true});
    bool m_mirrors = pick({false, false, true});
    bool m_negates = pick({false, false, true});
    int m_joins = pick({0, 0, 1, 2}); ///< A second condition: in the `setp`, or by `and`.
    Twist m_twist = pick({Twist::None, Twist::None, Twist::None, Twist::Branches, Twist::Branches, Twist::MovesCounter,
                          Twist::MovesBound, Twist::SkipsStep});
    std::string_view m_operation = pick<std::string_view>({"add", "add", "shr", "shl"});
    std::int64_t m_amount = pick({1, 1, -1, 4, -4, 3, -12, 65536});
    std::string_view m_relation;
    bool m_staysRolled = false;
    std::uint64_t m_start = 0;
    std::uint64_t m_bound = 0;
};

} // namespace

/// The probes trust what a loop's form says about its laps.
class LoopTest : public QObject {
    Q_OBJECT

    static std::string metered(const std::string& ptx, const project::MeterSettings& settings = {}) {
        return must(meter::instrument(analysisOf(ptx, settings), build::probeOptions(settings))).text;
    }
    static bool goesByCounter(const std::string& ptx) { return metered(ptx).contains("%fs_stop32,"); }
    static bool hasTests(const std::string& ptx) { return metered(ptx).contains("// fs:limit"); }

private Q_SLOTS:
    void initTestCase() { useDeviceOfSuite(); }

    /// One module has them all, since each run on a GPU takes a new context.
    void randomLoopsAreBilledExactly() {
        std::string module;
        launch::Launch launch = smallLaunch("k", RandomLoop::threads);
        launch.buffers = {"out=u32[1]=zeros"};
        launch.arguments = {"ptr=out"};
        std::vector<std::uint64_t> expected{RandomLoop::threads};
        std::array<int, 2> recognised{};
        for (std::uint32_t seed = 0; seed < 500; ++seed) {
            const RandomLoop loop(seed);
            const std::optional<std::uint64_t> instructions = loop.instructions();
            if (!instructions)
                continue;
            const std::string ptx = loop.ptx();
            const std::string name = std::format("seed{}", seed);
            module += replaced(ptx.substr(ptx.find(".visible")), ".entry k(", ".entry " + name + "(");
            launch.then.push_back({name, {1}, launch.block, 0, {"ptr=out"}});
            expected.push_back(*instructions);
            recognised[0] += goesByCounter(ptx) ? 1 : 0;
            recognised[1] += hasTests(ptx) ? 0 : 1;
        }
        QCOMPARE_GE(std::ranges::min(recognised), 30);
        for (const bool profile : {false, true}) {
            const launch::RunResult result =
                runExactly(kernelWith("ret;") + module, {.costs = "count", .profile = profile}, launch);
            for (std::size_t index = 1; index < expected.size(); ++index)
                QVERIFY2(result.launches.at(index).fuel == expected[index], launch.then[index - 1].kernel.c_str());
        }
    }

    void randomEndlessLoopsAreStopped() {
        int endless = 0;
        for (std::uint32_t seed = 0; endless < (isOnCpu() ? 60 : 10); ++seed) {
            const RandomLoop loop(seed);
            if (loop.instructions())
                continue;
            ++endless;
            const std::string ptx = metered(loop.ptx(), {.costs = "count", .fuelLimit = RandomLoop::mostLaps});
            QVERIFY2(must(tryRun(ptx, {}, smallLaunch("k", RandomLoop::threads))).status == launch::Status::OutOfFuel,
                     ptx.c_str());
        }
    }

    void onlyWhatIsCertainIsTrusted_data() {
        QTest::addColumn<std::string>("body");
        QTest::addColumn<bool>("isTrusted");
        const auto row = [](const char* name, const char* body, bool isTrusted) {
            QTest::newRow(name) << std::string(body) << isTrusted;
        };
        row("counts", "L: add.s32 %r0, %r0, 1; setp.lt.s32 %p0, %r0, %r1; @%p0 bra L;", true);
        row("counts in a float",
            ".reg .f32 f; L: mov.b32 %r0, f; add.s32 %r0, %r0, 1; mov.b32 f, %r0; setp.lt.s32 %p0, %r0, 9; @%p0 bra L;",
            true);
        row("counter is hidden", "L: { .reg .b32 %r0; add.s32 %r0, %r0, 1; } setp.lt.s32 %p0, %r0, %r1; @%p0 bra L;",
            false);
        row("a label hides the counter", ".reg .u32 i; L: add.u32 i, i, 1; setp.lt.u32 %p0, i, %r1; { i: @%p0 bra L; }",
            false);
        row("saturates", "L: add.sat.s32 %r0, %r0, 1; setp.le.s32 %p0, %r0, %r1; @%p0 bra L;", false);
        row("counter is in a vector",
            "L: mov.b64 {%r2, %r0}, %rd0; add.s32 %r0, %r0, 1; setp.lt.s32 %p0, %r0, %r1; @%p0 bra L;", false);
        row("either condition", "L: add.s32 %r0, %r0, 1; setp.lt.or.s32 %p0, %r0, %r1, %p1; @%p0 bra L;", false);
        row("second condition changes",
            "L: add.s32 %r0, %r0, 1; setp.lt.and.s32 %p0, %r0, %r1, %p1; not.pred %p1, %p1; @%p0 bra L;", false);
        row("doubles",
            "mov.u32 %r1, %ntid.x; mov.u32 %r0, 1; L: shl.b32 %r0, %r0, 1; setp.lt.u32 %p0, %r0, %r1; @%p0 bra L;",
            true);
        row("block size is hidden",
            ".reg .v2 .u32 %ntid; mov.u32 %r1, %ntid.x; mov.u32 %r0, 1; L: shl.b32 %r0, %r0, 1; "
            "setp.lt.u32 %p0, %r0, %r1; @%p0 bra L;",
            false);
        row("start can be skipped",
            "@%p1 bra L; mov.u32 %r0, 1; L: shl.b32 %r0, %r0, 1; setp.lt.u32 %p0, %r0, 64; @%p0 bra L;", false);
        row("nested",
            "mov.u32 %r0, 2; A: shr.u32 %r1, %r0, 1; B: shr.u32 %r1, %r1, 1; setp.ne.u32 %p0, %r1, 0; @%p0 bra B; "
            "shl.b32 %r0, %r0, 1; setp.le.u32 %p0, %r0, 64; @%p0 bra A;",
            true);
        row("inner loop resets the outer",
            "mov.u32 %r0, 2; A: mov.u32 %r1, 8; B: shr.u32 %r1, %r1, 1; mov.u32 %r0, 2; setp.ne.u32 %p0, %r1, 0; "
            "@%p0 bra B; shl.b32 %r0, %r0, 1; setp.le.u32 %p0, %r0, 64; @%p0 bra A;",
            false);
    }
    void onlyWhatIsCertainIsTrusted() {
        QFETCH(std::string, body);
        QFETCH(bool, isTrusted);
        const std::string ptx = kernelWith(body);
        QCOMPARE(goesByCounter(ptx) || !hasTests(ptx), isTrusted);
    }

    /// The stop of the meter's inner loop wraps round here, which ptxas gets wrong if it may unroll that.
    void aCounterMayEndAtTheTopOfItsType() {
        const std::string ptx =
            kernelWith("mov.u32 %r0, %tid.x; sub.s32 %r0, 2147483646, %r0; mov.u32 %r1, 0;\n"
                       "L: add.u32 %r1, %r1, 1; add.s32 %r0, %r0, 1; setp.lt.s32 %p0, %r0, 2147483647; @%p0 bra L;\n"
                       "ld.param.u64 %rd0, [out]; red.global.add.u32 [%rd0], %r1; ret;");
        QCOMPARE(runExactly(ptx, {.costs = "count"}).fuel, 64 * 6 + 4 * (64 * 65 / 2));
    }

    /// Only the last lap should get to the code that charges them.
    void aCountdownStaysInTheInnerLoop() {
        const std::string text =
            metered(kernelWith("mov.u32 %r0, 100;\nL: sub.u32 %r0, %r0, 1; setp.gt.u32 %p0, %r0, 2; @%p0 bra L;"));
        const std::string counting = replaced(text, "@%fs_p bra $fs_lap0;",
                                              "@%fs_p bra $fs_lap0; ld.param.u64 %rd0, [out]; red.add.u32 [%rd0], 1;");
        QCOMPARE(launch::formatSum(must(tryRun(counting, {}, smallLaunch("k", 1))).buffers.at(0).sum), "1");
    }

    void aCalleeMayChangeARegisterOfTheModule() {
        const std::string text =
            metered(replaced(kernelWith("L: shr.u32 g, g, 1; call f; setp.gt.u32 %p0, g, 0; @%p0 bra L;",
                                        ".reg .b32 g; .func f() { mov.u32 g, 8; ret; }"),
                             "8.0\n.target sm_80", "2.3\n.target sm_20"));
        FS_VERIFY_CONTAINS(text, "bra $fs_lap0;");
    }

    /// Thread t makes t + 20 laps, and takes the branch in every third if t is below 8.
    void profilesCountTheLapsOfWarps() {
        const std::string ptx =
            kernelWith("mov.u32 %r0, %tid.x; add.u32 %r2, %r0, 20; mov.u32 %r1, 0; setp.ge.u32 %p2, %r0, 8;\n"
                       "L: rem.u32 %r3, %r1, 3; setp.ne.or.u32 %p0, %r3, 0, %p2; @%p0 bra M; add.u32 %r4, %r0, 1;\n"
                       "M: add.u32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, %r2; @%p1 bra L; ret;");
        const launch::RunResult result = runOk(metered(ptx, {.profile = true}), {}, smallLaunch("k", 32));
        constexpr std::uint64_t laps = 32 * 20 + 31 * 32 / 2;
        QCOMPARE(result.blockCounts, (std::vector<std::uint64_t>{32, laps, 7 + 7 + 8 + 8 + 8 + 9 + 9 + 9, laps, 32}));
        QCOMPARE(result.warpCounts, (std::vector<std::uint64_t>{1, 51, 9, 51, 1}));
    }

    /// Thread t skips the first t of 540 branches, in a warp that has fewer lanes than a word has counters.
    void profilesCountManyBranches() {
        std::string body = "mov.u32 %r0, %tid.x;";
        std::vector<std::uint64_t> expected{45};
        for (std::uint64_t branch = 0; branch < 540; ++branch) {
            body += std::format("setp.gt.u32 %p0, %r0, {0}; @%p0 bra J{0}; add.u32 %r1, %r0, 1;\nJ{0}:", branch);
            expected.insert(expected.end(), {std::min(branch + 1, 45UL), 45});
        }
        QCOMPARE(runExactly(kernelWith(body + "ret;"), {.profile = true}, smallLaunch("k", 45)).blockCounts, expected);
    }
};

FS_SUITE_ON_BOTH_DEVICES(LoopTest);

} // namespace fuelscope::test

#include "LoopTest.moc"
