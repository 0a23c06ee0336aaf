#include "support/Suite.h"

#include <iostream>
#include <map>

namespace fuelscope::test {
namespace {

bool skipped = false;
std::string runningSuite;

auto& suites() {
    static std::map<std::string, std::function<std::unique_ptr<QObject>()>> registered;
    return registered;
}

} // namespace

bool registerSuite(const char* name, std::function<std::unique_ptr<QObject>()> make) {
    return suites().emplace(name, std::move(make)).second;
}

void skipSuite() {
    skipped = true;
}

const std::string& suiteName() {
    return runningSuite;
}

int runSuite(int count, char** words) {
    if (count < 2 || !suites().contains(words[1])) {
        std::cerr << "Name one of these suites, then any options of Qt Test:\n";
        for (const auto& suite : suites())
            std::cerr << "  " << suite.first << '\n';
        return 2;
    }
    runningSuite = words[1];
    const QTemporaryDir cache;
    qputenv("XDG_CACHE_HOME", cache.path().toUtf8());
    const int failures = QTest::qExec(suites()[words[1]]().get(), count - 1, words + 1);
    return failures != 0 ? 1 : skipped ? 77 : 0;
}

} // namespace fuelscope::test
