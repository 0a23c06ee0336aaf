#pragma once

#include "support/Suite.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>

namespace fuelscope::test {

struct Reply {
    int status = 0;
    std::string output;
    std::string errors;
    QJsonValue json;
};

inline QString commandLineProgram() {
    return QCoreApplication::applicationDirPath() + "/fuelscope-cli";
}

/// `restrict` runs in the new process, before the program.
inline Reply
call(const QStringList& arguments, const QStringList& environment = {}, const std::function<void()>& restrict = [] {}) {
    QProcess process;
    process.setEnvironment(QProcess::systemEnvironment() + environment);
    process.setChildProcessModifier(restrict);
    process.start(commandLineProgram(), arguments);
    QVERIFY(process.waitForFinished(120'000) && process.exitStatus() == QProcess::NormalExit);
    const QByteArray output = process.readAllStandardOutput();
    return {process.exitCode(), output.toStdString(), process.readAllStandardError().toStdString(),
            QJsonDocument::fromJson(output).object()};
}

} // namespace fuelscope::test
