#include "support/WindowDriver.h"

int main(int count, char** words) {
    const fuelscope::test::HeadlessApplication application(count, words);
    return fuelscope::test::runSuite(count, words);
}
