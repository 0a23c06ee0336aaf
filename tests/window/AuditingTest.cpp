#include "support/Fixtures.h"
#include "support/WindowDriver.h"

#include "support/Files.h"

#include <QLabel>

namespace fuelscope::test {

class AuditingTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aProblemLeadsToTheTamperedProbe() {
        const QTemporaryDir folder;
        const QString path = folder.filePath("tampered.ptx");
        const std::string honest =
            must(meter::instrument(analysisOf(must(readFile(dataPath("valid/01_several_ret.ptx"))), {"count"}))).text;
        must(writeFile(path.toStdString(), replaced(honest, "%fs_fuel, 3;", "%fs_fuel, 2;")));
        WindowDriver window;
        window.load(path);
        window.press("Ctrl+7");
        window.settle();
        FS_VERIFY_CONTAINS(window.named<QLabel>("auditHeadline").text().toStdString(), "Failed");
        QCOMPARE(window.column("Audit", "Found"), "add.u32 %fs_fuel, %fs_fuel, 2;");
        window.clickCell("Audit", 0, 0);
        QCOMPARE(window.session.selection().block, 3);

        must(writeFile(path.toStdString(), honest));
        WindowDriver::waitUntil([&] { return window.named<QLabel>("auditHeadline").text().startsWith("Passed"); });
    }

    void theScriptsChargesStandBesideItsTable() {
        WindowDriver window;
        window.load("tests/data/tig/skip.2026.ptx");
        QCOMPARE(window.column("Blocks", "Its table"), "1 100 0");
        QCOMPARE(window.column("Blocks", "Charged"), "1 0 100");
    }
};

FS_SUITE(AuditingTest);

} // namespace fuelscope::test

#include "AuditingTest.moc"
