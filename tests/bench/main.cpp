#include "bench/Benchmarks.h"

#include <QCoreApplication>

#include <iostream>

int main(int count, char** words) {
    using namespace fuelscope::bench;
    const QCoreApplication application(count, words);
    const std::string name = count > 1 ? words[1] : "";
    const std::string argument = count > 2 ? words[2] : "";
    if (name == "overhead") {
        measureOverhead(argument);
    } else if (name == "stopping") {
        measureStopping();
    } else if (name == "instrument" && !argument.empty()) {
        measureInstrumenting(argument);
    } else {
        std::cerr << "Usage: fuelscope-bench overhead [ARCH] | stopping | instrument FILE.ptx | window FILE.ptx\n";
        return 2;
    }
}
