// Each thread sums 64 values. STEP is to be swept: some values are wrong, each in its own way.
#ifndef STEP
#define STEP 1
#endif
static_assert(STEP != 5, "not 5");

extern "C" __global__ void sum(const unsigned* values, unsigned* sums) {
    const unsigned self = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned sum = 0;
#pragma unroll 1
    for (unsigned at = 0; at + STEP <= 64; at += STEP)
#pragma unroll
        for (unsigned part = 0; part < STEP; ++part)
            sum += values[at + part] * self;
    if (STEP == 6)
        __trap();
    sums[self] = sum;
}
