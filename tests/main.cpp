#include "support/Suite.h"

#include <QCoreApplication>

int main(int count, char** words) {
    const QCoreApplication application(count, words);
    return fuelscope::test::runSuite(count, words);
}
