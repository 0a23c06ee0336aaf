#include "gui/window/MainWindow.h"

#include <QApplication>
#include <QCommandLineParser>

int main(int count, char** words) {
    const QApplication application(count, words);
    QApplication::setOrganizationName("fuelscope");
    QApplication::setApplicationName("fuelscope");
    QApplication::setApplicationVersion(FUELSCOPE_VERSION);

    QCommandLineParser parser;
    parser.setApplicationDescription("An inspector for metered GPU kernels.");
    parser.addHelpOption();
    parser.addVersionOption();
    parser.addOption({"example", "Open a bundled example, such as collatz.", "NAME"});
    parser.addPositionalArgument("INPUT", "A .ptx, .cu, .ll or .bc file, or a .fuelscope project.", "[INPUT]");
    parser.process(application);

    fuelscope::gui::MainWindow window;
    window.show();
    if (!parser.positionalArguments().isEmpty())
        window.files().open(parser.positionalArguments().front());
    else if (parser.isSet("example"))
        window.files().openExample(parser.value("example"));
    return QApplication::exec();
}
