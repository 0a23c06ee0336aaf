#include "bench/Benchmarks.h"
#include "support/WindowDriver.h"

#include <iostream>

int main(int count, char** words) {
    using namespace fuelscope::bench;
    const fuelscope::test::HeadlessApplication application(count, words);
    const std::string name = count > 1 ? words[1] : "";
    const std::string argument = count > 2 ? words[2] : "";
    if (name == "overhead") {
        measureOverhead(argument);
    } else if (name == "stopping") {
        measureStopping();
    } else if (name == "instrument" && !argument.empty()) {
        measureInstrumenting(argument);
    } else if (name == "window" && !argument.empty()) {
        measureWindow(argument);
    } else {
        std::cerr << "Usage: fuelscope-bench overhead [ARCH] | stopping | instrument FILE.ptx | window FILE.ptx\n";
        return 2;
    }
}
