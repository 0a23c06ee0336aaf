// How many steps does each starting number take to reach 1?
// Threads loop a different number of times, so they spend different amounts of fuel.

extern "C" __global__ void collatz(unsigned* steps, unsigned count) {
    unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= count)
        return;

    unsigned long long value = index + 1;
    unsigned taken = 0;
    while (value != 1) {
        value = value % 2 == 0 ? value / 2 : 3 * value + 1;
        ++taken;
    }
    steps[index] = taken;
}
