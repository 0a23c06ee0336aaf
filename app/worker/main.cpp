#include "worker/Server.h"

int main() {
    return fuelscope::worker::serve();
}
