#include "support/WindowDriver.h"

#include <QCheckBox>

#include <QDockWidget>
#include <iostream>

namespace {

using fuelscope::test::WindowDriver;

void shoot(WindowDriver& window, const QString& path) {
    window.settle();
    QTest::qWait(100);
    if (!window.grab().save(path))
        throw std::runtime_error("cannot write " + path.toStdString());
}

void selectInnermostLoop(WindowDriver& window) {
    const std::uint32_t function = window.session.selection().function;
    const fuelscope::gui::BlockId header{function,
                                         window.session.snapshot()->module().functions[function].loops.front().header};
    window.session.jumpTo(header);
    window.workspace().ptx().setTopRow(window.workspace().ptx().caret().row - 2);
}

} // namespace

/// Redraws the manual's pictures into a folder. Those that show a run need a GPU, and are left alone without one.
int main(int count, char** words) {
    const fuelscope::test::HeadlessApplication application(count, words);
    const QString folder = QString(count > 1 ? words[1] : ".") + '/';
    WindowDriver window;
    window.load("collatz");
    selectInnermostLoop(window);
    window.press("Ctrl+4");
    window.press("Alt+3");
    shoot(window, folder + "sass.png");

    window.press("Ctrl+D");
    window.load("bitonic");
    selectInnermostLoop(window);
    window.press("Ctrl+3");
    window.press("Alt+4");
    shoot(window, folder + "graph.png");
    window.press("Ctrl+D");
    window.load("collatz");
    window.press("Ctrl+2");
    window.press("Alt+7");
    window.type("Thread", "26");
    window.type("Other path", "27");
    window.press("Ctrl+T");
    shoot(window, folder + "trace.png");

    window.resizeDocks({&window.named<QDockWidget>("Trace dock")}, {window.height() * 27 / 100}, Qt::Vertical);
    window.press("Alt+2");
    window.load("tests/data/tig/skip.2026.ptx");
    window.press("Ctrl+7");
    shoot(window, folder + "audit.png");

    if (!*window.runner.devices()) {
        std::cerr << "There is no GPU, so the pictures of runs stay as they are.\n";
        return 0;
    }

    window.load("mq");
    window.press("Ctrl+Shift+R");
    window.settle();
    window.press("Ctrl+R");
    shoot(window, folder + "tune.png");

    window.load("collatz");
    selectInnermostLoop(window);
    window.press("Ctrl+R");
    shoot(window, folder + "window.png");

    window.named<QCheckBox>("Profile").click();
    window.press("Ctrl+R");
    window.press("Ctrl+\\");
    window.settle();
    window.workspace().editor().goToLine(12);
    window.workspace().editor().centerCursor();
    shoot(window, folder + "profile.png");

    window.press("Ctrl+\\");
    window.press("Ctrl+5");
    window.choose("Buffer view", "Histogram");
    shoot(window, folder + "runs.png");
}
