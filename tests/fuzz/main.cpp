#include "support/FuzzTargets.h"

#include <QByteArray>
#include <QtEnvironmentVariables>

/// libFuzzer's entry. FUELSCOPE_FUZZ names the target.
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) { // NOLINT(readability-identifier-naming)
    static const fuelscope::test::FuzzTarget target =
        fuelscope::test::fuzzTargets().at(qgetenv("FUELSCOPE_FUZZ").toStdString());
    target({bytes, size});
    return 0;
}
