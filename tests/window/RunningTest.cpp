#include "support/WindowDriver.h"

#include <QAbstractItemModelTester>
#include <QCheckBox>
#include <QPushButton>

namespace fuelscope::test {

class RunningTest : public QObject {
    Q_OBJECT

    static std::string run(WindowDriver& window) {
        window.press("Ctrl+R");
        window.settle();
        return (window.named<QLabel>("runHeadline").text() + " " + window.named<QLabel>("runDetail").text())
            .toStdString();
    }

private Q_SLOTS:
    void badInputIsExplainedBeforeAnyLaunch() {
        WindowDriver window;
        window.load("tests/data/valid/01_several_ret.ptx");
        QCOMPARE(window.named<QLineEdit>("Argument 0").text(), "u32[128]=zeros");
        QVERIFY(window.findChild<gui::RunPanel*>()->findChild<QPushButton*>()->isEnabled());
        window.type("Grid", "many");
        FS_VERIFY_CONTAINS(run(window), "Grid: 'many' is not a size");
        window.type("Grid", "1");
        window.type("Argument 0", "u32=1");
        FS_VERIFY_CONTAINS(run(window), "u32=1 passes 4 bytes");
    }

    void withoutAGpuItSaysWhy() {
        qputenv("CUDA_VISIBLE_DEVICES", "-1");
        const auto restore = qScopeGuard([] { qunsetenv("CUDA_VISIBLE_DEVICES"); });
        WindowDriver window;
        window.load("collatz");
        QCOMPARE(window.named<QComboBox>("Device").currentText(), "No GPU");
        FS_VERIFY_CONTAINS(run(window), "Cannot run There is no GPU");
    }

    void runsProfilesAndStopsOnAGpu() {
        WindowDriver window;
        window.load("tests/data/valid/24_pragma_nounroll.ptx");
        if (!*window.runner.devices())
            QSKIP("there is no GPU");
        QVERIFY(window.named<QComboBox>("Device").currentText().contains("sm_"));
        QAbstractItemModel& elements = *window.named<QTableView>("Buffer elements").model();
        const QAbstractItemModelTester tester(&elements);
        window.choose("Costs", "count");
        window.type("Block", "64");
        window.named<QCheckBox>("Profile").click();
        FS_VERIFY_CONTAINS(run(window), "equal the plain ones");
        QCOMPARE(window.named<QLabel>("Fuel").text(), "8,896");
        QCOMPARE(window.column("Blocks", "Runs"), "64 2,080 64");
        QCOMPARE(elements.index(2, 0).data(), "10"); // Thread 4 sums 0 to 4.

        window.type("Fuel limit", "8895");
        FS_VERIFY_CONTAINS(run(window), "Out of fuel");
        window.load("endless");
        FS_VERIFY_CONTAINS(run(window), "Out of fuel");

        window.type("Fuel limit", "");
        window.press("Ctrl+R");
        QTest::qWait(500);
        QVERIFY(window.runner.isRunning());
        window.press("Shift+Esc");
        QCOMPARE(window.named<QLabel>("runHeadline").text(), "Cancelled");
        window.load("collatz");
        FS_VERIFY_CONTAINS(run(window), "equal the plain ones");
    }
};

FS_SUITE(RunningTest);

} // namespace fuelscope::test

#include "RunningTest.moc"
